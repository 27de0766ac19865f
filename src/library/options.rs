//! The options for reading and checking a class.

use crate::analysis::Settings;
use crate::capi::api::Release;
use crate::capi::patcher::SavedVariables;
use crate::error::Error;

/// Options for how a class is read and checked.
#[derive(Clone, Debug, Default)]
pub struct Options {
    settings: Settings,
}

impl Options {
    /// Uses another key than `varscope/scope` for the schema annotation. The key of the class
    /// annotation is the same with an `s` at the end.
    #[must_use]
    pub fn annotation_key(mut self, key: &str) -> Options {
        self.settings.annotation_key = key.to_owned();
        self
    }

    /// Substitutes a value for the placeholder `${name}`, as clusterctl does.
    #[must_use]
    pub fn set(mut self, name: &str, value: &str) -> Options {
        let substitutions = self.settings.substitutions.get_or_insert_default();
        substitutions.set(name, value);
        self
    }

    /// Checks against one release of Cluster API. Without this, whatever the supported releases
    /// disagree on is a warning.
    #[must_use]
    pub fn release(mut self, release: Release) -> Options {
        self.settings.release = Some(release);
        self
    }

    /// Turns a rule on or off. Fails if there is no rule with this id.
    pub fn rule(mut self, id: &str, on: bool) -> Result<Options, Error> {
        self.settings.levels.switch(id, on)?;
        Ok(self)
    }

    /// Gives the class the variables of an extension, with their schemas and tags, from a saved
    /// answer of DiscoverVariables in JSON or YAML. `handler` is the `discoverVariablesExtension`
    /// of the patch. The answer replaces what `status.variables` has for that patch.
    ///
    /// Fails if the answer has no list of named `variables`.
    pub fn discovered_variables(mut self, handler: &str, answer: &str) -> Result<Options, Error> {
        let name = format!("the answer of `{handler}`");
        let variables = SavedVariables::parse(handler, &name, answer, None)?;
        self.settings.defined.push(variables);
        Ok(self)
    }

    pub(super) fn settings(&self) -> Settings {
        Settings {
            // Every finding of the library has a field path and a fingerprint.
            has_addresses: true,
            ..self.settings.clone()
        }
    }
}
