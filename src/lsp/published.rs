//! Records which findings the editor shows, so that it is sent only what is new.

use std::collections::BTreeMap;
use std::sync::Arc;

use gen_lsp_types::Diagnostic;

use super::report::{CheckedFiles, FileFindings, Report, no_findings};

/// What the editor shows for each file.
#[derive(Default)]
pub struct Published {
    files: BTreeMap<Arc<str>, Shown>,
}

struct Shown {
    recency: Recency,
    findings: FileFindings,
}

/// Orders reports. They can arrive in another order, because two checks run at the same time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Recency {
    revision: u64,
    checked_files: CheckedFiles,
}

impl Published {
    /// Records a report on one revision of the workspace. Returns what the editor must be told.
    pub fn update(&mut self, report: Report, revision: u64) -> Vec<FileFindings> {
        let recency = Recency {
            revision,
            checked_files: report.checked_files,
        };

        let mut updates = Vec::new();
        if report.checked_files == CheckedFiles::Everything {
            updates = self.clear_absent_files(&report, recency);
        }
        for (name, findings) in report.files {
            match self.files.get(&name) {
                Some(shown) if shown.recency > recency => continue,
                Some(shown) if shown.findings == findings => {}
                _ => updates.push(findings.clone()),
            }
            self.files.insert(name, Shown { recency, findings });
        }
        updates
    }

    /// Forgets the files that a check of everything leaves out, because they have no findings.
    fn clear_absent_files(&mut self, report: &Report, recency: Recency) -> Vec<FileFindings> {
        let is_absent = |name: &Arc<str>, shown: &mut Shown| {
            shown.recency < recency && !report.files.contains_key(name)
        };

        let mut updates = Vec::new();
        for (_, shown) in self.files.extract_if(.., is_absent) {
            if !shown.findings.diagnostics.is_empty() {
                updates.push(no_findings(shown.findings.uri, None));
            }
        }
        updates
    }

    /// Makes sure that a file that is opened gets its findings again. An editor may forget them
    /// when it closes the file, and count its versions from the start.
    pub fn note_opening(&mut self, name: &str) {
        if let Some(shown) = self.files.get_mut(name) {
            shown.findings.version = None;
        }
    }

    /// Returns the findings of a file, unless they are about another version of it.
    pub fn of(&self, name: &str, version: i32) -> &[Diagnostic] {
        match self.files.get(name) {
            Some(shown) if shown.findings.version == Some(version) => &shown.findings.diagnostics,
            _ => &[],
        }
    }
}
