//! One build that is ready to run.

use std::path::Path;
use std::sync::Arc;

use super::builder::Builder;
use super::program::Tool;
use super::source_map::{HelmSourceMap, KustomizeSourceMap};
use super::staging::Job;
use super::{BuildError, Part};
use crate::input::file::{BuildOutput, File, Origin, SourceMap};

pub struct Recipe {
    /// The kustomization or the `Chart.yaml`.
    pub head: File,
    /// The names of the values files that `builds` gives a chart.
    pub(super) values_names: Vec<String>,
    /// The files that go into it, those of its bases first.
    pub parts: Vec<Part>,
    pub(super) job: Result<Job, BuildError>,
}

impl Recipe {
    /// The name in messages: its directory, followed by any values files.
    pub fn name(&self) -> String {
        let directory = Path::new(&*self.head.name)
            .parent()
            .unwrap_or(Path::new(""));
        let directory = directory.strip_prefix(".").unwrap_or(directory);
        let mut name = directory.to_string_lossy().into_owned();
        if name.is_empty() {
            name.push('.');
        }
        for values_name in &self.values_names {
            name += &format!(" + {values_name}");
        }
        name
    }

    /// The name of the file that holds the output. Objects with the same name are looked up by
    /// their files' paths, so each build needs a name of its own, in its own directory.
    pub fn output_name(&self) -> Arc<str> {
        if self.values_names.is_empty() {
            return self.head.name.clone();
        }
        let values = self.values_names.join(" + ").replace('/', " ");
        format!("{} ({values})", self.head.name).into()
    }

    /// Runs the build, and returns a file that holds its output.
    pub fn run(&self, builder: &Builder) -> Result<File, BuildError> {
        let job = self.job.as_ref().map_err(BuildError::clone)?;
        let bytes = builder.output_of(job)?;

        let mut start = self.head.start();
        start.build = Some(self.name().into());
        let parts = self.parts.clone();
        let source_map: Box<dyn SourceMap> = match job.tool {
            Tool::Helm => Box::new(HelmSourceMap::new(start, parts)),
            Tool::Kustomize => Box::new(KustomizeSourceMap::new(start, parts)),
        };
        Ok(File {
            name: self.output_name(),
            origin: Origin::Built(Arc::new(BuildOutput { bytes, source_map })),
        })
    }
}
