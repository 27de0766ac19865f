//! A diff as findings, which GitHub Actions shows on the changed lines.

use super::outline::{describe_change, describe_notice};
use crate::capi::diff::{Change, Diff};
use crate::finding::{Diagnostic, Rule, Severity};
use crate::text::{Location, Source, Span};

/// Gives the annotations their title. It is not a rule of `check`.
static RULE: Rule = Rule {
    id: "diff",
    on_by_default: true,
    summary: "",
    explanation: "",
    example: "",
};

/// An error for each breaking change, and a warning for each change that rolls machines.
pub fn annotations(diff: &Diff) -> Vec<Diagnostic> {
    let mut annotations = Vec::new();
    for notice in diff.notices() {
        let severity = if notice.breaking {
            Severity::Error
        } else if notice.may_replace_machines {
            Severity::Warning
        } else {
            Severity::Note
        };
        annotations.push(RULE.finding(severity, notice.location.clone(), describe_notice(notice)));
    }

    for change in &diff.changes {
        if change.effect.may_remove_machines()
            && let Some(location) = first_location(change)
        {
            annotations.push(RULE.warning(location, describe_change(change)));
        }
    }
    annotations
}

/// The line that the first of the changed fields comes from.
fn first_location(change: &Change) -> Option<Location> {
    let mut fields = change.fields.iter();
    let (file, line) = fields.find_map(|field| field.file.as_deref().zip(field.line))?;
    Some(Source::new(file.into(), line, String::new()).locate(Span::default()))
}
