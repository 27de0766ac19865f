use std::path::{Path, PathBuf};

use super::file_change::{self, Delivery};
use super::inputs::{self, Inputs};
use super::patchers::{self, PatcherFlags};
use super::save::save;
use super::{Console, Status};
use crate::analysis::change_set::{ChangeSet, Checked, Checker};
use crate::analysis::fixing::{self, FixMode};
use crate::analysis::{Baseline, Findings, Job, all_rules};
use crate::capi::patcher::PatcherRunner;
use crate::error::{Error, ErrorKind, Result};
use crate::finding::{Coverage, Diagnostic, Severity};
use crate::input::witnesses::HEADING;
use crate::report;
use crate::text::wording;

/// Find faults in classes, and in the Clusters that use them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope check classes/ clusters/
  varscope check --deny-warnings --enable scope-missing .
  kubectl get clusterclasses,clusters -A -o yaml | varscope check -")]
pub struct Arguments {
    /// How to write the findings
    #[arg(long, default_value = "text")]
    format: Format,
    /// Turn rules on
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    enable: Vec<String>,
    /// Turn rules off
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    disable: Vec<String>,
    /// Exit 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// Exit 1 if any class, Cluster or definition is not fully checked
    #[arg(long)]
    deny_unchecked: bool,
    /// Hide the findings that this file records
    #[arg(long, value_name = "FILE", conflicts_with = "write_baseline")]
    baseline: Option<PathBuf>,
    /// Record all errors and warnings in this file
    #[arg(long, value_name = "FILE")]
    write_baseline: Option<PathBuf>,
    /// Apply safe fixes
    #[arg(long)]
    fix: bool,
    /// Also apply fixes that are a guess, such as for a typo
    #[arg(long)]
    unsafe_fixes: bool,
    /// Print the edits as a diff, and change no file
    #[arg(long)]
    diff: bool,
    /// Write the Cluster that proves each fault into this folder
    #[arg(long, value_name = "FOLDER")]
    witnesses: Option<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    patchers: PatcherFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// With the lines of the source
    Text,
    /// One line for each finding
    Short,
    /// As schemas/check.json describes it
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let mut settings = self.inputs.reading.settings()?;
        self.enable
            .iter()
            .try_for_each(|rule| settings.levels.switch(rule, true))?;
        self.disable
            .iter()
            .try_for_each(|rule| settings.levels.switch(rule, false))?;
        settings.has_addresses =
            matches!(self.format, Format::Sarif) || self.write_baseline.is_some();
        if let Some(path) = &self.baseline {
            settings.baseline = Some(Baseline::read(&settings.snapshot, path)?.into());
        }
        settings.baseline.take_if(|_| self.write_baseline.is_some());
        let (analysis, mut findings) = if self.fix || self.unsafe_fixes || self.diff {
            file_change::require_files(&self.inputs.paths, "--fix")?;
            let checker = Checker {
                inputs: self.inputs.list(),
                settings,
                patchers: &self.patchers.registry()?,
            };
            let mut change_set = ChangeSet::new(checker)?;
            let count = self.apply_fixes(&mut change_set, console)?;
            if self.diff {
                return Ok(if count > 0 {
                    Status::Faulty
                } else {
                    Status::Fine
                });
            }
            let Checked { analysis, findings } = change_set.into_checked();
            (analysis, findings)
        } else {
            let (analysis, registry) = self.patchers.open(&self.inputs.list(), settings)?;
            let findings = analysis.findings(Job {
                patchers: PatcherRunner::lenient(&registry, &analysis.classes).patchers(),
                ..Job::default()
            });
            (analysis, findings)
        };
        if let Some(path) = self
            .write_baseline
            .as_ref()
            .filter(|_| findings.unreadable.is_empty())
        {
            write_baseline(path, &mut findings, console)?;
        }

