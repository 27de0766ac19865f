//! Rewrites the operations of patches for templates that move to v1beta2. What it gives is a proposal, which the proof
//! may still reject.

use std::collections::BTreeSet;

use super::{Obstacle, fields};
use crate::capi::api::conversion::{self, ValueChange};
use crate::capi::api::{Version, kubeadm};
use crate::capi::model::{Action, Class, ExpressionKind, Operation, OperationId, ValueSource};
use crate::capi::topology::json_patch;
use crate::value::{Path, Pointer, Step, Text, Value};
use crate::yaml::{Editor, emit};

#[derive(Clone, PartialEq)]
enum Content {
    Nothing,
    Constant(Value),
    Variable(Path),
    Template(String),
}

#[derive(PartialEq)]
struct Shape {
    action: Action,
    pointer: Pointer,
    content: Content,
}

/// Why an operation cannot be converted, and what it must become.
type Refusal = (&'static str, String);

pub fn convert(class: &Class, kind: &str, editor: &mut Editor) -> Result<(), Obstacle> {
    for (id, operation) in class
        .operations
        .iter_enumerated()
        .filter(|(_, it)| *class.definition_of(it).kind == *kind)
    {
        let obstacle = |(cause, advice): Refusal| Obstacle {
            location: class.locate(operation.path.span),
            cause: format!("`{kind}` stays on v1beta1, because this operation {cause}"),
            advice,
        };
        let Some(old) = form_of(class, operation) else {
            continue;
        };
        let templates = class.definition_of(operation).templates();
        let mut forms = templates.iter().map(|&template| {
            Site {
                class,
                id,
                template,
                kind,
            }
            .converted(&old)
        });
        let Some(new) = forms.next().transpose().map_err(obstacle)? else {
            continue;
        };
        if forms.any(|other| other.ok().as_ref() != Some(&new)) {
            return Err(obstacle((
                "needs another form for each of its templates",
                "give each template a definition of its own".to_owned(),
            )));
        }
        let path = class.document.root.path_to(&operation.node);
        path.and_then(|path| write(editor, &path, &old, &new))
            .ok_or_else(|| fields::unwritable(&class.document))?;
    }
    Ok(())
}

fn form_of(class: &Class, operation: &Operation) -> Option<Shape> {
    let content = match &operation.value {
        ValueSource::None => Content::Nothing,
        ValueSource::Constant(value) => Content::Constant(value.clone()),
        ValueSource::Expression(expression) => match &class.expressions[*expression] {
            crate::capi::model::Expression {
                kind: ExpressionKind::Variable(path),
                ..
            } => Content::Variable(path.clone()),
            other => Content::Template(other.text().to_owned()),
        },
    };
    Some(Shape {
        action: operation.action?,
        pointer: operation.pointer.clone(),
        content,
    })
}

fn write(editor: &mut Editor, operation: &Path, old: &Shape, new: &Shape) -> Option<()> {
    let at = |keys: &[&str]| {
        Path(
            operation
                .iter()
                .cloned()
                .chain(Path::from_keys(keys.iter().copied()).0)
                .collect(),
        )
    };
    if new.action != old.action {
        editor.set(&at(&["op"]), &"add".into())?;
    }
    if new.pointer != old.pointer {
        editor.set(&at(&["path"]), &new.pointer.to_string().into())?;
    }
    match &new.content {
        same if *same == old.content => Some(()),
        Content::Constant(value) => editor.set(&at(&["value"]), value),
        Content::Template(text) => {
            editor.set(&at(&["valueFrom", "template"]), &text.as_str().into())?;
            let stale = at(&["valueFrom", "variable"]);
            if editor.node(&stale).is_some() {
                editor.remove(&stale, stale.len())
            } else {
                Some(())
            }
        }
        _ => None,
    }
}

/// One operation on one of its templates.
struct Site<'a> {
    class: &'a Class,
    id: OperationId,
    template: usize,
    kind: &'a str,
}

