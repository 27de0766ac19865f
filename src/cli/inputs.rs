//! The options that say what to read and how, which most commands share.

use std::path::{Path, PathBuf};

use super::{Console, Status};
use crate::analysis::{Analysis, Findings, Settings, config};
use crate::capi::api::Release;
use crate::capi::patcher::SavedVariables;
use crate::capi::rules;
use crate::capi::usage::AnalyzedClass;
use crate::error::{Error, Result};
use crate::finding::{Diagnostic, Severity, Suppressions};
use crate::graph::Graph;
use crate::input::build::{BuildCache, Builds};
use crate::input::{Input, Snapshot, Substitutions, files};
use crate::text::wording;

#[derive(clap::Args)]
pub struct Inputs {
    /// Files and folders, or `-` for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading the inputs")]
pub struct Reading {
    /// Fill in a `${NAME}` placeholder, as clusterctl does
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// Fill in placeholders from a file of NAME=VALUE lines
    #[arg(long, value_name = "FILE")]
    env_file: Vec<PathBuf>,
    /// Fill in placeholders from the environment
    #[arg(long)]
    env: bool,
    #[command(flatten)]
    configuring: Configuring,
    /// Work everything out afresh. This is slower, and gives the same output
    #[arg(long, hide = true)]
    no_reuse: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading the inputs")]
pub struct Configuring {
    /// The schema annotation that holds a scope; the class annotation is the same with an `s` [default: varscope/scope]
    #[arg(long, value_name = "KEY")]
    annotation_key: Option<String>,
    /// The release of Cluster API, v1.13 or v1.14 [default: both, with a warning where they differ]
    #[arg(long)]
    release: Option<Release>,
    /// The configuration [default: varscope.yaml in the current folder or one above it]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Leave out the files of a folder that match, as in .gitignore
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// Build no kustomization and no Helm chart
    #[arg(long)]
    no_build: bool,
    /// Do not read or write the cache of builds
    #[arg(long)]
    no_cache: bool,
    /// The variables of an extension: a saved DiscoverVariables answer, or CRD-FILE#VARIABLE
    #[arg(long, value_name = "HANDLER=FILE")]
    variables: Vec<String>,
    /// Read no varscope.yaml
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
}

impl Configuring {
    pub fn settings(&self) -> Result<Settings> {
        self.settings_in(&Snapshot::work_tree(), Path::new("."))
    }

    fn settings_in(&self, snapshot: &Snapshot, folder: &Path) -> Result<Settings> {
        let mut settings = match &self.config {
            Some(path) => {
                // An old revision may lack the file, and its paths start from another directory.
                let work_tree = Snapshot::work_tree();
                let real = work_tree.real_path_of_new(path);
                if snapshot.is_revision() && snapshot.is_file(&real) {
                    config::load(snapshot, &real)?
                } else {
                    config::load(&work_tree, path)?
                }
            }
            None if self.no_config => Settings::default(),
            None => config::discover(snapshot, folder)?,
        };
        settings.snapshot = snapshot.clone();
        if !self.no_cache {
            settings.build_cache = BuildCache::persistent();
        }
        let patterns: Vec<&str> = self.exclude.iter().map(String::as_str).collect();
        settings
            .excludes
            .add(Path::new("."), &patterns)
            .map_err(|(_, cause)| Error::input(format!("`--exclude`: {cause}")))?;
        if self.no_build {
            settings.builds = Builds::Off;
        }
        for option in &self.variables {
            let (handler, rest) = option.split_once('=').ok_or_else(|| {
                Error::input(format!(
                    "`--variables {option}` needs the form HANDLER=FILE"
                ))
            })?;
            let (file, variable) = SavedVariables::split_argument(rest);
            settings.defined.push(SavedVariables::read(
                &Snapshot::work_tree(),
                handler,
                Path::new(file),
                variable,
            )?);
        }
        settings.release = self.release.or(settings.release);
        if let Some(key) = &self.annotation_key {
            settings.annotation_key = config::annotation_key(key).map_err(Error::input)?;
        }
        Ok(settings)
    }
}

impl Reading {
    pub fn settings(&self) -> Result<Settings> {
        self.settings_in(&Snapshot::work_tree(), Path::new("."))
    }

    /// As if the command had been started in `folder`, as far as the search for a configuration goes.
    pub fn settings_in(&self, snapshot: &Snapshot, folder: &Path) -> Result<Settings> {
        let mut settings = Settings {
            use_cache: !self.no_reuse,
            ..self.configuring.settings_in(snapshot, folder)?
        };
        if self.env || !self.set.is_empty() || !self.env_file.is_empty() {
            self.add_values(settings.substitutions.get_or_insert_default())?;
        }
        Ok(settings)
    }

