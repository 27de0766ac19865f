//! The options that say which inputs to read and how, and the steps that most commands share:
//! loading those inputs, reporting what could not be read, and choosing a class by its name.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use super::{Console, Status};
use crate::analysis::{Analysis, Findings, Settings, config};
use crate::capi::api::Release;
use crate::capi::patcher::{SavedVariables, filter};
use crate::capi::rules;
use crate::capi::usage::AnalyzedClass;
use crate::error::{Error, Result};
use crate::finding::{Diagnostic, Severity, Suppressions};
use crate::graph::Graph;
use crate::input::build::{BuildCache, Builds};
use crate::input::{Input, Snapshot, Substitutions, files, git};
use crate::text::wording;

/// The paths to read, with the options for reading them.
#[derive(clap::Args)]
pub struct Inputs {
    /// Files and directories, or `-` for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
}

/// All options for reading the inputs, including those that fill in placeholders.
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
    /// Turn off the caches in memory. This is slower, and gives the same output
    #[arg(long, hide = true)]
    no_reuse: bool,
}

/// The options that choose or override the configuration. A command that edits files has only
/// these, because it must leave placeholders as they are.
#[derive(clap::Args)]
#[command(next_help_heading = "Reading the inputs")]
pub struct Configuring {
    /// The key of the schema annotation that holds a scope. The key of the class annotation is the
    /// same with an `s` appended [default: varscope/scope]
    #[arg(long, value_name = "KEY")]
    annotation_key: Option<String>,
    /// The Cluster API release, such as v1.14 or v1.14.2 (v1.12 or later) [default: v1.13 and
    /// v1.14, with a warning where they differ]
    #[arg(long)]
    release: Option<Release>,
    /// The configuration file [default: varscope.yaml in the current directory or a parent]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Skip the files in a directory that match a pattern, as in .gitignore
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// Skip the files that git does not track, as a pre-commit hook should
    #[arg(long)]
    tracked_only: bool,
    /// Do not build kustomizations or Helm charts
    #[arg(long)]
    no_build: bool,
    /// Do not read or write the cache of builds
    #[arg(long)]
    no_cache: bool,
    /// The variables of an extension: a saved DiscoverVariables answer, or CRD-FILE#VARIABLE
    #[arg(long, value_name = "HANDLER=FILE")]
    variables: Vec<String>,
    /// Ignore varscope.yaml
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
}

impl Configuring {
    /// Returns the configuration of the work tree, with these options applied.
    pub fn settings(&self) -> Result<Settings> {
        self.settings_in(&Snapshot::work_tree(), Path::new("."))
    }

    fn settings_in(&self, snapshot: &Snapshot, directory: &Path) -> Result<Settings> {
        let mut settings = self.load_configuration(snapshot, directory)?;
        settings.snapshot = snapshot.clone();
        settings.release = self.release.or(settings.release);
        if !self.no_cache {
            settings.build_cache = BuildCache::persistent();
        }
        if self.no_build {
            settings.builds = Builds::Off;
        }

        let patterns: Vec<&str> = self.exclude.iter().map(String::as_str).collect();
        settings
            .excludes
            .add(Path::new("."), &patterns)
            .map_err(|(_, cause)| Error::input(format!("`--exclude`: {cause}")))?;
        if self.tracked_only {
            exclude_untracked_files(&mut settings)?;
        }

        for option in &self.variables {
            settings.defined.push(read_saved_variables(option)?);
        }
        if let Some(key) = &self.annotation_key {
            settings.annotation_key = config::annotation_key(key).map_err(Error::input)?;
        }
        Ok(settings)
    }

    fn load_configuration(&self, snapshot: &Snapshot, directory: &Path) -> Result<Settings> {
        if self.no_config {
            return Ok(Settings::default());
        }
        let Some(path) = &self.config else {
            return config::discover(snapshot, directory);
        };

        // An old revision may lack the file, and its paths start from another directory.
        let work_tree = Snapshot::work_tree();
        let real_path = work_tree.real_path_of_new(path);
        if snapshot.is_revision() && snapshot.is_file(&real_path) {
            config::load(snapshot, &real_path)
        } else {
            config::load(&work_tree, path)
        }
    }
}

