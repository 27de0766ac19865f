//! Runs every rule's example and fixture.

use super::{assert_stored, check, completed, completed_with_lines, in_repository};
use crate::analysis::{all_rules, rules};
use crate::finding::Diagnostic;
use crate::report::reference::pages;

/// Starts the lines at the end of a fixture that hold its expected findings.
const EXPECTED: &str = "#= ";

/// A build needs a folder, and `tests/commands/builds.rs` gives it one.
fn on_one_text() -> impl Iterator<Item = &'static crate::finding::Rule> {
    all_rules().filter(|rule| rule.id != "build-failed")
}

/// One side of an example: the lines that do not start with `other`.
fn side(example: &str, other: char) -> String {
    let lines = example
        .trim_matches('\n')
        .lines()
        .filter(|line| !line.starts_with(other));
    completed(
        &lines
            .map(|line| format!("{}\n", line.get(1..).unwrap_or_default()))
            .collect::<String>(),
    )
}

#[test]
fn each_example_has_its_fault_and_its_repair_is_clean() {
    let mut wrong = Vec::new();
    for rule in on_one_text() {
        let (faulty, repaired) = (
            check(&side(rule.example, '+'), Some(rule.id)),
            check(&side(rule.example, '-'), Some(rule.id)),
        );
        if !faulty.iter().any(|finding| finding.rule() == rule.id)
            || repaired
                .iter()
                .any(|it| it.rule() == rule.id || it.severity() != crate::Severity::Note)
        {
            let shown =
                |found: &[Diagnostic]| found.iter().map(ToString::to_string).collect::<Vec<_>>();
            wrong.push(format!(
                "{}: faulty gives {:?}, repaired gives {:?}",
                rule.id,
                shown(&faulty),
                shown(&repaired)
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// A fixture lists all of its findings, so a look-alike that stops being quiet shows up too.
#[test]
fn each_fixture_gives_the_findings_that_it_lists() {
    for rule in on_one_text() {
        let path = in_repository(&format!("testdata/rules/{}.yaml", rule.id));
        let stored =
            std::fs::read_to_string(&path).unwrap_or_else(|_| panic!("{} has no fixture", rule.id));
        let input: String = stored
            .split_inclusive('\n')
            .filter(|line| !line.starts_with(EXPECTED))
            .collect();
        let (text, lines) = completed_with_lines(&input);
        let found = check(&text, Some(rule.id));
        assert!(
            found.iter().any(|finding| finding.rule() == rule.id),
            "the fixture of {} does not show it: {found:#?}",
            rule.id
        );
        let listed = found.iter().map(|finding| {
            let help = finding
                .help()
                .map(|help| format!("{EXPECTED}  help: {help}\n"))
                .unwrap_or_default();
            let (severity, underlined) = (finding.severity(), finding.location.underlined_text());
            let line = lines.get(finding.line() - 1).copied().flatten();
            let line = line.map_or("the scaffold".to_owned(), |line| format!("line {line}"));
            format!(
                "{EXPECTED}{severity}[{}] {line} <{underlined}>: {}\n{help}",
                finding.rule(),
                finding.message()
            )
        });
        assert_stored(&path, &(input.clone() + &listed.collect::<String>()));
    }
}

/// JSON has no aliases, quotes all text, and here has its keys in another order.
#[test]
fn a_fixture_gives_the_same_verdicts_as_json() {
    let verdicts = |text: &str, rule| {
        // These yield to another error on their line, and JSON has more lines.
        let found = check(text, Some(rule))
            .into_iter()
            .filter(|it| !matches!(it.rule(), "field-invalid" | "webhook-refuses"));
        let mut verdicts: Vec<_> = found
            .map(|it| format!("{}[{}]", it.severity(), it.rule()))
            .collect();
        verdicts.sort();
        verdicts
    };
    let mut compared = 0;
    for rule in on_one_text() {
        let text = completed(
            &std::fs::read_to_string(in_repository(&format!("testdata/rules/{}.yaml", rule.id)))
                .unwrap(),
        );
        let as_json = |document: &str| {
            let parsed = crate::yaml::parse_document(document)
                .ok()
                .filter(|it| it.duplicate_keys.is_empty())?;
            serde_json::to_string_pretty(&parsed.root.to_value()).ok()
        };
        let documents: Option<Vec<String>> = text.split("\n---\n").map(as_json).collect();
        if let Some(documents) = documents.filter(|_| !text.contains("# varscope")) {
            assert_eq!(
                verdicts(&documents.join("\n---\n"), rule.id),
                verdicts(&text, rule.id),
                "{}",
                rule.id
            );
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
