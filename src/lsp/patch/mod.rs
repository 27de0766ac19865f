//! Reads a kustomize patch as the object that it produces.
//!
//! A patch by itself says too little for hover and completion: a patch of a Cluster does not name
//! its class, and a JSON patch does not even have a kind. So this module finds the patch's target
//! among the written resources of its build, and [`merge`] applies the patch to that target.

mod merge;

use std::sync::Arc;

use super::buffer::{Buffer, real_path};
use super::dot::PROBE;
use super::inventory::{Build, read_as_written};
use super::recovery::recover_document;
use super::workspace::{BufferText, Workspace, is_kustomization};
use crate::input::Document;
use crate::input::build::Role;
use crate::input::files::File;
use crate::lang::regexp;
use crate::text::Source;
use crate::yaml::{self, Node};
use merge::Patch;

/// The fields of a kustomization that list patches.
const PATCH_FIELDS: [&str; 3] = ["patches", "patchesJson6902", "patchesStrategicMerge"];

/// An open file that holds kustomize patches.
pub struct PatchFile {
    layout: Layout,
    /// The objects that go into its build, as they are written.
    resources: Vec<Document>,
}

enum Layout {
    /// Each document is a patch. The kustomization may give the file a `target`.
    Separate { target: Option<Node> },
    /// The file is a kustomization, whose patches are strings.
    Inline,
}

impl PatchFile {
    /// Returns `None` unless a known build takes patches from the buffer.
    pub fn new(workspace: &Workspace, buffer: &Buffer) -> Option<PatchFile> {
        let inventory = &workspace.inventory;
        let role = inventory.role_of(&buffer.real_path)?;
        let (_, build) = inventory.build_with(&buffer.real_path)?;
        let settings = workspace.settings_with_buffers(BufferText::Recovered);

        let layout = if role == Role::Patch {
            let target = listed_target(workspace, build, buffer);
            Layout::Separate { target }
        } else if is_kustomization(buffer.path()) {
            Layout::Inline
        } else {
            return None;
        };

        let index = read_as_written(build.parts.iter(), &settings);
        let (mut resources, _) = index.collect("Cluster", |_| true);
        resources.extend(index.documents);
        Some(PatchFile { layout, resources })
    }

    /// Applies the patch on `line` of the file to its target. `source` is the document around it.
    pub fn patched_object(&self, source: Source, line: u32) -> Option<Document> {
        let root = yaml::parse_document(&source.text).ok()?.root;
        let source = Arc::new(source);

        match &self.layout {
            Layout::Separate { target } => self.apply(Patch::new(source, root), target.as_ref()),
            Layout::Inline => {
                let entry = patch_entries(&root).find(|entry| {
                    let location = source.locate(inline_text(entry).span);
                    (location.line..=location.end_line).contains(&line)
                })?;
                let patch = read_inline(&source, inline_text(entry))?;
                self.apply(patch, entry.get("target"))
            }
        }
    }

    fn apply(&self, patch: Patch, target: Option<&Node>) -> Option<Document> {
        // A strategic merge patch without a `target` selects the object with its own kind and name.
        let own_kind = patch.root.str_at(&["kind"]);
        let (kind, name) = match target {
            Some(target) => (
                target.str_at(&["kind"]).or(own_kind),
                target.str_at(&["name"]),
            ),
            None => (own_kind, patch.root.str_at(&["metadata", "name"])),
        };
        if kind.is_none() && name.is_none() {
            return None;
        }

        match self.find_resource(kind, name) {
            Some(resource) => Some(patch.apply_to(resource)),
            // The target may come from a chart or a remote base.
            None => patch.by_itself(),
        }
    }

    /// Returns the first resource that a patch applies to.
    fn find_resource(&self, kind: Option<&str>, name: Option<&str>) -> Option<&Document> {
        let mut candidates: Vec<&Document> = self.resources.iter().collect();
        candidates.retain(|resource| kind.is_none_or(|kind| resource.kind() == kind));
        let Some(name) = name else {
            return candidates.first().copied();
        };

        // kustomize reads the name in a `target` as a regular expression for the whole name.
        if let Some(pattern) = regexp::compile(&format!("^(?:{name})$")) {
            for &resource in &candidates {
                if pattern.is_match(resource.name()) {
                    return Some(resource);
                }
            }
        }

        // A base may have added a prefix or a suffix to the written name.
        candidates.retain(|resource| name.contains(resource.name()));
        let candidates = candidates.into_iter();
        candidates.max_by_key(|resource| resource.name().len())
    }
}

/// Returns the `target` that a kustomization of the build gives to a patch file.
fn listed_target(workspace: &Workspace, build: &Build, patch_file: &Buffer) -> Option<Node> {
    for part in &build.parts {
        if !is_kustomization(part.real_path()) {
            continue;
        }
        let Some(root) = read_kustomization(workspace, &part.file) else {
            continue;
        };

        for entry in patch_entries(&root) {
            if let Some(path) = entry.str_at(&["path"])
                && real_path(&part.file.sibling(path).name) == patch_file.real_path
            {
                return entry.get("target").cloned();
            }
        }
    }
    None
}

fn read_kustomization(workspace: &Workspace, file: &File) -> Option<Node> {
    let text = match workspace.buffer_of(&file.name) {
        Some(buffer) => buffer.recovered(),
        None => file.read_text().ok()?.into(),
    };
    Some(yaml::parse(&text).ok()?.root)
}

fn patch_entries(kustomization: &Node) -> impl Iterator<Item = &Node> {
    let fields = PATCH_FIELDS.into_iter();
    fields.flat_map(|field| kustomization.items_at(&[field]))
}

/// Returns the string that holds the patch of an entry. Under `patchesStrategicMerge` it is the
/// entry itself.
fn inline_text(entry: &Node) -> &Node {
    entry.get("patch").unwrap_or(entry)
}

fn read_inline(source: &Arc<Source>, string: &Node) -> Option<Patch> {
    let typed = string.as_str()?;
    let cursor_line = typed.lines().position(|line| line.contains(PROBE));
    let text = recover_document(typed, cursor_line).into_owned();
    let root = yaml::parse_document(&text).ok()?.root;
    Some(Patch::inline(source.clone(), string.clone(), text, root))
}