/// Excludes each file below the current directory that git does not track.
fn exclude_untracked_files(settings: &mut Settings) -> Result<()> {
    let here = Path::new(".");
    let arguments = ["ls-files", "-z", "--others", "--directory"];
    let listing = git::run(here, &arguments, Vec::new())
        .map_err(|cause| Error::input(format!("`--tracked-only`: {cause}")))?;

    let mut patterns = Vec::new();
    for path in String::from_utf8_lossy(&listing).split_terminator('\0') {
        // A pattern that starts with a slash matches only that path.
        let mut pattern = String::from("/");
        for character in path.chars() {
            if r"\*?[]{} ".contains(character) {
                pattern.push('\\');
            }
            pattern.push(character);
        }
        patterns.push(pattern);
    }

    let patterns: Vec<&str> = patterns.iter().map(String::as_str).collect();
    settings
        .excludes
        .add(here, &patterns)
        .map_err(|(_, cause)| Error::input(format!("`--tracked-only`: {cause}")))
}

/// Reads the file that a `--variables` option names.
fn read_saved_variables(option: &str) -> Result<SavedVariables> {
    let Some((handler, source)) = option.split_once('=') else {
        return Err(Error::input(format!(
            "`--variables {option}` needs the form HANDLER=FILE"
        )));
    };
    let (file, variable) = SavedVariables::split_argument(source);
    let work_tree = Snapshot::work_tree();
    SavedVariables::read(&work_tree, handler, Path::new(file), variable)
}

impl Reading {
    /// Returns the configuration of the work tree, with these options applied.
    pub fn settings(&self) -> Result<Settings> {
        self.settings_in(&Snapshot::work_tree(), Path::new("."))
    }

    /// Does the same for any snapshot. The search for `varscope.yaml` starts in `directory`.
    pub fn settings_in(&self, snapshot: &Snapshot, directory: &Path) -> Result<Settings> {
        let mut settings = self.configuring.settings_in(snapshot, directory)?;
        settings.use_cache = !self.no_reuse;
        if self.env || !self.set.is_empty() || !self.env_file.is_empty() {
            self.add_substitutions(settings.substitutions.get_or_insert_default())?;
        }
        Ok(settings)
    }

    /// Adds values to those of the configuration. A later source overrides an earlier one: the
    /// environment comes first, then the files, and then `--set`.
    fn add_substitutions(&self, substitutions: &mut Substitutions) -> Result<()> {
        if self.env {
            for (name, value) in env::vars_os() {
                substitutions.set_secret(&name.to_string_lossy(), value.to_string_lossy());
            }
        }

        for path in &self.env_file {
            substitutions.read_env_file(&path.to_string_lossy(), &files::read_text(path)?)?;
        }

        for assignment in &self.set {
            let Some((name, value)) = assignment.split_once('=') else {
                return Err(Error::input(format!(
                    "`--set {assignment}` needs the form NAME=VALUE"
                )));
            };
            substitutions.set_expected(name, value);
        }
        Ok(())
    }
}

impl Inputs {
    pub fn list(&self) -> Vec<Input> {
        self.paths.iter().cloned().map(Input::Path).collect()
    }

    /// Loads the inputs for a command other than `check`, and reports what could not be read.
    pub fn open(&self, console: &mut Console) -> Result<(Analysis, Status)> {
        let analysis = Analysis::load(&self.list(), self.reading.settings()?);
        let status = report_loading(&analysis, console);
        Ok((analysis, status))
    }
}

/// Prints the notes and the findings from loading the inputs.
pub fn report_loading(analysis: &Analysis, console: &mut Console) -> Status {
    say_remarks(analysis, console);
    report(&analysis.load_findings(Vec::new()), console)
}

