//! Checks the README and the manual: their commands, their pictures and their links.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Ran, Scratch, in_repository};

/// A reader has told git who they are, and a test machine may not have.
const GIT_IDENTITY: &str = "export GIT_AUTHOR_NAME=a GIT_AUTHOR_EMAIL=a@example.com \
                            GIT_COMMITTER_NAME=a GIT_COMMITTER_EMAIL=a@example.com";

/// A command in a `console` block, with the lines that the page shows under it.
struct Example<'a> {
    command: String,
    /// A line `...` stands for any number of lines.
    shown: Vec<&'a str>,
}

impl Example<'_> {
    /// Says how a run of the command differs from the page, if it does.
    fn mismatch(&self, ran: &Ran) -> Option<String> {
        let actual: Vec<&str> = ran.out.lines().map(str::trim_end).collect();
        if !output_matches(&self.shown, &actual) {
            return Some(format!("prints something else:\n{}", ran.out));
        }

        let fails = ran.code != 0;
        if fails && !self.shown.iter().any(|line| reports_problem(line)) {
            return Some(format!("exits {}, but the page shows no problem", ran.code));
        }
        if !fails && self.shows_an_error_that_sets_the_exit_code() {
            return Some("exits 0, but the page shows an error".to_owned());
        }
        None
    }

    fn shows_an_error_that_sets_the_exit_code(&self) -> bool {
        // In a list or a pipeline, the exit code is that of the last command.
        let last_command = self.command.rsplit(['|', ';']).next().unwrap();
        last_command.contains("varscope ") && self.shown.iter().any(|line| is_error(line))
    }
}

fn is_error(line: &str) -> bool {
    // A warning may quote the error that an edit would cause.
    if line.starts_with("warning") {
        return false;
    }
    line.starts_with("error: ") || line.starts_with("error[") || line.contains(": error[")
}

/// Whether a line of output tells the reader why the command fails.
fn reports_problem(line: &str) -> bool {
    let is_failed_diff = line.contains(" breaking change") && !line.starts_with("0 ");
    let signs = ["error", "warning", "FAIL", "breaks"];
    is_failed_diff || signs.iter().any(|sign| line.contains(sign))
}

fn output_matches(shown: &[&str], actual: &[&str]) -> bool {
    let Some((line, later_lines)) = shown.split_first() else {
        return actual.iter().all(|line| line.is_empty());
    };
    if line.trim() == "..." {
        return (0..=actual.len()).any(|skipped| output_matches(later_lines, &actual[skipped..]));
    }
    // A page may end a block with a blank line that the command does not print.
    let (first, rest) = actual.split_first().unwrap_or((&"", &[]));
    first == line && output_matches(later_lines, rest)
}

/// The commands of a page's `console` blocks, in order.
fn examples(page: &str) -> Vec<Example<'_>> {
    let mut examples: Vec<Example> = Vec::new();
    for rest in page.split("```console\n").skip(1) {
        let mut lines = rest.lines().take_while(|line| *line != "```");
        while let Some(line) = lines.next() {
            if let Some(first_line) = line.strip_prefix("$ ") {
                examples.push(Example {
                    command: whole_command(first_line, &mut lines),
                    shown: Vec::new(),
                });
            } else if let Some(example) = examples.last_mut() {
                example.shown.push(line.trim_end());
            }
        }
    }
    examples
}

/// Reads the rest of a command that continues after a backslash or has a here-document.
fn whole_command<'a>(first_line: &str, lines: &mut impl Iterator<Item = &'a str>) -> String {
    let mut command = first_line.to_owned();
    while command.ends_with('\\') {
        command = format!("{command}\n{}", lines.next().unwrap());
    }
    if let Some((_, after)) = command.split_once("<<") {
        let delimiter = after.split_whitespace().next().unwrap();
        let last_line = format!("\n{}", delimiter.trim_matches('\''));
        while !command.ends_with(&last_line) {
            command = format!("{command}\n{}", lines.next().unwrap());
        }
    }
    command
}

/// The README and the pages directly under `docs/`.
fn pages() -> Vec<PathBuf> {
    let mut pages = vec![in_repository("README.md")];
    for entry in fs::read_dir(in_repository("docs")).unwrap() {
        let path = entry.unwrap().path();
        if path.is_file() {
            pages.push(path);
        }
    }
    pages
}

