//! Runs the example and the fixture of every rule.

use std::fs;
use std::path::PathBuf;

use pretty_assertions::assert_eq;

use super::scaffold::Completed;
use super::{assert_stored, check, completed, in_repository};
use crate::analysis::{all_rules, rules};
use crate::finding::{Diagnostic, Rule, Severity};
use crate::report::reference::pages;
use crate::yaml;

/// The start of the lines at the end of a fixture that list its expected findings.
const EXPECTED: &str = "#= ";

/// The rules that need a directory to build. `tests/commands/builds` covers them.
const NEED_BUILD: [&str; 3] = [
    "build-failed",
    "helm-action-unescaped",
    "patch-target-unmatched",
];

/// The rules that stay quiet when their line has another error. JSON has more lines than YAML.
const DEPEND_ON_LINES: [&str; 2] = ["field-invalid", "webhook-refuses"];

fn rules_with_fixture() -> impl Iterator<Item = &'static Rule> {
    all_rules().filter(|rule| !NEED_BUILD.contains(&rule.id))
}

fn fixture_path(rule: &Rule) -> PathBuf {
    in_repository(&format!("testdata/rules/{}.yaml", rule.id))
}

fn read_fixture(rule: &Rule) -> String {
    let text = fs::read_to_string(fixture_path(rule));
    text.unwrap_or_else(|_| panic!("{} has no fixture", rule.id))
}

/// Checks one side of a rule's example, which is a diff. `other_side` is `+` or `-`.
fn check_example_without(rule: &Rule, other_side: char) -> Vec<Diagnostic> {
    let mut fragment = String::new();
    for line in rule.example.trim_matches('\n').lines() {
        if !line.starts_with(other_side) {
            fragment += line.get(1..).unwrap_or_default();
            fragment += "\n";
        }
    }
    check(&completed(&fragment), Some(rule.id))
}

#[test]
fn each_example_has_its_finding_and_is_clean_once_fixed() {
    let mut wrong = Vec::new();
    for rule in rules_with_fixture() {
        let before = check_example_without(rule, '+');
        if !before.iter().any(|finding| finding.rule() == rule.id) {
            let found: Vec<String> = before.iter().map(ToString::to_string).collect();
            wrong.push(format!("{}: the example gives only {found:?}", rule.id));
        }

        for finding in check_example_without(rule, '-') {
            if finding.rule() == rule.id || finding.severity() != Severity::Note {
                wrong.push(format!("{}: the fixed example gives {finding}", rule.id));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Returns the lines with which a fixture lists a finding.
fn expectation_lines(finding: &Diagnostic, input: &Completed) -> String {
    let place = match input.origins.get(finding.line() - 1) {
        Some(Some(line)) => format!("line {line}"),
        _ => "the scaffold".to_owned(),
    };
    let mut lines = format!(
        "{EXPECTED}{}[{}] {place} <{}>: {}\n",
        finding.severity(),
        finding.rule(),
        finding.location.underlined_text(),
        finding.message()
    );
    if let Some(help) = finding.help() {
        lines += &format!("{EXPECTED}  help: {help}\n");
    }
    lines
}

/// A fixture lists all of its findings, so a valid case that starts to get one is noticed too.
#[test]
fn each_fixture_gives_the_findings_that_it_lists() {
    for rule in rules_with_fixture() {
        let mut fixture: String = read_fixture(rule)
            .split_inclusive('\n')
            .filter(|line| !line.starts_with(EXPECTED))
            .collect();

        let input = Completed::new(&fixture);
        let findings = check(&input.text, Some(rule.id));
        assert!(
            findings.iter().any(|finding| finding.rule() == rule.id),
            "the fixture of {} does not show it: {findings:#?}",
            rule.id
        );

        for finding in &findings {
            fixture += &expectation_lines(finding, &input);
        }
        assert_stored(&fixture_path(rule), &fixture);
    }
}

/// Converts each document to JSON. Returns `None` if the text has something that JSON cannot say.
fn to_json(text: &str) -> Option<String> {
    if text.contains("# varscope") {
        return None;
    }
    let mut documents = Vec::new();
    for document in text.split("\n---\n") {
        let parsed = yaml::parse_document(document).ok()?;
        if !parsed.duplicate_keys.is_empty() {
            return None;
        }
        documents.push(serde_json::to_string_pretty(&parsed.root.to_value()).ok()?);
    }
    Some(documents.join("\n---\n"))
}

/// Returns each finding as `severity[rule]`, sorted.
fn verdicts(text: &str, rule: &Rule) -> Vec<String> {
    let mut verdicts = Vec::new();
    for finding in check(text, Some(rule.id)) {
        if !DEPEND_ON_LINES.contains(&finding.rule()) {
            verdicts.push(format!("{}[{}]", finding.severity(), finding.rule()));
        }
    }
    verdicts.sort();
    verdicts
}

/// JSON has no aliases, quotes all strings, and here has its keys in another order.
#[test]
fn a_fixture_gives_the_same_verdicts_as_json() {
    let mut compared = 0;
    for rule in rules_with_fixture() {
        let text = completed(&read_fixture(rule));
        if let Some(json) = to_json(&text) {
            assert_eq!(verdicts(&json, rule), verdicts(&text, rule), "{}", rule.id);
            compared += 1;
        }
    }
    assert!(compared > 80, "{compared}");
}

#[test]
fn the_reference_is_current() {
    for (path, page) in pages(&rules()) {
        assert_stored(&in_repository("docs").join(path), &page);
    }
}
