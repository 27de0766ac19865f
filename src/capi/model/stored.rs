//! A template as the topology controller reads it from the API server.

use super::written::ValidatedObject;
use crate::capi::api::{Crd, Version};
use crate::text::Location;
use crate::value::{Text, Value};

/// A template that a class refers to, after the API server has stored it.
pub struct StoredTemplate {
    /// The template as it is in its file.
    pub validated: ValidatedObject,
    /// The position of that document among the documents of the `Catalog`.
    pub document_index: usize,
    /// For a kubeadm kind, the version in which the class refers to the template.
    pub kubeadm_version: Option<Version>,
    /// What patches apply to. It is defaulted and pruned if the CRD is known.
    pub object: Value,
    pub crd: Option<Crd>,
    /// The CRD of the object that is created from the template.
    pub instance_crd: Option<Crd>,
    /// Whether the file has another version than the reference. The server then converts the
    /// template, and the result is not known.
    pub has_unknown_conversion: bool,
}

impl StoredTemplate {
    /// Returns the location of the deepest key of `path` that the template's file has.
    pub fn location_of(&self, path: &[Text]) -> Location {
        let document = &self.validated.document;
        let mut node = &document.root;
        let mut deepest_key = None;
        for key in path {
            let Some(entry) = node.entry(key) else {
                break;
            };
            node = &entry.value;
            deepest_key = Some(entry.key_span);
        }

        match deepest_key {
            Some(span) => document.locate(span),
            None => document.location(),
        }
    }
}
