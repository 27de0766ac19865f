//! Completion: what can be typed at the cursor.
//!
//! A marker word, [`PROBE`], is inserted at the cursor, and the object is read as usual. Where the
//! marker ends up in the model (a template, the name of a variable, a key) decides what is offered.

use std::collections::BTreeSet;

use gen_lsp_types::{
    CompletionItem, CompletionItemKind, CompletionItemTextEdit, Documentation, TextEdit,
};

use super::dot::{self, PROBE};
use super::view::{self, Cursor};
use super::workspace::Workspace;
use crate::analysis::Analysis;
use crate::capi::api::tables;
use crate::capi::model::{
    Class, Cluster, Definition, ExpressionKind, PlaceId, Variable, VariableValue, builtins,
};
use crate::capi::usage::AnalyzedClass;
use crate::input::Document;
use crate::schema::Schema;
use crate::value::{Path, Step, Value};
use crate::yaml::{self, Node, Style};

/// The items for one position.
struct Suggestions {
    items: Vec<CompletionItem>,
    /// Picks the characters of the word that an item replaces.
    is_word_character: fn(char) -> bool,
}

/// Returns what can be typed at the cursor, or `None` where nothing is known.
pub fn complete(
    workspace: &Workspace,
    analysis: &Analysis,
    cursor: &Cursor,
) -> Option<Vec<CompletionItem>> {
    let object = cursor.object(PROBE, &analysis.settings)?;
    let Suggestions {
        mut items,
        is_word_character,
    } = in_expression(analysis, &object)
        .or_else(|| in_patch_path(analysis, &object))
        .or_else(|| in_yaml(workspace, analysis, &object))?;

    let range = cursor.buffer.lines.range(cursor.word(is_word_character));
    for item in &mut items {
        let new_text = item.label.clone();
        let edit = TextEdit { range, new_text };
        item.text_edit = Some(CompletionItemTextEdit::TextEdit(edit));
    }
    Some(items)
}

/// Returns the variables whose override on a place is within their scope and has an effect.
pub fn overridable(analyzed: &AnalyzedClass, place: PlaceId) -> impl Iterator<Item = &Variable> {
    let class = &analyzed.class;
    let mut variables = Vec::new();
    for (variable, usage) in class.variables.iter().zip(&analyzed.usage.variables) {
        if variable.may_override(&class.places[place]) && usage.may_be_read_on[place] {
            variables.push(variable);
        }
    }
    variables.into_iter()
}

/// Completes a `template`, an `enabledIf` or a `valueFrom.variable` of a class.
fn in_expression(analysis: &Analysis, object: &Document) -> Option<Suggestions> {
    let class = view::read_class(object, &analysis.settings)?;
    let (expression, parent) = view::probed_path(&class)?;
    let mut items = data_fields(&class, &parent, class.definitions_of(expression));

    if matches!(expression.kind, ExpressionKind::Variable(_)) {
        // A path has no way to escape its separators.
        items.retain(|item| !item.label.contains(['.', '[', ']']));
        return Some(Suggestions {
            items,
            is_word_character: |character| dot::is_name_character(character) || character == '-',
        });
    }

    // A template can read any other name only through `index`.
    items.retain(|item| item.label.chars().all(dot::is_name_character));
    Some(Suggestions {
        items,
        is_word_character: dot::is_name_character,
    })
}

/// Completes one segment of an operation's `path`, from the schema of the selected kind.
fn in_patch_path(analysis: &Analysis, object: &Document) -> Option<Suggestions> {
    let class = view::read_class(object, &analysis.settings)?;
    let operation = class
        .operations
        .iter()
        .find(|operation| operation.path.contains(PROBE))?;
    let selector = class.definition_of(operation);
    let crd = tables::builtin_crd(
        &selector.api_version,
        &selector.kind,
        analysis.settings.release,
    )?;

    let mut schema = crd.schemas().next()?;
    for segment in operation.pointer.iter() {
        if segment.contains(PROBE) {
            break;
        }
        schema = schema.items.as_deref().or_else(|| schema.field(segment))?;
    }
    Some(Suggestions {
        items: field_items(schema),
        is_word_character: dot::is_name_character,
    })
}

/// Completes a key or a value of the object itself.
fn in_yaml(workspace: &Workspace, analysis: &Analysis, object: &Document) -> Option<Suggestions> {
    let items = Cluster::read(object)
        .and_then(|cluster| in_cluster(workspace, analysis, &cluster))
        .or_else(|| in_known_kind(analysis, object))?;
    Some(Suggestions {
        items,
        is_word_character: |character| {
            dot::is_name_character(character) || "-./".contains(character)
        },
    })
}

/// Completes the fields of a kind that has a built-in schema.
fn in_known_kind(analysis: &Analysis, object: &Document) -> Option<Vec<CompletionItem>> {
    let table = view::table_of(object, &analysis.settings)?;
    let schema = table.schemas().next()?;
    in_value(schema, &object.root)
}