/// Prints the notes on the configuration and on the inputs, each only once in a run.
pub fn say_remarks(analysis: &Analysis, console: &mut Console) {
    let on_settings = analysis.settings.remarks();
    for remark in on_settings.iter().chain(&analysis.index.remarks) {
        console.note_once(remark);
    }
}

/// Prints findings that are not the command's result, and returns the status that they call for.
pub fn report(findings: &Findings, console: &mut Console) -> Status {
    console.explain(&findings.diagnostics);
    for reason in &findings.unreadable {
        console.say("error", reason);
    }

    if !findings.unreadable.is_empty() {
        Status::Failed
    } else if findings.count(Severity::Error) > 0 {
        Status::Faulty
    } else {
        Status::Fine
    }
}

/// Returns the errors of a class that `is_relevant` accepts, after ignore comments and levels.
pub fn class_errors(
    analysis: &Analysis,
    analyzed: &AnalyzedClass,
    is_relevant: impl Fn(&Diagnostic) -> bool,
) -> Vec<Diagnostic> {
    let suppressions = analysis.suppressions();
    let mut errors = Vec::new();
    for finding in rules::class_findings(analyzed) {
        if let Some(finding) = suppressions.apply(finding.clone())
            && finding.is_error()
            && is_relevant(&finding)
        {
            errors.push(finding);
        }
    }
    errors.sort_by(Diagnostic::order);
    errors
}

/// Returns the graphs of all definitions, or of those with one name.
pub fn graphs<'a>(analysis: &'a Analysis, name: Option<&str>) -> Result<Vec<&'a Graph>> {
    let mut graphs: Vec<&Graph> = analysis.graphs().collect();
    if let Some(name) = name {
        graphs.retain(|graph| graph.name == name);
        if graphs.is_empty() {
            let known = analysis.graphs().map(|graph| &*graph.name);
            return Err(not_among("class", name, known));
        }
    }

    if graphs.is_empty() {
        return Err(Error::input(
            "found no ClusterClass, ResourceGraphDefinition or Composition in the inputs",
        ));
    }
    Ok(graphs)
}

/// Returns the ClusterClasses, for a command that applies to no other kind.
pub fn classes<'a>(analysis: &'a Analysis, command: &str) -> Result<&'a [AnalyzedClass]> {
    if !analysis.classes.all.is_empty() {
        return Ok(&analysis.classes.all);
    }
    match analysis.others.graphs.first() {
        Some(other) => Err(Error::input(format!(
            "`{command}` applies to a ClusterClass, not to a {}",
            other.kind
        ))),
        None => Err(Error::input("found no ClusterClass in the inputs")),
    }
}

/// Returns the ClusterClass that `--class` names, or else the only one. The name is looked up like
/// a Cluster's `classRef`, so equal copies of a class count as one.
pub fn chosen_class<'a>(
    analysis: &'a Analysis,
    command: &str,
    name: Option<&str>,
) -> Result<&'a AnalyzedClass> {
    let all = classes(analysis, command)?;
    let names: BTreeSet<&str> = all.iter().map(|analyzed| analyzed.class.name()).collect();
    let name = match (name, names.first()) {
        (Some(name), _) if names.contains(name) => name,
        (Some(name), _) => return Err(not_among("class", name, names)),
        (None, Some(&only)) if names.len() == 1 => only,
        (None, _) => {
            let names = wording::list(names);
            return Err(Error::input(format!(
                "choose one of {names} with `--class`"
            )));
        }
    };

    match (&filter::look_up(&analysis.classes, name, None)[..], all) {
        (&[only], _) | (_, [only]) => Ok(only),
        _ => Err(Error::input(format!(
            "several classes are named `{name}`, and they differ; pass only one"
        ))),
    }
}

/// Returns the error for a name on the command line that the inputs do not have.
pub fn not_among<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    let known: BTreeSet<&str> = known.into_iter().collect();
    let hint = match wording::nearest(name, known.iter().copied()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("the inputs have {}", wording::list(known)),
    };
    Error::input(format!("there is no {what} `{name}`; {hint}"))
}
