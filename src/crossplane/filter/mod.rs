//! Trims the observed XR of a RunFunctionRequest to the fields that one step reads.

mod request;
mod wanted;

use std::sync::Arc;

use request::Request;
use wanted::Wanted;

use super::model::{Composition, Function, Object, Reader};
use super::{KIND, of_kind, steps};
use crate::error::{Error, Result};
use crate::input::{Document, Index};
use crate::lang::Use;
use crate::text::{Source, wording};
use crate::value::Path;
use crate::yaml;

/// The pipelines among the inputs.
pub struct Pipelines<'a>(Vec<Composition<'a>>);

pub enum Trimmed {
    Json(String),
    /// The step cannot be looked into, so the request has to stay as it is.
    Opaque,
}

impl<'a> Pipelines<'a> {
    pub fn new(index: &'a Index) -> Pipelines<'a> {
        Pipelines(
            of_kind(index, KIND)
                .into_iter()
                .map(steps::read)
                .filter(|it| it.is_pipeline)
                .collect(),
        )
    }

    pub fn step_names(&self) -> impl Iterator<Item = &str> {
        let steps = self.0.iter().flat_map(|composition| &composition.steps);
        steps
            .filter(|step| step.function != Function::Native)
            .map(|step| step.name)
    }

    /// Where several Compositions fit the request, what any of them reads is kept.
    pub fn trim(&self, step: &str, text: &str) -> Result<Trimmed> {
        let request = Request::parse(text)?;
        let mut wanted = Wanted::default();
        wanted.add(&Path::of_keys(["spec", "crossplane"]), Use::Output);
        let mut is_known = self
            .fitting(step, &request)?
            .into_iter()
            .all(|it| add_reads(it, step, &mut wanted));
        // The function runs the input in the request, which may be from another revision than the file.
        if let Some(input) = request.input() {
            is_known &= as_pipeline(step, input)
                .is_some_and(|document| add_reads(&steps::read(&document), step, &mut wanted));
        }
        Ok(if is_known {
            Trimmed::Json(request.trimmed(&wanted)?)
        } else {
            Trimmed::Opaque
        })
    }

    fn fitting(&self, step: &str, request: &Request) -> Result<Vec<&Composition<'a>>> {
        let has_step = |it: &&Composition| {
            it.steps
                .iter()
                .any(|it| it.name == step && it.function != Function::Native)
        };
        let (api_version, kind) = (
            request.composite_text(&["apiVersion"]),
            request.composite_text(&["kind"]),
        );
        let mut fitting: Vec<_> = self.0.iter().filter(has_step).collect();
        fitting.retain(|it| it.composite_type() == api_version.zip(kind));
        let named = request.composite_text(&["spec", "crossplane", "compositionRef", "name"]);
        match named.or(request.composite_text(&["spec", "compositionRef", "name"])) {
            _ if fitting.is_empty() => Err(Error::input(format!(
                "the request is for a `{}` of `{}`, and no Composition of that type has a step `{step}`",
                kind.unwrap_or("?"),
                api_version.unwrap_or("?")
            ))),
            Some(name) if fitting.iter().all(|it| it.document.name() != name) => {
                Err(Error::input(format!(
                    "the request is for the Composition `{name}`, but the step `{step}` is in {}",
                    wording::list(fitting.iter().map(|it| it.document.name()))
                )))
            }
            name => Ok(fitting
                .into_iter()
                .filter(|it| name.is_none_or(|name| it.document.name() == name))
                .collect()),
        }
    }
}

/// Whether all that the step reads is known.
fn add_reads(composition: &Composition, name: &str, wanted: &mut Wanted) -> bool {
    let is_meant = |step: usize| composition.steps[step].name == name;
    let reads = composition
        .reads_of(Object::Composite)
        .filter(|it| is_meant(it.step) && it.reader != Reader::IdlePatch);
    reads.for_each(|read| wanted.add(&read.from.path, read.usage));
    let mut steps = composition.steps.iter().filter(|step| step.name == name);
    if steps
        .clone()
        .any(|step| step.function == Function::PatchAndTransform)
    {
        wanted.add(
            &Path::of_keys(["spec", "writeConnectionSecretToRef"]),
            Use::Output,
        );
    }
    steps.all(|step| !step.is_opaque)
}

/// A Composition with one step that has this input.
fn as_pipeline(step: &str, input: &str) -> Option<Document> {
    let step = serde_json::to_string(step).ok()?;
    let text = format!(r#"{{"spec": {{"pipeline": [{{"step": {step}, "input": {input}}}]}}}}"#);
    let root = yaml::parse(&text).ok()?.root;
    Some(Document {
        is_item: false,
        source: Arc::new(Source::new("the request".into(), 1, text)),
        root,
    })
}
