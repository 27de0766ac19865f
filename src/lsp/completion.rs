//! What can be typed at the cursor. A made-up word is typed there, and the model says what that word has become.

use std::collections::BTreeSet;

use gen_lsp_types::{
    CompletionItem, CompletionItemKind as Kind, CompletionItemTextEdit, Documentation, TextEdit,
};

use super::dot::{self, PROBE};
use super::view::{self, Cursor};
use super::workspace::Workspace;
use crate::analysis::Analysis;
use crate::capi::model::{
    Class, Cluster, Definition, ExpressionKind, PlaceId, Variable, VariableValue, builtins,
};
use crate::capi::usage::AnalyzedClass;
use crate::schema::Schema;
use crate::value::{Path, Step, Value};
use crate::yaml::{self, Node, Style};

pub fn complete(
    workspace: &Workspace,
    analysis: &Analysis,
    cursor: &Cursor,
) -> Option<Vec<CompletionItem>> {
    let object = cursor.object(PROBE, &analysis.settings)?;
    let fields = || {
        in_value(
            view::table_of(&object, &analysis.settings)?
                .schemas()
                .next()?,
            &object.root,
        )
    };
    let class = view::read_class(&object, &analysis.settings);
    let probed = class
        .as_ref()
        .and_then(|class| Some((class, view::probed_path(class)?)));
    let (mut items, belongs): (_, fn(char) -> bool) = match probed {
        Some((class, probed)) => match probed {
            (expression, parent) if matches!(expression.kind, ExpressionKind::Variable(_)) => {
                let mut items = paths(class, &parent, class.definitions_of(expression));
                items.retain(|item| !item.label.contains(['.', '[', ']']));
                (items, |character| {
                    dot::is_name_character(character) || character == '-'
                })
            }
            (expression, parent) => {
                let mut items = paths(class, &parent, class.definitions_of(expression));
                // Other names can be read only through `index`.
                items.retain(|item| item.label.chars().all(dot::is_name_character));
                (items, dot::is_name_character)
            }
        },
        None => {
            let items = Cluster::read(&object)
                .and_then(|cluster| in_cluster(workspace, analysis, &cluster))
                .or_else(fields)?;
            (items, |character| {
                dot::is_name_character(character) || "-./".contains(character)
            })
        }
    };
    let range = cursor.buffer.lines.range(cursor.word(belongs));
    for item in &mut items {
        item.text_edit = Some(CompletionItemTextEdit::TextEdit(TextEdit {
            range,
            new_text: item.label.clone(),
        }));
    }
    Some(items)
}

/// The variables whose override on a place is within their scope and has an effect.
pub fn overridable(
    AnalyzedClass { class, usage, .. }: &AnalyzedClass,
    place: PlaceId,
) -> impl Iterator<Item = &Variable> {
    let allowed = class.variables.iter().zip(&usage.variables);
    allowed
        .filter(move |(it, usage)| {
            it.may_override(&class.places[place]) && usage.may_be_read_on[place]
        })
        .map(|(it, _)| it)
}

fn paths(class: &Class, parent: &Path, definitions: &[Definition]) -> Vec<CompletionItem> {
    if parent.is_empty() {
        let variables = class
            .variables
            .iter()
            .filter(|variable| variable.inline.is_some())
            .map(variable_item);
        return variables
            .chain([item(builtins::NAME, Kind::Module, Some(builtins::schema()))])
            .collect();
    }
    let templates: Vec<usize> = definitions.iter().flat_map(Definition::templates).collect();
    let lands_on = |kind| {
        templates.is_empty()
            || templates
                .iter()
                .any(|&it| class.places[class.templates[it].place].kind == kind)
    };
    let mut items = class.schema_at(parent).map(field_items).unwrap_or_default();
    items.retain(|item| {
        builtins::required_place_kind(&parent.child(Step::Key(item.label.as_str().into())))
            .is_none_or(lands_on)
    });
    items
}

