//! What is known of the symbol at the cursor.

use gen_lsp_types::{Contents, Hover};

use super::completion::overridable;
use super::markup::Markup;
use super::symbols::Symbol;
use super::view::{self, Cursor};
use crate::analysis::Analysis;
use crate::capi::model::PlaceId;
use crate::capi::model::builtins;
use crate::capi::usage::AnalyzedClass;
use crate::graph::{Certainty, Graph, Input, NodeIndex, NodeKind};
use crate::lang::Use;
use crate::schema::Schema;
use crate::text::wording;
use crate::value::Path;
use crate::yaml::{Entry, Node};

const MAX_READERS: usize = 12;

pub fn hover(analysis: &Analysis, cursor: &Cursor, markup: Markup) -> Option<Hover> {
    let Some(target) = cursor.target(analysis) else {
        return field(analysis, cursor, markup);
    };
    let describe = |symbol: &Symbol| match symbol {
        Symbol::Data {
            graph,
            node: Some(node),
            path,
        } => Some(data(analysis.graphs().nth(*graph)?, *node, path, markup)),
        Symbol::Data {
            node: None, path, ..
        } => builtin(path, markup),
        Symbol::Class(index) => Some(class(analysis.classes.all.get(*index)?, markup)),
        Symbol::Place {
            class,
            place: index,
        } => Some(place(analysis.classes.all.get(*class)?, *index, markup)),
        Symbol::Template(_) => None,
    };
    let mut paragraphs: Vec<String> = target
        .symbols
        .iter()
        .filter_map(describe)
        .flatten()
        .collect();
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    let contents = Contents::MarkupContent(markup.content(paragraphs.join("\n\n")));
    (!paragraphs.is_empty()).then_some(Hover {
        contents,
        range: Some(target.range),
    })
}

/// A key of one of Cluster API's own kinds.
fn field(analysis: &Analysis, cursor: &Cursor, markup: Markup) -> Option<Hover> {
    fn find<'a>(
        schema: &'a Schema,
        node: &Node,
        is_here: &dyn Fn(&Entry) -> bool,
    ) -> Option<(&'a Schema, Entry)> {
        let in_entry = |entry: &Entry| match is_here(entry) {
            true => Some((schema, entry.clone())),
            false => find(schema.field(&entry.key)?, &entry.value, is_here),
        };
        let in_items = || {
            node.items()
                .iter()
                .find_map(|item| find(schema.items.as_deref()?, item, is_here))
        };
        node.entries().iter().find_map(in_entry).or_else(in_items)
    }
    let object = cursor.object("", &analysis.settings)?;
    let (table, lines) = (
        view::table_of(&object, &analysis.settings)?,
        &cursor.buffer.lines,
    );
    let range_of = |entry: &Entry| lines.range_of(&object.locate(entry.key_span));
    let is_here = |entry: &Entry| {
        let range = range_of(entry);
        (lines.offset(range.start)..lines.offset(range.end)).contains(&cursor.offset)
    };
    let (parent, entry) = find(table.schemas().next()?, &object.root, &is_here)?;
    let schema = parent.property(&entry.key)?;
    let required = if parent.requires(&entry.key) {
        ", required"
    } else {
        ""
    };
    let mut paragraphs = vec![format!(
        "{}: {}{required}",
        markup.code(&entry.key),
        schema.type_label()
    )];
    paragraphs.extend(schema.description().map(str::to_owned));
    let choices = schema
        .enum_values()
        .iter()
        .filter_map(|choice| choice.as_str());
    paragraphs.extend(
        (!schema.enum_values().is_empty()).then(|| format!("One of {}", markup.codes(choices))),
    );
    Some(Hover {
        contents: Contents::MarkupContent(markup.content(paragraphs.join("\n\n"))),
        range: Some(range_of(&entry)),
    })
}

fn data(graph: &Graph, index: NodeIndex, path: &Path, markup: Markup) -> Vec<String> {
    let (node, fields) = (graph.node(index), path.get(1..).unwrap_or_default());
    let input = if let NodeKind::Input(input) = &node.kind {
        Some(&**input)
    } else {
        None
    };
    let schema_at = |steps| input?.schema.as_deref()?.resolve(steps).ok()?;
    let is_required = match fields.split_last() {
        None => input.is_some_and(|input| input.required),
        Some((last, parents)) => schema_at(parents)
            .zip(last.key())
            .is_some_and(|(parent, key)| parent.requires(key)),
    };
    let schema = schema_at(fields);
    let kind = schema.map_or(
        if fields.is_empty() {
            node.role
        } else {
            "no declared type"
        }
        .to_owned(),
        Schema::type_label,
    );
    let mut facts = schema
        .map(|schema| value_facts(schema, markup))
        .unwrap_or_default();
    facts.extend(
        input
            .map(|input| scope_facts(graph, input, markup))
            .unwrap_or_default(),
    );
    vec![
        format!(
            "{}: {kind}{}",
            markup.code(&path.to_string()),
            if is_required { ", required" } else { "" }
        ),
        markup.text(schema.and_then(Schema::description).unwrap_or_default()),
        bullets(facts),
        readers(graph, index, path, markup),
    ]
}

