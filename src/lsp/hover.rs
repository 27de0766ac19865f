//! Hover: what is known about the symbol or the field at the cursor.

use std::collections::{BTreeMap, BTreeSet};

use gen_lsp_types::{Contents, Hover, Range};

use super::completion::overridable;
use super::markup::Markup;
use super::symbols::Symbol;
use super::view::{self, Cursor};
use crate::analysis::Analysis;
use crate::capi::model::{Class, PlaceId, builtins};
use crate::capi::usage::AnalyzedClass;
use crate::graph::{Certainty, Graph, Input, NodeIndex, NodeKind, ReadSite};
use crate::input::Document;
use crate::lang::Use;
use crate::schema::Schema;
use crate::text::wording;
use crate::value::{Path, Step, Value};
use crate::yaml::{Entry, Node};

/// How many readers of a variable are listed.
const MAX_READERS: usize = 12;

/// Describes what is at the cursor, or returns `None` if nothing is known about it.
pub fn hover(analysis: &Analysis, cursor: &Cursor, markup: Markup) -> Option<Hover> {
    let Some(target) = cursor.target(analysis) else {
        return hover_on_key(analysis, cursor, markup);
    };

    let mut paragraphs = Vec::new();
    for symbol in &target.symbols {
        paragraphs.extend(describe(analysis, symbol, markup).unwrap_or_default());
    }
    to_hover(paragraphs, target.range, markup)
}

fn to_hover(mut paragraphs: Vec<String>, range: Range, markup: Markup) -> Option<Hover> {
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    if paragraphs.is_empty() {
        return None;
    }
    Some(Hover {
        contents: Contents::MarkupContent(markup.content(paragraphs.join("\n\n"))),
        range: Some(range),
    })
}

/// Describes a key of a kind that has a built-in schema.
fn hover_on_key(analysis: &Analysis, cursor: &Cursor, markup: Markup) -> Option<Hover> {
    let object = cursor.object("", &analysis.settings)?;
    let table = view::table_of(&object, &analysis.settings)?;
    let (parent, entry) = find_key(cursor, &object, table.schemas().next()?, &object.root)?;
    let schema = parent.property(&entry.key)?;

    let mut heading = heading(&entry.key, &schema.type_label(), markup);
    if parent.requires(&entry.key) {
        heading += ", required";
    }
    let mut paragraphs = vec![heading];
    paragraphs.extend(schema.description().map(str::to_owned));
    if !schema.enum_values().is_empty() {
        let choices = schema.enum_values().iter().filter_map(Value::as_str);
        paragraphs.push(format!("One of {}", markup.codes(choices)));
    }

    let range = cursor.buffer.lines.range_of(&object.locate(entry.key_span));
    to_hover(paragraphs, range, markup)
}

/// Finds the entry below `node` whose key is at the cursor, with the schema of its mapping.
fn find_key<'a>(
    cursor: &Cursor,
    object: &Document,
    schema: &'a Schema,
    node: &'a Node,
) -> Option<(&'a Schema, &'a Entry)> {
    for entry in node.entries() {
        if cursor.is_within(&object.locate(entry.key_span)) {
            return Some((schema, entry));
        }
        if let Some(field_schema) = schema.field(&entry.key)
            && let Some(found) = find_key(cursor, object, field_schema, &entry.value)
        {
            return Some(found);
        }
    }

    let item_schema = schema.items.as_deref()?;
    let mut items = node.items().iter();
    items.find_map(|item| find_key(cursor, object, item_schema, item))
}

/// Returns the paragraphs about a symbol.
fn describe(analysis: &Analysis, symbol: &Symbol, markup: Markup) -> Option<Vec<String>> {
    match symbol {
        Symbol::Data(data) => {
            let Some(node) = data.node else {
                return describe_builtin(&data.path, markup);
            };
            let graph = analysis.graphs().nth(data.graph)?;
            Some(describe_data(graph, node, &data.path, markup))
        }
        Symbol::Class(_) => Some(describe_class(&symbol.class(analysis)?.class, markup)),
        Symbol::Place { place, .. } => {
            let paragraph = describe_place(symbol.class(analysis)?, *place, markup);
            Some(vec![paragraph])
        }
        Symbol::Template(_) => None,
    }
}

/// Describes a variable or another input, or the field of it at `path`.
fn describe_data(graph: &Graph, index: NodeIndex, path: &Path, markup: Markup) -> Vec<String> {
    let node = graph.node(index);
    let fields = path.get(1..).unwrap_or_default();
    let input = match &node.kind {
        NodeKind::Input(input) => Some(&**input),
        _ => None,
    };
    let schema = input.and_then(|input| schema_at(input, fields));

    let type_label = match schema {
        Some(schema) => schema.type_label(),
        None if fields.is_empty() => node.role.to_owned(),
        None => "no declared type".to_owned(),
    };
    let mut heading = heading(&path.to_string(), &type_label, markup);
    if input.is_some_and(|input| is_required(input, fields)) {
        heading += ", required";
    }

    let mut facts = Vec::new();
    if let Some(schema) = schema {
        facts.extend(schema_facts(schema, markup));
    }
    // Only the variables of a class have scopes.
    if let Some(input) = input
        && graph.kind == "ClusterClass"
    {
        facts.extend(scope_facts(graph, input, markup));
    }

    let description = schema.and_then(Schema::description).unwrap_or_default();
    vec![
        heading,
        markup.text(description),
        bullets(&facts),
        describe_readers(graph, index, path, markup),
    ]
}

fn schema_at<'a>(input: &'a Input, fields: &[Step]) -> Option<&'a Schema> {
    input.schema.as_deref()?.resolve(fields).ok()?
}

