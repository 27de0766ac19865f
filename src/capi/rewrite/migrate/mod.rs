//! Converts the text of classes, Clusters and kubeadm templates from v1beta1 to v1beta2.
//!
//! The result is a proposal. `analysis::migration` proves it, and holds back what fails.

mod class;
mod content;
mod earlier_writes;
mod fields;
mod obstacle;
mod operations;

use std::collections::BTreeMap;
use std::sync::Arc;

use petgraph::unionfind::UnionFind;

pub use class::old_kinds;
pub use obstacle::{Held, Obstacle};

use crate::capi::Classes;
use crate::capi::model::{Class, ClassId, TemplateRef};
use crate::finding::fix::Edit;
use crate::input::Document;
use crate::text::Location;
use crate::yaml::edit::Editor;

/// One object with its new text.
#[derive(Clone)]
pub struct ConvertedObject {
    pub location: Location,
    pub edit: Edit,
}

/// Classes and the templates that they refer to, which can only be converted together.
#[derive(Default)]
pub struct ClassGroup {
    pub classes: Vec<ClassId>,
    pub objects: Vec<ConvertedObject>,
}

impl ConvertedObject {
    fn new(document: &Document, editor: &Editor) -> ConvertedObject {
        ConvertedObject {
            location: document.location(),
            edit: Edit::Document {
                source: document.source.clone(),
                text: editor.text().to_owned(),
            },
        }
    }
}

/// Converts an object that needs nothing else: a Cluster, or a template that no class refers to.
/// Returns `None` if it is not on v1beta1.
pub fn convert_object(document: &Document) -> Result<Option<ConvertedObject>, Obstacle> {
    let editor = fields::convert(document)?;
    Ok(editor.map(|editor| ConvertedObject::new(document, &editor)))
}

/// Converts the classes with their kubeadm templates, and adds to `held` what cannot move.
pub fn convert_classes(classes: &Classes, held: &mut Held) -> Vec<ClassGroup> {
    for analyzed in &classes.all {
        for template in class::old_templates(&analyzed.class) {
            if let Some(obstacle) = known_obstacle(&analyzed.class, template) {
                held.hold_kind(analyzed.id, &template.kind, obstacle);
            }
        }
    }

    // Holding one class back can hold back a template, and with it the other classes that use it.
    let templates = shared_templates(classes);
    loop {
        let known = held.count();
        let converted_templates = convert_templates(&templates, held);
        let mut converted_classes = Vec::new();
        for analyzed in &classes.all {
            if let Some(editor) = class::convert(analyzed, held) {
                let object = ConvertedObject::new(&analyzed.class.document, &editor);
                converted_classes.push((analyzed.id, object));
            }
        }
        if held.count() == known {
            return group(classes, converted_classes, converted_templates);
        }
    }
}

/// A reason to leave a template on v1beta1 that is known before anything is converted.
fn known_obstacle(class: &Class, template: &TemplateRef) -> Option<Obstacle> {
    let obstacle = |span, cause: &str, advice: &str| Obstacle {
        location: class.locate(span),
        message: format!("`{}` stays on v1beta1, because {cause}", template.kind),
        advice: advice.to_owned(),
    };

    if let Some(patch) = class
        .patches
        .iter()
        .find(|patch| patch.calls_generate_patches())
    {
        let cause = format!("the external patch `{}` may write to it", patch.name);
        let advice = "migrate it once the extension accepts v1beta2";
        return Some(obstacle(patch.name.span, &cause, advice));
    }
    if template.stored.is_none() {
        let cause = "the template is not among the inputs";
        return Some(obstacle(template.name.span, cause, "pass its file too"));
    }
    None
}

/// A v1beta1 kubeadm template, with the classes that refer to it.
struct SharedTemplate<'a> {
    document: &'a Document,
    users: Vec<ClassId>,
}

fn shared_templates(classes: &Classes) -> Vec<SharedTemplate<'_>> {
    let mut by_position: BTreeMap<(Arc<str>, u32, u32), SharedTemplate> = BTreeMap::new();
    for analyzed in &classes.all {
        let stored = class::old_templates(&analyzed.class).filter_map(|own| own.stored.as_ref());
        for stored in stored {
            let document = &stored.validated.document;
            let location = document.location();
            let position = (location.file, location.line, location.column);
            let users = Vec::new();
            let template = by_position
                .entry(position)
                .or_insert(SharedTemplate { document, users });
            if template.users.last() != Some(&analyzed.id) {
                template.users.push(analyzed.id);
            }
        }
    }
    by_position.into_values().collect()
}

/// A template moves only together with all the classes that refer to it.
fn convert_templates<'a>(
    templates: &'a [SharedTemplate],
    held: &mut Held,
) -> Vec<(&'a [ClassId], ConvertedObject)> {
    let mut converted = Vec::new();
    for SharedTemplate { document, users } in templates {
        let result = match users
            .iter()
            .find_map(|user| held.kind(*user, document.kind()))
        {
            Some(obstacle) => Err(obstacle.clone()),
            None => convert_object(document),
        };
        match result {
            Ok(object) => converted.extend(object.map(|object| (&users[..], object))),
            Err(obstacle) => {
                for user in users {
                    held.hold_kind(*user, document.kind(), obstacle.clone());
                }
            }
        }
    }
    converted
}

/// Joins the classes that share a converted template.
fn group(
    classes: &Classes,
    converted_classes: Vec<(ClassId, ConvertedObject)>,
    converted_templates: Vec<(&[ClassId], ConvertedObject)>,
) -> Vec<ClassGroup> {
    let mut sets = UnionFind::<usize>::new(classes.all.len());
    for (users, _) in &converted_templates {
        for [left, right] in users.array_windows() {
            sets.union(left.index(), right.index());
        }
    }

    let mut groups: BTreeMap<usize, ClassGroup> = BTreeMap::new();
    for (class, object) in converted_classes {
        let group = groups.entry(sets.find(class.index())).or_default();
        group.classes.push(class);
        group.objects.push(object);
    }
    for (users, object) in converted_templates {
        if let Some(user) = users.first() {
            let group = groups.entry(sets.find(user.index())).or_default();
            group.objects.push(object);
        }
    }
    groups.into_values().collect()
}
