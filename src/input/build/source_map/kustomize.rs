//! Traces a field in the output of kustomize back to the resource or patch that wrote it.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::alignment::Alignment;
use crate::input::build::kustomization::PATCH_FIELDS;
use crate::input::build::part::{Part, Role};
use crate::input::build::written::WrittenNode;
use crate::input::file::SourceMap;
use crate::input::split;
use crate::text::{Location, OriginResolver, Source, Span};
use crate::value::{Pointer, Text, Value};
use crate::yaml::{self, Content, Node};

/// The step to an item of a list that has no name.
const ANY_ITEM: &str = "[]";

pub struct KustomizeSourceMap(Arc<Parts>);

struct Parts {
    /// The start of the kustomization, for what no part explains.
    fallback: Location,
    parts: Vec<Part>,
    /// The patches that a deployment adds, which kustomize applies last.
    patches: Vec<WrittenNode>,
    /// By their keys. They are read when the first finding needs them.
    fields: OnceLock<FxHashMap<Text, FieldsWithKey>>,
}

/// All fields with one key, in the order in which kustomize applies their files.
#[derive(Default)]
struct FieldsWithKey {
    all: Vec<WrittenField>,
    /// Positions in `all`, by the name of the object. A JSON patch has no name.
    by_object_name: FxHashMap<Option<Text>, Vec<usize>>,
}

/// A key and its value in one of the parts.
struct WrittenField {
    document: Arc<WrittenDocument>,
    trail: Trail,
    key: Span,
    value: Node,
}

/// An object, a part of one, or a list of JSON patches.
struct WrittenDocument {
    source: Arc<Source>,
    /// For a patch that is written within a kustomization, the string that holds it.
    holder: Option<Node>,
    kind: Option<Text>,
    name: Option<Text>,
}

/// The steps to a field: keys, and `[NAME]` for an item of a list.
type Trail = Vec<Text>;

/// How well a written field explains a field of the output. Earlier members matter more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    kind_may_match: bool,
    whole_trail_matches: bool,
    value_matches: bool,
    name_may_match: bool,
    equal_steps: usize,
}

impl KustomizeSourceMap {
    pub fn new(
        fallback: Location,
        parts: Vec<Part>,
        patches: Vec<WrittenNode>,
    ) -> KustomizeSourceMap {
        KustomizeSourceMap(Arc::new(Parts {
            fallback,
            parts,
            patches,
            fields: OnceLock::new(),
        }))
    }
}

impl SourceMap for KustomizeSourceMap {
    fn tracer(&self, root: Option<Node>) -> OriginResolver {
        let parts = self.0.clone();
        Box::new(move |output, span| {
            let traced = root
                .as_ref()
                .and_then(|root| parts.trace(output, root, span));
            Location {
                build: parts.fallback.build.clone(),
                ..traced.unwrap_or_else(|| parts.fallback.clone())
            }
        })
    }
}

/// The way from the top of a document of the output to a span in it.
struct Descent<'a> {
    trail: Trail,
    /// The node that each step leads to.
    nodes: Vec<&'a Node>,
    ends_in_key: bool,
}

impl Descent<'_> {
    fn new(root: &Node, span: Span) -> Descent<'_> {
        let mut descent = Descent {
            trail: Trail::new(),
            nodes: Vec::new(),
            ends_in_key: false,
        };
        let mut node = root;
        while !descent.ends_in_key {
            let mut entries = node.entries().iter();
            let entry = entries
                .find(|entry| entry.key_span.contains(span) || entry.value.span.contains(span));
            if let Some(entry) = entry {
                descent.ends_in_key = entry.key_span.contains(span);
                descent.trail.push(entry.key.clone());
                node = &entry.value;
            } else if let Some(item) = node.items().iter().find(|item| item.span.contains(span)) {
                descent.trail.push(item_step(item));
                node = item;
            } else {
                break;
            }
            descent.nodes.push(node);
        }
        descent
    }
}

