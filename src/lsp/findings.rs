//! Findings in the editor's terms, and the record of what the editor has been told.

use std::collections::BTreeMap;
use std::sync::Arc;

use gen_lsp_types as lsp;

use super::background::Reach;
use super::navigation::Locator;
use super::workspace::Workspace;
use crate::analysis::Analysis;
use crate::capi::rules::coverage::class_missing;
use crate::finding::{Diagnostic, Severity};
use crate::input::LoadError;

/// The result of one check.
pub struct Report {
    pub reach: Reach,
    revision: u64,
    /// How many objects were checked.
    pub objects: usize,
    pub unreadable: Vec<String>,
    /// Every open file, and the closed ones that have findings.
    files: BTreeMap<Arc<str>, lsp::PublishDiagnosticsParams>,
}

impl Report {
    pub fn new(workspace: &Workspace, analysis: &Analysis, reach: Reach, revision: u64) -> Report {
        let outcome = analysis.findings(Default::default());
        let mut locator = Locator::new(workspace);
        let blank = |uri, version| lsp::PublishDiagnosticsParams {
            uri,
            version,
            diagnostics: Vec::new(),
        };
        // A part of a build is not valid by itself, so only a check of everything speaks of it.
        let is_judged = |name: &str| {
            reach == Reach::Everything
                || !workspace
                    .built_from
                    .contains(&workspace.settings.snapshot.real_path_of_new(name.as_ref()))
        };
        let open = workspace
            .buffers
            .values()
            .filter(|it| is_judged(&it.name))
            .map(|it| (it.name.clone(), blank(it.uri.clone(), Some(it.version))));
        let mut files: BTreeMap<_, _> = open.collect();
        let half_typed = half_typed_classes(workspace, analysis);
        for finding in &outcome.diagnostics {
            let file = &finding.location.file;
            let is_echo = finding.rule() == class_missing::RULE.id
                && half_typed.iter().any(|text| {
                    text.contains(finding.location.underlined_text().trim_matches(['"', '\'']))
                });
            // A comment in a class may hide a fault that only a Cluster on disk brings out.
            let is_settled = reach == Reach::Everything
                || (workspace.buffers.contains_key(file)
                    && is_judged(file)
                    && finding.rule() != "ignore-unused");
            if is_settled && !is_echo {
                let published = files
                    .entry(file.clone())
                    .or_insert_with(|| blank(locator.uri(file), None));
                published.diagnostics.push(convert(finding, &mut locator));
            }
        }
        let objects = outcome.checked.iter().map(|(_, count)| count).sum();
        Report {
            reach,
            revision,
            objects,
            unreadable: outcome.unreadable,
            files,
        }
    }
}

/// The open files with a class that may not parse just now. Its Clusters are not told that it is missing.
fn half_typed_classes<'a>(workspace: &'a Workspace, analysis: &Analysis) -> Vec<&'a str> {
    let broken = analysis
        .index
        .load_errors
        .iter()
        .filter_map(|load_error| match load_error {
            LoadError::Broken { location, .. } => {
                Some(&*workspace.buffers.get(&location.file)?.lines.text)
            }
            _ => None,
        });
    broken
        .filter(|text| text.contains("ClusterClass"))
        .collect()
}

fn convert(finding: &Diagnostic, locator: &mut Locator) -> lsp::Diagnostic {
    let range = locator.locate(&finding.location).range;
    let labels = finding
        .detail
        .labels
        .iter()
        .map(|label| lsp::DiagnosticRelatedInformation {
            location: locator.locate(&label.location),
            message: label.message.clone(),
        });
    let labels: Vec<_> = labels.collect();
    let message = match finding.help() {
        Some(help) => format!("{}\n{help}", finding.message()),
        None => finding.message().to_owned(),
    };
    lsp::Diagnostic {
        range,
        severity: Some(match finding.severity() {
            Severity::Error => lsp::DiagnosticSeverity::Error,
            Severity::Warning => lsp::DiagnosticSeverity::Warning,
            Severity::Note => lsp::DiagnosticSeverity::Information,
        }),
        code: Some(lsp::Code::String(finding.rule().to_owned())),
        source: Some("varscope".to_owned()),
        message: lsp::Message::String(message),
        related_information: Some(labels).filter(|labels| !labels.is_empty()),
        ..lsp::Diagnostic::default()
    }
}

/// What the editor shows for each file, and how recent that is.
#[derive(Default)]
pub struct Published(BTreeMap<Arc<str>, (Recency, lsp::PublishDiagnosticsParams)>);

/// The revision, and whether the check took in everything. Reports can arrive out of this order.
type Recency = (u64, bool);

impl Published {
    /// Takes in a report, and returns what the editor must be told.
    pub fn update(&mut self, mut report: Report) -> Vec<lsp::PublishDiagnosticsParams> {
        let recency = (report.revision, report.reach == Reach::Everything);
        let mut news = Vec::new();
        self.0.retain(|name, (shown_at, shown)| {
            let is_stale = report.reach == Reach::Everything
                && *shown_at < recency
                && !report.files.contains_key(name);
            if is_stale && !shown.diagnostics.is_empty() {
                news.push(lsp::PublishDiagnosticsParams {
                    uri: shown.uri.clone(),
                    version: None,
                    diagnostics: vec![],
                });
            }
            !is_stale
        });
        while let Some((name, fresh)) = report.files.pop_first() {
            match self.0.get(&name) {
                Some((shown_at, _)) if *shown_at > recency => continue,
                Some((_, shown)) if *shown == fresh => {}
                _ => news.push(fresh.clone()),
            }
            self.0.insert(name, (recency, fresh));
        }
        news
    }

    /// An editor may forget a file's findings when it closes it, and count its versions from the start again.
    pub fn note_opening(&mut self, name: &str) {
        if let Some((_, shown)) = self.0.get_mut(name) {
            shown.version = None;
        }
    }

    /// The findings of a file, unless they are about another version of it.
    pub fn of(&self, name: &str, version: i32) -> &[lsp::Diagnostic] {
        self.0
            .get(name)
            .filter(|(_, shown)| shown.version == Some(version))
            .map_or(&[], |(_, it)| &it.diagnostics)
    }
}
