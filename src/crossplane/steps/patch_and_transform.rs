//! Reads the input of function-patch-and-transform. A Composition in Resources mode has the same
//! fields in its `spec`.

use std::slice;

use rustc_hash::FxHashMap;

use super::patch;
use super::patch_type::{PatchList, includes_set};
use super::recorder::{Recorder, string_field};
use crate::crossplane::body::Body;
use crate::crossplane::model::{
    ComposedResource, ConnectionDetail, Function, Problem, ResourceKind,
};
use crate::text::Span;
use crate::value::{Text, placeholder};
use crate::yaml::Node;

/// Each resource that includes a patch set repeats the set's patches. A step's patches beyond this
/// total size are not analyzed.
const MAX_TOTAL_SIZE: usize = 100_000;
/// With more resources than this, we do not search for an earlier one with the same name.
const MAX_SEARCHED_RESOURCES: usize = 1_000;

/// Reads the function's input, in the order in which the function runs its parts.
pub fn read<'a>(recorder: &mut Recorder<'a>, input: &'a Node) {
    // A fork of the function takes the same input with conditions in CEL, which may read anything.
    let has_condition = |node: &Node| node.get("condition").is_some();
    if has_condition(input) || input.items_at(&["resources"]).iter().any(has_condition) {
        recorder.mark_opaque();
    }

    if let Some(environment) = input.get("environment") {
        read_environment_patches(recorder, environment);
    }
    read_resources(recorder, input);
    for patch in input.items_at(&["writeConnectionSecretToRef", "patches"]) {
        patch::read(recorder, patch, PatchList::ConnectionSecret);
    }
}

pub fn read_environment_patches<'a>(recorder: &mut Recorder<'a>, environment: &'a Node) {
    for patch in environment.items_at(&["patches"]) {
        patch::read(recorder, patch, PatchList::Environment);
    }
}

/// Reads the `resources` and the `patchSets` of `parent`.
pub fn read_resources<'a>(recorder: &mut Recorder<'a>, parent: &'a Node) {
    let mut sets = PatchSets::new(parent.items_at(&["patchSets"]));
    sets.report_nested(recorder);

    let mut total_size = 0;
    for (position, resource) in parent.items_at(&["resources"]).iter().enumerate() {
        let list = PatchList::Resource(add_resource(recorder, resource, position));

        for entry in resource.items_at(&["patches"]) {
            let set_name = included_set_name(entry);
            let patches = match set_name {
                Some(name) => sets.include(recorder, name),
                None => slice::from_ref(entry),
            };

            for patch in patches {
                total_size += size_of_patch(patch);
                if total_size > MAX_TOTAL_SIZE {
                    let step = recorder.current_step();
                    recorder.report(Problem::TooManyPatches { step });
                    recorder.mark_opaque();
                    return;
                }
                let is_nested_set = set_name.is_some() && includes_set(patch);
                if !is_nested_set {
                    patch::read(recorder, patch, list);
                }
            }
        }
    }

    sets.read_unused(recorder);
}

/// Counts the paths, transforms and results of a patch, each of which takes work to analyze.
fn size_of_patch(patch: &Node) -> usize {
    let mut size = 1 + patch.items_at(&["combine", "variables"]).len();
    for transform in patch.items_at(&["transforms"]) {
        let pairs = transform.get("map").map(Node::entries).unwrap_or_default();
        size += 1 + pairs.len() + transform.items_at(&["match", "patterns"]).len();
    }
    size
}

fn included_set_name(patch: &Node) -> Option<&Node> {
    if !includes_set(patch) {
        return None;
    }
    string_field(patch, "patchSetName")
}

/// The patch sets of one step.
struct PatchSets<'a> {
    sets: &'a [Node],
    /// The index of the last set with each name.
    by_name: FxHashMap<&'a str, usize>,
    /// For each set, whether a resource includes it.
    is_included: Vec<bool>,
}

impl<'a> PatchSets<'a> {
    fn new(sets: &'a [Node]) -> PatchSets<'a> {
        let mut by_name = FxHashMap::default();
        for (index, set) in sets.iter().enumerate() {
            if let Some(name) = set.str_at(&["name"]) {
                by_name.insert(name, index);
            }
        }
        PatchSets {
            sets,
            by_name,
            is_included: vec![false; sets.len()],
        }
    }

    /// Reports the sets that include another set, which is not allowed.
    fn report_nested(&self, recorder: &mut Recorder<'a>) {
        for patch in self.sets.iter().flat_map(|set| set.items_at(&["patches"])) {
            if includes_set(patch) {
                recorder.report(Problem::NestedPatchSet { patch });
                recorder.mark_opaque();
            }
        }
    }

    /// Returns the patches of the set with this name. A set that is not defined is reported.
    fn include(&mut self, recorder: &mut Recorder<'a>, name: &'a Node) -> &'a [Node] {
        let Some(&index) = name.as_str().and_then(|name| self.by_name.get(name)) else {
            let defined_sets = self.sets;
            recorder.report(Problem::UndefinedPatchSet { name, defined_sets });
            recorder.mark_opaque();
            return &[];
        };
        self.is_included[index] = true;
        self.sets[index].items_at(&["patches"])
    }

