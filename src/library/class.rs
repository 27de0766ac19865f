//! Reads and validates one ClusterClass.

use std::fmt;
use std::sync::Arc;

use serde_json::Value as Json;

use super::input::{object_input, text_input};
use super::options::Options;
use crate::analysis::{Analysis, Job, Settings, in_pool};
use crate::capi::usage::AnalyzedClass;
use crate::error::Error;
use crate::finding::Diagnostic;
use crate::input::Input;

/// One ClusterClass, parsed once. It is cheap to clone, and can be shared between threads.
#[derive(Clone)]
pub struct ClusterClass {
    /// Holds exactly one class.
    pub(super) analysis: Arc<Analysis>,
}

impl ClusterClass {
    /// Reads YAML or JSON that holds exactly one ClusterClass. The text may also hold the class's
    /// templates, their CRDs, and Clusters. `file` is the name that findings carry.
    ///
    /// It fails only if there is not exactly one class. Problems in the class are reported by
    /// [`validate`](Self::validate).
    pub fn parse(file: &str, text: &str) -> Result<ClusterClass, Error> {
        ClusterClass::parse_with(file, text, &Options::default())
    }

    /// Like [`parse`](Self::parse), with options.
    pub fn parse_with(file: &str, text: &str, options: &Options) -> Result<ClusterClass, Error> {
        let inputs = [text_input(file, text)];
        let analysis = in_pool(|| Analysis::load(&inputs, options.settings()));
        ClusterClass::new(file, analysis)
    }

    /// Reads objects as an API server returns them: one ClusterClass, and any of its templates and
    /// their CRDs. A live object has no placeholders, so `${HOME}` is plain text.
    pub fn from_objects(objects: &[Json]) -> Result<ClusterClass, Error> {
        ClusterClass::from_objects_with(objects, &Options::default())
    }

    /// Like [`from_objects`](Self::from_objects), with options. Placeholder values are ignored.
    pub fn from_objects_with(objects: &[Json], options: &Options) -> Result<ClusterClass, Error> {
        let inputs: Vec<Input> = objects.iter().map(object_input).collect();
        let settings = options.settings().for_live_objects();
        let analysis = in_pool(|| Analysis::load(&inputs, settings));
        ClusterClass::new("the list of objects", analysis)
    }

    fn new(input_name: &str, analysis: Analysis) -> Result<ClusterClass, Error> {
        let count = analysis.classes.all.len();
        if count == 1 {
            let analysis = Arc::new(analysis);
            return Ok(ClusterClass { analysis });
        }

        // If a syntax error hides the class, that error says more than the count.
        if count == 0 {
            let findings = analysis.load_findings(Vec::new());
            if let Some(finding) = findings.diagnostics.first() {
                return Err(Error::input(finding.to_string()));
            }
            if let Some(reason) = findings.unreadable.first() {
                return Err(Error::input(reason));
            }
        }
        Err(Error::input(format!(
            "{input_name} contains {count} ClusterClasses, but must contain exactly one"
        )))
    }

    /// Returns the class's `metadata.name`.
    pub fn name(&self) -> &str {
        self.analyzed().class.name()
    }

    /// Returns everything that `varscope check` finds in what was parsed, in the order of lines.
    pub fn validate(&self) -> Vec<Diagnostic> {
        in_pool(|| self.analysis.findings(Job::default()).diagnostics)
    }

    pub(super) fn analyzed(&self) -> &AnalyzedClass {
        &self.analysis.classes.all[0]
    }

    /// Returns the settings for reading an object from an API server.
    pub(super) fn live_settings(&self) -> Settings {
        self.analysis.settings.clone().for_live_objects()
    }
}

impl fmt::Debug for ClusterClass {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("ClusterClass")
            .field(&self.name())
            .finish()
    }
}
