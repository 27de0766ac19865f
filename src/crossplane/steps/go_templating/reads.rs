//! Records what a template reads of the RunFunctionRequest that is its data.

use super::functions::COMPOSITE_PATH;
use super::source::TemplateSource;
use crate::crossplane::model::{Origin, Problem, Reader, SpannedPath, StepRead, Target};
use crate::crossplane::steps::recorder::Recorder;
use crate::lang::gotemplate::flow::Flow;
use crate::lang::{Read, Use};
use crate::value::{Path, Step};

/// The key of the environment in the pipeline's context.
pub const ENVIRONMENT_KEY: &str = "apiextensions.crossplane.io/environment";

/// The key under which the function leaves the fetched objects in the context, for later steps.
const FETCHED_KEY: &str = "apiextensions.crossplane.io/extra-resources";

/// The top-level fields of an XR. No release of a request will have one of them.
const COMPOSITE_FIELDS: [&str; 5] = ["apiVersion", "kind", "metadata", "spec", "status"];

/// The top-level fields of a RunFunctionRequest.
const REQUEST_FIELDS: &[&str] = &[
    "meta",
    "observed",
    "desired",
    "input",
    "context",
    "credentials",
    "extraResources",
    "requiredResources",
    "requiredSchemas",
];

pub fn record(recorder: &mut Recorder, source: &TemplateSource, flow: &Flow) {
    for read in &flow.reads {
        check_request_fields(recorder, source, read);
        record_read_of(recorder, source, read, Origin::Composite, COMPOSITE_PATH);
        let environment_path = &["context", ENVIRONMENT_KEY];
        record_read_of(
            recorder,
            source,
            read,
            Origin::Environment,
            environment_path,
        );
        record_read_of_fetched(recorder, source, read);
    }

    let accesses_of_other_values = flow
        .reads
        .iter()
        .filter(|read| !is_on_way_to_composite(&read.path))
        .flat_map(|read| &read.step_spans)
        .chain(&flow.local_accesses);
    for &span in accesses_of_other_values {
        recorder
            .composition
            .ambiguous_accesses
            .push(source.document_span(span));
    }
}

/// Returns whether a path leads into the XR, or to an object around it.
fn is_on_way_to_composite(path: &[Step]) -> bool {
    path.iter()
        .zip(COMPOSITE_PATH)
        .all(|(step, key)| step.key() == Some(key))
}

/// Returns the fields of the object at `keys` in a request, if Crossplane's protocol fixes them.
fn request_fields_at(keys: &[&str]) -> Option<&'static [&'static str]> {
    match keys {
        [] => Some(REQUEST_FIELDS),
        ["observed" | "desired"] => Some(&["composite", "resources"]),
        ["observed" | "desired", "composite"] | ["observed" | "desired", "resources", _] => {
            Some(&["resource", "connectionDetails", "ready"])
        }
        _ => None,
    }
}

/// Reports the first step of a read that no request has.
fn check_request_fields(recorder: &mut Recorder, source: &TemplateSource, read: &Read) {
    // The template may have added the field itself, or may never use the value.
    if !read.is_unmodified || read.usage == Use::Assigned {
        return;
    }

    let keys: Vec<&str> = read
        .path
        .iter()
        .map(|step| step.key().unwrap_or("*"))
        .collect();
    for (position, key) in keys.iter().enumerate() {
        if *key != "*"
            && let Some(known_fields) = request_fields_at(&keys[..position])
            && !known_fields.contains(key)
        {
            // A newer request may have more top-level fields.
            let is_never_added = position > 0 || COMPOSITE_FIELDS.contains(key);
            recorder.report(Problem::UnknownRequestField {
                span: source.document_span(read.step_span(position)),
                path: read.path.prefix(position + 1),
                known_fields,
                is_certain: is_never_added && read.is_unconditional(),
            });
            return;
        }
    }
}

/// Records a read of the `data` of an EnvironmentConfig that a requirement fetches.
fn record_read_of_fetched(recorder: &mut Recorder, source: &TemplateSource, read: &Read) {
    let keys: Vec<Option<&str>> = read.path.iter().map(Step::key).collect();
    let of_requirements = match &keys[..] {
        [Some("requiredResources" | "extraResources"), rest @ ..]
        | [Some("context"), Some(FETCHED_KEY), rest @ ..] => rest,
        _ => return,
    };
    let [
        Some(name),
        Some("items"),
        None,
        Some("resource"),
        Some("data"),
        in_data @ ..,
    ] = of_requirements
    else {
        return;
    };

    if let Some(origin) = recorder.fetched(name) {
        let prefix_length = keys.len() - in_data.len();
        add_read(recorder, source, read, origin, prefix_length);
    }
}

/// Records a read of the request as a read of `origin`, which is at `prefix` in the request, if it
/// may reach that object.
fn record_read_of(
    recorder: &mut Recorder,
    source: &TemplateSource,
    read: &Read,
    origin: Origin,
    prefix: &[&str],
) {
    let mut has_computed_key = false;
    for (step, key) in read.path.iter().zip(prefix) {
        if *step == Step::Any {
            has_computed_key = true;
        } else if step.key() != Some(key) {
            return;
        }
    }
    // A read that stops short of the object reaches it only by using all that is below.
    let stops_short = read.path.len() < prefix.len();
    if stops_short && !read.usage.is_whole() {
        return;
    }

    let recorded = add_read(recorder, source, read, origin, prefix.len());
    recorded.is_exact &= !stops_short && !has_computed_key;
}

/// Records a read without its first `prefix_length` steps, which lead to `origin`.
fn add_read<'r>(
    recorder: &'r mut Recorder,
    source: &TemplateSource,
    read: &Read,
    origin: Origin,
    prefix_length: usize,
) -> &'r mut StepRead {
    let step_spans = read.step_spans.iter().skip(prefix_length);
    let from = SpannedPath {
        path: Path(read.path.iter().skip(prefix_length).cloned().collect()),
        step_spans: step_spans.map(|span| source.document_span(*span)).collect(),
        span: source.document_span(read.span),
    };
    let recorded = recorder.add_read(origin, from, Reader::Template, Target::StepOutput);
    recorded.usage = read.usage;
    recorded.guards = read.guards.clone();
    recorded.is_exact = read.is_unmodified;
    recorded
}