fn is_required(input: &Input, fields: &[Step]) -> bool {
    let Some((last, parents)) = fields.split_last() else {
        return input.required;
    };
    match (schema_at(input, parents), last.key()) {
        (Some(parent), Some(key)) => parent.requires(key),
        _ => false,
    }
}

fn schema_facts(schema: &Schema, markup: Markup) -> Vec<String> {
    let mut facts = Vec::new();
    if let Some(default) = &schema.default {
        let default = markup.code(&default.to_short_json());
        facts.push(format!("Default: {default}"));
    }
    if !schema.enum_values().is_empty() {
        let choices = schema.enum_values().iter().map(Value::to_short_json);
        facts.push(format!("Choices: {}", markup.codes(choices)));
    }
    if !schema.properties.is_empty() {
        facts.push(format!("Fields: {}", markup.codes(schema.property_names())));
    }
    facts
}

fn scope_facts(graph: &Graph, input: &Input, markup: Markup) -> Vec<String> {
    if let Some(declared) = &input.declared {
        let overridable = graph.names(&input.overridable);
        return vec![
            format!("Scope: {}", markup.codes(declared)),
            format!("May be overridden on: {}", markup.codes(overridable)),
        ];
    }

    let mut scope = "Scope: no tag".to_owned();
    if let Some(inferred) = &input.inferred
        && !inferred.is_empty()
    {
        scope += &format!("; inferred from the patches: {}", markup.codes(inferred));
    }
    vec![scope]
}

/// What all reads by one patch, or by another kind of reader, add up to.
struct ReaderSummary {
    /// The certainty of its most certain read.
    certainty: Certainty,
    places: BTreeSet<NodeIndex>,
}

fn describe_readers(graph: &Graph, input: NodeIndex, path: &Path, markup: Markup) -> String {
    let mut readers: BTreeMap<NodeIndex, ReaderSummary> = BTreeMap::new();
    for edge in graph.reads_of(input) {
        if !may_read(edge.site, path) {
            continue;
        }
        let certainty = edge.site.certainty;
        let summary = readers.entry(graph.owner(edge.reader));
        let summary = summary.or_insert(ReaderSummary {
            certainty,
            places: BTreeSet::new(),
        });
        summary.certainty = summary.certainty.min(certainty);
        summary.places.extend(graph.places_of_read(edge));
    }
    if readers.is_empty() {
        return "Nothing reads it.".to_owned();
    }

    let mut lines = Vec::new();
    for (&reader, summary) in readers.iter().take(MAX_READERS) {
        lines.push(describe_reader(graph, reader, summary, markup));
    }
    if readers.len() > MAX_READERS {
        lines.push(format!("{} more", readers.len() - MAX_READERS));
    }
    format!("Read by:\n{}", bullets(&lines))
}

/// Whether a read of an input may depend on its field at `path`.
fn may_read(site: &ReadSite, path: &Path) -> bool {
    if site.certainty != Certainty::Named {
        return true;
    }
    // Only testing the object around a field, as `if .disk` does, does not read the field.
    let read = &site.read;
    let includes_field =
        read.path.len() >= path.len() || read.usage.is_whole() || read.usage == Use::Ranged;
    includes_field && read.path.overlaps(path)
}

fn describe_reader(
    graph: &Graph,
    reader: NodeIndex,
    summary: &ReaderSummary,
    markup: Markup,
) -> String {
    let node = graph.node(reader);
    let mut line = format!("{} {}", node.role, markup.code(&node.name));

    // A resource of kro or Crossplane is its own place.
    let mut places: Vec<NodeIndex> = summary.places.iter().copied().collect();
    places.retain(|&place| place != reader);
    if !places.is_empty() {
        line += &format!(" on {}", markup.codes(graph.names(&places)));
    }
    if summary.certainty != Certainty::Named {
        line += ", possibly";
    }
    line
}

fn describe_builtin(path: &Path, markup: Markup) -> Option<Vec<String>> {
    let schema = builtins::schema().resolve(path.get(1..)?).ok()??;
    let origin = match builtins::required_place_kind(path) {
        Some(kind) => format!(
            "Cluster API supplies it only to the templates of a {}.",
            kind.title()
        ),
        None => "Cluster API supplies it.".to_owned(),
    };
    Some(vec![
        heading(&path.to_string(), &schema.type_label(), markup),
        origin,
        bullets(&schema_facts(schema, markup)),
    ])
}

fn describe_class(class: &Class, markup: Markup) -> Vec<String> {
    let needed = class
        .variables
        .iter()
        .filter(|variable| variable.required && variable.default.is_none())
        .map(|variable| &*variable.name);
    let workers = class
        .places
        .iter()
        .filter(|place| place.kind.is_worker())
        .map(|place| &place.name);
    let facts = [
        format!("A Cluster must set: {}", markup.codes(needed)),
        format!("Workers: {}", markup.codes(workers)),
    ];

    let variables = wording::count(class.variables.len(), "variable");
    let summary = format!("ClusterClass with {variables}");
    vec![heading(class.name(), &summary, markup), bullets(&facts)]
}

fn describe_place(analyzed: &AnalyzedClass, place: PlaceId, markup: Markup) -> String {
    let name = markup.code(&analyzed.class.places[place].name);
    let variables = overridable(analyzed, place).map(|variable| &*variable.name);
    format!("{name} accepts overrides of: {}", markup.codes(variables))
}

fn heading(name: &str, summary: &str, markup: Markup) -> String {
    format!("{}: {summary}", markup.code(name))
}

fn bullets(lines: &[String]) -> String {
    let items: Vec<String> = lines.iter().map(|line| format!("- {line}")).collect();
    items.join("\n")
}