/// Returns the fields of the value at `parent` in the data that these patch definitions can read.
fn data_fields(class: &Class, parent: &Path, definitions: &[Definition]) -> Vec<CompletionItem> {
    if parent.is_empty() {
        // Inline patches do not get the variables that only an extension defines.
        let variables = class.variables.iter();
        let inline = variables.filter(|variable| variable.inline.is_some());
        let mut items: Vec<CompletionItem> = inline.map(variable_item).collect();

        let kind = CompletionItemKind::Module;
        items.push(new_item(builtins::NAME, kind, Some(builtins::schema())));
        return items;
    }

    let mut place_kinds = Vec::new();
    for template in definitions.iter().flat_map(Definition::templates) {
        place_kinds.push(class.places[class.templates[template].place].kind);
    }

    // Some builtins exist only on one kind of place. A selector that matches nothing is probably
    // unfinished, so it rules nothing out.
    let mut items = class.schema_at(parent).map(field_items).unwrap_or_default();
    items.retain(|item| {
        let path = parent.child(Step::Key(item.label.as_str().into()));
        match builtins::required_place_kind(&path) {
            Some(kind) => place_kinds.is_empty() || place_kinds.contains(&kind),
            None => true,
        }
    });
    items
}

/// Completes the parts of a Cluster that depend on its class.
fn in_cluster(
    workspace: &Workspace,
    analysis: &Analysis,
    cluster: &Cluster,
) -> Option<Vec<CompletionItem>> {
    if cluster.class_name.contains(PROBE) {
        return Some(class_names(workspace, analysis));
    }

    let analyzed = analysis.class_of(cluster)?;
    let class = &analyzed.class;
    if has_probed_name(&cluster.variables) {
        return Some(not_yet_set(class.variables.iter(), &cluster.variables));
    }

    for group in &cluster.groups {
        if group.class.contains(PROBE) {
            let places = class.places.iter().filter(|place| place.kind == group.kind);
            let items = places.map(|place| new_item(&place.class, CompletionItemKind::Class, None));
            return Some(items.collect());
        }
        if has_probed_name(&group.overrides) {
            let place = class.place_id(group.kind, group.class)?;
            return Some(not_yet_set(overridable(analyzed, place), &group.overrides));
        }
    }

    let mut entries = cluster.value_lists().flatten();
    entries.find_map(|entry| in_value(&class.variable(entry.name)?.schema, entry.value?))
}

fn class_names(workspace: &Workspace, analysis: &Analysis) -> Vec<CompletionItem> {
    let open = analysis.index.documents.iter();
    let mut names = BTreeSet::new();
    for document in open.chain(workspace.definitions()) {
        if document.kind() == "ClusterClass" {
            names.insert(document.name());
        }
    }

    let to_item = |name| new_item(name, CompletionItemKind::Class, None);
    names.into_iter().map(to_item).collect()
}

fn has_probed_name(entries: &[VariableValue]) -> bool {
    entries.iter().any(|entry| entry.name.contains(PROBE))
}

fn not_yet_set<'a>(
    variables: impl Iterator<Item = &'a Variable>,
    entries: &[VariableValue],
) -> Vec<CompletionItem> {
    variables
        .filter(|variable| entries.iter().all(|entry| *entry.name != *variable.name))
        .map(variable_item)
        .collect()
}

/// Returns the fields or the enum values that fit at the probe, if the probe is inside `value`.
fn in_value(schema: &Schema, value: &Node) -> Option<Vec<CompletionItem>> {
    // A lone word is a string to YAML, but it may also be the start of the first key.
    if value.as_str().is_some_and(|text| text.contains(PROBE)) {
        let mut items = Vec::new();
        for choice in schema.enum_values() {
            let text = to_yaml(choice, value.style);
            items.push(new_item(&text, CompletionItemKind::EnumMember, None));
        }
        items.extend(field_items(schema));
        return Some(items);
    }

    let entries = value.entries();
    if entries.iter().any(|entry| entry.key.contains(PROBE)) {
        let mut items = field_items(schema);
        items.retain(|item| value.entry(&item.label).is_none());
        return Some(items);
    }

    for entry in entries {
        if let Some(field_schema) = schema.field(&entry.key)
            && let Some(items) = in_value(field_schema, &entry.value)
        {
            return Some(items);
        }
    }

    let item_schema = schema.items.as_deref()?;
    let mut list_items = value.items().iter();
    list_items.find_map(|item| in_value(item_schema, item))
}

/// Writes an enum value for a scalar of the given style. A string gets quotes only where YAML would
/// read it as something else, such as `no`.
fn to_yaml(choice: &Value, style: Style) -> String {
    let Some(text) = choice.as_str() else {
        return choice.to_string();
    };

    // Plain text is tried inside a flow list, where the fewest characters are allowed.
    let expected = Value::list([choice.clone()]);
    let parsed = yaml::parse(&format!("[{text}]"));
    let reads_back = parsed.is_ok_and(|parsed| parsed.root.to_value() == expected);
    if style == Style::Plain && !reads_back {
        return choice.to_string();
    }
    text.to_owned()
}

fn variable_item(variable: &Variable) -> CompletionItem {
    let kind = CompletionItemKind::Variable;
    new_item(&variable.name, kind, Some(&variable.schema))
}

fn field_items(schema: &Schema) -> Vec<CompletionItem> {
    let fields = schema.properties.iter();
    fields
        .map(|(name, field)| new_item(name, CompletionItemKind::Field, Some(field)))
        .collect()
}

fn new_item(name: &str, kind: CompletionItemKind, schema: Option<&Schema>) -> CompletionItem {
    let description = schema.and_then(Schema::description);
    CompletionItem {
        label: name.to_owned(),
        kind: Some(kind),
        detail: schema.map(Schema::type_label),
        documentation: description.map(|text| Documentation::String(text.to_owned())),
        ..CompletionItem::default()
    }
}
