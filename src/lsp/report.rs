//! Runs a check, and gives its findings in the editor's terms.

use std::collections::BTreeMap;
use std::sync::Arc;

use gen_lsp_types as lsp;

use super::buffer::Buffer;
use super::correction::Correction;
use super::locator::Locator;
use super::uri;
use super::workspace::Workspace;
use crate::analysis::{Analysis, Job};
use crate::capi::rules::coverage::class_missing;
use crate::finding::{Diagnostic, Severity};
use crate::input::LoadError;
use crate::input::build::Role;

/// The code under which the editor shows an ignore comment that hides nothing.
const UNUSED_COMMENT_CODE: &str = "ignore-unused";

/// The findings of one file, as they are sent to the editor.
pub type FileFindings = lsp::PublishDiagnosticsParams;

/// Which files a check covers. Of two checks on the same text, the wider one is the greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CheckedFiles {
    /// The quick check: the buffers as they are written, with the definitions that they need.
    OpenFiles,
    /// The whole workspace with its builds, as `varscope check` sees it.
    Everything,
}

/// The result of one check.
pub struct Report {
    pub checked_files: CheckedFiles,
    /// How many objects were checked.
    pub objects: usize,
    /// A sentence for each input that could not be read.
    pub unreadable: Vec<String>,
    /// The open files that the check speaks for, and the closed ones that have findings.
    pub files: BTreeMap<Arc<str>, FileFindings>,
}

impl Report {
    /// Checks an analysis of the whole workspace.
    pub fn of_everything(workspace: &Workspace, analysis: &Analysis) -> Report {
        Report::new(workspace, analysis, CheckedFiles::Everything)
    }

    /// Runs the quick check, and corrects it by what the last check of everything found.
    pub fn of_open_files(workspace: &Workspace) -> Report {
        let analysis = workspace.analyze_open_files();
        let mut report = Report::new(workspace, &analysis, CheckedFiles::OpenFiles);

        for (name, buffer) in &workspace.buffers {
            if !can_check_quickly(workspace, buffer) {
                report.files.remove(name);
            } else if let Some(correction) = workspace.corrections.get(name)
                && let Some(file) = report.files.get_mut(name)
            {
                correction.apply(buffer, &mut file.diagnostics);
            }
        }
        report
    }

    /// Runs the quick check on the text of this check of everything, and records how they differ.
    pub fn corrections(&self, workspace: &Workspace) -> BTreeMap<Arc<str>, Correction> {
        let mut corrections = BTreeMap::new();
        if workspace.buffers.is_empty() {
            return corrections;
        }

        let analysis = workspace.analyze_open_files();
        let quick = Report::new(workspace, &analysis, CheckedFiles::OpenFiles);
        for (name, buffer) in &workspace.buffers {
            let previous = workspace.corrections.get(name);
            let correction = Correction::new(buffer, quick.of(name), self.of(name), previous);
            corrections.insert(name.clone(), correction);
        }
        corrections
    }

    fn new(workspace: &Workspace, analysis: &Analysis, checked_files: CheckedFiles) -> Report {
        let findings = analysis.findings(Job::default());
        let half_typed = half_typed_classes(workspace, analysis);

        // An open file is reported even without findings, so that the editor learns it was checked.
        let mut files = BTreeMap::new();
        for (name, buffer) in &workspace.buffers {
            let file = no_findings(buffer.uri.clone(), Some(buffer.version));
            files.insert(name.clone(), file);
        }

        let mut locator = Locator::new(workspace);
        for finding in &findings.diagnostics {
            let buffer = workspace.buffer_of(&finding.location.file);
            // A comment in a class may hide a finding that only a closed Cluster causes.
            let needs_everything = buffer.is_none() || finding.rule() == UNUSED_COMMENT_CODE;
            if (needs_everything && checked_files == CheckedFiles::OpenFiles)
                || is_caused_by_typing(finding, &half_typed)
            {
                continue;
            }

            let name = buffer.map_or(&finding.location.file, |buffer| &buffer.name);
            let file = files
                .entry(name.clone())
                .or_insert_with(|| no_findings(uri::of_name(name), None));
            file.diagnostics.push(convert(finding, &mut locator));
        }

        Report {
            checked_files,
            objects: findings.checked.iter().map(|(_, count)| count).sum(),
            unreadable: findings.unreadable,
            files,
        }
    }

    fn of(&self, name: &str) -> &[lsp::Diagnostic] {
        self.files.get(name).map_or(&[], |file| &file.diagnostics)
    }
}

pub fn no_findings(uri: lsp::Uri, version: Option<i32>) -> FileFindings {
    FileFindings {
        uri,
        version,
        diagnostics: Vec::new(),
    }
}

/// Whether the quick check says enough about a file for its findings to be shown.
fn can_check_quickly(workspace: &Workspace, buffer: &Buffer) -> bool {
    let inventory = &workspace.inventory;
    if !inventory.has_builds() {
        return true;
    }
    // A patch, a template or a values file means nothing without its build. Whole objects do, once
    // it is known what the builds change about their findings.
    let role = inventory.role_of(&buffer.real_path);
    matches!(role, None | Some(Role::Resource)) && workspace.corrections.contains_key(&buffer.name)
}

/// Returns the texts of the open files that do not parse and may hold a class.
fn half_typed_classes<'a>(workspace: &'a Workspace, analysis: &Analysis) -> Vec<&'a str> {
    let mut texts = Vec::new();
    for load_error in &analysis.index.load_errors {
        if let LoadError::Broken { location, .. } = load_error
            && let Some(buffer) = workspace.buffer_of(&location.file)
            && buffer.lines.text.contains("ClusterClass")
        {
            texts.push(&*buffer.lines.text);
        }
    }
    texts
}

/// Whether a finding says that a class is missing, when that class is only half typed.
fn is_caused_by_typing(finding: &Diagnostic, half_typed: &[&str]) -> bool {
    if finding.rule() != class_missing::RULE.id {
        return false;
    }
    let class_name = finding.location.underlined_text().trim_matches(['"', '\'']);
    half_typed.iter().any(|text| text.contains(class_name))
}

fn convert(finding: &Diagnostic, locator: &mut Locator) -> lsp::Diagnostic {
    let mut labels = Vec::new();
    for label in finding.labels() {
        labels.push(lsp::DiagnosticRelatedInformation {
            location: locator.locate(&label.location),
            message: label.message.clone(),
        });
    }

    let message = match finding.help() {
        Some(help) => format!("{}\n{help}", finding.message()),
        None => finding.message().to_owned(),
    };
    let severity = match finding.severity() {
        Severity::Error => lsp::DiagnosticSeverity::Error,
        Severity::Warning => lsp::DiagnosticSeverity::Warning,
        Severity::Note => lsp::DiagnosticSeverity::Information,
    };
    lsp::Diagnostic {
        range: locator.locate(&finding.location).range,
        severity: Some(severity),
        code: Some(lsp::Code::String(finding.rule().to_owned())),
        source: Some("varscope".to_owned()),
        message: lsp::Message::String(message),
        related_information: Some(labels).filter(|labels| !labels.is_empty()),
        ..lsp::Diagnostic::default()
    }
}