impl Parts {
    fn trace(&self, output: &str, root: &Node, span: Span) -> Option<Location> {
        let descent = Descent::new(root, span);

        // What no part has, such as a name with a prefix, is traced to the nearest field around it.
        for (position, node) in descent.nodes.iter().enumerate().rev() {
            let Some(field) = self.best_field(root, &descent.trail[..=position], node) else {
                continue;
            };
            let is_innermost = position + 1 == descent.nodes.len() && !descent.ends_in_key;
            let document = &field.document;

            let mut found = field.key;
            if is_innermost && field.value.scalar().is_some() {
                found = field.value.span;
                if span != node.span && document.holder.is_none() {
                    found = field.trace_within(output, node.span, span).unwrap_or(found);
                }
            }
            return Some(match &document.holder {
                Some(holder) => document.source.locate_within(holder, found),
                None => document.source.locate(found),
            });
        }
        None
    }

    /// The written field that best explains `node`, which is at `trail` in the object `root`.
    fn best_field(&self, root: &Node, trail: &[Text], node: &Node) -> Option<&WrittenField> {
        let fields = self.fields.get_or_init(|| self.read_fields());
        let fields = fields.get(trail.last()?)?;
        let value = node.to_value();
        let best_of = |positions: &mut dyn Iterator<Item = usize>| {
            // Of equal fits the last wins, which is the one in the outermost overlay.
            positions
                .map(|position| (fields.all[position].fit(root, trail, &value), position))
                .max()
        };

        // Trying the object's own name first keeps a build of many Clusters linear.
        let name = root.str_at(&["metadata", "name"]).map(Text::from);
        let own = [name, None].map(|name| fields.by_object_name.get(&name));
        let mut best = best_of(&mut own.into_iter().flatten().flatten().copied());
        let is_exact =
            |fit: &Fit| fit.kind_may_match && fit.whole_trail_matches && fit.value_matches;
        if !best.as_ref().is_some_and(|(fit, _)| is_exact(fit)) {
            best = best_of(&mut (0..fields.all.len()));
        }

        let (fit, position) = best?;
        if !fit.kind_may_match || !(fit.whole_trail_matches || fit.value_matches) {
            return None;
        }
        Some(&fields.all[position])
    }

    fn read_fields(&self) -> FxHashMap<Text, FieldsWithKey> {
        let mut written = Vec::new();
        for part in &self.parts {
            if !matches!(part.role, Role::Data | Role::Archive) {
                written.extend(fields_of(part));
            }
        }
        for patch in &self.patches {
            add_inline_patch(&patch.source, &patch.node, &mut written);
        }

        let mut by_key: FxHashMap<Text, FieldsWithKey> = FxHashMap::default();
        for field in written {
            let key = field.trail.last().cloned().unwrap_or_default();
            let fields = by_key.entry(key).or_default();
            let with_name = fields.by_object_name.entry(field.document.name.clone());
            with_name.or_default().push(fields.all.len());
            fields.all.push(field);
        }
        by_key
    }
}

impl WrittenField {
    fn fit(&self, root: &Node, trail: &[Text], value: &Value) -> Fit {
        let mut shared_steps = 0;
        let mut equal_steps = 0;
        for (built, written) in trail.iter().rev().zip(self.trail.iter().rev()) {
            if built == written {
                equal_steps += 1;
            } else if !(built.starts_with('[') && written == ANY_ITEM) {
                break;
            }
            shared_steps += 1;
        }

        let kinds = self.document.kind.as_deref().zip(root.str_at(&["kind"]));
        let built_name = root.str_at(&["metadata", "name"]);
        let names = self.document.name.as_deref().zip(built_name);
        Fit {
            kind_may_match: kinds.is_none_or(|(written, built)| written == built),
            whole_trail_matches: shared_steps == trail.len().min(self.trail.len()),
            value_matches: self.value.to_value() == *value,
            // An overlay can add a prefix and a suffix.
            name_may_match: names.is_none_or(|(written, built)| built.contains(written)),
            equal_steps,
        }
    }

