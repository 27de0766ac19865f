//! `varscope test`: runs the tests that the author of a class writes, and keeps their snapshots.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::inputs::{self, Inputs};
use super::patchers::PatcherFlags;
use super::save::save;
use super::{Console, Status};
use crate::analysis::Analysis;
use crate::capi::class_tests::{self, Case, SnapshotMode};
use crate::capi::model::ClassId;
use crate::capi::patcher::PatcherRunner;
use crate::capi::reconcile::Options;
use crate::error::{Error, ErrorKind, Result};
use crate::input::files::{self, File};
use crate::input::{Document, Input, Repository, TEST_FILE_END};
use crate::report::junit::{self, TestResult, TestSuite};
use crate::text::{Source, Span, wording};
use crate::value::{Map, Value};
use crate::yaml;

const SNAPSHOT_HEADING: &str = "# varscope snapshots, version 1";

/// Test classes with the *.varscope-test.yaml files in the inputs
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope test .
  varscope test --update classes/
  varscope test --junit results.xml .")]
pub struct Arguments {
    /// Write the snapshots instead of comparing with them
    #[arg(long)]
    update: bool,
    /// Also write the results to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    patchers: PatcherFlags,
}

/// The state of one run over all test files.
struct TestRun<'a> {
    analysis: &'a Analysis,
    options: Options<'a>,
    updates_snapshots: bool,
    /// For each class, the positions of the patches that some test enabled.
    enabled_patches: BTreeMap<ClassId, BTreeSet<usize>>,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let settings = self.inputs.reading.settings()?;
        let (analysis, registry) = self.patchers.open(&self.inputs.list(), settings)?;
        let status = inputs::report_loading(&analysis, console);
        if analysis.index.test_files.is_empty() {
            return Err(Error::input(format!(
                "found no `*{TEST_FILE_END}` in the inputs"
            )));
        }
        inputs::classes(&analysis, "test")?;
        if let Some(path) = &self.junit {
            check_report_path(path, &analysis)?;
        }

        // A broken test file stops the command before any snapshot is written.
        let mut test_files = Vec::new();
        for file in &analysis.index.test_files {
            test_files.push((file, read_cases(file, &analysis)?));
        }

        let runner = PatcherRunner::lenient(&registry, &analysis.classes);
        let suppressions = analysis.suppressions();
        let mut run = TestRun {
            analysis: &analysis,
            options: Options {
                patchers: runner.patchers(),
                ..Options::new(&suppressions)
            },
            updates_snapshots: self.update,
            enabled_patches: BTreeMap::new(),
        };
        let mut suites = Vec::new();
        for (file, cases) in test_files {
            let tests = run.run_file(file, &cases, console)?;
            print_failures(&tests, console)?;
            let file = file.name.to_string();
            suites.push(TestSuite { file, tests });
        }
        console.flush()?;
        run.report_untested_patches(console);

        if let Some(path) = &self.junit {
            save(path, junit::to_xml(&suites).as_bytes())?;
        }
        let total: usize = suites.iter().map(|suite| suite.tests.len()).sum();
        let failed: usize = suites.iter().map(TestSuite::failed).sum();
        let passed = total - failed;
        let tests = wording::count(total, "test");
        console.remark(format_args!(
            "ran {tests}: {passed} passed, {failed} failed"
        ));

        if failed > 0 {
            return Ok(status.max(Status::Faulty));
        }
        Ok(status)
    }
}

impl TestRun<'_> {
    fn run_file(
        &mut self,
        file: &File,
        cases: &[Case],
        console: &mut Console,
    ) -> Result<Vec<TestResult>> {
        let path = file.path().with_extension("snap");
        require_in_repository(file, &path, self.analysis)?;
        let stored = read_snapshots(&path, self.analysis)?;

        let mut snapshots = Map::new();
        let mut results = Vec::new();
        for case in cases {
            let old_snapshot = stored.get(&case.name);
            let mode = if self.updates_snapshots {
                SnapshotMode::Update
            } else {
                SnapshotMode::Compare(old_snapshot)
            };
            let outcome = class_tests::run(case, &self.analysis.classes, self.options, mode);

            // A test that fails keeps the snapshot that it has.
            if let Some(snapshot) = outcome.snapshot {
                snapshots.insert(&*case.name, snapshot);
            } else if let Some(snapshot) = old_snapshot
                && !outcome.failures.is_empty()
            {
                snapshots.insert(&*case.name, snapshot.clone());
            }
            if let Some(class) = outcome.class {
                self.enabled_patches
                    .entry(class)
                    .or_default()
                    .extend(outcome.enabled_patches);
            }

            let mut failures = Vec::new();
            let name = case.name.clone();
            for failure in outcome.failures {
                failures.push(format!("{}: {name}: {}", failure.location, failure.message));
            }
            results.push(TestResult { name, failures });
        }

        let snapshots = Value::from(snapshots);
        if self.updates_snapshots && snapshots != stored {
            self.write_snapshots(&path, &snapshots)?;
            console.remark(format_args!("wrote {}", path.display()));
        }
        Ok(results)
    }

    fn write_snapshots(&self, path: &Path, snapshots: &Value) -> Result<()> {
        // A password that is written in the repository is no more exposed in a snapshot.
        let secrets = self.analysis.secrets();
        if secrets.has_any_from_environment(snapshots) {
            return Err(Error::input(format!(
                "cannot write {}: it would contain a value from the environment",
                path.display()
            )));
        }
        let text = format!("{SNAPSHOT_HEADING}\n{}", yaml::emit::to_string(snapshots));
        save(path, text.as_bytes())
    }

    fn report_untested_patches(&self, console: &mut Console) {
        for (id, enabled) in &self.enabled_patches {
            let class = &self.analysis.classes.all[id.index()].class;
            for (position, patch) in class.patches.iter().enumerate() {
                if patch.external.is_none() && !enabled.contains(&position) {
                    let location = class.locate(patch.name.span);
                    let name = &patch.name;
                    console.say(
                        "note",
                        format_args!("{location}: no test switches patch `{name}` on"),
                    );
                }
            }
        }
    }
}

