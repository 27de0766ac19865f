//! The reasons why a test fails, with their messages.

use crate::capi::diff::differences;
use crate::finding::Diagnostic;
use crate::text::Location;
use crate::text::wording::list;
use crate::value::Value;

/// Why a test fails. The first line of a message says what is wrong, and the others show details.
#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error("the Cluster has no topology")]
    NoTopology,
    #[error("class `{0}` is not among the inputs")]
    ClassNotFound(String),
    #[error("`class` must name one of the classes among the inputs: {}", list(.known))]
    ClassNotNamed { known: Vec<String> },
    #[error(
        "class `{name}` is ambiguous, because several different classes are equally near; \
         pass only one of them, or move the test next to it{}",
        location_lines(.candidates)
    )]
    ClassAmbiguous {
        name: String,
        candidates: Vec<Location>,
    },
    #[error("there is no place `{name}`; the places are {}", list(.known))]
    UnknownPlace { name: String, known: Vec<String> },
    #[error("the Cluster cannot be rendered, because the inputs lack {}", list(.0))]
    TemplatesMissing(Vec<String>),

    #[error("the Cluster does not reconcile{}", finding_lines(.0))]
    DoesNotReconcile(Vec<Diagnostic>),
    #[error("the Cluster is admitted{}", finding_lines(.0))]
    Admitted(Vec<Diagnostic>),
    #[error("no reason for the refusal contains `{text}`{}", finding_lines(.findings))]
    OtherRefusal {
        text: String,
        findings: Vec<Diagnostic>,
    },
    #[error("there is no `{rule}` finding{}", finding_lines(.findings))]
    FindingAbsent {
        rule: String,
        findings: Vec<Diagnostic>,
    },
    #[error("the Cluster has findings{}", finding_lines(.0))]
    UnexpectedFindings(Vec<Diagnostic>),

    #[error("there is no target `{name}`; the targets are {}", list(.known))]
    UnknownTarget { name: String, known: Vec<String> },
    #[error("`{target}` has no `{path}`\n- {expected}")]
    FieldAbsent {
        target: String,
        path: String,
        expected: Value,
    },
    #[error("`{target}` has `{path}`\n+ {actual}")]
    FieldPresent {
        target: String,
        path: String,
        actual: Value,
    },
    #[error("`{path}` differs (- expected, + actual){}", diff_lines(.expected, .actual))]
    FieldDiffers {
        path: String,
        expected: Value,
        actual: Value,
    },
    #[error("`{path}` is not a list\n+ {actual}")]
    NotAList { path: String, actual: Value },
    #[error("`{path}` has no such item (- expected, + actual)\n- {expected}{}", item_lines(.items))]
    ItemAbsent {
        path: String,
        expected: Value,
        items: Vec<Value>,
    },
    #[error("`{path}` has such an item\n+ {item}")]
    ItemPresent { path: String, item: Value },

    #[error("there is no snapshot yet; write it with `--update`")]
    NoSnapshot,
    #[error("the snapshot differs (- expected, + actual){}", diff_lines(.expected, .actual))]
    SnapshotDiffers { expected: Value, actual: Value },
}

fn location_lines(locations: &[Location]) -> String {
    let mut lines = String::new();
    for location in locations {
        lines += &format!("\n{location}");
        if let Some(build) = &location.build {
            lines += &format!(" (as built from `{build}`)");
        }
    }
    lines
}

fn finding_lines(findings: &[Diagnostic]) -> String {
    let mut lines = String::new();
    for finding in findings {
        let severity = finding.severity();
        lines += &format!("\n{severity}[{}]: {}", finding.rule(), finding.message());
    }
    lines
}

fn item_lines(items: &[Value]) -> String {
    items.iter().map(|item| format!("\n+ {item}")).collect()
}

fn diff_lines(expected: &Value, actual: &Value) -> String {
    let mut lines = String::new();
    for field in differences(expected, actual) {
        // The path in a snapshot starts with a target, whose slashes a pointer escapes.
        let mut label = field.path.replace("~1", "/");
        if !label.is_empty() {
            label += ": ";
        }

        if let Some(old) = &field.old {
            lines += &format!("\n- {label}{old}");
        }
        if let Some(new) = &field.new {
            lines += &format!("\n+ {label}{new}");
        }
    }
    lines
}
