//! Brings the quick check of an open file closer to the check of everything.
//!
//! The quick check runs no build and sees no closed Cluster. So it can report an error in a base
//! that every overlay fixes, and miss one that only an overlay causes. Both would flicker with each
//! keystroke. Each check of everything therefore records how the two differ, and later quick checks
//! apply that difference to the lines that have not been edited since.

use std::collections::HashSet;
use std::sync::Arc;

use gen_lsp_types::{Code, Diagnostic};

use super::buffer::Buffer;

/// How the quick check of one file differed from the check of everything.
pub struct Correction {
    /// The version of the file that both checks saw.
    checked: Arc<Buffer>,
    /// The findings that only the quick check has made.
    refuted: HashSet<FindingKey>,
    /// The findings that only the check of everything made.
    missed: Vec<Diagnostic>,
}

/// Identifies a finding while other lines of its file change. It leaves out the message, which
/// names the builds in the check of everything.
#[derive(Clone, PartialEq, Eq, Hash)]
struct FindingKey {
    rule: String,
    line_text: String,
}

impl FindingKey {
    fn new(finding: &Diagnostic, buffer: &Buffer) -> FindingKey {
        let rule = match &finding.code {
            Some(Code::String(rule)) => rule.clone(),
            _ => String::new(),
        };
        let line_text = buffer.lines.line_text(finding.range.start.line).to_owned();
        FindingKey { rule, line_text }
    }
}

impl Correction {
    /// Compares the findings of the two checks on one version of a file.
    pub fn new(
        buffer: &Arc<Buffer>,
        quick: &[Diagnostic],
        full: &[Diagnostic],
        previous: Option<&Correction>,
    ) -> Correction {
        let quick_keys = keys_of(quick, buffer);
        let full_keys = keys_of(full, buffer);

        let mut missed = full.to_vec();
        missed.retain(|finding| !quick_keys.contains(&FindingKey::new(finding, buffer)));

        // A version with a syntax error refutes nothing, so what was learnt before is kept.
        let mut refuted = quick_keys;
        if let Some(previous) = previous {
            refuted.extend(previous.refuted.iter().cloned());
        }
        refuted.retain(|key| !full_keys.contains(key));

        Correction {
            checked: buffer.clone(),
            refuted,
            missed,
        }
    }

    /// Corrects the findings of a quick check on a later version of the file.
    pub fn apply(&self, buffer: &Buffer, findings: &mut Vec<Diagnostic>) {
        findings.retain(|finding| !self.refuted.contains(&FindingKey::new(finding, buffer)));
        if self.missed.is_empty() {
            return;
        }

        let present = keys_of(findings, buffer);
        let edit = EditedLines::between(&self.checked, buffer);
        for finding in &self.missed {
            if let Some(moved) = edit.move_finding(finding)
                && !present.contains(&FindingKey::new(&moved, buffer))
            {
                findings.push(moved);
            }
        }
    }
}

fn keys_of(findings: &[Diagnostic], buffer: &Buffer) -> HashSet<FindingKey> {
    let key_of = |finding| FindingKey::new(finding, buffer);
    findings.iter().map(key_of).collect()
}

/// The one run of lines that contains all differences between two versions of a file.
struct EditedLines {
    start: u32,
    old_end: u32,
    new_end: u32,
}

impl EditedLines {
    fn between(old: &Buffer, new: &Buffer) -> EditedLines {
        let old = old.lines.all();
        let new = new.lines.all();

        let from_top = old.iter().zip(&new);
        let start = from_top.take_while(|(old, new)| old == new).count();
        let from_bottom = old[start..].iter().rev().zip(new[start..].iter().rev());
        let equal_at_end = from_bottom.take_while(|(old, new)| old == new).count();

        EditedLines {
            start: start as u32,
            old_end: (old.len() - equal_at_end) as u32,
            new_end: (new.len() - equal_at_end) as u32,
        }
    }

    /// Returns a finding at its place in the new version, unless its lines were edited.
    fn move_finding(&self, finding: &Diagnostic) -> Option<Diagnostic> {
        let mut moved = finding.clone();
        moved.range.start.line = self.new_line(finding.range.start.line)?;
        moved.range.end.line = self.new_line(finding.range.end.line)?;
        Some(moved)
    }

    fn new_line(&self, old_line: u32) -> Option<u32> {
        if old_line < self.start {
            return Some(old_line);
        }
        Some(old_line.checked_sub(self.old_end)? + self.new_end)
    }
}
