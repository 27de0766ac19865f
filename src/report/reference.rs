//! The explanation of a rule, and the reference of all rules, from the rules' own files.

use crate::finding::Rule;

const INTRODUCTION: &str =
    "`varscope explain RULE` prints one rule. In an example, `-` marks the fault and `+` its repair. Tests run both.

A Cluster API example shows only part of a class's `spec`, and after `---` a Cluster's `topology`. The rest is
[a small class](../testdata/scaffold.yaml) with the worker classes `general`, `gpu` and `spot`, where aliases such as
`*workers` stand for selectors.
";

pub fn explanation(rule: &Rule) -> String {
    let state = if rule.on_by_default {
        ""
    } else {
        " Off by default."
    };
    let example = rule.example.trim_matches('\n');
    format!(
        "### {}\n\n{}{state}\n\n{}\n\n```diff\n{example}\n```\n",
        rule.id,
        rule.summary,
        rule.explanation.trim()
    )
}

/// All rules in one text.
pub fn reference(parts: &[(&str, Vec<&Rule>)]) -> String {
    let mut text = format!("# Rules\n\n{INTRODUCTION}");
    for (title, rules) in parts {
        text += &format!("\n## {title}\n\n{}", section(rules));
    }
    text
}

/// The same as pages of the manual, each with its path there.
#[cfg(test)]
pub fn pages(parts: &[(&str, Vec<&Rule>)]) -> Vec<(String, String)> {
    const GENERATED: &str = "<!-- Generated from the rules' own files. Edit those instead. -->";
    let mut contents = format!("# Rules\n\n{GENERATED}\n\n{INTRODUCTION}\n");
    let mut pages = Vec::new();
    for (title, rules) in parts {
        let path = format!(
            "rules/{}.md",
            title
                .rsplit(": ")
                .next()
                .unwrap_or(title)
                .to_lowercase()
                .replace(' ', "-")
        );
        contents += &format!("- [{title}]({path})\n");
        pages.push((
            path,
            format!("# {title}\n\n{GENERATED}\n\n{}", section(rules)),
        ));
    }
    pages.push(("rules.md".to_owned(), contents));
    pages
}

fn section(rules: &[&Rule]) -> String {
    let mut text = "| Rule | Finds |\n|---|---|\n".to_owned();
    for rule in rules {
        text += &format!(
            "| [`{0}`](#{0}) | {1} |\n",
            rule.id,
            rule.summary.replace('|', "\\|")
        );
    }
    text.extend(rules.iter().map(|rule| format!("\n{}", explanation(rule))));
    text
}
