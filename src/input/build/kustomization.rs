//! Follows a kustomization to all that it reads, and refuses one that would make kustomize reach beyond the repository.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Recipe, boundary, real};
use crate::input::files::{self, File};
use crate::input::split;
use crate::limits;
use crate::yaml::{self, Content, Node};

pub const NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const LISTS: [&str; 3] = ["resources", "bases", "components"];
/// Their files are themselves configurations, which may name more files.
const PLUGINS: [&str; 3] = ["transformers", "generators", "validators"];
/// The keys under which kustomize takes the name of a file, which may be a URL.
const FILE_KEYS: [&str; 10] = [
    "path",
    "paths",
    "files",
    "envs",
    "env",
    "crds",
    "configurations",
    "patchesStrategicMerge",
    "targetFilePath",
    "valuesFile",
];

pub fn is_one(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| NAMES.iter().any(|own| name == *own))
}

struct Walk {
    recipe: Recipe,
    boundary: PathBuf,
    seen: BTreeSet<PathBuf>,
}

/// `None` for a component, which is never built alone.
pub fn read(head: &File) -> Option<Recipe> {
    let recipe = Recipe {
        head: head.clone(),
        is_chart: false,
        values: Vec::new(),
        parts: Vec::new(),
        is_plain: true,
        refusal: None,
    };
    let mut walk = Walk {
        recipe,
        boundary: boundary(head),
        seen: BTreeSet::new(),
    };
    let root = walk.kustomization(head, 0);
    root.is_none_or(|root| root.str_at(&["kind"]) != Some("Component"))
        .then_some(walk.recipe)
}

impl Walk {
    fn refuse(&mut self, cause: String) {
        self.recipe.refusal.get_or_insert(cause);
    }

    fn kustomization(&mut self, file: &File, depth: usize) -> Option<Node> {
        if !self.seen.insert(real(file.path())) {
            return None;
        }
        let parsed = files::read_text(file.path())
            .ok()
            .filter(|_| depth < limits::DEPTH)
            .and_then(|text| yaml::parse(&text).ok());
        let Some(root) = parsed
            .filter(|parsed| parsed.duplicates.is_empty())
            .map(|parsed| parsed.root)
        else {
            self.refuse(format!("{} is not valid YAML", file.name));
            return None;
        };
        // kustomize takes its keys in any letter case.
        let under = |keys: [&'static str; 3]| {
            let entries = root
                .entries()
                .iter()
                .filter(move |entry| keys.iter().any(|key| key.eq_ignore_ascii_case(&entry.key)));
            entries
                .flat_map(|entry| entry.value.items())
                .filter_map(Node::as_str)
        };
        for name in under(LISTS) {
            let Some(part) = self.part(file, name) else {
                continue;
            };
            if !part.path().is_dir() {
                self.recipe.parts.push(part);
                continue;
            }
            let inner: Vec<File> = NAMES
                .iter()
                .map(|own| file.sibling(&format!("{name}/{own}")))
                .filter(|it| it.path().is_file())
                .collect();
            inner
                .iter()
                .for_each(|inner| drop(self.kustomization(inner, depth + 1)));
        }
        for name in under(PLUGINS) {
            let text = if name.contains('\n') {
                Some(name.to_owned())
            } else {
                self.part(file, name)
                    .and_then(|it| files::read_text(it.path()).ok())
            };
            let documents = text
                .iter()
                .flat_map(|text| split::chunks(text.as_bytes(), 1));
            let roots: Option<Vec<Node>> = documents
                .map(|it| {
                    Some(
                        yaml::parse_document(std::str::from_utf8(it.bytes).ok()?)
                            .ok()?
                            .root,
                    )
                })
                .collect();
            match roots.filter(|_| text.is_some()) {
                Some(roots) => roots
                    .iter()
                    .for_each(|root| self.named_files(file, root, false)),
                None => self.refuse(format!(
                    "{} has a transformer or a generator that is no plain file",
                    file.name
                )),
            }
        }
        self.named_files(file, &root, false);
        self.recipe.is_plain &= root
            .entries()
            .iter()
            .all(|entry| ["apiVersion", "kind", "resources", "bases"].contains(&&*entry.key));
        self.recipe.parts.push(file.clone());
        Some(root)
    }

    fn named_files(&mut self, file: &File, node: &Node, is_name: bool) {
        match &node.content {
            Content::List(items) => items
                .iter()
                .for_each(|item| self.named_files(file, item, is_name)),
            Content::Map(entries) => {
                // The `path` of a field specification is one within an object.
                for entry in entries.iter().filter(|entry| {
                    !entry.key.to_lowercase().ends_with("fieldspecs") && entry.key != "fields"
                }) {
                    let is_name = FILE_KEYS
                        .iter()
                        .any(|key| key.to_lowercase() == entry.key.to_uppercase().to_lowercase());
                    self.named_files(file, &entry.value, is_name);
                }
            }
            Content::Scalar(value) => {
                let Some(name) = value
                    .as_str()
                    .filter(|name| is_name && (!name.contains('\n') || name.starts_with("http")))
                else {
                    return;
                };
                let name = name
                    .split_once('=')
                    .filter(|(key, _)| !key.contains(':'))
                    .map_or(name, |(_, path)| path);
                let part = self
                    .part(file, name)
                    .filter(|part| files::is_manifest(part.path()));
                self.recipe.parts.extend(part);
            }
        }
    }

    fn part(&mut self, from: &File, name: &str) -> Option<File> {
        let part = from.sibling(name);
        let lower = name.to_lowercase();
        let cause = match std::fs::canonicalize(part.path()) {
            _ if lower.contains([':', '@', '?']) || lower.starts_with("github.com") => {
                "is remote, and varscope downloads nothing"
            }
            Ok(path) if path.starts_with(&self.boundary) => return Some(part),
            Ok(_) => "is outside the repository",
            Err(_) => "is not there",
        };
        self.refuse(format!("`{name}`, which {} names, {cause}", from.name));
        None
    }
}
