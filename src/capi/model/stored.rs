//! A template as the topology controller reads it from the API server.

use super::needed_defaults::{self, NeededDefault};
use super::patch::Operation;
use super::written::ValidatedObject;
use crate::capi::api::{Crd, Version};
use crate::schema::{Schema, SchemaType, StepResult};
use crate::text::Location;
use crate::value::{Step, Text, Value};

/// A template that a class refers to, after the API server has stored it.
pub struct StoredTemplate {
    /// The template as it is in its file.
    pub validated: ValidatedObject,
    /// The position of that document among the documents of the `Catalog`.
    pub document_index: usize,
    /// For a kubeadm kind, the version in which the class refers to the template.
    pub kubeadm_version: Option<Version>,
    /// What patches apply to. It is defaulted and pruned, unless its CRD is a provider's built-in
    /// table or is not known.
    pub object: Value,
    /// The defaults that `object` has only because a patch needs them, outermost first.
    pub needed_defaults: Vec<NeededDefault>,
    /// Whether the kind has neither a built-in schema nor a CRD among the inputs.
    pub has_unknown_kind: bool,
    pub crd: Option<Crd>,
    /// The CRD of the object that is created from the template.
    pub instance_crd: Option<Crd>,
    /// Whether the file has another version than the reference. The server then converts the
    /// template, and the result is not known.
    pub has_unknown_conversion: bool,
}

impl StoredTemplate {
    /// Adds the provider's defaults that the paths of these operations need.
    pub(super) fn add_needed_defaults<'a>(
        &mut self,
        operations: impl Iterator<Item = &'a Operation>,
    ) {
        // For the kubeadm kinds, `object` is already what the server stores.
        let (Some(crd), None) = (&self.crd, self.kubeadm_version) else {
            return;
        };
        let defaulted = crd.with_all_defaults(&self.object);
        for operation in operations {
            let added = &mut self.needed_defaults;
            needed_defaults::add(operation, &defaulted, &mut self.object, added);
        }
    }

    /// Whether the stored template may have the field at `pointer` although `object` lacks it,
    /// because of a default that varscope does not know.
    pub fn may_have_default_at(&self, pointer: &[Text]) -> bool {
        if self.kubeadm_version.is_some() {
            return false;
        }
        match &self.crd {
            Some(crd) if crd.builtin_source().is_none() => {
                crd.schemas().any(|schema| allows(schema, pointer))
            }
            _ => true,
        }
    }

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

/// Whether an object with this schema can have a field at `pointer`.
fn allows(mut schema: &Schema, pointer: &[Text]) -> bool {
    for segment in pointer {
        let step = if schema.kind == SchemaType::Array {
            Step::Any
        } else {
            Step::Key(segment.clone())
        };
        match schema.step(&step) {
            StepResult::Found(child) => schema = child,
            StepResult::Open => return true,
            StepResult::Missing => return false,
        }
    }
    true
}
