//! Findings that a team has accepted for now. Each is one line and the lines are sorted, so that git merges them well.

use std::path::Path;

use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::finding::{Diagnostic, Severity};
use crate::input::Snapshot;
use crate::text::wording::printable;

const HEADING: &str = "# varscope baseline, version ";
const VERSION: &str = "1";

#[derive(Debug)]
pub struct Baseline {
    name: String,
    entries: Vec<Entry>,
}

/// Only the fingerprint decides. The rest is for people, and tells namesakes apart.
#[derive(Debug)]
struct Entry {
    line: usize,
    file: String,
    rule: String,
    fingerprint: String,
}

fn file_of(finding: &Diagnostic) -> String {
    printable(finding.file())
        .replace('\\', "/")
        .trim_start_matches("./")
        .to_owned()
}

impl Baseline {
    pub fn is_one(text: &str) -> bool {
        text.starts_with(HEADING) || text.is_empty()
    }

    pub fn read(snapshot: &Snapshot, path: &Path) -> Result<Baseline> {
        let (name, text) = (path.display().to_string(), snapshot.read_text(path)?);
        let fault = |line: usize, cause: &str| Error::input(format!("{name}:{line}: {cause}"));
        match text
            .lines()
            .next()
            .and_then(|line| line.strip_prefix(HEADING))
            .map(str::trim)
        {
            Some(VERSION) => {}
            Some(other) => {
                return Err(fault(
                    1,
                    &format!("this varscope reads version {VERSION} of a baseline, not `{other}`"),
                ));
            }
            None => {
                return Err(fault(
                    1,
                    &format!("a baseline starts with `{HEADING}{VERSION}`"),
                ));
            }
        }
        let lines = text
            .lines()
            .zip(1..)
            .filter(|(text, _)| !text.trim().is_empty() && !text.starts_with('#'));
        let entries = lines.map(|(text, line)| {
            match text.trim_end().split('\t').collect::<Vec<_>>()[..] {
                [file, rule, _, fingerprint] if fingerprint.len() == 24 => Ok(Entry {
                    line,
                    file: file.to_owned(),
                    rule: rule.to_owned(),
                    fingerprint: fingerprint.to_owned(),
                }),
                _ => Err(fault(
                    line,
                    "expected a file, a rule, a field and a fingerprint, with tabs between them",
                )),
            }
        });
        Ok(Baseline {
            entries: entries.collect::<Result<_>>()?,
            name,
        })
    }

    /// Notes are left out, since they say what is not checked.
    pub fn text(findings: &[Diagnostic]) -> String {
        let line = |finding: &Diagnostic| {
            let field = finding
                .location
                .address
                .as_ref()
                .map(|it| format!("{} {}", it.object, it.field))
                .unwrap_or_default();
            format!(
                "{}\t{}\t{}\t{}\n",
                file_of(finding),
                finding.rule(),
                printable(&field),
                finding.fingerprint()
            )
        };
        let mut lines: Vec<String> = findings
            .iter()
            .filter(|it| it.severity() != Severity::Note)
            .map(line)
            .collect();
        lines.sort_unstable();
        format!("{HEADING}{VERSION}\n{}", lines.concat())
    }

    /// Takes out one finding for each entry, and names the entries that are left over although `was_read` their file.
    pub fn apply(
        &self,
        findings: &mut Vec<Diagnostic>,
        was_read: impl Fn(&str) -> bool,
    ) -> Vec<String> {
        let mut left: FxHashMap<&str, Vec<&Entry>> = FxHashMap::default();
        self.entries
            .iter()
            .for_each(|entry| left.entry(&entry.fingerprint).or_default().push(entry));
        // An entry follows its finding to another file only when its own has none.
        for is_own_file in [true, false] {
            findings.retain(|finding| {
                let Some(entries) = left
                    .get_mut(&*finding.fingerprint())
                    .filter(|_| finding.severity() != Severity::Note)
                else {
                    return true;
                };
                let fits = |it: &&Entry| {
                    if is_own_file {
                        it.file == file_of(finding)
                    } else {
                        was_read(&it.file)
                    }
                };
                entries
                    .iter()
                    .position(fits)
                    .map(|position| entries.swap_remove(position))
                    .is_none()
            });
        }
        let mut stale: Vec<&Entry> = left
            .into_values()
            .flatten()
            .filter(|entry| was_read(&entry.file))
            .collect();
        stale.sort_by_key(|entry| entry.line);
        stale
            .iter()
            .map(|it| {
                format!(
                    "{}:{}: this entry for `{}` in {} is no longer needed",
                    self.name, it.line, it.rule, it.file
                )
            })
            .collect()
    }
}
