//! Brings back a class that the overlays on it have renamed, if a Cluster uses its original name.
//!
//! A base is normally checked only through its overlays. But an overlay that renames a class makes
//! a second class, and the first one may well be applied too.

use std::collections::{BTreeSet, HashSet};

use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use super::building::BuildResults;
use super::reader::{Depth, ObjectReader};
use super::scan::{self, FileSummary, ScannedFile};
use crate::input::build::{Builder, Part, Plan, Role};
use crate::input::split;

/// The files that are left after the builds, and those that the builds have replaced.
pub struct Files<'a> {
    pub remaining: &'a [ScannedFile],
    pub replaced: Vec<ScannedFile>,
}

/// Returns the files, or the outputs of bases, to add. Only their definitions are used.
pub fn restore(
    reader: ObjectReader,
    mut files: Files,
    builds: &mut BuildResults,
    plan: &mut Plan,
    builder: &Builder,
) -> Vec<ScannedFile> {
    let mut restored = Vec::new();
    let mut as_written = BTreeSet::new();
    for (position, base) in files.replaced.iter().enumerate() {
        if class_names(reader, base).is_empty() {
            continue;
        }
        let Some(real_path) = base.file.real_path() else {
            continue;
        };
        let is_base = |part: &Part| part.role == Role::Resource && part.real_path() == real_path;
        let mut users = HashSet::new();
        for record in &builds.records {
            if record.parts.iter().any(is_base) {
                users.insert(&*record.output_name);
            }
        }
        let Some(name) = missed_class(reader, base, files.remaining, &users) else {
            continue;
        };

        // If the base's own kustomization changes the class, the file alone is not what is applied.
        let Some(recipe) = plan.recipe_of_base(&real_path) else {
            as_written.insert(position);
            as_written.extend(templates_beside(base, &files.replaced, &users, builds));
            continue;
        };
        let outputs = Vec::from_iter(recipe.run(builder));
        for output in scan::scan_all(reader, outputs) {
            let is_new = |other: &ScannedFile| other.file.name != output.file.name;
            if has_class(reader, &output, name) && restored.iter().all(is_new) {
                restored.push(output);
            }
        }
    }

    for position in as_written.into_iter().rev() {
        let base = files.replaced.swap_remove(position);
        builds
            .built_from
            .remove(&base.file.real_path().unwrap_or_default());
        restored.push(base);
    }
    for file in &mut restored {
        keep_only_definitions(file);
    }
    restored
}

fn class_names<'a>(reader: ObjectReader, file: &'a ScannedFile) -> Vec<&'a str> {
    let documents = file.documents().iter();
    let classes = documents.filter(|document| document.kind() == reader.kinds.classes.class);
    classes.map(|class| class.name()).collect()
}

fn has_class(reader: ObjectReader, file: &ScannedFile, name: &str) -> bool {
    class_names(reader, file).contains(&name)
}

/// The name of a class of `base` that none of the builds `users` produces, but that a Cluster
/// outside of those builds refers to.
fn missed_class<'a>(
    reader: ObjectReader,
    base: &'a ScannedFile,
    remaining: &[ScannedFile],
    users: &HashSet<&str>,
) -> Option<&'a str> {
    if users.is_empty() {
        return None;
    }
    let (outputs, others): (Vec<&ScannedFile>, Vec<&ScannedFile>) = remaining
        .iter()
        .partition(|scanned| users.contains(&*scanned.file.name));
    // A build that failed may have kept the name.
    if outputs.len() < users.len() {
        return None;
    }

    class_names(reader, base).into_iter().find(|name| {
        let is_produced = outputs.iter().any(|output| has_class(reader, output, name));
        !is_produced
            && others
                .par_iter()
                .any(|other| uses_class(reader, other, name))
    })
}

fn uses_class(reader: ObjectReader, scanned: &ScannedFile, name: &str) -> bool {
    let classes = &reader.kinds.classes;
    if scanned.summary.streamed & reader.kinds.streamed_bit(classes.instance) == 0 {
        return false;
    }
    let text = scanned.file.read_text().unwrap_or_default();
    split::chunks(text.as_bytes(), 1)
        .filter(|chunk| chunk.mentions(name))
        .flat_map(|chunk| reader.objects(&scanned.file, &chunk, Depth::Whole, &mut Vec::new()))
        .any(|object| (classes.class_name_of)(&object) == Some(name))
}

/// The positions of the other files of the builds `users` that have a template that `base` names.
fn templates_beside(
    base: &ScannedFile,
    replaced: &[ScannedFile],
    users: &HashSet<&str>,
    builds: &BuildResults,
) -> Vec<usize> {
    let mut resources = HashSet::new();
    for record in &builds.records {
        if users.contains(&*record.output_name) {
            let parts = record
                .parts
                .iter()
                .filter(|part| part.role == Role::Resource);
            resources.extend(parts.map(Part::real_path));
        }
    }

    let text = base.file.read_text().unwrap_or_default();
    let mut positions = Vec::new();
    for (position, other) in replaced.iter().enumerate() {
        let is_named = other.documents().iter().any(|document| {
            let kind = document.kind();
            kind.ends_with("Template") && text.contains(kind) && text.contains(document.name())
        });
        let is_resource = || {
            let real_path = other.file.real_path();
            real_path.is_some_and(|path| resources.contains(path.as_path()))
        };
        if is_named && is_resource() {
            positions.push(position);
        }
    }
    positions
}

/// The Clusters, the errors and the comments of a base are known through its overlays already.
fn keep_only_definitions(file: &mut ScannedFile) {
    file.summary = FileSummary {
        is_skipped: true,
        ..FileSummary::default()
    };
    if let Some(kept) = &mut file.kept {
        kept.comments.clear();
        kept.load_errors.clear();
    }
}
