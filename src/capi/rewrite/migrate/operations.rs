//! Rewrites the patch operations on a kubeadm kind that moves to v1beta2.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::content::Content;
use super::earlier_writes::EarlierWrites;
use super::fields::{self, below, paths_to};
use super::obstacle::Obstacle;
use crate::capi::api::conversion::{self, ValueChange};
use crate::capi::api::{Version, kubeadm};
use crate::capi::model::{Action, Class, StoredTemplate};
use crate::capi::topology::json_patch;
use crate::text::Span;
use crate::value::{Path, Pointer, Step, Text, Value};
use crate::yaml::Node;
use crate::yaml::edit::{EditError, FieldEdit};

/// The parts of an operation that conversion may change.
#[derive(Clone, PartialEq)]
struct Write {
    action: Action,
    pointer: Pointer,
    content: Content,
}

/// Why an operation cannot be converted. Each message completes "this operation".
#[derive(Debug, thiserror::Error)]
enum OperationError {
    #[error("writes a field that v1beta2 does not have")]
    DroppedField,
    #[error("builds a map of flags")]
    ComputedFlags,
    #[error("sets one flag whose position in the list is not certain")]
    UncertainFlagPosition,
    #[error("computes a duration")]
    ComputedDuration { new_path: Pointer },
    #[error("computes an object whose fields change")]
    ComputedObject,
    #[error("writes fields that v1beta2 has in different places")]
    SplitFields,
    #[error("needs a section that v1beta2 does not supply")]
    MissingSection { section: Pointer },
    #[error("needs a different form for each of its templates")]
    DiffersByTemplate,
}

impl OperationError {
    fn advice(&self) -> String {
        match self {
            Self::DroppedField => "remove the operation".to_owned(),
            Self::ComputedFlags | Self::UncertainFlagPosition => {
                "write a list of `name` and `value`, sorted by name and with each name once"
                    .to_owned()
            }
            Self::ComputedDuration { new_path } => {
                format!("write a number of seconds to `{new_path}`")
            }
            Self::ComputedObject => "write the fields of v1beta2, which `render` shows".to_owned(),
            Self::SplitFields => "give each field an operation of its own".to_owned(),
            Self::MissingSection { section } => {
                format!("put `{section}` into the template, with a field in it")
            }
            Self::DiffersByTemplate => "give each template a definition of its own".to_owned(),
        }
    }
}

/// The edits that convert all operations of a class on one kind.
pub fn convert(class: &Class, kind: &str) -> Result<Vec<FieldEdit>, Obstacle> {
    let paths = operation_paths(&class.document.root);
    let mut targets: BTreeMap<usize, Target> = BTreeMap::new();
    let mut edits = Vec::new();
    for operation in &class.operations {
        let definition = class.definition_of(operation);
        let Some(action) = operation.action else {
            continue;
        };
        if *definition.kind != *kind {
            continue;
        }

        let obstacle = |error: OperationError| Obstacle {
            location: class.locate(operation.path.span),
            message: format!("`{kind}` stays on v1beta1, because this operation {error}"),
            advice: error.advice(),
        };
        let old = Write {
            action,
            pointer: operation.pointer.clone(),
            content: Content::of(class, operation),
        };

        let mut converted: Option<Write> = None;
        for template in definition.templates() {
            let stored = class.templates[template].stored.as_ref();
            let target = targets
                .entry(template)
                .or_insert_with(|| Target::new(kind, stored));
            let new = target.convert(&old).map_err(obstacle)?;
            target.earlier.record(operation);
            if *converted.get_or_insert_with(|| new.clone()) != new {
                return Err(obstacle(OperationError::DiffersByTemplate));
            }
        }

        if let Some(new) = converted {
            let Some(path) = paths.get(&operation.node.span) else {
                let error = EditError::UnsupportedLayout;
                return Err(Obstacle::not_editable(&class.document, error));
            };
            edits.extend(edits_between(&old, &new, path));
        }
    }
    Ok(edits)
}

/// The path of each operation of a class, by its span.
fn operation_paths(root: &Node) -> FxHashMap<Span, Path> {
    let keys = [
        "spec",
        "patches",
        "*",
        "definitions",
        "*",
        "jsonPatches",
        "*",
    ];
    let paths = paths_to(root, &keys).into_iter();
    paths
        .map(|path| (root.deepest_node(&path).1.span, path))
        .collect()
}

