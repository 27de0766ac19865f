//! Rewrites classes, Clusters and kubeadm templates from v1beta1 to v1beta2, in place.

mod fields;
mod operations;

use std::collections::BTreeMap;

use crate::capi::Classes;
use crate::capi::api::{Version, kubeadm};
use crate::capi::model::{Class, ClassId, StoredTemplate, TemplateRef};
use crate::input::Document;
use crate::text::Location;
use crate::text::edit::{Edit, Splice};
use crate::value::{Path, Step};
use crate::yaml::Editor;

/// Something that stays on v1beta1: where, why, and what it must become.
#[derive(Clone)]
pub struct Obstacle {
    pub location: Location,
    pub cause: String,
    pub advice: String,
}

/// For a class and a kubeadm kind: why its templates, references and selectors stay. The empty kind is the class itself.
pub type Held = BTreeMap<(ClassId, String), Obstacle>;

#[derive(Default)]
pub struct Migration {
    pub edits: BTreeMap<std::sync::Arc<str>, Vec<Edit>>,
    pub objects: usize,
    pub obstacles: Vec<Obstacle>,
}

fn is_old(api_version: &str, kind: &str) -> bool {
    kubeadm::version_of(api_version, kind) == Some(Version::V1beta1)
}

fn old_templates(class: &Class) -> impl Iterator<Item = &TemplateRef> {
    class
        .templates
        .iter()
        .filter(|template| is_old(&template.api_version, &template.kind))
}

/// The kubeadm kinds that a class has in v1beta1.
pub fn old_kinds(class: &Class) -> std::collections::BTreeSet<String> {
    old_templates(class)
        .map(|template| template.kind.to_string())
        .collect()
}

/// Adds to `held` what cannot move.
pub fn of_classes(classes: &Classes, held: &mut Held) -> Migration {
    loop {
        let known = held.len();
        let migration = attempt(classes, held);
        if held.len() == known {
            return migration;
        }
    }
}

fn attempt(classes: &Classes, held: &mut Held) -> Migration {
    let mut migration = Migration {
        obstacles: held.values().cloned().collect(),
        ..Migration::default()
    };
    let mut users: BTreeMap<_, (&StoredTemplate, Vec<(ClassId, String)>)> = BTreeMap::new();
    for analyzed in &classes.all {
        let (id, class) = (analyzed.id, &analyzed.class);
        for template in old_templates(class) {
            let key = (id, template.kind.to_string());
            if let Some(obstacle) = held
                .get(&(id, String::new()))
                .cloned()
                .or_else(|| obstacle_of(class, template))
            {
                held.entry(key.clone()).or_insert(obstacle);
            }
            if let Some(stored) = &template.stored {
                let location = stored.validated.document.location();
                users
                    .entry((location.file, location.line))
                    .or_insert((stored, Vec::new()))
                    .1
                    .push(key);
            }
        }
        let kinds: Vec<String> = old_kinds(class)
            .into_iter()
            .filter(|kind| !held.contains_key(&(id, kind.clone())))
            .collect();
        if !held.contains_key(&(id, String::new())) {
            match of_class(class, &kinds) {
                Ok(editor) => migration.add(&class.document, editor),
                Err((kind, obstacle)) => drop(held.insert((id, kind), obstacle)),
            }
        }
    }
    // A template moves only together with all the classes that name it.
    for (stored, keys) in users.values() {
        let document = &stored.validated.document;
        let obstacle = keys.iter().find_map(|key| held.get(key).cloned());
        match obstacle.map_or_else(|| fields::converted(document), Err) {
            Ok(editor) => migration.add(document, editor),
            Err(obstacle) => {
                for key in keys {
                    held.entry(key.clone()).or_insert(obstacle.clone());
                }
            }
        }
    }
    classes
        .unreferenced_templates
        .iter()
        .filter(|it| it.version.is_some())
        .for_each(|it| migration.add_object(&it.document));
    migration
}

fn obstacle_of(class: &Class, template: &TemplateRef) -> Option<Obstacle> {
    let (span, cause, advice) = match class
        .patches
        .iter()
        .find(|patch| patch.calls_generate_patches())
    {
        Some(patch) => (
            patch.name.span,
            format!("the external patch `{}` may write to it", patch.name),
            "move it once the extension takes v1beta2",
        ),
        None if template.stored.is_none() => (
            template.name.span,
            "it is not among the inputs".to_owned(),
            "pass its file too",
        ),
        None => return None,
    };
    Some(Obstacle {
        location: class.locate(span),
        cause: format!("`{}` stays on v1beta1, because {cause}", template.kind),
        advice: advice.to_owned(),
    })
}

/// `kinds` are the kubeadm kinds that move with it. An error has the kind that cannot.
fn of_class(class: &Class, kinds: &[String]) -> Result<Option<Editor>, (String, Obstacle)> {
    let document = &class.document;
    let whole = |obstacle| (String::new(), obstacle);
    let mut editor = match fields::converted(document).map_err(whole)? {
        None if kinds.is_empty() => return Ok(None),
        None => fields::editor_of(document).map_err(whole)?,
        Some(editor) => editor,
    };
    for kind in kinds {
        let failed = |obstacle| (kind.clone(), obstacle);
        operations::convert(class, kind, &mut editor).map_err(failed)?;
        let mut mentions = Vec::new();
        find_mentions(&editor.root, kind, &mut Path::default(), &mut mentions);
        for path in mentions {
            fields::set_version(&mut editor, &path)
                .ok_or_else(|| failed(fields::unwritable(document)))?;
        }
    }
    Ok(Some(editor))
}

/// The references and the selectors that name a kind in v1beta1.
fn find_mentions(node: &crate::yaml::Node, kind: &str, path: &mut Path, found: &mut Vec<Path>) {
    if node.str_at(&["kind"]) == Some(kind)
        && node
            .str_at(&["apiVersion"])
            .is_some_and(|it| is_old(it, kind))
    {
        found.push(path.clone());
    }
    let entries = node
        .entries()
        .iter()
        .filter(|it| !["jsonPatches", "variables", "status"].contains(&&*it.key));
    let items = node
        .items()
        .iter()
        .enumerate()
        .map(|(index, item)| (Step::Index(index), item));
    for (step, inner) in entries
        .map(|it| (Step::Key(it.key.clone()), &it.value))
        .chain(items)
    {
        path.0.push(step);
        find_mentions(inner, kind, path, found);
        path.0.pop();
    }
}

impl Migration {
    /// One that needs nothing beside it: a Cluster, or a template that no class names.
    pub fn add_object(&mut self, document: &Document) {
        match fields::converted(document) {
            Ok(editor) => self.add(document, editor),
            Err(obstacle) => self.obstacles.push(obstacle),
        }
    }

    fn add(&mut self, document: &Document, editor: Option<Editor>) {
        if let Some(editor) = editor {
            let edit =
                Splice::between(&document.source.text, &editor.text()).located(&document.source);
            self.edits
                .entry(document.source.file.clone())
                .or_default()
                .push(edit);
            self.objects += 1;
        }
    }

    pub fn merge(&mut self, other: Migration) {
        other
            .edits
            .into_iter()
            .for_each(|(file, edits)| self.edits.entry(file).or_default().extend(edits));
        self.objects += other.objects;
        self.obstacles.extend(other.obstacles);
    }
}
