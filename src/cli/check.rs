//! `varscope check`: runs every rule, and prints the findings.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::file_change::{self, Delivery};
use super::inputs::{self, Inputs};
use super::patchers::{self, PatcherFlags};
use super::save::save;
use super::{Console, Status};
use crate::analysis::change_set::{ChangeSet, Checked, Checker};
use crate::analysis::fixing::{self, FixMode};
use crate::analysis::{Analysis, Baseline, Findings, Job, Settings, all_rules};
use crate::capi::patcher::PatcherRunner;
use crate::error::{Error, ErrorKind, Result};
use crate::finding::{Coverage, Diagnostic, Severity};
use crate::input::files;
use crate::input::witnesses::HEADING;
use crate::report;
use crate::text::wording;

/// Find problems in classes and in the Clusters that use them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope check classes/ clusters/
  varscope check --deny-warnings --enable scope-missing .
  kubectl get clusterclasses,clusters -A -o yaml | varscope check -")]
pub struct Arguments {
    /// Output format
    #[arg(long, default_value = "text")]
    format: Format,
    /// Turn on these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    enable: Vec<String>,
    /// Turn off these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    disable: Vec<String>,
    /// Exit with code 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// Exit with code 1 if any class, Cluster or definition is not fully checked
    #[arg(long)]
    deny_unchecked: bool,
    /// Hide the findings that are recorded in this baseline
    #[arg(long, value_name = "FILE", conflicts_with = "write_baseline")]
    baseline: Option<PathBuf>,
    /// Record all errors and warnings in this baseline
    #[arg(long, value_name = "FILE")]
    write_baseline: Option<PathBuf>,
    /// Apply safe fixes
    #[arg(long)]
    fix: bool,
    /// Also apply fixes that are a guess, such as correcting a typo
    #[arg(long)]
    unsafe_fixes: bool,
    /// Print the fixes as a diff instead of changing files
    #[arg(long)]
    diff: bool,
    /// Write a Cluster that reproduces each finding to this directory
    #[arg(long, value_name = "DIRECTORY")]
    witnesses: Option<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    patchers: PatcherFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Findings with their source lines
    Text,
    /// One line per finding
    Short,
    /// JSON, as described by schemas/check.json
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let settings = self.settings()?;
        if !(self.fix || self.unsafe_fixes || self.diff) {
            let (analysis, registry) = self.patchers.open(&self.inputs.list(), settings)?;
            let findings = analysis.findings(Job {
                patchers: PatcherRunner::lenient(&registry, &analysis.classes).patchers(),
                ..Job::default()
            });
            return self.report(analysis, findings, console);
        }

        file_change::require_files(&self.inputs.paths, "--fix")?;
        let checker = Checker {
            inputs: self.inputs.list(),
            settings,
            patchers: &self.patchers.registry()?,
        };
        let mut change_set = ChangeSet::new(checker)?;
        let fixed = self.apply_fixes(&mut change_set, console)?;
        if !self.diff {
            let Checked { analysis, findings } = change_set.into_checked();
            self.report(analysis, findings, console)
        } else if fixed > 0 {
            Ok(Status::Faulty)
        } else {
            Ok(Status::Fine)
        }
    }

    fn settings(&self) -> Result<Settings> {
        let mut settings = self.inputs.reading.settings()?;
        for rule in &self.enable {
            settings.levels.switch(rule, true)?;
        }
        for rule in &self.disable {
            settings.levels.switch(rule, false)?;
        }

        settings.has_addresses = matches!(self.format, Format::Sarif);
        if let Some(path) = &self.baseline {
            settings.baseline = Some(Baseline::read(&settings.snapshot, path)?.into());
        }
        // A new baseline also has the findings that the configured one hides.
        if self.write_baseline.is_some() {
            settings.baseline = None;
            settings.keep_cluster_copies = true;
            settings.has_addresses = true;
        }
        Ok(settings)
    }

    fn report(
        &self,
        analysis: Analysis,
        mut findings: Findings,
        console: &mut Console,
    ) -> Result<Status> {
        let is_all_read = findings.unreadable.is_empty();
        if is_all_read && let Some(path) = &self.write_baseline {
            write_baseline(path, &mut findings, console)?;
        }

        analysis.merge_repeats(&mut findings);

        let color = console.has_color();
        console.write(|out| self.format.write(out, &findings, color))?;
        console.flush()?;
        if let Some(directory) = &self.witnesses {
            write_witnesses(directory, &findings.diagnostics, console)?;
        }

        inputs::say_remarks(&analysis, console);
        for remark in &findings.baseline_remarks {
            console.say("note", remark);
        }
        for reason in &findings.unreadable {
            console.say("error", reason);
        }
        if is_all_read && findings.checked.is_empty() && findings.count(Severity::Error) == 0 {
            return Err(Error::input(
                "found nothing to check: no ClusterClass, Cluster, ResourceGraphDefinition, XRD \
                 or Composition",
            ));
        }
        console.remark(closing_line(&findings));

        let status = self.status(&findings);
        // The process ends next, which frees the memory of a fleet faster than dropping it.
        std::mem::forget((analysis, findings));
        Ok(status)
    }

    fn status(&self, findings: &Findings) -> Status {
        let is_denied = (self.deny_warnings && findings.count(Severity::Warning) > 0)
            || (self.deny_unchecked && findings.coverage.has_gap());
        if !findings.unreadable.is_empty() {
            Status::Failed
        } else if is_denied || findings.count(Severity::Error) > 0 {
            Status::Faulty
        } else {
            Status::Fine
        }
    }

    /// Applies the fixes that work, says why the others do not, and returns how many were applied.
    fn apply_fixes(&self, change_set: &mut ChangeSet, console: &mut Console) -> Result<usize> {
        patchers::require_known(
            change_set.checker().patchers,
            &[&change_set.checked().analysis],
        )?;
        let mode = if self.unsafe_fixes {
            FixMode::All
        } else {
            FixMode::SafeOnly
        };
        let fixed = fixing::fix(change_set, mode)?;
        file_change::deliver(change_set, Delivery::from_write_flag(!self.diff), console)?;

        for (finding, reason) in &fixed.dropped {
            let message = format!("`{}` is not fixed, because {reason}", finding.rule());
            console.say("note", format_args!("{}: {message}", finding.location));
        }
        let verb = if self.diff {
            "`--fix` would fix"
        } else {
            "fixed"
        };
        let findings = wording::count(fixed.count, "finding");
        let files = wording::count(change_set.edited_files().len(), "file");
        console.remark(format_args!("{verb} {findings} in {files}"));
        Ok(fixed.count)
    }
}