fn value_facts(schema: &Schema, markup: Markup) -> Vec<String> {
    let mut facts = Vec::from_iter(
        schema
            .default
            .iter()
            .map(|it| format!("Default: {}", markup.code(&it.to_short_json()))),
    );
    if !schema.enum_values().is_empty() {
        facts.push(format!(
            "Choices: {}",
            markup.codes(
                schema
                    .enum_values()
                    .iter()
                    .map(|choice| choice.to_short_json())
            )
        ));
    }
    if !schema.properties.is_empty() {
        facts.push(format!("Fields: {}", markup.codes(schema.property_names())));
    }
    facts
}

fn scope_facts(graph: &Graph, input: &Input, markup: Markup) -> Vec<String> {
    if graph.kind != "ClusterClass" {
        return Vec::new();
    }
    let scope = match (
        &input.declared,
        input.inferred.as_ref().filter(|tags| !tags.is_empty()),
    ) {
        (Some(declared), _) => markup.codes(declared),
        (None, Some(inferred)) => format!("no tag; its reads call for {}", markup.codes(inferred)),
        (None, None) => "no tag".to_owned(),
    };
    let overrides = format!(
        "May be overridden on: {}",
        markup.codes(graph.names(&input.overridable))
    );
    [format!("Scope: {scope}")]
        .into_iter()
        .chain(input.declared.is_some().then_some(overrides))
        .collect()
}

fn readers(graph: &Graph, input: NodeIndex, path: &Path, markup: Markup) -> String {
    let mut readers = std::collections::BTreeMap::<NodeIndex, (Certainty, Vec<NodeIndex>)>::new();
    for edge in graph.reads_of(input) {
        let (read, certainty) = (&edge.site.read, edge.site.certainty);
        let takes_in_field =
            read.path.len() >= path.len() || read.usage.is_whole() || read.usage == Use::Ranged;
        if certainty != Certainty::Named || (takes_in_field && read.path.overlaps(path)) {
            let (surest, places) = readers
                .entry(graph.owner(edge.reader))
                .or_insert((certainty, Vec::new()));
            *surest = certainty.min(*surest);
            places.extend(graph.places_of_read(edge));
        }
    }
    let hidden = readers.len().saturating_sub(MAX_READERS);
    let lines = readers
        .into_iter()
        .take(MAX_READERS)
        .map(|(index, (certainty, mut places))| {
            places.retain(|place| *place != index);
            places.sort_unstable();
            places.dedup();
            let on = if places.is_empty() {
                String::new()
            } else {
                format!(" on {}", markup.codes(graph.names(&places)))
            };
            let (reader, doubt) = (
                graph.node(index),
                if certainty == Certainty::Named {
                    ""
                } else {
                    ", possibly"
                },
            );
            format!("{} {}{on}{doubt}", reader.role, markup.code(&reader.name))
        });
    match lines
        .chain((hidden > 0).then(|| format!("{hidden} more")))
        .collect::<Vec<_>>()
    {
        lines if lines.is_empty() => "Nothing reads it.".to_owned(),
        lines => format!("Read by:\n{}", bullets(lines)),
    }
}

fn builtin(path: &Path, markup: Markup) -> Option<Vec<String>> {
    let schema = builtins::schema().resolve(path.get(1..)?).ok()??;
    let home = builtins::required_place_kind(path)
        .map(|kind| format!(" only to the templates of a {}", kind.title()));
    Some(vec![
        format!(
            "{}: {}",
            markup.code(&path.to_string()),
            schema.type_label()
        ),
        format!("Cluster API supplies it{}.", home.unwrap_or_default()),
        bullets(value_facts(schema, markup)),
    ])
}

fn class(AnalyzedClass { class, .. }: &AnalyzedClass, markup: Markup) -> Vec<String> {
    let needed = class
        .variables
        .iter()
        .filter(|variable| variable.required && variable.default.is_none());
    let workers = class.places.iter().filter(|place| place.kind.is_worker());
    vec![
        format!(
            "{}: ClusterClass with {}",
            markup.code(class.name()),
            wording::count(class.variables.len(), "variable")
        ),
        bullets(vec![
            format!(
                "A Cluster must set: {}",
                markup.codes(needed.map(|variable| &*variable.name))
            ),
            format!(
                "Workers: {}",
                markup.codes(workers.map(|place| &place.name))
            ),
        ]),
    ]
}

fn place(analyzed: &AnalyzedClass, index: PlaceId, markup: Markup) -> Vec<String> {
    let names = overridable(analyzed, index).map(|variable| &*variable.name);
    vec![format!(
        "{} takes overrides of: {}",
        markup.code(&analyzed.class.places[index].name),
        markup.codes(names)
    )]
}

fn bullets(lines: Vec<String>) -> String {
    lines
        .iter()
        .map(|line| format!("- {line}"))
        .collect::<Vec<_>>()
        .join("\n")
}
