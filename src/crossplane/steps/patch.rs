//! Records what one patch reads and writes.

use super::patch_type::{Direction, PatchList, direction_of, is_combine};
use super::recorder::{Recorder, string_field};
use crate::crossplane::model::{
    ComposedResource, CompositeWrite, EnvironmentValue, Patch, Problem, Reader, ResourcePatch,
    SpannedPath, Target,
};
use crate::text::Span;
use crate::yaml::Node;

/// The field paths of a patch.
struct PatchPaths<'a> {
    sources: Vec<&'a Node>,
    destination: &'a Node,
}

/// Records a patch. If it runs and cannot be fully understood, its step becomes opaque.
pub fn read<'a>(recorder: &mut Recorder<'a>, patch: &'a Node, list: PatchList) {
    let is_understood = record(recorder, patch, list);
    if !is_understood && list != PatchList::UnusedSet {
        recorder.mark_opaque();
    }
}

/// Records what is known of a patch, and returns whether that includes all that it reads.
fn record<'a>(recorder: &mut Recorder<'a>, patch: &'a Node, list: PatchList) -> bool {
    let is_used = list != PatchList::UnusedSet;
    let Some(direction) = direction_of(recorder, patch, list) else {
        return false;
    };
    let paths = match paths_of(patch) {
        Ok(paths) => paths,
        Err(MissingField(missing_field)) => {
            // The function validates each patch set, whether or not a resource includes it.
            let is_rejected = is_used || !recorder.is_native();
            recorder.report(Problem::IncompletePatch {
                patch,
                missing_field,
                is_rejected,
            });
            return false;
        }
    };

    let first_read = recorder.composition.reads.len();
    let sources = record_sources(recorder, &paths.sources, &direction, list);
    // Reads of a composed resource are not in the graph, so they need not be known.
    let is_understood = direction.origin.is_none() || sources.len() == paths.sources.len();

    let Some(mut parsed) = recorder.parse_possibly_unused_path(paths.destination, is_used) else {
        write_anywhere(recorder, direction.target, paths.destination.span, is_used);
        return is_understood;
    };
    if !is_combine(patch) {
        parsed.expand_wildcards();
    }
    let to = recorder.locate_path(paths.destination, parsed);

    if is_used {
        recorder.composition.patches.push(Patch {
            node: patch,
            resource: list.resource(),
            origin: direction.origin,
            sources,
            is_combine: is_combine(patch),
            target: direction.target,
            to: to.clone(),
        });
    }
    match direction.target {
        Target::Composite => {
            let write = CompositeWrite { to, is_used };
            recorder.composition.composite_writes.push(write);
        }
        Target::Environment if is_used => write_to_environment(recorder, to, first_read),
        Target::Resource(index) => write_to_resource(recorder, patch, index, to, first_read),
        _ => {}
    }
    is_understood
}

/// Records the reads of a patch, and returns those of its paths that are known.
fn record_sources<'a>(
    recorder: &mut Recorder<'a>,
    sources: &[&'a Node],
    direction: &Direction,
    list: PatchList,
) -> Vec<SpannedPath> {
    let is_used = list != PatchList::UnusedSet;
    let reader = if is_used {
        Reader::Patch
    } else {
        Reader::UnusedPatch
    };

    let mut known = Vec::new();
    for &source in sources {
        let Some(parsed) = recorder.parse_possibly_unused_path(source, is_used) else {
            continue;
        };
        let from = recorder.locate_path(source, parsed);
        if let Some(origin) = direction.origin {
            recorder.add_read(origin, from.clone(), reader, direction.target);
        }
        known.push(from);
    }
    known
}

/// Records the write of a patch whose `toFieldPath` is not known.
fn write_anywhere(recorder: &mut Recorder, target: Target, span: Span, is_used: bool) {
    match target {
        Target::Environment if is_used => recorder.write_unknown_to_environment(span),
        Target::Resource(index) => {
            let body = &mut patched_resource(recorder, index).body;
            body.add_computed(span);
            // Any value of the base may be a stand-in for this patch.
            body.is_doubtful = true;
        }
        _ => {}
    }
}

/// Returns the resource that the patches of the entry at `index` apply to.
fn patched_resource<'r, 'a>(
    recorder: &'r mut Recorder<'a>,
    index: usize,
) -> &'r mut ComposedResource<'a> {
    let resources = &mut recorder.composition.resources;
    let patched = resources[index].extends.unwrap_or(index);
    &mut resources[patched]
}

/// Records the write of a patch whose reads are those from the index `first_read` on.
fn write_to_environment(recorder: &mut Recorder, to: SpannedPath, first_read: usize) {
    // A patch with no recorded read takes its value from a composed resource.
    let reads = &recorder.composition.reads[first_read..];
    let is_late = reads.is_empty() || reads.iter().any(|read| read.from.is_in_status());
    recorder.write_to_environment(to.path, EnvironmentValue::Computed { is_late }, to.span);
}

/// Records a patch of the resource at `index`, whose reads are those from `first_read` on.
fn write_to_resource(
    recorder: &mut Recorder,
    patch: &Node,
    index: usize,
    to: SpannedPath,
    first_read: usize,
) {
    let reads = first_read..recorder.composition.reads.len();
    let is_required = patch.str_at(&["policy", "fromFieldPath"]) == Some("Required");
    let changes_type = matches!(to.path.first_key(), Some("apiVersion" | "kind"));

    let patched = patched_resource(recorder, index);
    let field = patched
        .body
        .insert(&to.path, |position| to.step_span(position));
    field.overwrite(to.span);
    if changes_type {
        patched.kind = None;
    }

    let resource = &mut recorder.composition.resources[index];
    if changes_type {
        resource.kind = None;
    }
    resource.patches.push(ResourcePatch {
        to,
        reads,
        is_required,
    });
}

/// The name of a field that a patch needs and does not have.
struct MissingField(&'static str);

fn paths_of(patch: &Node) -> Result<PatchPaths<'_>, MissingField> {
    let destination = string_field(patch, "toFieldPath");

    if !is_combine(patch) {
        let source = string_field(patch, "fromFieldPath").ok_or(MissingField("fromFieldPath"))?;
        return Ok(PatchPaths {
            sources: vec![source],
            // `toFieldPath` defaults to `fromFieldPath`.
            destination: destination.unwrap_or(source),
        });
    }

    let mut sources = Vec::new();
    for variable in patch.items_at(&["combine", "variables"]) {
        let source = string_field(variable, "fromFieldPath");
        sources.push(source.ok_or(MissingField("combine.variables[].fromFieldPath"))?);
    }
    if sources.is_empty() {
        return Err(MissingField("combine.variables"));
    }
    let destination = destination.ok_or(MissingField("toFieldPath"))?;
    Ok(PatchPaths {
        sources,
        destination,
    })
}