fn edits_between(old: &Write, new: &Write, operation: &Path) -> Vec<FieldEdit> {
    let set = |keys: &[&str], value: Value| FieldEdit::Set(below(operation, keys), value);
    let mut edits = Vec::new();
    // Conversion never turns an operation into anything but an `add`.
    if new.action != old.action {
        edits.push(set(&["op"], "add".into()));
    }
    if new.pointer != old.pointer {
        edits.push(set(&["path"], new.pointer.to_string().into()));
    }

    match &new.content {
        unchanged if *unchanged == old.content => {}
        Content::Constant(value) => edits.push(set(&["value"], value.clone())),
        Content::Template(text) => {
            edits.push(set(&["valueFrom", "template"], text.as_str().into()));
            if let Content::Variable(_) = old.content {
                edits.push(FieldEdit::Remove(below(
                    operation,
                    &["valueFrom", "variable"],
                )));
            }
        }
        Content::Nothing | Content::Variable(_) => {}
    }
    edits
}

/// One template that operations write to.
struct Target<'a> {
    kind: &'a str,
    /// The template as the server stores it in v1beta1, or null if it is not among the inputs.
    old_object: Value,
    /// The same once its file is converted.
    new_object: Value,
    earlier: EarlierWrites,
}

impl<'a> Target<'a> {
    fn new(kind: &'a str, stored: Option<&StoredTemplate>) -> Target<'a> {
        let mut target = Target {
            kind,
            old_object: Value::Null,
            new_object: Value::Null,
            earlier: EarlierWrites::default(),
        };
        if let Some(StoredTemplate {
            object, validated, ..
        }) = stored
        {
            target.old_object = object.clone();
            target.new_object =
                kubeadm::after_storage(kind, object, Version::V1beta1, Version::V1beta2);
            if validated.version == Some(Version::V1beta1) {
                let spec = fields::converted_spec(&validated.document);
                target.new_object.set_at(&["spec"], spec);
            }
        }
        target
    }

    fn convert(&self, old: &Write) -> Result<Write, OperationError> {
        let (path, change) =
            conversion::convert_path(Version::V1beta2, self.kind, &path_of(&old.pointer));
        let pointer = Pointer::from_path(&path);
        let is_flag_list = pointer
            .last()
            .is_some_and(|key| key == "extraArgs" || key == "kubeletExtraArgs");

        let content = match (change, &old.content) {
            (ValueChange::Dropped, _) => return Err(OperationError::DroppedField),
            (ValueChange::Flags, _) if !is_flag_list => {
                let new = self.convert_one_flag(old);
                return self.with_parents(old, new.ok_or(OperationError::UncertainFlagPosition)?);
            }
            (_, Content::Nothing) => Content::Nothing,
            (_, Content::Constant(value)) => {
                self.convert_constant(&old.pointer, &pointer, value)?
            }
            (ValueChange::Flags, content) => content
                .as_flag_list()
                .ok_or(OperationError::ComputedFlags)?,
            (ValueChange::Seconds, _) => {
                return Err(OperationError::ComputedDuration { new_path: pointer });
            }
            _ if self.may_write_moved_field(old) => return Err(OperationError::ComputedObject),
            (_, content) => content.clone(),
        };
        let new = Write {
            action: old.action,
            pointer,
            content,
        };
        self.with_parents(old, new)
    }

    /// Converts a value by putting it into an object of its own, and converting that.
    fn convert_constant(
        &self,
        from: &Pointer,
        to: &Pointer,
        value: &Value,
    ) -> Result<Content, OperationError> {
        let mut object = value.clone();
        for key in from.iter().rev() {
            object = if key == "-" || key == "0" {
                Value::list([object])
            } else {
                Value::map([(key.clone(), object)])
            };
        }
        let mut object = conversion::as_v1beta2(self.kind, &object, Version::V1beta1);

        let first_item = |key: &Text| if key == "-" { "0".into() } else { key.clone() };
        let to = Pointer(to.iter().map(first_item).collect());
        let converted = json_patch::get(&object, &to).cloned();

        // A scalar that is left once the new path is removed has gone somewhere else.
        let is_removed = json_patch::apply(&mut object, Action::Remove, &to, Value::Null).is_ok();
        let is_scalar = |value: &Value| value.as_map().is_none() && value.as_list().is_none();
        match converted {
            Some(value) if is_removed && !object.any(&is_scalar) => Ok(Content::Constant(value)),
            _ => Err(OperationError::SplitFields),
        }
    }

    /// Whether a computed object may contain a field that has another path in v1beta2.
    fn may_write_moved_field(&self, write: &Write) -> bool {
        for section in conversion::sections(self.kind) {
            for field in &section.moves {
                let old_path = [&section.within[..], &field.old].concat();
                let mut steps = old_path.iter().zip(write.pointer.iter());
                let is_below = old_path.len() > write.pointer.len()
                    && steps.all(|(key, written)| key == written || *key == "*");
                let may_be_written = match (&write.content, old_path.last()) {
                    (Content::Template(text), Some(key)) => text.contains(key),
                    _ => true,
                };
                if is_below && may_be_written {
                    return true;
                }
            }
        }
        false
    }

    /// Conversion turns a map of flags into a sorted list, and any other order would roll the
    /// machines. A patch can only prepend or append, or else write the whole list.
    fn convert_one_flag(&self, old: &Write) -> Option<Write> {
        let (name, list) = old.pointer.split_last()?;
        let list = Pointer(list.to_vec());
        if self.earlier.may_hide_keys_of(&list) {
            return None;
        }
        let in_template = json_patch::get(&self.old_object, &list).and_then(Value::as_map);
        let in_template = in_template.cloned().unwrap_or_default();

        let first = in_template
            .keys()
            .chain(self.earlier.keys_of(&list).next())
            .min();
        let last = in_template
            .keys()
            .chain(self.earlier.keys_of(&list).next_back())
            .max();
        let end = match (first, last) {
            (_, Some(last)) if last < name => Some("-"),
            (Some(first), _) if first > name => Some("0"),
            _ => None,
        };
        if let Some(end) = end
            && old.action == Action::Add
        {
            return Some(Write {
                action: Action::Add,
                pointer: Pointer([&list[..], &[end.into()]].concat()),
                content: old.content.as_flag(name)?,
            });
        }

        if self.earlier.touch(&list) {
            return None;
        }
        let mut flags = BTreeMap::new();
        for (own_name, value) in in_template.iter() {
            flags.insert(
                own_name,
                Content::Constant(value.clone()).as_flag(own_name)?,
            );
        }
        flags.remove(name);
        if old.action != Action::Remove {
            flags.insert(name, old.content.as_flag(name)?);
        }

        // v1beta2 rejects an empty list.
        let items: Vec<Content> = flags.into_values().collect();
        items.first()?;
        Some(Write {
            action: Action::Add,
            pointer: list,
            content: Content::list(&items)?,
        })
    }

    /// v1beta1 supplies empty sections, and v1beta2 rejects them. So an operation that relied on
    /// one has to write its own parents.
    fn with_parents(&self, old: &Write, new: Write) -> Result<Write, OperationError> {
        let old_parent = old.pointer.prefix(old.pointer.len().saturating_sub(1));
        let had_parent = json_patch::get(&self.old_object, &old_parent).is_some();
        let is_missing =
            |depth: &usize| json_patch::get(&self.new_object, &new.pointer[..*depth]).is_none();
        let Some(depth) = (1..=new.pointer.len()).find(is_missing) else {
            return Ok(new);
        };
        let adds_only_its_field = depth == new.pointer.len() && new.action == Action::Add;
        if !had_parent || adds_only_its_field || new.action == Action::Remove {
            return Ok(new);
        }

        // Writing the whole section would undo what an earlier operation wrote there.
        let section = new.pointer.prefix(depth);
        let (old_section, _) =
            conversion::convert_path(Version::V1beta1, self.kind, &path_of(&section));
        let mut inner_keys = new.pointer[depth..].iter().rev();
        match inner_keys.try_fold(new.content, |content, key| content.under(key)) {
            Some(content) if !self.earlier.touch(&Pointer::from_path(&old_section)) => Ok(Write {
                action: Action::Add,
                pointer: section,
                content,
            }),
            _ => Err(OperationError::MissingSection { section }),
        }
    }
}

fn path_of(pointer: &Pointer) -> Path {
    let steps = pointer.iter().map(|key| match key.parse() {
        Ok(index) => Step::Index(index),
        Err(_) if key == "-" => Step::Any,
        Err(_) => Step::Key(key.clone()),
    });
    Path(steps.collect())
}
