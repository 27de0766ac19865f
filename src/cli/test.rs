use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::inputs::{self, Inputs};
use super::patchers::Patchers;
use super::save::save;
use super::{Console, Status};
use crate::analysis::Analysis;
use crate::capi::cases::{self, Case};
use crate::capi::patcher::Runner;
use crate::capi::reconcile::Options;
use crate::error::{Error, Result};
use crate::input::files::{self, File};
use crate::input::{Input, TEST_FILE_END};
use crate::report::junit;
use crate::text::{Source, wording};
use crate::value::{Map, Value};
use crate::yaml;

const SNAPSHOT_HEADING: &str = "# varscope snapshots, version 1\n";

/// Run the *.varscope-test.yaml files among the inputs against the classes among them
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
    patchers: Patchers,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let (analysis, registry) = self
            .patchers
            .open(&self.inputs.list(), self.inputs.reading.settings()?)?;
        let mut status = inputs::report_loading(&analysis, console);
        if analysis.index.test_files.is_empty() {
            return Err(Error::input(format!(
                "found no `*{TEST_FILE_END}` in the inputs"
            )));
        }
        inputs::classes(&analysis, "test")?;
        let files = analysis
            .index
            .test_files
            .iter()
            .map(|file| Ok((file, read(file, &analysis)?)))
            .collect::<Result<Vec<_>>>()?;
        let (runner, sieve) = (
            Runner::lenient(&registry, &analysis.classes),
            analysis.sieve(),
        );
        let options = Options {
            patchers: runner.patchers(),
            ..Options::new(&sieve)
        };
        let (mut suites, mut patches_on) = (Vec::new(), BTreeMap::<_, BTreeSet<usize>>::new());
        for (file, cases) in files {
            let path = file.path().with_extension("snap");
            let (stored, mut fresh, mut results) = (read_snapshots(&path)?, Map::new(), Vec::new());
            for case in cases {
                let outcome = cases::run(
                    &case,
                    &analysis.classes,
                    options,
                    stored.get(&case.name),
                    self.update,
                );
                // A test that fails keeps the snapshot that it has.
                let kept = stored
                    .get(&case.name)
                    .filter(|_| !outcome.failures.is_empty())
                    .cloned();
                outcome
                    .snapshot
                    .or(kept)
                    .map(|snapshot| fresh.insert(&*case.name, snapshot));
                outcome.class.into_iter().for_each(|class| {
                    patches_on
                        .entry(class)
                        .or_default()
                        .extend(&outcome.patches_on)
                });
                let failures = outcome.failures.iter().map(|(at, cause)| {
                    analysis
                        .secrets()
                        .masked(&format!("{at}: {}: {cause}", case.name))
                });
                results.push((case.name.clone(), failures.collect::<Vec<_>>()));
            }
            let fresh = Value::from(fresh);
            if self.update && fresh != stored {
                let masked = crate::capi::diff::masked(fresh.clone(), &analysis.secrets());
                if masked != fresh {
                    return Err(Error::input(format!(
                        "cannot write {}: it would hold a value from the environment",
                        path.display()
                    )));
                }
                save(
                    &path,
                    format!("{SNAPSHOT_HEADING}{}", yaml::emit::to_string(&fresh)).as_bytes(),
                )?;
                console.remark(format_args!("wrote {}", path.display()));
            }
            for line in results
                .iter()
                .flat_map(|(_, failures)| failures)
                .flat_map(|failure| failure.lines().enumerate())
            {
                console.print(&format!(
                    "{}{}\n",
                    if line.0 == 0 { "FAILED " } else { "  " },
                    wording::printable(line.1)
                ))?;
            }
            suites.push((file.name.to_string(), results));
        }
        console.flush()?;
        for (class, on) in patches_on
            .iter()
            .map(|(id, on)| (&analysis.classes.all[id.index()].class, on))
        {
            for (_, patch) in class
                .patches
                .iter()
                .enumerate()
                .filter(|(at, patch)| patch.external.is_none() && !on.contains(at))
            {
                console.say(
                    "note",
                    format_args!(
                        "{}: no test switches patch `{}` on",
                        class.locate(patch.name.span),
                        patch.name
                    ),
                );
            }
        }
        self.junit
            .iter()
            .try_for_each(|path| save(path, junit::text(&suites).as_bytes()))?;
        let all = || suites.iter().flat_map(|(_, results)| results);
        let failed = all().filter(|(_, failures)| !failures.is_empty()).count();
        console.remark(format_args!(
            "ran {}: {} passed, {failed} failed",
            wording::count(all().count(), "test"),
            all().count() - failed
        ));
        status = status.max(if failed > 0 {
            Status::Faulty
        } else {
            Status::Fine
        });
        Ok(status)
    }
}

fn read(file: &File, analysis: &Analysis) -> Result<Vec<Case>> {
    let load = |name: &str| {
        let path = file.sibling(name).path().to_owned();
        let (mut clusters, _) =
            Analysis::read(&[Input::Path(path)], &analysis.settings).collect("Cluster", |_| true);
        clusters
            .pop()
            .filter(|_| clusters.is_empty())
            .ok_or_else(|| Error::input(format!("`{name}` must be a file with one Cluster")))
    };
    cases::read(
        Source::new(file.name.clone(), 1, files::read_text(file.path())?),
        &load,
    )
}

/// By the names of their tests.
fn read_snapshots(path: &Path) -> Result<Value> {
    if !path.exists() {
        return Ok(Map::new().into());
    }
    let source = Source::new(path.to_string_lossy().into(), 1, files::read_text(path)?);
    let fault = |span, cause: &str| Error::input(format!("{}: {cause}", source.locate(span)));
    if source.text.lines().next() != SNAPSHOT_HEADING.lines().next() {
        return Err(fault(
            Default::default(),
            &format!(
                "a file of snapshots starts with `{}`",
                SNAPSHOT_HEADING.trim_end()
            ),
        ));
    }
    Ok(yaml::parse(&source.text)
        .map_err(|error| fault(error.span, &error.message))?
        .root
        .to_value())
}