fn path_of(pointer: &Pointer) -> Path {
    let step = |key: &Text| {
        if key == "-" {
            Step::Any
        } else {
            key.parse()
                .map_or_else(|_| Step::Key(key.clone()), Step::Index)
        }
    };
    Path(pointer.iter().map(step).collect())
}

impl Site<'_> {
    /// The others on this template that write at, above or below a path.
    fn others(&self, pointer: &Pointer) -> Vec<(OperationId, &Operation)> {
        let landing = self
            .class
            .patches
            .iter()
            .flat_map(|patch| &patch.operations_by_template[self.template]);
        let all = landing
            .filter(|&&id| id != self.id)
            .map(|&id| (id, &self.class.operations[id]));
        all.filter(|(_, it)| it.pointer.starts_with(pointer) || pointer.starts_with(&it.pointer))
            .collect()
    }

    fn converted(&self, old: &Shape) -> Result<Shape, Refusal> {
        let (path, change) =
            conversion::convert_path(Version::V1beta2, self.kind, &path_of(&old.pointer));
        let (mut pointer, mut action) = (Pointer::from_path(&path), old.action);
        let is_flags = |pointer: &[Text]| {
            pointer
                .last()
                .is_some_and(|key| key == "extraArgs" || key == "kubeletExtraArgs")
        };
        let content = match (change, &old.content) {
            (ValueChange::Dropped, _) => {
                return Err((
                    "writes a field that v1beta2 does not have",
                    "remove the operation".to_owned(),
                ));
            }
            (ValueChange::Flags, _) if !is_flags(&pointer) => {
                let (own, content) = self.one_flag(old)?;
                (pointer, action) = (own, Action::Add);
                content
            }
            (_, Content::Nothing) => Content::Nothing,
            (_, Content::Constant(value)) => {
                Content::Constant(self.constant(&old.pointer, &pointer, value)?)
            }
            (ValueChange::Flags, content) => {
                flags(content).ok_or(("builds a map of flags", FLAGS.to_owned()))?
            }
            (ValueChange::Seconds, _) => {
                return Err((
                    "works out a duration",
                    format!("write a number of seconds to `{pointer}`"),
                ));
            }
            (_, content) if self.may_hold_moved_field(&old.pointer, content) => {
                return Err((
                    "works out an object whose fields change",
                    "write the fields of v1beta2, which `render` shows".to_owned(),
                ));
            }
            (_, content) => content.clone(),
        };
        self.with_parents(
            old,
            Shape {
                action,
                pointer,
                content,
            },
        )
    }

    /// Converts a value by setting it into an object of its own.
    fn constant(&self, from: &Pointer, to: &Pointer, value: &Value) -> Result<Value, Refusal> {
        let wrap = |inner: Value, key: &Text| {
            if key == "-" || key == "0" {
                Value::list([inner])
            } else {
                Value::map([(key.clone(), inner)])
            }
        };
        let mut object = conversion::as_v1beta2(
            self.kind,
            &from.iter().rev().fold(value.clone(), wrap),
            Version::V1beta1,
        );
        let first = Pointer(
            to.iter()
                .map(|key| if key == "-" { "0".into() } else { key.clone() })
                .collect(),
        );
        let converted = json_patch::get(&object, &first).cloned();
        let _ = json_patch::apply(&mut object, Action::Remove, &first, Value::Null);
        let has_rest = object.any(&|it| it.as_map().is_none() && it.as_list().is_none());
        converted.filter(|_| !has_rest).ok_or((
            "writes fields that part ways in v1beta2",
            "give each field an operation of its own".to_owned(),
        ))
    }

    fn may_hold_moved_field(&self, pointer: &Pointer, content: &Content) -> bool {
        let moves = conversion::sections(self.kind).iter().flat_map(|it| {
            it.moves
                .iter()
                .map(|own| [&it.within[..], &own.old].concat())
        });
        let mut below = moves.filter(|old| {
            old.len() > pointer.len()
                && old
                    .iter()
                    .zip(pointer.iter())
                    .all(|(a, b)| a == b || *a == "*")
        });
        below.any(|old| match content {
            Content::Template(text) => old.last().is_some_and(|key| text.contains(key)),
            _ => true,
        })
    }

    /// The list must come out in the order of its names, as conversion gives it, and a path may name only its two ends.
    fn one_flag(&self, old: &Shape) -> Result<(Pointer, Content), Refusal> {
        let refusal = || {
            (
                "sets one flag whose place in the list is not certain",
                FLAGS.to_owned(),
            )
        };
        let (name, list) = (
            old.pointer.last().ok_or_else(refusal)?,
            old.pointer.prefix(old.pointer.len() - 1),
        );
        let stored = self.class.templates[self.template]
            .stored
            .as_ref()
            .and_then(|it| json_patch::get(&it.object, &list));
        let mut base = stored.and_then(Value::as_map).cloned().unwrap_or_default();
        let earlier: Vec<_> = self
            .others(&list)
            .into_iter()
            .filter(|(id, _)| *id < self.id)
            .map(|(_, it)| it)
            .collect();
        let mut names: BTreeSet<Text> = base.keys().cloned().collect();
        for operation in &earlier {
            match &operation.value {
                _ if operation.pointer.len() > list.len() => {
                    names.extend(operation.pointer.last().cloned())
                }
                ValueSource::Constant(Value::Map(map)) if operation.pointer == list => {
                    names.extend(map.keys().cloned())
                }
                _ => return Err(refusal()),
            }
        }
        let item = |name: &Text, content: &Content| nested(Some(name), "value", content);
        let end = match () {
            () if old.action != Action::Add || names.is_empty() => None,
            () if names.iter().all(|other| other < name) => Some("-"),
            () if names.iter().all(|other| other > name) => Some("0"),
            () => None,
        };
        if let Some(end) = end {
            return Ok((
                Pointer([&list[..], &[end.into()]].concat()),
                item(name, &old.content).ok_or_else(refusal)?,
            ));
        }
        // Where nothing else has touched the list, it can be written whole.
        base.remove(name);
        let mut items: Vec<_> = base
            .iter()
            .map(|(name, value)| (name, item(name, &Content::Constant(value.clone()))))
            .collect();
        items.extend((old.action != Action::Remove).then(|| (name, item(name, &old.content))));
        items.sort_by_key(|(name, _)| *name);
        let items = items
            .into_iter()
            .map(|(_, item)| item)
            .collect::<Option<Vec<_>>>()
            .filter(|it| earlier.is_empty() && !it.is_empty());
        Ok((
            list,
            list_of(items.ok_or_else(refusal)?).ok_or_else(refusal)?,
        ))
    }

    /// v1beta1 supplies empty sections, and v1beta2 refuses them. So the operation must bring its own parents.
    fn with_parents(&self, old: &Shape, new: Shape) -> Result<Shape, Refusal> {
        let Some(stored) = &self.class.templates[self.template].stored else {
            return Ok(new);
        };
        let mut object = kubeadm::after_storage(
            self.kind,
            &stored.object,
            Version::V1beta1,
            Version::V1beta2,
        );
        if stored.validated.version == Some(Version::V1beta1) {
            object.set_at(&["spec"], fields::wanted_spec(&stored.validated.document));
        }
        let had_parent =
            json_patch::get(&stored.object, &old.pointer.prefix(old.pointer.len() - 1)).is_some();
        let Some(depth) = (1..=new.pointer.len())
            .find(|&depth| json_patch::get(&object, &new.pointer.prefix(depth)).is_none())
        else {
            return Ok(new);
        };
        if !had_parent
            || new.action == Action::Remove
            || (depth == new.pointer.len() && new.action == Action::Add)
        {
            return Ok(new);
        }
        let parent = new.pointer.prefix(depth);
        let refusal = || {
            (
                "needs a section that v1beta2 does not supply",
                format!("put `{parent}` into the template, with a field in it"),
            )
        };
        let section = Pointer::from_path(
            &conversion::convert_path(Version::V1beta1, self.kind, &path_of(&parent)).0,
        );
        if self.others(&section).iter().any(|(id, _)| *id < self.id) {
            return Err(refusal());
        }
        let content = new.pointer[depth..]
            .iter()
            .rev()
            .try_fold(new.content, |content, key| nested(None, key, &content));
        Ok(Shape {
            action: Action::Add,
            content: content.ok_or_else(refusal)?,
            pointer: parent,
        })
    }
}

