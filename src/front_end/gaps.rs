//! The note that says why a definition is only partly checked.

use crate::finding::{Diagnostic, Rule};
use crate::text::Location;

/// How many of a definition's further gaps get a label.
const MAX_LABELS: usize = 10;

/// A part of a definition that is not checked.
pub struct Gap {
    pub location: Location,
    /// A clause that follows "because".
    pub reason: String,
}

impl Gap {
    /// Describes a resource whose kind has no schema.
    pub fn of_kind(location: Location, api_version: &str, kind: &str) -> Gap {
        let reason = format!("no schema is known for `{kind}` in `{api_version}`");
        Gap { location, reason }
    }
}

/// Returns one note for all the gaps of a definition, which messages call `noun`.
pub fn report_gaps(rule: &Rule, noun: &str, gaps: Vec<Gap>) -> Option<Diagnostic> {
    let mut gaps = gaps.into_iter();
    let first = gaps.next()?;

    let message = format!("this {noun} is partly checked, because {}", first.reason);
    let mut note = rule.note(first.location, message);
    for gap in gaps.take(MAX_LABELS) {
        note = note.with_label(gap.location, gap.reason);
    }
    Some(note)
}