    /// Reads the sets that no resource includes, so that their paths are checked too.
    fn read_unused(&self, recorder: &mut Recorder<'a>) {
        for (set, &is_included) in self.sets.iter().zip(&self.is_included) {
            if is_included {
                continue;
            }
            for patch in set.items_at(&["patches"]) {
                if !includes_set(patch) {
                    patch::read(recorder, patch, PatchList::UnusedSet);
                }
            }
        }
    }
}

/// Records the entry at `position` in `resources` without its patches. Returns the index of the
/// resource in the model.
fn add_resource<'a>(recorder: &mut Recorder<'a>, resource: &'a Node, position: usize) -> usize {
    check_resource_paths(recorder, resource);
    record_connection_details(recorder, resource);

    let name_node = string_field(resource, "name");
    let base = resource.get("base");
    if base.is_none()
        && let Some(name) = name_node
        && !may_exist_already(recorder, name)
    {
        recorder.report(Problem::MissingBase { name: name.span });
    }

    let name = match name_node.and_then(Node::as_str) {
        Some(name) => Text::from(name),
        None => Text::from(format!("resources[{position}]")),
    };
    let span = name_node.unwrap_or(resource).span;
    let mut composed = ComposedResource::new(recorder.current_step(), name, span);
    composed.name_span = name_node.map(|node| node.span);

    if let Some(base) = base {
        composed.kind = kind_of(base);
        composed.namespace = base
            .get("metadata")
            .and_then(|metadata| literal(metadata, "namespace"));
        composed.base = Some(base);
        composed.body = Body::from_node(base, base.head_span());
    } else if !recorder.is_native()
        && let Some(earlier) = recorder.resource_named(&composed.name)
    {
        composed.extends = Some(earlier);
        composed.kind = recorder.composition.resources[earlier].kind.clone();
    }
    recorder.add_resource(composed)
}

fn record_connection_details(recorder: &mut Recorder, resource: &Node) {
    for detail in resource.items_at(&["connectionDetails"]) {
        // In Resources mode, the name defaults to the key that is copied.
        let name = string_field(detail, "name").or(string_field(detail, "fromConnectionSecretKey"));
        let composition = &mut recorder.composition;

        if let Some(name) = name
            && !name.is_unknown()
        {
            composition.connection_details.push(ConnectionDetail {
                name: name.as_str().unwrap_or_default().into(),
                span: name.span,
            });
        } else {
            composition.has_computed_connection_details = true;
        }
    }
}

/// Checks the syntax of the paths that point into the composed resource itself.
fn check_resource_paths<'a>(recorder: &mut Recorder<'a>, resource: &'a Node) {
    for check in resource.items_at(&["readinessChecks"]) {
        if let Some(path) = check.get("fieldPath") {
            let is_used = !matches!(check.str_at(&["type"]), Some("None" | "MatchCondition"));
            recorder.parse_possibly_unused_path(path, is_used);
        }
    }
    for detail in resource.items_at(&["connectionDetails"]) {
        if let Some(path) = detail.get("fromFieldPath") {
            let is_used = matches!(detail.str_at(&["type"]), None | Some("FromFieldPath"));
            recorder.parse_possibly_unused_path(path, is_used);
        }
    }
}

fn kind_of(base: &Node) -> Option<ResourceKind> {
    let (api_version, _) = literal(base, "apiVersion")?;
    let (name, span) = literal(base, "kind")?;
    Some(ResourceKind {
        api_version,
        name,
        span,
    })
}

/// Returns the string under `key` and its position.
fn literal(parent: &Node, key: &str) -> Option<(Text, Span)> {
    let node = string_field(parent, key)?;
    Some((node.as_str()?.into(), node.span))
}

/// Returns whether a resource with this name may have been composed before the current step gets to
/// it. The function then patches that resource, and needs no `base`.
fn may_exist_already(recorder: &Recorder, name: &Node) -> bool {
    let composition = &recorder.composition;
    // In Resources mode, the schema of a Composition reports a missing `base`.
    if recorder.is_native()
        || name.is_unknown()
        || composition.resources.len() > MAX_SEARCHED_RESOURCES
    {
        return true;
    }

    let mut steps = composition.steps.iter();
    if steps.any(|step| matches!(step.function, Function::GoTemplating | Function::Unknown)) {
        return true;
    }
    let name = name.as_str().unwrap_or_default();
    let mut earlier = composition.resources.iter();
    earlier.any(|resource| placeholder::may_equal(&resource.name, name))
}
