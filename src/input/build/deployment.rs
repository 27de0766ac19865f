//! A chart or kustomization together with the settings that a Flux or Argo CD object gives it.

use std::collections::{BTreeMap, BTreeSet};

use super::chart::HelmOptions;
use super::error::BuildError;
use super::part::Part;
use super::repository::Directory;
use super::written::WrittenNode;
use crate::finding::Secrets;
use crate::input::split;
use crate::input::substitute::{Substitutions, Unset};
use crate::text::Location;
use crate::value::Map;

/// The label or annotation with which an object opts out of Flux's substitution.
const SUBSTITUTION_DISABLED: &str = "kustomize.toolkit.fluxcd.io/substitute: disabled";

/// One build that an object in the repository asks for.
#[derive(Clone)]
pub struct Deployment {
    /// The kind and name of the object, such as `HelmRelease pier`.
    pub name: String,
    pub location: Location,
    pub directory: Directory,
    /// The files that have the object and the ConfigMaps that it reads.
    pub sources: Vec<Part>,
    pub settings: ToolSettings,
    /// If some settings are unknown, the real build may differ from ours in any way.
    pub unknown: Option<UnknownSettings>,
}

/// What a deployment tells the tool that builds its directory.
#[derive(Clone)]
pub enum ToolSettings {
    Kustomize(KustomizeEdits),
    /// This is an error if a values file cannot be used.
    Helm(Result<HelmOptions, BuildError>),
}

/// Flux and Argo CD edit the kustomization of a directory before they build it.
#[derive(Clone, Default)]
pub struct KustomizeEdits {
    /// Fields of a kustomization. A list is appended, a mapping is merged, and a string replaces.
    pub fields: Map,
    /// The entries of `patches` in `fields`, as they are written.
    pub patches: Vec<WrittenNode>,
    /// Whether the directory has no kustomization, so that Flux generates one.
    pub is_generated: bool,
    pub variables: Option<Variables>,
}

/// The variables that Flux substitutes into the output of kustomize.
#[derive(Clone, Default)]
pub struct Variables {
    pub known: BTreeMap<String, WrittenNode>,
    /// The variables that are set, but to a secret or to a placeholder.
    pub unknown: BTreeSet<String>,
    /// Whether a source that is not in the repository may set any other variable.
    pub has_unknown_source: bool,
}

/// Why some settings of a deployment are unknown.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum UnknownSettings {
    #[error("it reads values from Secret `{name}`")]
    Secret { name: String },
    #[error("it reads values from ConfigMap `{name}`, which was not found")]
    ConfigMap { name: String },
    #[error("it reads values from `{name}`, which varscope cannot read")]
    File { name: String },
    #[error("its values have a placeholder")]
    Placeholder,
    #[error("it is part of a build that failed")]
    FailedBuild,
    #[error("varscope does not run its generators")]
    Generators,
    #[error("varscope does not run its plugin")]
    Plugin,
}

impl UnknownSettings {
    /// Whether it is not even known which objects are deployed.
    pub fn hides_objects(&self) -> bool {
        matches!(self, UnknownSettings::Generators | UnknownSettings::Plugin)
    }
}

impl Deployment {
    /// Whether the directory is deployed exactly as kustomize would build it by itself.
    pub fn changes_nothing(&self) -> bool {
        let Some(edits) = self.kustomize_edits() else {
            return false;
        };
        edits.fields.is_empty() && edits.variables.is_none() && self.unknown.is_none()
    }

    pub fn kustomize_edits(&self) -> Option<&KustomizeEdits> {
        match &self.settings {
            ToolSettings::Kustomize(edits) => Some(edits),
            ToolSettings::Helm(_) => None,
        }
    }

    pub fn helm_options(&self) -> Option<&HelmOptions> {
        match &self.settings {
            ToolSettings::Helm(options) => options.as_ref().ok(),
            ToolSettings::Kustomize(_) => None,
        }
    }
}

impl Variables {
    /// Sets a variable, replacing any earlier value.
    pub fn set(&mut self, name: &str, value: WrittenNode) {
        if value.node.is_unknown() {
            return self.set_unknown(name);
        }
        self.unknown.remove(name);
        self.known.insert(name.to_owned(), value);
    }

    pub fn set_unknown(&mut self, name: &str) {
        self.known.remove(name);
        self.unknown.insert(name.to_owned());
    }

    /// Substitutes the variables into the output of kustomize. An unknown one stays a placeholder.
    pub(super) fn substitute(&self, output: &[u8]) -> Vec<u8> {
        let mut substitutions = Substitutions::default();
        substitutions.unset = if self.has_unknown_source {
            Unset::Unknown
        } else {
            Unset::Empty
        };
        for (name, value) in &self.known {
            // Flux removes the line breaks from a value.
            substitutions.set(name, value.text().replace('\n', ""));
        }
        for name in &self.unknown {
            substitutions.set_unknown(name);
        }

        let no_secrets = Secrets::default();
        let mut result = Vec::with_capacity(output.len());
        for chunk in split::chunks(output, 1) {
            if chunk.mentions(SUBSTITUTION_DISABLED) {
                result.extend_from_slice(chunk.bytes);
            } else {
                let original = String::from_utf8_lossy(chunk.bytes).into_owned();
                let (text, _) = substitutions.apply(original, &no_secrets);
                result.extend_from_slice(text.as_bytes());
            }
        }
        result
    }
}
