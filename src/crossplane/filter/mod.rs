//! Trims the observed XR of a RunFunctionRequest to the fields that one step reads.

mod error;
mod field_mask;
mod request;

use std::sync::Arc;

use error::FilterError;
use field_mask::FieldMask;
use request::Request;

use super::kinds::{COMPOSITION, documents_of_kind};
use super::model::{Composition, Function, Origin, Reader};
use super::steps;
use crate::error::Error;
use crate::input::{Document, Index};
use crate::lang::Use;
use crate::text::Source;
use crate::value::Path;
use crate::yaml;

/// The Compositions among the inputs that are in Pipeline mode.
pub struct Pipelines<'a> {
    compositions: Vec<Composition<'a>>,
}

/// The result of trimming a request.
pub enum Trimmed {
    Json(String),
    /// The step's reads cannot be analyzed, so the request has to stay as it is.
    Opaque,
}

impl<'a> Pipelines<'a> {
    pub fn new(index: &'a Index) -> Pipelines<'a> {
        let compositions = documents_of_kind(index, COMPOSITION)
            .into_iter()
            .map(steps::read)
            .filter(|composition| composition.is_pipeline)
            .collect();
        Pipelines { compositions }
    }

    pub fn step_names(&self) -> impl Iterator<Item = &str> {
        let steps = self
            .compositions
            .iter()
            .flat_map(Composition::function_steps);
        steps.map(|step| step.name)
    }

    /// Trims the JSON `request` for the step with this name. If several Compositions match the
    /// request, what any of them reads is kept.
    pub fn trim(&self, step: &str, request: &str) -> Result<Trimmed, Error> {
        self.try_trim(step, request)
            .map_err(|error| Error::input(error.to_string()))
    }

    fn try_trim(&self, step: &str, request: &str) -> Result<Trimmed, FilterError> {
        let request = Request::parse(request)?;
        let mut compositions = self.matching(step, &request)?;

        // The function runs the input in the request, which may be from another revision of the
        // Composition than the file is.
        let sent_document;
        let sent_composition;
        if let Some(input) = request.input() {
            let Some(document) = composition_with_step(step, input) else {
                return Ok(Trimmed::Opaque);
            };
            sent_document = document;
            sent_composition = steps::read(&sent_document);
            compositions.push(&sent_composition);
        }

        let mut mask = FieldMask::default();
        mask.add(&Path::from_keys(["spec", "crossplane"]), Use::Output);
        for composition in compositions {
            let mut steps = composition.steps.iter();
            if steps.any(|candidate| candidate.name == step && candidate.is_opaque) {
                return Ok(Trimmed::Opaque);
            }
            add_reads(composition, step, &mut mask);
        }
        Ok(Trimmed::Json(request.trimmed(&mask)?))
    }

    /// Returns the Compositions that have the step, and that the request's XR may use.
    fn matching(
        &self,
        step: &str,
        request: &Request,
    ) -> Result<Vec<&Composition<'a>>, FilterError> {
        let api_version = request.composite_string(&["apiVersion"]);
        let kind = request.composite_string(&["kind"]);

        let mut matching: Vec<&Composition> = self
            .compositions
            .iter()
            .filter(|composition| composition.composite_type() == api_version.zip(kind))
            .filter(|composition| composition.function_steps().any(|own| own.name == step))
            .collect();
        if matching.is_empty() {
            return Err(FilterError::NoComposition {
                api_version: api_version.unwrap_or("?").to_owned(),
                kind: kind.unwrap_or("?").to_owned(),
                step: step.to_owned(),
            });
        }

        if let Some(name) = request.composition_name() {
            let names = matching
                .iter()
                .map(|composition| composition.document.name());
            if !names.clone().any(|candidate| candidate == name) {
                return Err(FilterError::OtherComposition {
                    requested: name.to_owned(),
                    step: step.to_owned(),
                    candidates: names.map(str::to_owned).collect(),
                });
            }
            matching.retain(|composition| composition.document.name() == name);
        }
        Ok(matching)
    }
}

/// Adds to the mask what the step with this name reads of the XR.
fn add_reads(composition: &Composition, step_name: &str, mask: &mut FieldMask) {
    for read in &composition.reads {
        if composition.steps[read.step].name == step_name
            && read.origin == Origin::Composite
            && read.reader != Reader::UnusedPatch
        {
            mask.add(&read.from.path, read.usage);
        }
    }

    // function-patch-and-transform reads this field itself, without any patch.
    for step in &composition.steps {
        if step.name == step_name && step.function == Function::PatchAndTransform {
            let secret_reference = Path::from_keys(["spec", "writeConnectionSecretToRef"]);
            mask.add(&secret_reference, Use::Output);
        }
    }
}

/// Returns a Composition whose only step has this name, and the JSON `input`.
fn composition_with_step(name: &str, input: &str) -> Option<Document> {
    let name = serde_json::to_string(name).ok()?;
    let text = format!(r#"{{"spec": {{"pipeline": [{{"step": {name}, "input": {input}}}]}}}}"#);
    let root = yaml::parse(&text).ok()?.root;
    Some(Document {
        is_item: false,
        source: Arc::new(Source::new("the request".into(), 1, text)),
        root,
    })
}