fn in_cluster(
    workspace: &Workspace,
    analysis: &Analysis,
    cluster: &Cluster,
) -> Option<Vec<CompletionItem>> {
    if cluster.class_name.contains(PROBE) {
        let documents = analysis
            .index
            .documents
            .iter()
            .chain(workspace.definitions());
        let names = documents
            .filter(|document| document.kind() == "ClusterClass")
            .map(|document| document.name());
        return Some(
            BTreeSet::from_iter(names)
                .into_iter()
                .map(|name| item(name, Kind::Class, None))
                .collect(),
        );
    }
    let analyzed = analysis.class_of(cluster)?;
    let class = &analyzed.class;
    let is_probed =
        |settings: &[VariableValue]| settings.iter().any(|setting| setting.name.contains(PROBE));
    if is_probed(&cluster.variables) {
        return Some(unset(class.variables.iter(), &cluster.variables));
    }
    for group in &cluster.groups {
        if group.class.contains(PROBE) {
            let places = class.places.iter().filter(|place| place.kind == group.kind);
            return Some(
                places
                    .map(|place| item(&place.class, Kind::Class, None))
                    .collect(),
            );
        } else if is_probed(&group.overrides) {
            return Some(unset(
                overridable(analyzed, class.place_id(group.kind, group.class)?),
                &group.overrides,
            ));
        }
    }
    cluster
        .value_lists()
        .flatten()
        .find_map(|it| in_value(&class.variable(it.name)?.schema, it.value?))
}

fn unset<'a>(
    variables: impl Iterator<Item = &'a Variable>,
    settings: &[VariableValue],
) -> Vec<CompletionItem> {
    variables
        .filter(|variable| settings.iter().all(|it| *it.name != *variable.name))
        .map(variable_item)
        .collect()
}

/// The fields or the choices at the probe, if it is inside this value.
fn in_value(schema: &Schema, value: &Node) -> Option<Vec<CompletionItem>> {
    if value.as_str().is_some_and(|text| text.contains(PROBE)) {
        let choices = schema
            .enum_values()
            .iter()
            .map(|choice| item(&spelt(choice, value.style), Kind::EnumMember, None));
        return Some(choices.chain(field_items(schema)).collect());
    }
    if value
        .entries()
        .iter()
        .any(|entry| entry.key.contains(PROBE))
    {
        return Some(
            field_items(schema)
                .into_iter()
                .filter(|item| value.entry(&item.label).is_none())
                .collect(),
        );
    }
    let in_field = value
        .entries()
        .iter()
        .find_map(|entry| in_value(schema.field(&entry.key)?, &entry.value));
    in_field.or_else(|| {
        value
            .items()
            .iter()
            .find_map(|item| in_value(schema.items.as_deref()?, item))
    })
}

/// A string gets quotes only where YAML would read it as something else.
fn spelt(choice: &Value, style: Style) -> String {
    let reads_back = |text: &str| {
        yaml::parse(&format!("[{text}]"))
            .is_ok_and(|it| it.root.to_value() == Value::list([choice.clone()]))
    };
    choice
        .as_str()
        .filter(|text| style != Style::Plain || reads_back(text))
        .map_or_else(|| choice.to_string(), str::to_owned)
}

fn variable_item(variable: &Variable) -> CompletionItem {
    item(&variable.name, Kind::Variable, Some(&variable.schema))
}

fn field_items(schema: &Schema) -> Vec<CompletionItem> {
    schema
        .properties
        .iter()
        .map(|(name, schema)| item(name, Kind::Field, Some(schema)))
        .collect()
}

fn item(name: &str, kind: Kind, schema: Option<&Schema>) -> CompletionItem {
    CompletionItem {
        label: name.to_owned(),
        kind: Some(kind),
        detail: schema.map(Schema::type_label),
        documentation: schema
            .and_then(Schema::description)
            .map(|text| Documentation::String(text.to_owned())),
        ..CompletionItem::default()
    }
}
