//! Reads a Composition into its model. There is one module for each function whose input can be
//! analyzed, and they all add to the model through the [`Recorder`].

mod environment_configs;
mod go_templating;
mod patch;
mod patch_and_transform;
mod patch_type;
mod recorder;

pub use go_templating::TEMPLATE_OPTIONS;
pub use patch_type::PATCH_TYPES;

use recorder::Recorder;

use super::body::Body;
use super::config_selector::ConfigSelector;
use super::kinds;
use super::model::{Composition, Function, ObjectRequest};
use crate::input::Document;
use crate::yaml::Node;

/// Builds the model of a Composition.
pub fn read(document: &Document) -> Composition<'_> {
    let spec = document.root.get("spec").unwrap_or(&document.root);
    let is_pipeline = is_pipeline(spec);
    let mut recorder = Recorder::new(document, is_pipeline);

    if let Some(environment) = spec.entry("environment")
        && environment.value.is_map()
    {
        recorder.begin_step("spec.environment", environment.key_span, Function::Native);
        environment_configs::read(&mut recorder, &environment.value);
        // In Pipeline mode these patches never run. That has a finding of its own, so they are
        // recorded as if they ran, and cause no further findings.
        patch_and_transform::read_environment_patches(&mut recorder, &environment.value);
    }

    let list = spec.entry(if is_pipeline { "pipeline" } else { "resources" });
    match list.filter(|list| !list.value.items().is_empty()) {
        Some(pipeline) if is_pipeline => {
            for step in pipeline.value.items() {
                read_step(&mut recorder, step);
            }
        }
        Some(resources) => {
            recorder.begin_step("spec.resources", resources.key_span, Function::Native);
            patch_and_transform::read_resources(&mut recorder, spec);
        }
        // Another tool may add the steps, and they may read anything.
        None => {
            let span = document
                .root
                .entry("spec")
                .map_or(spec.span, |entry| entry.key_span);
            recorder.begin_step("spec", span, Function::Native);
            recorder.mark_opaque();
        }
    }
    recorder.composition
}

fn is_pipeline(spec: &Node) -> bool {
    match spec.str_at(&["mode"]) {
        Some(mode) => mode == "Pipeline",
        // The default is `Resources` in Crossplane 1 and `Pipeline` in Crossplane 2, so the content
        // decides.
        None => spec.get("pipeline").is_some() && spec.items_at(&["resources"]).is_empty(),
    }
}

/// Identifies the function of a step by the type of its input, since users choose the names of
/// their functions. Only function-auto-ready, which needs no input, is identified by its name.
pub fn function_of(step: &Node) -> Function {
    let api_version = step.str_at(&["input", "apiVersion"]).unwrap_or_default();
    let kind = step.str_at(&["input", "kind"]).unwrap_or_default();
    let name = step.str_at(&["functionRef", "name"]).unwrap_or_default();

    match (kinds::group_of(api_version), kind) {
        ("pt.fn.crossplane.io", "Resources") => Function::PatchAndTransform,
        ("environmentconfigs.fn.crossplane.io", "Input") => Function::EnvironmentConfigs,
        ("gotemplating.fn.crossplane.io", "GoTemplate") => Function::GoTemplating,
        _ if name.ends_with("auto-ready") => Function::AutoReady,
        _ => Function::Unknown,
    }
}

fn read_step<'a>(recorder: &mut Recorder<'a>, step: &'a Node) {
    let name = step.get("step").unwrap_or(step);
    let function = function_of(step);
    recorder.begin_step(name.as_str().unwrap_or_default(), name.span, function);

    for requirement in step.items_at(&["requirements", "requiredResources"]) {
        read_requirement(recorder, requirement);
    }

    match (function, step.get("input")) {
        (Function::PatchAndTransform, Some(input)) => patch_and_transform::read(recorder, input),
        (Function::GoTemplating, Some(input)) => go_templating::read(recorder, input),
        (Function::EnvironmentConfigs, Some(input)) => {
            // Without the list, the function does nothing and even ignores `defaultData`.
            if let Some(spec) = input.get("spec")
                && spec.get("environmentConfigs").is_some()
            {
                environment_configs::read(recorder, spec);
            }
        }
        (Function::AutoReady, _) => {}
        _ => recorder.mark_opaque(),
    }
}

/// Reads an entry of `requiredResources`.
fn read_requirement(recorder: &mut Recorder, requirement: &Node) {
    let request = request_without_namespace(requirement);
    recorder.composition.object_requests.extend(request);

    if let Some(name) = requirement.str_at(&["requirementName"]) {
        let span = requirement.head_span();
        let selector = ConfigSelector::of_requirement(&Body::from_node(requirement, span), "name");
        recorder.fetch(name, selector, span);
    }
}

/// Returns the request of a requirement that has a name and no namespace.
fn request_without_namespace(requirement: &Node) -> Option<ObjectRequest> {
    if requirement.get("namespace").is_some() {
        return None;
    }
    Some(ObjectRequest {
        api_version: requirement.str_at(&["apiVersion"])?.into(),
        kind: requirement.str_at(&["kind"])?.into(),
        span: requirement.get("name")?.span,
    })
}
