//! Records what one patch reads and writes.

use super::patch_type::{Direction, PatchList, direction_of, is_combine};
use super::recorder::{Recorder, string_field};
use crate::crossplane::model::{
    CompositeWrite, EnvironmentValue, Problem, Reader, ResourcePatch, SpannedPath, Target,
};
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
    let is_understood = record_sources(recorder, &paths.sources, &direction, list);

    if let Some(mut parsed) = recorder.parse_possibly_unused_path(paths.destination, is_used) {
        if !is_combine(patch) {
            parsed.expand_wildcards();
        }
        let to = recorder.locate_path(paths.destination, parsed);
        match direction.target {
            Target::Composite => {
                recorder
                    .composition
                    .composite_writes
                    .push(CompositeWrite { to, is_used });
            }
            Target::Environment if is_used => write_to_environment(recorder, to, first_read),
            Target::Resource(index) => write_to_resource(recorder, patch, index, to, first_read),
            _ => {}
        }
    } else if direction.target == Target::Environment && is_used {
        recorder.write_unknown_to_environment(paths.destination.span);
    }
    is_understood
}

/// Records the reads of a patch, and returns whether all their paths are known.
fn record_sources<'a>(
    recorder: &mut Recorder<'a>,
    sources: &[&'a Node],
    direction: &Direction,
    list: PatchList,
) -> bool {
    let is_used = list != PatchList::UnusedSet;
    let reader = if is_used {
        Reader::Patch
    } else {
        Reader::UnusedPatch
    };

    let mut are_all_known = true;
    for &source in sources {
        let parsed = recorder.parse_possibly_unused_path(source, is_used);
        // Reads of a composed resource are not part of the model.
        let Some(origin) = direction.origin else {
            continue;
        };
        if let Some(parsed) = parsed {
            let from = recorder.locate_path(source, parsed);
            recorder.add_read(origin, from, reader, direction.target);
        } else {
            are_all_known = false;
        }
    }
    are_all_known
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

    let resource = &mut recorder.composition.resources[index];
    if matches!(to.path.first_key(), Some("apiVersion" | "kind")) {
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
