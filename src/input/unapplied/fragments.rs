//! Recognizes a kustomize patch that no kustomization lists, such as one that was left behind.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::input::build::{Part, Plan, Role};
use crate::input::file::File;
use crate::input::split;
use crate::yaml::Node;

/// Tests files against the nearest kustomization above them.
pub struct Fragments<'a> {
    plan: &'a Plan,
    /// For each directory that was looked at, its kustomization if it has one.
    kustomizations: HashMap<PathBuf, Option<Listed>>,
}

/// What a kustomization and its bases list.
struct Listed {
    /// The length of the text of each resource, by its kind and name.
    resources: HashMap<(String, String), usize>,
    /// Whether each directory with a listed file has only patches.
    has_only_patches: HashMap<PathBuf, bool>,
}

impl<'a> Fragments<'a> {
    pub fn new(plan: &'a Plan) -> Fragments<'a> {
        Fragments {
            plan,
            kustomizations: HashMap::new(),
        }
    }

    /// Whether a file that no kustomization lists, and that has no whole class, Cluster or
    /// definition, is a patch.
    pub fn is_patch(&mut self, file: &File) -> bool {
        let Some(real_path) = file.real_path() else {
            return false;
        };
        let Some(listed) = self.kustomization_above(&real_path) else {
            return false;
        };
        let objects = objects_of(file);
        if objects.is_empty() {
            return false;
        }

        let directory = real_path.parent().unwrap_or(&real_path);
        if listed.has_only_patches.get(directory) == Some(&true) {
            return true;
        }
        // A patch names the object that it changes, and says less than that object does.
        objects.iter().all(|object| {
            let resource_length = listed.resources.get(&identity(object));
            let is_smaller = resource_length.is_some_and(|length| length_of(object) < *length);
            is_smaller || has_only_header(object)
        })
    }

    fn kustomization_above(&mut self, real_path: &Path) -> Option<&Listed> {
        for directory in real_path.ancestors().skip(1) {
            let read = || {
                Some(Listed::new(
                    &self.plan.parts_of_kustomization(directory)?,
                    directory,
                ))
            };
            let entry = self.kustomizations.entry(directory.to_owned());
            if entry.or_insert_with(read).is_some() {
                return self.kustomizations.get(directory)?.as_ref();
            }
        }
        None
    }
}

impl Listed {
    fn new(parts: &[&Part], own_directory: &Path) -> Listed {
        let mut listed = Listed {
            resources: HashMap::new(),
            has_only_patches: HashMap::from([(own_directory.to_owned(), false)]),
        };
        for part in parts {
            let directory = part.real_path().parent().unwrap_or(own_directory);
            let entry = listed.has_only_patches.entry(directory.to_owned());
            *entry.or_insert(true) &= part.role == Role::Patch;

            if part.role == Role::Resource {
                for object in objects_of(&part.file) {
                    let length = length_of(&object);
                    listed.resources.insert(identity(&object), length);
                }
            }
        }
        listed
    }
}

/// The objects of a file. A file with a syntax error has none, so that the error is reported.
fn objects_of(file: &File) -> Vec<Node> {
    let text = file.read_text().unwrap_or_default();
    let roots = split::chunks(text.as_bytes(), 1).map(|chunk| chunk.parse());
    let mut objects = roots.collect::<Option<Vec<Node>>>().unwrap_or_default();
    objects.retain(|root| root.get("kind").is_some());
    objects
}

fn identity(object: &Node) -> (String, String) {
    let text = |keys: &[&str]| object.str_at(keys).unwrap_or_default().to_owned();
    (text(&["kind"]), text(&["metadata", "name"]))
}

fn length_of(object: &Node) -> usize {
    object.span.range().len()
}

/// Whether an object can only set labels or annotations, or delete its target.
fn has_only_header(object: &Node) -> bool {
    let mut keys = object.entries().iter().map(|entry| entry.key.as_str());
    keys.all(|key| matches!(key, "apiVersion" | "kind" | "metadata" | "$patch"))
}
