//! Applies the fixes of findings to copies of their files, and keeps those that are seen to work.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Analysis, Findings, Settings};
use crate::error::Result;
use crate::finding::Diagnostic;
use crate::input::files;
use crate::text::edit::{self, Edit};

/// One fix may bring out the next.
const MAX_ROUNDS: usize = 8;
/// Each try checks all inputs again.
const MAX_TRIES: usize = 64;

/// The old and the new text of each file that has changed, by its name.
pub type Changes = BTreeMap<Arc<str>, (Arc<str>, Arc<str>)>;

pub struct Fixed {
    pub changes: Changes,
    pub count: usize,
    /// With the changes.
    pub analysis: Analysis,
    pub findings: Findings,
}

type Check<'a> = &'a dyn Fn(Settings) -> Result<(Analysis, Findings)>;

pub fn fix(settings: Settings, with_unsafe: bool, check: Check) -> Result<Fixed> {
    let (analysis, findings) = check(settings)?;
    let (mut fixed, mut tries) = (
        Fixed {
            changes: Changes::new(),
            count: 0,
            analysis,
            findings,
        },
        0,
    );
    for _ in 0..MAX_ROUNDS {
        let has_file = |it: &&Diagnostic| {
            fixed.changes.contains_key(it.file())
                || fixed
                    .analysis
                    .index
                    .file(it.file())
                    .is_some_and(|file| file.is_on_disk())
        };
        let remedies = fixed
            .findings
            .diagnostics
            .iter()
            .filter(has_file)
            .filter_map(|it| Some((it.clone(), it.remedy()?)));
        let mut edits: Vec<(Diagnostic, Edit)> = remedies
            .filter(|(_, it)| with_unsafe || it.is_safe)
            .map(|(finding, it)| (finding, it.edit))
            .collect();
        // From the bottom up, so that an edit moves none of those that are still to come.
        edits.sort_by(|(a, x), (b, y)| (b.file(), y.start).cmp(&(a.file(), x.start)));
        edits.dedup_by(|(a, above), (b, below)| a.file() == b.file() && above.end >= below.start);
        let (before, mut batches) = (fixed.count, vec![&edits[..]]);
        while let Some(batch) = batches
            .pop()
            .filter(|batch| !batch.is_empty() && tries < MAX_TRIES)
        {
            tries += 1;
            match tried(&fixed, batch, check)? {
                Some(better) => fixed = better,
                None if batch.len() > 1 => {
                    batches.extend([&batch[batch.len() / 2..], &batch[..batch.len() / 2]])
                }
                None => {}
            }
        }
        if fixed.count == before {
            break;
        }
    }
    Ok(fixed)
}

/// `None` unless each finding goes and no new error comes.
fn tried(now: &Fixed, batch: &[(Diagnostic, Edit)], check: Check) -> Result<Option<Fixed>> {
    let (mut changes, mut settings) = (now.changes.clone(), now.analysis.settings.clone());
    for of_file in batch.chunk_by(|a, b| a.0.file() == b.0.file()) {
        let name = &of_file[0].0.location.file;
        let (old, current) = match changes.get(name) {
            Some(texts) => texts.clone(),
            None => files::read_text(name.as_ref().as_ref())
                .map(Arc::<str>::from)
                .map(|text| (text.clone(), text))?,
        };
        let Some(new) = edit::apply(
            &current,
            &Vec::from_iter(of_file.iter().map(|(_, edit)| edit.clone())),
        ) else {
            return Ok(None);
        };
        changes.insert(name.clone(), (old, new.into()));
    }
    let texts = changes
        .iter()
        .map(|(name, (_, new))| (name.as_ref().into(), new.clone()));
    settings.snapshot = settings.snapshot.with_texts(texts);
    let (analysis, findings) = check(settings)?;
    let mut gain: BTreeMap<(&str, &str, &str), isize> = BTreeMap::new();
    for (all, step) in [(&now.findings.diagnostics, 1), (&findings.diagnostics, -1)] {
        all.iter().for_each(|it| {
            *gain
                .entry((it.file(), it.rule(), it.message()))
                .or_default() += step
        });
    }
    let gain_on = |it: &Diagnostic| {
        gain.get(&(it.file(), it.rule(), it.message()))
            .copied()
            .unwrap_or(0)
    };
    let works = batch.iter().all(|(finding, _)| gain_on(finding) > 0)
        && findings
            .diagnostics
            .iter()
            .all(|it| !it.is_error() || gain_on(it) >= 0);
    Ok(works.then(|| Fixed {
        changes,
        count: now.count + batch.len(),
        analysis,
        findings,
    }))
}
