//! Runs every fixture through `check`, `diff`, `render`, the library and the editor, with its
//! documents in two orders. All of them must report the same findings, in the same words and at the
//! same positions.

mod command;
mod editor;
mod finding;

use std::fs;
use std::path::{Path, PathBuf};

use pretty_assertions::assert_eq;
use serde_json::Value as Json;
use tempfile::TempDir;

use super::{completed, in_repository};
use crate::ClusterClass;
use command::run;
use finding::Finding;

/// The name of the file that holds the fixture.
const FILE: &str = "a.yaml";

/// A fragment that adds one valid Cluster to the scaffold's class.
const VALID_CLUSTER: &str = "---\ntopology:\n  version: v1.34.0\n";

/// One fixture in one order, in a directory of its own.
struct Fixture {
    name: String,
    text: String,
    scratch: TempDir,
    directory: PathBuf,
    /// What the editor shows, sorted. Every command is compared with this.
    findings: Vec<Finding>,
}

impl Fixture {
    fn new(name: String, documents: &[&str]) -> Fixture {
        let text = documents.join("\n---\n") + "\n";
        let scratch = tempfile::tempdir().unwrap();
        let directory = write_directory(&scratch, "new", &text);

        let findings = sorted(editor::findings(&directory, &text));
        Fixture {
            name,
            text,
            scratch,
            directory,
            findings,
        }
    }

    fn errors(&self) -> impl Iterator<Item = &Finding> {
        let findings = self.findings.iter();
        findings.filter(|finding| finding.severity == "error")
    }

    fn has_errors(&self) -> bool {
        self.errors().next().is_some()
    }

    fn assert_agreement(&self) {
        self.assert_check_agrees();

        // The other commands need exactly one class.
        let Ok(class) = ClusterClass::parse(FILE, &self.text) else {
            return;
        };
        let validated = sorted(class.validate().iter().map(Finding::from_diagnostic));
        assert_eq!(validated, self.findings, "the library on {}", self.name);

        self.assert_render_agrees();
        self.assert_diff_reports_new_errors();
        self.assert_diff_accepts_old_errors();
    }

    /// `check` prints repeats of a finding as one, while an editor marks each of them in its place.
    fn assert_check_agrees(&self) {
        let name = &self.name;
        let report = run("check --format json", &[&self.directory]).json();

        let mut count = 0;
        for json in report["diagnostics"].as_array().unwrap() {
            let printed = Finding::from_json(json);
            let is_shown = self.findings.iter().any(|shown| printed.stands_for(shown));
            assert!(is_shown, "the editor on {name} lacks {printed:?}");
            count += 1 + printed.merged_repeats();
        }
        assert_eq!(count, self.findings.len(), "`check` on {name}");
    }

    /// `render` reports some of the findings, and never fails without one.
    fn assert_render_agrees(&self) {
        let name = &self.name;
        let ran = run("render", &[&self.directory]);
        let headlines: Vec<&str> = ran.err.lines().filter(|line| is_headline(line)).collect();

        let expected: Vec<String> = self.findings.iter().map(Finding::headline).collect();
        for &headline in &headlines {
            let is_known = expected.iter().any(|known| known == headline);
            assert!(
                is_known,
                "`render` on {name}: {headline}, but {expected:#?}"
            );
        }
        let fails_silently = ran.code == 1 && headlines.is_empty();
        assert!(
            !fails_silently,
            "`render` fails on {name} without a finding"
        );
    }

    /// Against a state without errors, each error is a breaking change.
    fn assert_diff_reports_new_errors(&self) {
        let name = &self.name;
        // A side without a Cluster borrows those of the other side, so both have some or neither.
        let has_clusters = self.text.contains("topology:");
        let valid = completed(if has_clusters { VALID_CLUSTER } else { "" });

        let diff = self.diff_from("valid", &valid);
        for error in self.errors() {
            assert_eq!(diff["breaks"], true, "`diff` on {name}");
            let is_reported = breaking_notices(&diff).any(|notice| error.is_told_by(notice));
            assert!(is_reported, "`diff` on {name} lacks {error:?}: {diff:#}");
        }

        // Adding a required variable breaks too, so only a new class shows that nothing else does.
        let diff = self.diff_from("empty", "");
        assert_eq!(diff["breaks"], self.has_errors(), "`diff` on {name}");
    }

    /// Against a copy of itself, nothing is new.
    fn assert_diff_accepts_old_errors(&self) {
        let name = &self.name;
        let diff = self.diff_from("copy", &self.text);
        assert_eq!(diff["breaks"], false, "`diff` on {name}: {diff:#}");
        for list in ["changes", "rollouts"] {
            assert_eq!(diff[list], Json::Array(Vec::new()), "`diff` on {name}");
        }
    }

    fn diff_from(&self, old_name: &str, old_text: &str) -> Json {
        let old = write_directory(&self.scratch, old_name, old_text);
        run("diff --format json", &[&old, &self.directory]).json()
    }

    /// Returns the findings with the text of their lines in place of the numbers. Messages are left
    /// out, because one that is about several Clusters names the first in the file.
    fn findings_by_text(&self) -> Vec<String> {
        let lines: Vec<&str> = self.text.lines().collect();
        sorted(self.findings.iter().map(|finding| {
            let line = lines.get(finding.line - 1).unwrap_or(&"");
            let Finding {
                severity,
                rule,
                column,
                ..
            } = finding;
            format!("{severity}[{rule}] at column {column} of {line}")
        }))
    }
}

fn write_directory(scratch: &TempDir, name: &str, text: &str) -> PathBuf {
    let directory = scratch.path().canonicalize().unwrap().join(name);
    fs::create_dir(&directory).unwrap();
    fs::write(directory.join(FILE), text).unwrap();
    directory
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort();
    items
}

/// Whether a line of text output is the first line of a finding: `severity[rule]: message`.
fn is_headline(line: &str) -> bool {
    let head = line.split_once("]: ");
    head.is_some_and(|(head, _)| !head.contains(' '))
}

fn breaking_notices(diff: &Json) -> impl Iterator<Item = &Json> {
    let lists = ["classes", "problems"].into_iter();
    let notices = lists.flat_map(|list| diff[list].as_array().unwrap());
    notices.filter(|notice| notice["breaking"] == true)
}

/// Checks one fixture in both orders. Returns whether it has errors.
fn assert_agreement_in_two_orders(path: &Path) -> bool {
    let name = path.display();
    let text = completed(&fs::read_to_string(path).unwrap());
    let mut documents: Vec<&str> = text.trim_end().split("\n---\n").collect();

    let forward = Fixture::new(name.to_string(), &documents);
    forward.assert_agreement();

    documents.reverse();
    let backward = Fixture::new(format!("{name}, reversed"), &documents);
    backward.assert_agreement();

    let expected = forward.findings_by_text();
    assert_eq!(backward.findings_by_text(), expected, "{name}, reversed");
    forward.has_errors()
}

#[test]
fn every_command_reports_the_same_findings_on_every_fixture_in_two_orders() {
    let entries = fs::read_dir(in_repository("testdata/rules")).unwrap();
    let paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();

    let mut with_errors = 0;
    let mut failed = Vec::new();
    for path in &paths {
        // One run names every fixture that disagrees, and not only the first.
        match std::panic::catch_unwind(|| assert_agreement_in_two_orders(path)) {
            Ok(has_errors) => with_errors += usize::from(has_errors),
            Err(_) => failed.push(path),
        }
    }
    assert!(failed.is_empty(), "{failed:#?}");
    assert!(with_errors > 30, "{with_errors}");
}