const FLAGS: &str =
    "write a list of `name` and `value`, with each name once and in the order of the names";

/// The content as the text of a template.
fn text_of(content: &Content) -> Option<String> {
    match content {
        Content::Nothing => None,
        Content::Constant(value) => Some(emit::flow(value)).filter(|text| !text.contains("{{")),
        Content::Variable(path) => Some(format!("{{{{ toJson {} }}}}", operand(path)?)),
        Content::Template(text) => Some(text.trim_end().to_owned()),
    }
}

fn operand(path: &Path) -> Option<String> {
    let is_name = |step: &Step| {
        step.key()
            .is_some_and(|key| key.chars().all(|c| c.is_alphanumeric() || c == '_'))
    };
    path.iter().all(is_name).then(|| format!(".{path}"))
}

/// An object with the content under `key`, behind a `name` if one is given.
fn nested(name: Option<&str>, key: &str, content: &Content) -> Option<Content> {
    let fixed = name.into_iter().map(|name| ("name", Value::from(name)));
    if let Content::Constant(value) = content {
        return Some(Content::Constant(Value::map(
            fixed.chain([(key, value.clone())]),
        )));
    }
    let head: String = fixed
        .map(|(key, value)| format!("{key}: {}\n", emit::inline(&value)))
        .collect();
    let text = text_of(content)?;
    let is_block = text.contains('\n')
        || (text.contains(": ") && !text.starts_with(['{', '[', '"', '\'']))
        || text.starts_with("- ");
    let body = if is_block {
        format!("\n  {}", text.replace('\n', "\n  "))
    } else {
        format!(" {text}")
    };
    Some(Content::Template(format!("{head}{key}:{body}\n")))
}