impl Format {
    fn write(self, out: &mut dyn Write, findings: &Findings, color: bool) -> io::Result<()> {
        let diagnostics = &findings.diagnostics;
        match self {
            Format::Text => report::text::write(out, diagnostics, color),
            Format::Short => {
                for finding in diagnostics {
                    writeln!(out, "{finding}")?;
                }
                Ok(())
            }
            Format::Json => report::json::write(out, diagnostics, findings.coverage),
            Format::Github => {
                let directory = within_workspace().unwrap_or_default();
                report::github::write(out, diagnostics, &directory)
            }
            Format::Sarif => report::sarif::write(
                out,
                diagnostics,
                all_rules(),
                &findings.unreadable,
                findings.coverage,
            ),
        }
    }
}

/// Returns the current directory relative to the checkout, when running in GitHub Actions.
pub fn within_workspace() -> Option<PathBuf> {
    let checkout = std::fs::canonicalize(std::env::var_os("GITHUB_WORKSPACE")?).ok()?;
    let current = std::fs::canonicalize(".").ok()?;
    Some(current.strip_prefix(checkout).ok()?.to_owned())
}

/// Records the errors and warnings in a baseline, and hides them from this run too.
fn write_baseline(path: &Path, findings: &mut Findings, console: &mut Console) -> Result<()> {
    if path.exists() && !Baseline::is_one(&files::read_text(path)?) {
        return Err(cannot_write(path, "it is not a baseline"));
    }
    save(path, Baseline::text(&findings.diagnostics, path).as_bytes())?;

    let diagnostics = &mut findings.diagnostics;
    let total = diagnostics.len();
    diagnostics.retain(|finding| finding.severity() == Severity::Note);
    let recorded = wording::count(total - diagnostics.len(), "finding");
    console.remark(format_args!("recorded {recorded} in {}", path.display()));
    Ok(())
}

/// The last line of the output, which sums up the run.
fn closing_line(findings: &Findings) -> String {
    let mut checked = Vec::new();
    for (kind, count) in &findings.checked {
        checked.push(wording::count(*count, kind));
    }

    let mut found = Vec::new();
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        let count = findings.count(severity);
        if count > 0 {
            found.push(wording::count(count, severity.as_str()));
        }
    }
    if found.is_empty() {
        found.push("no findings".to_owned());
    }

    let mut line = format!("checked {}: {}", wording::join(checked), found.join(", "));
    let Coverage { partial, none, .. } = findings.coverage;
    let mut gaps = Vec::new();
    if partial > 0 {
        gaps.push(format!("{partial} partly checked"));
    }
    if none > 0 {
        gaps.push(format!("{none} skipped"));
    }
    if !gaps.is_empty() {
        line += &format!("; {}", gaps.join(", "));
    }
    line
}

/// Writes the witness of each finding that has one to a file of its own.
fn write_witnesses(directory: &Path, findings: &[Diagnostic], console: &mut Console) -> Result<()> {
    let mut used_names = BTreeSet::new();
    for finding in findings {
        let Some(witness) = &finding.detail.witness else {
            continue;
        };
        let path = directory.join(witness_name(finding, &mut used_names));
        if std::fs::read(&path).is_ok_and(|old| !old.starts_with(HEADING.as_bytes())) {
            let cause = "a file that is not a witness has this name";
            return Err(cannot_write(&path, cause));
        }

        save(&path, format!("{HEADING}# {finding}\n{witness}").as_bytes())?;
        console.remark(format_args!("wrote {}", path.display()));
    }
    Ok(())
}

/// Chooses an unused file name, such as `class-12-value-absent.yaml`.
fn witness_name(finding: &Diagnostic, used_names: &mut BTreeSet<String>) -> String {
    let stem = Path::new(finding.file()).file_stem().unwrap_or_default();
    let mut stem = stem.to_string_lossy().into_owned();
    stem.retain(|character| character.is_alphanumeric() || character == '-');
    let base = format!("{stem}-{}-{}", finding.line(), finding.rule());

    let mut name = format!("{base}.yaml");
    let mut number = 1;
    while !used_names.insert(name.clone()) {
        number += 1;
        name = format!("{base}-{number}.yaml");
    }
    name
}

fn cannot_write(path: &Path, cause: &str) -> Error {
    let message = format!("cannot write {}: {cause}", path.display());
    Error::new(ErrorKind::Output, message)
}
