//! How the library reads and checks a class.

use crate::analysis::Settings;
use crate::capi::api::Release;
use crate::error::Error;

/// How a class is read and checked.
#[derive(Clone, Debug, Default)]
pub struct Options(Settings);

impl Options {
    pub(super) fn settings(&self) -> Settings {
        Settings {
            has_addresses: true,
            ..self.0.clone()
        }
    }

    /// Uses another key than `varscope/scope` for the schema annotation. The class annotation's key is the same
    /// with an `s`.
    #[must_use]
    pub fn annotation_key(mut self, key: &str) -> Options {
        self.0.annotation_key = key.to_owned();
        self
    }

    /// Fills in the placeholder `${name}`, as clusterctl does.
    #[must_use]
    pub fn set(mut self, name: &str, value: &str) -> Options {
        self.0
            .substitutions
            .get_or_insert_default()
            .set(name, value);
        self
    }

    /// Judges by one release of Cluster API. Without it, what the releases disagree on is a warning.
    #[must_use]
    pub fn release(mut self, release: Release) -> Options {
        self.0.release = Some(release);
        self
    }

    /// Turns a rule on or off. Fails if there is no rule with this id.
    pub fn rule(mut self, id: &str, on: bool) -> Result<Options, Error> {
        self.0.levels.switch(id, on)?;
        Ok(self)
    }
}