        let color = console.has_color();
        console.write(|out| match self.format {
            Format::Text => report::text::write(out, &findings.diagnostics, color),
            Format::Short => findings
                .diagnostics
                .iter()
                .try_for_each(|finding| writeln!(out, "{finding}")),
            Format::Json => report::json::write(out, &findings.diagnostics, findings.coverage),
            Format::Github => report::github::write(
                out,
                &findings.diagnostics,
                &within_workspace().unwrap_or_default(),
            ),
            Format::Sarif => report::sarif::write(
                out,
                &findings.diagnostics,
                all_rules(),
                &findings.unreadable,
                findings.coverage,
            ),
        })?;
        console.flush()?;
        if let Some(folder) = &self.witnesses {
            write_witnesses(folder, &findings.diagnostics, console)?;
        }
        inputs::say_remarks(&analysis, console);
        findings
            .baseline_remarks
            .iter()
            .for_each(|entry| console.say("note", entry));
        findings
            .unreadable
            .iter()
            .for_each(|reason| console.say("error", reason));
        let (errors, warnings) = (
            findings.count(Severity::Error),
            findings.count(Severity::Warning),
        );
        if findings.checked.is_empty() && errors == 0 && findings.unreadable.is_empty() {
            return Err(Error::input(
                "found nothing to check: no ClusterClass, Cluster, ResourceGraphDefinition, XRD or Composition",
            ));
        }
        console.remark(closing_line(&findings));
        let is_denied = (self.deny_warnings && warnings > 0)
            || (self.deny_unchecked && findings.coverage.has_gap());
        let status = if !findings.unreadable.is_empty() {
            Status::Failed
        } else if errors > 0 || is_denied {
            Status::Faulty
        } else {
            Status::Fine
        };
        // The process ends next, and frees them faster.
        std::mem::forget((analysis, findings));
        Ok(status)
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

/// The way from the top of the checkout of GitHub Actions to the current folder.
pub fn within_workspace() -> Option<PathBuf> {
    let top = std::fs::canonicalize(std::env::var_os("GITHUB_WORKSPACE")?).ok()?;
    Some(
        std::fs::canonicalize(".")
            .ok()?
            .strip_prefix(top)
            .ok()?
            .to_owned(),
    )
}

/// What is recorded is hidden from this run too.
fn write_baseline(path: &Path, findings: &mut Findings, console: &mut Console) -> Result<()> {
    if path.exists() && !Baseline::is_one(&crate::input::files::read_text(path)?) {
        return Err(Error::new(
            ErrorKind::Output,
            format!("cannot write {}: it is not a baseline", path.display()),
        ));
    }
    save(path, Baseline::text(&findings.diagnostics, path).as_bytes())?;
    let recorded = findings
        .diagnostics
        .extract_if(.., |finding| finding.severity() != Severity::Note)
        .count();
    console.remark(format_args!(
        "recorded {} in {}",
        wording::count(recorded, "finding"),
        path.display()
    ));
    Ok(())
}

fn closing_line(findings: &Findings) -> String {
    let checked = findings
        .checked
        .iter()
        .map(|(kind, count)| wording::count(*count, kind));
    let counts = [Severity::Error, Severity::Warning, Severity::Note]
        .map(|it| (findings.count(it), it.as_str()));
    let found: Vec<String> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, it)| wording::count(*count, it))
        .collect();
    let Coverage {
        full,
        partial,
        none,
    } = findings.coverage;
    format!(
        "checked {}: {}; {full} checked fully, {partial} partly, {none} not at all",
        wording::join(checked.collect()),
        if found.is_empty() {
            "no findings".to_owned()
        } else {
            found.join(", ")
        }
    )
}

fn write_witnesses(folder: &Path, diagnostics: &[Diagnostic], console: &mut Console) -> Result<()> {
    let failed = |path: &Path, cause: &dyn std::fmt::Display| {
        Error::new(
            ErrorKind::Output,
            format!("cannot write {}: {cause}", path.display()),
        )
    };
    let mut taken = std::collections::BTreeSet::new();
    for (diagnostic, witness) in diagnostics
        .iter()
        .filter_map(|it| Some((it, it.detail.witness.as_ref()?)))
    {
        let stem = Path::new(diagnostic.file())
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        let base = format!(
            "{}-{}-{}",
            stem.replace(|c: char| !c.is_alphanumeric() && c != '-', ""),
            diagnostic.line(),
            diagnostic.rule()
        );
        let mut names = (1..).map(|number: usize| {
            if number == 1 {
                format!("{base}.yaml")
            } else {
                format!("{base}-{number}.yaml")
            }
        });
        let path = folder.join(
            names
                .find(|name| taken.insert(name.clone()))
                .unwrap_or_default(),
        );
        if std::fs::read(&path).is_ok_and(|old| !old.starts_with(HEADING.as_bytes())) {
            return Err(failed(&path, &"a file that is not a witness has this name"));
        }
        let text = format!("{HEADING}# {diagnostic}\n{witness}");
        save(&path, text.as_bytes())?;
        console.remark(format_args!("wrote {}", path.display()));
    }
    Ok(())
}
