//! The library's public face: text or objects in, findings and plain data out.

mod filter;
mod model;
mod options;
mod state;

use serde_json::Value as Json;

pub use filter::{Filtered, OutOfScope};
pub use model::{Place, Read, Tag, Variable};
pub use options::Options;
pub use state::{DesiredState, Target, Verdict};

use crate::analysis::{Analysis, Job, Settings, in_live_pool, in_pool};
use crate::capi::usage::AnalyzedClass;
use crate::error::Error;
use crate::finding::Diagnostic;
use crate::input::Input;

/// One ClusterClass, parsed once. It can be shared between threads.
pub struct ClusterClass {
    analysis: Analysis,
    /// Whether it comes from an API server, so that nothing in it is a placeholder.
    is_live: bool,
}

impl std::fmt::Debug for ClusterClass {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_tuple("ClusterClass")
            .field(&self.name())
            .finish()
    }
}

impl ClusterClass {
    /// Reads YAML or JSON that holds exactly one ClusterClass, and any of its templates, their CRDs and its Clusters.
    /// `file` is the name that findings carry.
    ///
    /// It fails only if there is not exactly one class. Faults in the class are for [`validate`](Self::validate).
    pub fn parse(file: &str, text: &str) -> Result<ClusterClass, Error> {
        ClusterClass::parse_with(file, text, &Options::default())
    }

    /// Like [`parse`](Self::parse), with options.
    pub fn parse_with(file: &str, text: &str, options: &Options) -> Result<ClusterClass, Error> {
        let analysis = in_pool(|| Analysis::load(&[input(file, text)], options.settings()));
        ClusterClass::of(file, analysis, false)
    }

    /// Takes objects as an API server gives them: one ClusterClass, and any of its templates and their CRDs. Nothing
    /// in a live object is a placeholder, so `${HOME}` is plain text.
    pub fn from_objects(objects: &[Json]) -> Result<ClusterClass, Error> {
        ClusterClass::from_objects_with(objects, &Options::default())
    }

    /// Like [`from_objects`](Self::from_objects), with options. Values for placeholders are not used.
    pub fn from_objects_with(objects: &[Json], options: &Options) -> Result<ClusterClass, Error> {
        let inputs: Vec<Input> = objects.iter().map(live_input).collect();
        let settings = Settings {
            substitutions: None,
            ..options.settings()
        };
        ClusterClass::of(
            "the list of objects",
            in_live_pool(|| Analysis::load(&inputs, settings))?,
            true,
        )
    }

    fn of(file: &str, analysis: Analysis, is_live: bool) -> Result<ClusterClass, Error> {
        let count = analysis.classes.all.len();
        if count == 1 {
            return Ok(ClusterClass { analysis, is_live });
        }
        let findings = analysis.load_findings(Vec::new());
        let cause = findings
            .diagnostics
            .iter()
            .map(ToString::to_string)
            .chain(findings.unreadable)
            .next();
        let cause = cause.filter(|_| count == 0);
        Err(Error::input(cause.unwrap_or_else(|| {
            format!("{file} holds {count} ClusterClasses, not one")
        })))
    }

    /// The class's `metadata.name`.
    pub fn name(&self) -> &str {
        self.analyzed().class.name()
    }

    fn analyzed(&self) -> &AnalyzedClass {
        &self.analysis.classes.all[0]
    }

    /// Everything that `varscope check` finds in the text that was parsed, in the order of its lines.
    pub fn validate(&self) -> Vec<Diagnostic> {
        let check = || self.analysis.findings(Job::default()).diagnostics;
        // A live class was read by the live threads, so they are there.
        self.is_live
            .then(|| in_live_pool(check).ok())
            .flatten()
            .unwrap_or_else(|| in_pool(check))
    }
}

fn input(file: &str, text: &str) -> Input {
    Input::Text {
        name: file.into(),
        text: text.into(),
    }
}

/// Findings carry `Kind/name` for a file, and count lines in the indented JSON.
fn live_input(object: &Json) -> Input {
    let text = |pointer| {
        object
            .pointer(pointer)
            .and_then(Json::as_str)
            .unwrap_or_default()
    };
    input(
        &format!("{}/{}", text("/kind"), text("/metadata/name")),
        &format!("{object:#}"),
    )
}
