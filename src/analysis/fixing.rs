//! Applies the fixes that findings carry, for `check --fix` and the editor's quick fixes.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::change_set::{Change, ChangeSet, DropReason, Requirements, real_path};
use crate::error::Result;
use crate::finding::fix::Fix;
use crate::finding::{Diagnostic, Severity};

/// One fix can uncover the next, as when a field is unknown and its value needs quotes too.
const MAX_ROUNDS: usize = 32;

/// Which fixes to apply.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FixMode {
    SafeOnly,
    /// Also those that are a guess.
    All,
}

/// A finding with a fix for the text as it is written.
pub struct Fixable {
    pub finding: Diagnostic,
    pub fix: Fix,
}

/// What `fix` has done.
#[derive(Default)]
pub struct Fixed {
    pub count: usize,
    /// The findings whose fixes were dropped.
    pub dropped: Vec<(Diagnostic, DropReason)>,
}

impl Fixable {
    pub fn change(&self) -> Change {
        Change {
            edits: vec![self.fix.edit.clone()],
            subjects: vec![self.finding.location.clone()],
            resolves: Some(self.finding.clone()),
        }
    }
}

impl FixMode {
    /// A corrected name makes the analysis see more, so a guess may bring warnings to light.
    pub fn requirements(self) -> Requirements<'static> {
        let severity = match self {
            FixMode::SafeOnly => Severity::Warning,
            FixMode::All => Severity::Error,
        };
        Requirements {
            severity,
            ..Requirements::default()
        }
    }
}

/// Commits fixes to the change set until none is left that works.
pub fn fix(change_set: &mut ChangeSet, mode: FixMode) -> Result<Fixed> {
    let mut fixed = Fixed::default();
    for round in 1.. {
        let mut fixable = fixable_findings(change_set)?;
        fixable.retain(|fixable| fixable.fix.is_safe || mode == FixMode::All);

        let dropped = if round <= MAX_ROUNDS {
            let changes: Vec<Change> = fixable.iter().map(Fixable::change).collect();
            change_set.verify(&changes, mode.requirements())?
        } else {
            let all = 0..fixable.len();
            all.map(|position| (position, DropReason::TooManyTrials))
                .collect()
        };

        // A fix that was dropped gets another try after the others, so only the last round counts.
        if dropped.len() == fixable.len() {
            let findings = fixable.into_iter().map(|fixable| fixable.finding);
            fixed.dropped = findings.zip(dropped.into_values()).collect();
            break;
        }
        fixed.count += fixable.len() - dropped.len();
        change_set.commit();
    }
    Ok(fixed)
}

/// The current findings that have a fix.
pub fn fixable_findings(change_set: &ChangeSet) -> Result<Vec<Fixable>> {
    let checked = change_set.checked();
    let has_substitutions = checked.analysis.settings.substitutions.is_some();

    let mut fixable = Vec::new();
    let mut indirect = Vec::new();
    for finding in &checked.findings.diagnostics {
        match finding.fix() {
            Some(fix) => fixable.push(Fixable {
                finding: finding.clone(),
                fix,
            }),
            None if has_substitutions || !finding.detail.in_builds.is_empty() => {
                indirect.push(finding);
            }
            None => {}
        }
    }

    if !indirect.is_empty() {
        fixable.extend(fixes_as_written(change_set, &indirect)?);
    }
    Ok(fixable)
}

/// The output of a build or of a substitution cannot be edited. Where the file as it is written has
/// the same finding on the same line, the fix for that one serves.
fn fixes_as_written(change_set: &ChangeSet, findings: &[&Diagnostic]) -> Result<Vec<Fixable>> {
    let written = change_set.checker().as_written().check()?;
    let mut fixes: FxHashMap<_, Fix> = FxHashMap::default();
    for finding in &written.findings.diagnostics {
        if let Some(fix) = finding.fix() {
            fixes.insert(spot(finding), fix);
        }
    }

    let with_fix = |finding: &&Diagnostic| {
        Some(Fixable {
            fix: fixes.remove(&spot(finding))?,
            finding: (*finding).clone(),
        })
    };
    Ok(findings.iter().filter_map(with_fix).collect())
}

fn spot(finding: &Diagnostic) -> (PathBuf, usize, usize, &'static str) {
    let file = real_path(finding.file());
    (file, finding.line(), finding.column(), finding.detail.rule)
}
