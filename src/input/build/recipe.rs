//! One build that is ready to run.

use std::path::Path;
use std::sync::Arc;

use super::builder::Builder;
use super::deployment::{Deployment, KustomizeEdits};
use super::error::BuildError;
use super::failure;
use super::part::Part;
use super::program::Tool;
use super::source_map::{DeploymentSourceMap, HelmSourceMap, KustomizeSourceMap};
use super::staging::Job;
use super::written::WrittenNode;
use crate::input::file::{BuildOutput, File, Origin, SourceMap};
use crate::text::Location;

/// A chart or a kustomization with its settings and all of its files.
pub struct Recipe {
    /// The kustomization or the `Chart.yaml`.
    pub head: File,
    /// What tells it from other builds of its directory, such as the names of values files.
    pub(super) qualifiers: Vec<String>,
    /// The files that go into it, those of its bases first.
    pub parts: Vec<Part>,
    /// What a Flux or Argo CD object says about it.
    pub deployment: Option<Arc<Deployment>>,
    pub(super) job: Result<Job, BuildError>,
}

impl Recipe {
    /// The name in messages: its directory, followed by any values files or deployment.
    pub fn name(&self) -> String {
        let directory = Path::new(&*self.head.name)
            .parent()
            .unwrap_or(Path::new(""));
        let directory = directory.strip_prefix(".").unwrap_or(directory);
        let mut name = directory.to_string_lossy().into_owned();
        if name.is_empty() {
            name.push('.');
        }
        for qualifier in &self.qualifiers {
            name += &format!(" + {qualifier}");
        }
        name
    }

    /// The name of the file that holds the output. Objects with the same name are looked up by
    /// their files' paths, so each build needs a name of its own, in its own directory.
    pub fn output_name(&self) -> Arc<str> {
        if self.qualifiers.is_empty() {
            return self.head.name.clone();
        }
        let qualifiers = self.qualifiers.join(" + ").replace('/', " ");
        format!("{} ({qualifiers})", self.head.name).into()
    }

    /// The line that an error of this build is reported on.
    pub fn location_of(&self, error: &BuildError) -> Location {
        failure::locate(error, &self.parts).unwrap_or_else(|| self.start())
    }

    /// The location that stands for the whole build.
    fn start(&self) -> Location {
        match &self.deployment {
            Some(deployment) => deployment.location.clone(),
            None => self.head.start(),
        }
    }

    pub(super) fn kustomize_edits(&self) -> Option<&KustomizeEdits> {
        self.deployment.as_ref()?.kustomize_edits()
    }

    pub(super) fn deployment_patches(&self) -> &[WrittenNode] {
        self.kustomize_edits().map_or(&[], |edits| &edits.patches)
    }

    /// Runs the build, and returns a file that holds its output.
    pub fn run(&self, builder: &Builder) -> Result<File, BuildError> {
        let job = self.job.as_ref().map_err(BuildError::clone)?;
        let mut bytes = builder
            .output_of(job)
            .map_err(|error| self.qualify(error))?;
        if let Some(edits) = self.kustomize_edits()
            && let Some(variables) = &edits.variables
        {
            bytes = variables.substitute(&bytes).into();
        }

        let source_map = self.source_map(job.tool);
        Ok(File {
            name: self.output_name(),
            origin: Origin::Built(Arc::new(BuildOutput { bytes, source_map })),
        })
    }

    /// A build that lacks some of its settings may fail only because of that.
    fn qualify(&self, error: BuildError) -> BuildError {
        let deployment = self.deployment.as_ref();
        let has_unknown = deployment.is_some_and(|deployment| deployment.unknown.is_some());
        match error {
            BuildError::Failed { program, message } if has_unknown => {
                BuildError::FailedWithoutSettings { program, message }
            }
            error => error,
        }
    }

    fn source_map(&self, tool: Tool) -> Box<dyn SourceMap> {
        let mut start = match tool {
            Tool::Helm => self.head.start(),
            // A kustomization that Flux generates has no file to point to.
            Tool::Kustomize => self.start(),
        };
        start.build = Some(self.name().into());

        let parts = self.parts.clone();
        let patches = self.deployment_patches().to_vec();
        let of_tool: Box<dyn SourceMap> = match tool {
            Tool::Helm => Box::new(HelmSourceMap::new(start, parts)),
            Tool::Kustomize => Box::new(KustomizeSourceMap::new(start, parts, patches)),
        };
        match &self.deployment {
            Some(deployment) => Box::new(DeploymentSourceMap::new(of_tool, deployment.clone())),
            None => of_tool,
        }
    }
}