fn list_of(items: Vec<Content>) -> Option<Content> {
    let constants = items.iter().map(|item| {
        if let Content::Constant(value) = item {
            Some(value.clone())
        } else {
            None
        }
    });
    if let Some(values) = constants.collect::<Option<Vec<_>>>() {
        return Some(Content::Constant(Value::list(values)));
    }
    let lines = items
        .iter()
        .map(|item| Some(format!("- {}\n", text_of(item)?.replace('\n', "\n  "))));
    lines.collect::<Option<String>>().map(Content::Template)
}

/// A whole map of flags as a list: from a variable, or from a template in which each line is one `name: value`.
fn flags(content: &Content) -> Option<Content> {
    if let Content::Variable(path) = content {
        let item = "- {name: {{ toJson $name }}, value: {{ toJson $value }} }";
        return Some(Content::Template(format!(
            "{{{{- range $name, $value := {} }}}}\n{item}\n{{{{- end }}}}\n",
            operand(path)?
        )));
    }
    let text = text_of(content)?;
    let mut lines: Vec<(&str, &str)> = text
        .lines()
        .map(|line| line.split_once(": "))
        .collect::<Option<_>>()?;
    lines.sort_unstable();
    let item = |(name, value): &(&str, &str)| {
        name.chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
            .then_some(())?;
        nested(Some(name), "value", &Content::Template((*value).to_owned()))
    };
    list_of(lines.iter().map(item).collect::<Option<_>>()?)
}