fn print_failures(results: &[TestResult], console: &mut Console) -> Result<()> {
    for failure in results.iter().flat_map(|result| &result.failures) {
        for (number, line) in failure.lines().enumerate() {
            let lead = if number == 0 { "FAILED " } else { "  " };
            console.print(&format!("{lead}{}\n", wording::printable(line)))?;
        }
    }
    Ok(())
}

/// A test file comes with the repository, so it must not lead varscope to any other file.
fn require_in_repository(test_file: &File, path: &Path, analysis: &Analysis) -> Result<()> {
    let snapshot = &analysis.settings.snapshot;
    let repository = Repository::around(snapshot, test_file.path(), &analysis.index.directories);
    if repository.contains(&snapshot.real_path_of_new(path)) && !is_dangling_link(path) {
        return Ok(());
    }
    Err(Error::input(format!(
        "{} leads outside the repository",
        path.display()
    )))
}

/// Writing to such a link would create its target, wherever that is.
fn is_dangling_link(path: &Path) -> bool {
    path.is_symlink() && !path.exists()
}

/// Refuses a `--junit` path that is another kind of file, or a link that leaves the repository.
fn check_report_path(path: &Path, analysis: &Analysis) -> Result<()> {
    // The user may name any path, but a link in the repository must not redirect it.
    let snapshot = &analysis.settings.snapshot;
    let repository = Repository::around(snapshot, path, &[]);
    let is_redirected =
        is_dangling_link(path) || !repository.contains(&snapshot.real_path_of_new(path));

    let mut old_text = String::new();
    if snapshot.is_file(path) {
        old_text = snapshot.read_text(path)?;
    }
    let is_report = old_text.is_empty() || old_text.contains("<testsuite");

    let cause = if is_redirected {
        "it leads outside the repository"
    } else if !is_report || files::is_manifest(path) {
        "it is not a JUnit report"
    } else {
        return Ok(());
    };
    Err(Error::new(
        ErrorKind::Output,
        format!("cannot write {}: {cause}", path.display()),
    ))
}

fn read_cases(file: &File, analysis: &Analysis) -> Result<Vec<Case>> {
    let text = file
        .read_text()
        .map_err(|error| Error::input(files::cannot_read(&file.name, &error)))?;
    let source = Source::new(file.name.clone(), 1, text);
    class_tests::read(source, &|name| read_cluster(file, name, analysis))
}

/// Reads the Cluster in a file that a test names.
fn read_cluster(test_file: &File, name: &str, analysis: &Analysis) -> Result<Document> {
    let path = test_file.sibling(name).path().to_owned();
    require_in_repository(test_file, &path, analysis)?;

    let index = Analysis::read(&[Input::Path(path)], &analysis.settings);
    let (clusters, _) = index.collect("Cluster", |_| true);
    analysis.secrets().extend(&index.secrets);
    match <[Document; 1]>::try_from(clusters) {
        Ok([cluster]) => Ok(cluster),
        Err(_) => Err(Error::input(format!(
            "`{name}` must be a file with one Cluster"
        ))),
    }
}

/// The stored snapshots, by the names of their tests.
fn read_snapshots(path: &Path, analysis: &Analysis) -> Result<Value> {
    let snapshot = &analysis.settings.snapshot;
    if !snapshot.exists(path) {
        return Ok(Map::new().into());
    }
    let source = Source::new(path.to_string_lossy().into(), 1, snapshot.read_text(path)?);
    let error_at = |span, cause: &str| Error::input(format!("{}: {cause}", source.locate(span)));

    if source.text.lines().next() != Some(SNAPSHOT_HEADING) {
        let cause = format!("a file of snapshots starts with `{SNAPSHOT_HEADING}`");
        return Err(error_at(Span::default(), &cause));
    }
    let parsed = yaml::parse(&source.text).map_err(|error| error_at(error.span, &error.message))?;
    Ok(parsed.root.to_value())
}
