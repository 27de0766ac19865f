//! Formats the documentation of rules as Markdown, for `varscope explain` and for `docs/rules`.
//!
//! The texts come from the rules' own files.

use crate::finding::Rule;

const INTRODUCTION: &str = "\
`varscope explain RULE` prints one rule. In an example, `-` marks the problem and `+` the fix. \
Both versions are tested.

A Cluster API example shows only part of a class's `spec`, and after `---` a Cluster's `topology`. \
The rest is
[a small class](../testdata/scaffold.yaml) with the worker classes `general`, `gpu` and `spot`, \
where aliases such as
`*workers` stand for selectors.
";

/// Returns the documentation of one rule.
pub fn explanation(rule: &Rule) -> String {
    let mut text = format!("### {}\n\n{}", rule.id, rule.summary);
    if !rule.on_by_default {
        text += " Off by default.";
    }
    text += &format!("\n\n{}\n\n", rule.explanation.trim());
    text += &format!("```diff\n{}\n```\n", rule.example.trim_matches('\n'));
    text
}

/// Returns the documentation of all rules as one text. Each category is a title and its rules.
pub fn reference(categories: &[(&str, Vec<&Rule>)]) -> String {
    let mut text = format!("# Rules\n\n{INTRODUCTION}");
    for (title, rules) in categories {
        text += &format!("\n## {title}\n\n{}", category(rules));
    }
    text
}

/// Returns the documentation of all rules as pages: each a path under `docs` and its text.
#[cfg(test)]
pub fn pages(categories: &[(&str, Vec<&Rule>)]) -> Vec<(String, String)> {
    const NOTICE: &str = "<!-- Generated from the rules' own files. Edit those instead. -->";

    let mut index = format!("# Rules\n\n{NOTICE}\n\n{INTRODUCTION}\n");
    let mut pages = Vec::new();
    for (title, rules) in categories {
        // The page for "Cluster API: scopes" is `scopes.md`.
        let topic = title.rsplit(": ").next().unwrap_or(title);
        let path = format!("rules/{}.md", topic.to_lowercase().replace(' ', "-"));

        index += &format!("- [{title}]({path})\n");
        pages.push((
            path,
            format!("# {title}\n\n{NOTICE}\n\n{}", category(rules)),
        ));
    }
    pages.push(("rules.md".to_owned(), index));
    pages
}

/// Returns a table of contents for some rules, followed by their explanations.
fn category(rules: &[&Rule]) -> String {
    let mut text = "| Rule | Finds |\n|---|---|\n".to_owned();
    for rule in rules {
        let id = rule.id;
        let summary = rule.summary.replace('|', "\\|");
        text += &format!("| [`{id}`](#{id}) | {summary} |\n");
    }
    for rule in rules {
        text += &format!("\n{}", explanation(rule));
    }
    text
}
