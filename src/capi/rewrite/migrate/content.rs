//! The value that a patch operation writes, and ways to wrap it for a field of v1beta2.

use crate::capi::model::{Class, ExpressionKind, Operation, ValueSource};
use crate::value::{Path, Step, Value};
use crate::yaml::emit;

/// What an operation writes.
#[derive(Clone, PartialEq)]
pub enum Content {
    /// A `remove` has no value.
    Nothing,
    Constant(Value),
    Variable(Path),
    Template(String),
}

impl Content {
    pub fn of(class: &Class, operation: &Operation) -> Content {
        match &operation.value {
            ValueSource::None => Content::Nothing,
            ValueSource::Constant(value) => Content::Constant(value.clone()),
            ValueSource::Expression(id) => {
                let expression = &class.expressions[*id];
                match &expression.kind {
                    ExpressionKind::Variable(path) => Content::Variable(path.clone()),
                    _ => Content::Template(expression.text().to_owned()),
                }
            }
        }
    }

    /// An object with this content under `key`.
    pub fn under(&self, key: &str) -> Option<Content> {
        if let Content::Constant(value) = self {
            return Some(Content::Constant(Value::map([(key, value.clone())])));
        }
        Some(Content::Template(self.template_entry(key)?))
    }

    /// One item of a list of flags, with this content for its value.
    pub fn as_flag(&self, name: &str) -> Option<Content> {
        if let Content::Constant(value) = self {
            let flag = Value::map([("name", name.into()), ("value", value.clone())]);
            return Some(Content::Constant(flag));
        }
        let name = emit::inline(&name.into());
        let value = self.template_entry("value")?;
        Some(Content::Template(format!("name: {name}\n{value}")))
    }

    /// A whole map of flags as a list. The map comes from a variable, or from a template in which
    /// each line is one `name: value`.
    pub fn as_flag_list(&self) -> Option<Content> {
        if let Content::Variable(path) = self {
            // `range` visits a map in the order of its keys, which is the order of conversion.
            let start = format!("{{{{- range $name, $value := {} }}}}", operand(path)?);
            let item = "- {name: {{ toJson $name }}, value: {{ toJson $value }} }";
            return Some(Content::Template(format!(
                "{start}\n{item}\n{{{{- end }}}}\n"
            )));
        }

        let text = self.template_text()?;
        let lines = text.lines().map(|line| line.split_once(": "));
        let mut flags: Vec<(&str, &str)> = lines.collect::<Option<_>>()?;
        flags.sort_unstable();

        let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
        let mut items = Vec::new();
        for (name, value) in flags {
            if !name.chars().all(is_in_name) {
                return None;
            }
            items.push(Content::Template(value.to_owned()).as_flag(name)?);
        }
        Content::list(&items)
    }

    /// A list of some items. It is a constant if all of them are.
    pub fn list(items: &[Content]) -> Option<Content> {
        let constants = items.iter().map(|item| match item {
            Content::Constant(value) => Some(value.clone()),
            _ => None,
        });
        if let Some(values) = constants.collect::<Option<Vec<_>>>() {
            return Some(Content::Constant(Value::list(values)));
        }

        let mut text = String::new();
        for item in items {
            text += &format!("- {}\n", item.template_text()?.replace('\n', "\n  "));
        }
        Some(Content::Template(text))
    }

    /// A template that prints `key` with this content for its value.
    fn template_entry(&self, key: &str) -> Option<String> {
        let text = self.template_text()?;
        let is_block_mapping = text.contains(": ") && !text.starts_with(['{', '[', '"', '\'']);
        if is_block_mapping || text.contains('\n') || text.starts_with("- ") {
            Some(format!("{key}:\n  {}\n", text.replace('\n', "\n  ")))
        } else {
            Some(format!("{key}: {text}\n"))
        }
    }

    /// A template that prints this content.
    fn template_text(&self) -> Option<String> {
        match self {
            Content::Nothing => None,
            // In a template, `{{` would start an action.
            Content::Constant(value) => Some(emit::flow(value)).filter(|text| !text.contains("{{")),
            Content::Variable(path) => Some(format!("{{{{ toJson {} }}}}", operand(path)?)),
            Content::Template(text) => Some(text.trim_end().to_owned()),
        }
    }
}

/// A variable as a template names it, if each of its keys is an identifier.
fn operand(path: &Path) -> Option<String> {
    let is_identifier = |key: &str| key.chars().all(|own| own.is_alphanumeric() || own == '_');
    let has_only_identifiers = path
        .iter()
        .map(Step::key)
        .all(|key| key.is_some_and(is_identifier));
    has_only_identifiers.then(|| format!(".{path}"))
}