    /// From the weakest to the strongest, all above the configuration: the environment, files, then `--set`.
    fn add_values(&self, values: &mut Substitutions) -> Result<()> {
        for (name, value) in std::env::vars_os().filter(|_| self.env) {
            values.set_secret(&name.to_string_lossy(), value.to_string_lossy());
        }
        for path in &self.env_file {
            values.read_env_file(&path.to_string_lossy(), &files::read_text(path)?)?;
        }
        for assignment in &self.set {
            let parts = assignment.split_once('=');
            let (name, value) = parts.ok_or_else(|| {
                Error::input(format!("`--set {assignment}` needs the form NAME=VALUE"))
            })?;
            values.set_expected(name, value);
        }
        Ok(())
    }
}

impl Inputs {
    pub fn list(&self) -> Vec<Input> {
        self.paths.iter().cloned().map(Input::Path).collect()
    }

    /// Loads the inputs for a command other than `check`, and says what could not be read.
    pub fn open(&self, console: &mut Console) -> Result<(Analysis, Status)> {
        let analysis = Analysis::load(&self.list(), self.reading.settings()?);
        let status = report_loading(&analysis, console);
        Ok((analysis, status))
    }
}

pub fn report_loading(analysis: &Analysis, console: &mut Console) -> Status {
    say_remarks(analysis, console);
    report(&analysis.load_findings(Vec::new()), console)
}

pub fn say_remarks(analysis: &Analysis, console: &mut Console) {
    analysis
        .settings
        .remarks()
        .iter()
        .chain(&analysis.index.remarks)
        .for_each(|remark| console.note_once(remark));
}

/// Explains findings that are not the command's result.
pub fn report(findings: &Findings, console: &mut Console) -> Status {
    console.explain(&findings.diagnostics);
    findings
        .unreadable
        .iter()
        .for_each(|reason| console.say("error", reason));
    match (
        findings.unreadable.is_empty(),
        findings.count(Severity::Error),
    ) {
        (false, _) => Status::Failed,
        (_, 0) => Status::Fine,
        _ => Status::Faulty,
    }
}

/// The errors of a class that pass a test, after ignore comments and levels.
pub fn class_errors(
    analysis: &Analysis,
    analyzed: &AnalyzedClass,
    counts: impl Fn(&Diagnostic) -> bool,
) -> Vec<Diagnostic> {
    let suppressions = analysis.suppressions();
    let findings = rules::class_findings(analyzed)
        .iter()
        .filter_map(|finding| suppressions.apply(finding.clone()));
    let mut errors: Vec<Diagnostic> = findings
        .filter(|finding| finding.is_error() && counts(finding))
        .collect();
    errors.sort_by(Diagnostic::order);
    errors
}

/// The graphs of all definitions, or of those with one name.
pub fn graphs<'a>(analysis: &'a Analysis, name: Option<&str>) -> Result<Vec<&'a Graph>> {
    let chosen: Vec<&Graph> = analysis
        .graphs()
        .filter(|graph| name.is_none_or(|name| graph.name == name))
        .collect();
    match name {
        _ if !chosen.is_empty() => Ok(chosen),
        Some(name) => Err(not_among(
            "class",
            name,
            analysis.graphs().map(|graph| &*graph.name),
        )),
        None => Err(Error::input(
            "found no ClusterClass, ResourceGraphDefinition or Composition in the inputs",
        )),
    }
}

/// The ClusterClasses, for a command that applies to no other kind.
pub fn classes<'a>(analysis: &'a Analysis, command: &str) -> Result<&'a [AnalyzedClass]> {
    match (&analysis.classes.all[..], analysis.others.graphs.first()) {
        ([], Some(other)) => Err(Error::input(format!(
            "`{command}` applies to a ClusterClass, not to a {}",
            other.kind
        ))),
        ([], None) => Err(Error::input("found no ClusterClass in the inputs")),
        (classes, _) => Ok(classes),
    }
}

/// The only ClusterClass, or the one with a name.
pub fn one_class<'a>(
    analysis: &'a Analysis,
    command: &str,
    name: Option<&str>,
) -> Result<&'a AnalyzedClass> {
    let all = classes(analysis, command)?;
    let names = || all.iter().map(|analyzed| analyzed.class.name());
    let mut chosen = all
        .iter()
        .filter(|analyzed| name.is_none_or(|name| analyzed.class.name() == name));
    match (chosen.next(), chosen.next(), name) {
        (Some(only), None, _) => Ok(only),
        (None, _, name) => Err(not_among("class", name.unwrap_or_default(), names())),
        (.., Some(name)) => Err(Error::input(format!(
            "several classes are named `{name}`; pass only one"
        ))),
        _ => Err(Error::input(format!(
            "choose one of {} with `--class`",
            wording::list(names())
        ))),
    }
}

/// The error for a name on the command line that the inputs lack.
pub fn not_among<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    let known: std::collections::BTreeSet<&str> = known.into_iter().collect();
    Error::input(match wording::nearest(name, known.iter().copied()) {
        Some(near) => format!("there is no {what} `{name}`; did you mean `{near}`?"),
        None => format!(
            "there is no {what} `{name}`; the inputs have {}",
            wording::list(known)
        ),
    })
}