/// Runs the commands of a page in order, and describes each one that differs from the page.
fn problems_of_commands(path: &Path, scratch: &Scratch) -> Vec<String> {
    let page = fs::read_to_string(path).unwrap();
    let mut problems = Vec::new();
    for example in examples(&page) {
        let command = example.command.replace("cargo run -q --", "varscope");
        let ran = scratch.shell(&format!("{GIT_IDENTITY}\n{command}"));
        if let Some(mismatch) = example.mismatch(&ran) {
            problems.push(format!("{}: `{command}` {mismatch}", path.display()));
        }
    }
    problems
}

#[test]
fn each_command_does_what_its_page_shows() {
    let mut problems = Vec::new();
    for path in pages() {
        problems.extend(problems_of_commands(&path, &Scratch::with_real_examples()));
    }
    assert!(problems.is_empty(), "{}", problems.join("\n\n"));
}

#[test]
fn the_tutorial_works_in_an_empty_directory() {
    let path = in_repository("docs/tutorial.md");
    assert!(examples(&fs::read_to_string(&path).unwrap()).len() > 10);

    let scratch = Scratch::with_real_examples();
    fs::remove_dir_all(scratch.path("examples")).unwrap();
    let problems = problems_of_commands(&path, &scratch);
    assert!(problems.is_empty(), "{}", problems.join("\n\n"));
}

#[test]
fn an_exit_code_that_the_page_does_not_explain_is_a_mismatch() {
    let matches = |output: &str, code: i32| {
        let page = format!("```console\n$ varscope check\n{output}\n```\n");
        let ran = Ran {
            code,
            out: output.to_owned(),
            err: String::new(),
        };
        examples(&page)[0].mismatch(&ran).is_none()
    };
    assert!(matches("no findings", 0));
    assert!(!matches("no findings", 1));
    assert!(matches("error[value-invalid]: wrong", 1));
    assert!(!matches("error[value-invalid]: wrong", 0));
}

/// Draws each Mermaid picture again, with the command in the comment above it.
fn with_current_pictures(page: &str) -> String {
    let scratch = Scratch::with_real_examples();
    let mut updated = String::new();
    let mut rest = page;
    while let Some((before, after)) = rest.split_once(" -->\n```mermaid\n") {
        let (_, command) = before.rsplit_once("<!-- varscope ").unwrap();
        let ran = scratch.run(command);
        assert_eq!(ran.code, 0, "varscope {command}: {}", ran.err);

        updated += &format!("{before} -->\n```mermaid\n{}", ran.out);
        rest = &after[after.find("```").unwrap()..];
    }
    updated + rest
}

#[test]
fn each_picture_is_current() {
    let readme = fs::read_to_string(in_repository("README.md")).unwrap();
    assert!(readme.contains(" -->\n```mermaid\n"));

    for path in pages() {
        let page = fs::read_to_string(&path).unwrap();
        let current = with_current_pictures(&page);
        if current == page {
            continue;
        }
        assert!(
            env::var_os("UPDATE_EXPECTED").is_some(),
            "a picture in {} is stale; run this test with UPDATE_EXPECTED=1",
            path.display()
        );
        fs::write(&path, current).unwrap();
    }
}

/// The text of a page without its code blocks.
fn prose(path: &Path) -> String {
    let page = fs::read_to_string(path).unwrap();
    page.split("```").step_by(2).collect()
}

/// The anchor that GitHub gives to a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase();
    words
        .replace(' ', "-")
        .chars()
        .filter(|character| character.is_alphanumeric() || "-_".contains(*character))
        .collect()
}

fn link_resolves(page: &Path, link: &str) -> bool {
    let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() {
        page.to_owned()
    } else {
        page.parent().unwrap().join(file)
    };
    if fragment.is_empty() || !target.is_file() {
        return target.exists();
    }
    prose(&target)
        .lines()
        .any(|line| line.starts_with('#') && anchor(line) == fragment)
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    let mut paths = pages();
    paths.push(in_repository("ARCHITECTURE.md"));
    paths.push(in_repository("CHANGELOG.md"));

    let mut broken = Vec::new();
    for path in paths {
        for rest in prose(&path).split("](").skip(1) {
            let link = rest.split(')').next().unwrap();
            if !link.contains("://") && !link_resolves(&path, link) {
                broken.push(format!("{} links to {link}", path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn the_readme_lists_each_page() {
    let readme = fs::read_to_string(in_repository("README.md")).unwrap();
    let mut unlisted = Vec::new();
    for path in pages() {
        let name = path.file_name().unwrap().to_str().unwrap();
        if name != "README.md" && !readme.contains(&format!("](docs/{name})")) {
            unlisted.push(name.to_owned());
        }
    }
    assert!(unlisted.is_empty(), "the README lacks {unlisted:?}");
}
