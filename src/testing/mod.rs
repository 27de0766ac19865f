//! What the tests of rules share: examples, fixtures and the small class that fragments are set into.

mod admission;
#[cfg(feature = "lsp")]
mod agreement;
mod edits;
#[cfg(feature = "cli")]
mod rules;

use std::path::{Path, PathBuf};

use crate::analysis::in_pool;
use crate::analysis::{Analysis, Job, Settings};
use crate::capi::patcher::{Patcher, PatcherRegistry, PatcherRunner, Transport};
use crate::finding::Diagnostic;
use crate::input::Input;

const SCAFFOLD: &str = include_str!("../../testdata/scaffold.yaml");
const CLUSTER_HEAD: &str =
    "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata: {name: NAME}\nspec:\n";

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn analysis(text: &str, settings: Settings) -> Analysis {
    in_pool(|| {
        Analysis::load(
            &[Input::Text {
                name: "input.yaml".into(),
                text: text.into(),
            }],
            settings,
        )
    })
}

/// The findings on a text, with one more rule switched on.
pub fn check(text: &str, enabled: Option<&str>) -> Vec<Diagnostic> {
    let mut settings = Settings::default();
    enabled
        .into_iter()
        .for_each(|rule| settings.levels.switch(rule, true).unwrap());
    let analysis = analysis(text, settings);
    // Stands in for the extension of each patch whose settings have a `mode`.
    let script = r#"grep -q refuse && echo '{"status": "Failure", "message": "no"}' || echo '{"status": "Success"}'"#;
    let patches = analysis
        .classes
        .all
        .iter()
        .flat_map(|analyzed| &analyzed.class.patches);
    let served = patches.filter(|patch| {
        patch
            .external
            .as_ref()
            .is_some_and(|it| it.settings.get("mode").is_some())
    });
    let patcher = || {
        Patcher::new(
            Transport::Program(script.to_owned()),
            std::time::Duration::from_secs(60),
        )
    };
    let registry = PatcherRegistry(
        served
            .map(|patch| (patch.name.to_string(), patcher()))
            .collect(),
    );
    let runner = PatcherRunner::lenient(&registry, &analysis.classes);
    in_pool(|| {
        analysis
            .findings(Job {
                patchers: runner.patchers(),
                ..Job::default()
            })
            .diagnostics
    })
}

/// Sets a fragment into the scaffold. Its first document is part of a class's spec, and one that starts with
/// `topology:` is a Cluster's. A text that starts with a whole object is left as it is.
pub fn completed(fragment: &str) -> String {
    completed_with_lines(fragment).0
}

/// Also gives, for each line of the result, the line of the fragment that it comes from.
pub fn completed_with_lines(fragment: &str) -> (String, Vec<Option<usize>>) {
    let own: Vec<(&str, usize)> = fragment.lines().zip(1..).collect();
    let first_line = fragment
        .lines()
        .find(|line| !line.is_empty() && !line.starts_with('#'))
        .unwrap_or_default();
    if first_line.starts_with("apiVersion:") {
        return (
            fragment.to_owned(),
            own.iter().map(|(_, number)| Some(*number)).collect(),
        );
    }
    let (mut text, mut numbers) = (String::new(), Vec::new());
    let mut add = |lines: &str, number: Option<usize>| {
        for line in lines.split('\n') {
            text += &format!("{line}\n");
            numbers.push(number);
        }
    };
    let has_key =
        |lines: &[(&str, usize)], key: &str| lines.iter().any(|(line, _)| line.starts_with(key));
    let mut documents = own.split(|(line, _)| *line == "---");
    let spec = documents.next().unwrap();
    let (class, templates) = SCAFFOLD.split_once("---\n").unwrap();
    let mut is_replaced = false;
    for line in class.lines() {
        if !line.starts_with("   ") {
            is_replaced =
                line.starts_with("  ") && line.ends_with(':') && has_key(spec, &line[2..]);
        }
        if !is_replaced {
            add(line, None);
        }
    }
    spec.iter()
        .for_each(|(line, number)| add(&format!("  {line}"), Some(*number)));
    add(&format!("---\n{}", templates.trim_end()), None);
    for (position, document) in documents.enumerate() {
        add("---", None);
        if !has_key(document, "topology:") {
            document
                .iter()
                .for_each(|(line, number)| add(line, Some(*number)));
            continue;
        }
        add(
            CLUSTER_HEAD
                .replace("NAME", &format!("c{}", position + 1))
                .trim_end(),
            None,
        );
        document
            .iter()
            .for_each(|(line, number)| add(&format!("  {line}"), Some(*number)));
        for (key, line) in [
            ("  classRef:", "    classRef: {name: demo}"),
            ("  version:", "    version: v1.34.0"),
        ] {
            if !has_key(document, key) {
                add(line, None);
            }
        }
    }
    (text, numbers)
}

/// Compares a text with the file that stores it. With `UPDATE_EXPECTED=1` it rewrites the file instead.
pub fn assert_stored(path: &Path, actual: &str) {
    if std::env::var_os("UPDATE_EXPECTED").is_some() {
        std::fs::write(path, actual).unwrap();
    }
    let stored = std::fs::read_to_string(path).unwrap_or_default();
    pretty_assertions::assert_eq!(
        stored,
        actual,
        "{} is stale; run with UPDATE_EXPECTED=1 and read the change",
        path.display()
    );
}
