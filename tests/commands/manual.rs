//! Runs every `console` block of the README and the manual. A line `...` stands for any lines.

use crate::support::{Scratch, in_repository};

/// Each command of a page, with the lines shown under it.
fn sessions(page: &str) -> Vec<(String, Vec<&str>)> {
    let mut found: Vec<(String, Vec<&str>)> = Vec::new();
    for block in page
        .split("```console\n")
        .skip(1)
        .filter_map(|rest| rest.split("\n```\n").next())
    {
        let mut lines = block.lines();
        while let Some(line) = lines.next() {
            match (line.strip_prefix("$ "), found.last_mut()) {
                (Some(command), _) => {
                    let mut command = command.to_owned();
                    while command.ends_with('\\') {
                        command = format!("{command}\n{}", lines.next().unwrap_or_default());
                    }
                    found.push((command, Vec::new()));
                }
                (None, Some((_, shown))) => shown.push(line.trim_end()),
                (None, None) => {}
            }
        }
    }
    found
}

fn fits(shown: &[&str], actual: &[&str]) -> bool {
    match shown.split_first() {
        None => actual.iter().all(|line| line.is_empty()),
        Some((line, rest)) if line.trim() == "..." => {
            (0..=actual.len()).any(|skipped| fits(rest, &actual[skipped..]))
        }
        Some((line, rest)) => {
            actual.first().unwrap_or(&"") == line && fits(rest, actual.get(1..).unwrap_or_default())
        }
    }
}

#[test]
fn each_command_prints_what_its_page_shows() {
    let manual = std::fs::read_dir(in_repository("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let (mut commands, mut wrong) = (0, Vec::new());
    for path in manual
        .chain([in_repository("README.md")])
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
    {
        let (page, scratch) = (std::fs::read_to_string(&path).unwrap(), Scratch::new());
        for (command, shown) in sessions(&page) {
            let ran = scratch.shell(&command.replace("cargo run -q --", "varscope"));
            if !fits(
                &shown,
                &ran.out.lines().map(str::trim_end).collect::<Vec<_>>(),
            ) {
                wrong.push(format!("{}\n$ {command}\n{}", path.display(), ran.out));
            }
            commands += 1;
        }
    }
    assert!(
        wrong.is_empty() && commands > 0,
        "these commands print something else:\n\n{}",
        wrong.join("\n")
    );
}

#[test]
fn each_link_leads_to_a_file() {
    let manual = std::fs::read_dir(in_repository("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for path in manual.chain(["README.md", "ARCHITECTURE.md"].map(in_repository)) {
        let page = std::fs::read_to_string(&path).unwrap_or_default();
        let prose: String = page.split("```").step_by(2).collect();
        for target in prose
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next())
        {
            assert!(
                target.contains("://") || path.parent().unwrap().join(target).exists(),
                "{} links to {target}",
                path.display()
            );
        }
    }
}
