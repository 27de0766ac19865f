//! Tells whether the `target` of a kustomize patch selects any object.
//!
//! kustomize silently drops a patch that selects none. A target sees each object as it is at that
//! step of the build, and only the first and the last state are known here. So a target counts as
//! matching whenever a state in between may match.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use regex::Regex;

use super::kustomization::{KUSTOMIZATION_FILES, PATCH_FIELDS};
use super::part::{Part, Role};
use super::recipe::Recipe;
use super::written::WrittenNode;
use crate::input::file::File;
use crate::input::split;
use crate::yaml::{self, Node};

/// Each mention of one of these in a kustomization or a patch may change the name of an object.
const RENAMINGS: [&str; 4] = [
    "namePrefix",
    "nameSuffix",
    "/metadata/name",
    "metadata.name",
];

/// The part of a target that no object satisfies.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Mismatch {
    #[error("the build has no {kind}")]
    Kind { kind: String },
    #[error("no {kind} has the {field} `{wanted}`")]
    Field {
        kind: String,
        field: &'static str,
        wanted: String,
        /// The values that the objects of this kind do have.
        actual: BTreeSet<String>,
    },
}

/// The objects of one build, before and after kustomize has changed them.
pub struct BuildObjects {
    /// The resources and the output.
    texts: Vec<String>,
    /// The kustomizations, patches and transformers.
    instructions: String,
    has_chart: bool,
}

/// Returns the `target` of each patch in a build.
pub fn targets_of(recipe: &Recipe) -> Vec<WrittenNode> {
    let mut patches = recipe.deployment_patches().to_vec();
    for part in recipe.parts.iter().filter(|part| is_kustomization(part)) {
        let text = part.file.read_text().unwrap_or_default();
        for chunk in split::chunks(text.as_bytes(), 1) {
            let source = Arc::new(chunk.source(&part.file.name));
            let Ok(parsed) = yaml::parse_document(&source.text) else {
                continue;
            };
            for field in PATCH_FIELDS {
                for node in parsed.root.items_at(&[field]) {
                    patches.push(WrittenNode {
                        source: source.clone(),
                        node: node.clone(),
                    });
                }
            }
        }
    }

    let target_of = |patch: WrittenNode| {
        let node = patch.node.get("target")?.clone();
        Some(WrittenNode { node, ..patch })
    };
    patches.into_iter().filter_map(target_of).collect()
}

fn is_kustomization(part: &Part) -> bool {
    let path = Path::new(&*part.file.name);
    part.role == Role::Configuration && KUSTOMIZATION_FILES.iter().any(|name| path.ends_with(name))
}

impl BuildObjects {
    pub fn read(recipe: &Recipe, output: &File) -> BuildObjects {
        let mut objects = BuildObjects {
            texts: vec![output.read_text().unwrap_or_default()],
            instructions: String::new(),
            has_chart: false,
        };
        for part in &recipe.parts {
            let text = || part.file.read_text().unwrap_or_default();
            match part.role {
                Role::Resource => objects.texts.push(text()),
                Role::Patch | Role::Configuration => objects.instructions += &text(),
                Role::Template | Role::Archive => objects.has_chart = true,
                Role::Data => {}
            }
        }
        if let Some(edits) = recipe.kustomize_edits() {
            objects.instructions += &yaml::emit::to_string(&edits.fields.clone().into());
        }
        objects
    }

    /// Says why a target, whose `kind` is a plain name, certainly selects no object.
    pub fn mismatch(&self, target: &Node, kind: &str) -> Option<Mismatch> {
        // What a chart produced and a patch then deleted is in none of the texts.
        let may_delete = self.instructions.contains("$patch");
        if self.has_chart && may_delete {
            return None;
        }
        let objects = self.of_kind(kind);
        if objects.is_empty() {
            let kind = kind.to_owned();
            return Some(Mismatch::Kind { kind });
        }

        let mut fields = vec!["group", "version"];
        let renamings = RENAMINGS.map(|word| self.instructions.matches(word).count());
        let hidden_states = usize::from(may_delete) + usize::from(self.has_chart);
        if renamings.iter().sum::<usize>() + hidden_states < 2 {
            fields.push("name");
        }
        for field in fields {
            let wanted = target.str_at(&[field]).unwrap_or_default();
            let actual = objects.iter().map(|object| value_of(object, field));
            let actual: BTreeSet<String> = actual.map(str::to_owned).collect();
            if !may_match(wanted, &actual) {
                return Some(Mismatch::Field {
                    kind: kind.to_owned(),
                    field,
                    wanted: wanted.to_owned(),
                    actual,
                });
            }
        }
        self.label_mismatch(target, kind)
    }

    /// Finds a label that a target requires, and whose key or value nothing in the build mentions.
    fn label_mismatch(&self, target: &Node, kind: &str) -> Option<Mismatch> {
        let selector = target.str_at(&["labelSelector"])?;
        // Commas also separate the values of `in (a, b)`, and `!=` matches an absent label.
        if selector.contains(['(', '!']) {
            return None;
        }

        let instructions = self.instructions.replace(selector, "");
        let is_mentioned = |word: &str| {
            instructions.contains(word) || self.texts.iter().any(|text| text.contains(word))
        };
        let mut terms = selector.split(',');
        let unmet = terms.find(|term| !term.split('=').map(str::trim).all(is_mentioned))?;
        Some(Mismatch::Field {
            kind: kind.to_owned(),
            field: "label",
            wanted: unmet.trim().to_owned(),
            actual: BTreeSet::new(),
        })
    }

    fn of_kind(&self, kind: &str) -> Vec<Node> {
        let mut objects = Vec::new();
        for text in &self.texts {
            for chunk in split::chunks(text.as_bytes(), 1) {
                let may_have_kind = match chunk.sniff("kind") {
                    Some(own) => own == kind || own.ends_with("List"),
                    None => chunk.mentions(kind),
                };
                if may_have_kind && let Some(root) = chunk.parse() {
                    objects.extend_from_slice(root.items_at(&["items"]));
                    objects.push(root);
                }
            }
        }
        objects.retain(|object| object.str_at(&["kind"]) == Some(kind));
        objects
    }
}

fn value_of<'a>(object: &'a Node, field: &str) -> &'a str {
    let api_version = object.str_at(&["apiVersion"]).unwrap_or_default();
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    match field {
        "group" => group,
        "version" => version,
        _ => object.str_at(&["metadata", field]).unwrap_or_default(),
    }
}

/// Each field of a target is a regular expression for the whole value. An empty one matches all.
fn may_match(pattern: &str, values: &BTreeSet<String>) -> bool {
    if pattern.is_empty() || values.contains(pattern) {
        return true;
    }
    match Regex::new(&format!("^(?:{pattern})$")) {
        Ok(regex) => values.iter().any(|value| regex.is_match(value)),
        // Go accepts some patterns that this library does not.
        Err(_) => true,
    }
}