    /// Traces a span that is inside a long string, such as a template, into this field's value.
    fn trace_within(&self, output: &str, string: Span, span: Span) -> Option<Span> {
        let output = output.get(string.range())?;
        let relative = Span {
            start: span.start.checked_sub(string.start)?,
            end: span.end.checked_sub(string.start)?,
        };
        let original = &self.document.source.text;
        Alignment::new(output, original, self.value.span.range()).trace(output, relative, original)
    }
}

fn item_step(item: &Node) -> Text {
    let name = ["name", "class", "path"]
        .iter()
        .find_map(|key| item.str_at(&[key]));
    format!("[{}]", name.unwrap_or_default()).into()
}

fn fields_of(part: &Part) -> Vec<WrittenField> {
    let text = part.file.read_text().unwrap_or_default();
    let mut fields = Vec::new();
    for chunk in split::chunks(text.as_bytes(), 1) {
        let source = Arc::new(chunk.source(&part.file.name));
        let Ok(parsed) = yaml::parse_document(&source.text) else {
            continue;
        };
        add_document(&source, None, &parsed.root, &mut fields);

        if part.role != Role::Configuration {
            continue;
        }
        for entry in PATCH_FIELDS
            .iter()
            .flat_map(|key| parsed.root.items_at(&[key]))
        {
            add_inline_patch(&source, entry, &mut fields);
        }
    }
    fields
}

/// Adds the fields of an entry of `patches`, unless the entry names a file.
fn add_inline_patch(source: &Arc<Source>, entry: &Node, fields: &mut Vec<WrittenField>) {
    let holder = entry.get("patch").unwrap_or(entry);
    if let Some(Ok(patch)) = holder.as_str().map(yaml::parse) {
        add_document(source, Some(holder), &patch.root, fields);
    }
}

fn add_document(
    source: &Arc<Source>,
    holder: Option<&Node>,
    root: &Node,
    fields: &mut Vec<WrittenField>,
) {
    let document = Arc::new(WrittenDocument {
        source: source.clone(),
        holder: holder.cloned(),
        kind: root.str_at(&["kind"]).map(Text::from),
        name: root.str_at(&["metadata", "name"]).map(Text::from),
    });
    if !root.is_list() {
        return add_children(&document, &Trail::new(), root, fields);
    }

    for operation in root.items() {
        let Some(path) = operation.get("path") else {
            continue;
        };
        let Some(value) = operation.get("value") else {
            continue;
        };
        let mut trail = Trail::new();
        for segment in Pointer::parse(path.as_str().unwrap_or_default()).iter() {
            let is_item = segment == "-" || segment.parse::<usize>().is_ok();
            trail.push(if is_item {
                ANY_ITEM.into()
            } else {
                segment.clone()
            });
        }
        if let Some(last) = trail.last_mut()
            && *last == ANY_ITEM
        {
            *last = item_step(value);
        }

        add_children(&document, &trail, value, fields);
        fields.push(WrittenField {
            document: document.clone(),
            trail,
            key: path.span,
            value: value.clone(),
        });
    }
}

/// Adds the fields and items at any depth below `node`, which is at `trail`.
fn add_children(
    document: &Arc<WrittenDocument>,
    trail: &Trail,
    node: &Node,
    fields: &mut Vec<WrittenField>,
) {
    let mut add = |step: Text, key: Span, value: &Node| {
        let mut trail = trail.clone();
        trail.push(step);
        add_children(document, &trail, value, fields);
        fields.push(WrittenField {
            document: document.clone(),
            trail,
            key,
            value: value.clone(),
        });
    };
    match &node.content {
        Content::Map(entries) => {
            for entry in entries.iter() {
                add(entry.key.clone(), entry.key_span, &entry.value);
            }
        }
        Content::List(items) => {
            for item in items.iter() {
                add(item_step(item), item.head_span(), item);
            }
        }
        Content::Scalar(_) => {}
    }
}
