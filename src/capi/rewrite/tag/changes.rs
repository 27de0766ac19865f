//! Says which data must change for a variable to get a tag, whatever the layout of the text.

use super::layout::Layout;
use crate::capi::model::{Class, ScopeSyntax, VariableId};
use crate::text::edit::spliced;
use crate::yaml;

/// A variable, by its index in the class, and the tags that it should have.
#[derive(Clone, Debug)]
pub struct Wish {
    pub variable: VariableId,
    pub tags: Vec<String>,
    /// Otherwise they are the author's own, and only their spelling changes.
    pub is_inferred: bool,
}

/// Sets the string under some keys, or removes the last key.
pub struct Change {
    /// The item of `spec.variables` that the keys start from. Without one they start from the class.
    pub item: Option<usize>,
    pub keys: Vec<String>,
    pub value: Option<String>,
}

fn change(item: Option<usize>, keys: &[&str], value: Option<String>) -> Change {
    Change {
        item,
        keys: keys.iter().map(|key| (*key).to_owned()).collect(),
        value,
    }
}

/// `None` if the class annotation is needed and cannot be edited.
pub fn changes(class: &Class, wishes: &[Wish]) -> Option<Vec<Change>> {
    // Cluster API stops a class whose inline schema differs from the one that an extension gives.
    let discovers = class.patches.iter().any(|patch| {
        patch
            .external
            .as_ref()
            .is_some_and(|it| it.discover.is_some())
    });
    let items = class
        .document
        .root
        .items_at(&["spec", "variables"])
        .iter()
        .enumerate();
    let items: rustc_hash::FxHashMap<_, _> = items
        .filter_map(|(at, it)| Some((it.get("name")?.span, at)))
        .collect();
    let (mut changes, mut lines) = (Vec::new(), Vec::new());
    for wish in wishes {
        let variable = &class.variables[wish.variable];
        let item = items.get(&variable.name.span).copied();
        let is_spelt = |kind| {
            variable
                .scope_declarations
                .iter()
                .any(|spelling| spelling.syntax == kind)
        };
        let (in_schema, in_class) = (
            is_spelt(ScopeSyntax::SchemaAnnotation),
            is_spelt(ScopeSyntax::ClassAnnotation),
        );
        let lacks_home = !in_schema && !in_class;
        let belongs_in_schema = !discovers && item.is_some();
        if (in_schema && wish.is_inferred) || (lacks_home && belongs_in_schema) {
            let keys = [
                "schema",
                "openAPIV3Schema",
                "x-metadata",
                "annotations",
                &class.annotation_key,
            ];
            changes.push(change(Some(item?), &keys, Some(wish.tags.join(", "))));
        }
        if (in_class && wish.is_inferred) || (lacks_home && !belongs_in_schema) {
            lines.push((&*variable.name, wish.tags.join(", ")));
        }
        if is_spelt(ScopeSyntax::Field) {
            changes.push(change(Some(item?), &["scope"], None));
        }
    }
    if !lines.is_empty() {
        let keys = [
            "metadata",
            "annotations",
            &format!("{}s", class.annotation_key),
        ];
        let old = class
            .document
            .root
            .at(&keys)
            .map_or(Some(""), |node| node.as_str())?;
        changes.push(change(None, &keys, Some(with_lines(old, &lines)?)));
    }
    Some(changes)
}

/// The text of the class annotation, which is YAML itself, with these variables and tags in it.
fn with_lines(old: &str, lines: &[(&str, String)]) -> Option<String> {
    let old = if old.is_empty() || old.ends_with('\n') {
        old.to_owned()
    } else {
        format!("{old}\n")
    };
    let root = yaml::parse_document(&old).ok()?.root;
    let layout = Layout::of(&old);
    let new = if root.is_null() {
        lines.iter().fold(old.clone(), |text, (name, tags)| {
            text + &layout.block_entry(0, 2, &[name], tags) + "\n"
        })
    } else {
        let splices = lines
            .iter()
            .map(|(name, tags)| layout.set(&root, &[name], tags));
        spliced(&old, &mut splices.collect::<Option<Vec<_>>>()?)?
    };
    let mut expected = root.to_value().as_map().cloned().unwrap_or_default();
    lines
        .iter()
        .for_each(|(name, tags)| _ = expected.insert(*name, tags.as_str().into()));
    (yaml::parse_document(&new).ok()?.root.to_value() == expected.into()).then_some(new)
}
