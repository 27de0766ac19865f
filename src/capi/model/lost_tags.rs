//! Finds what was meant to be a scope tag, but is not read as one.
//!
//! The key may be misspelled, in the wrong position, or overwritten by a duplicate key. This needs
//! a finding, because a variable without a scope is silently allowed everywhere.

use rustc_hash::FxHashSet;

use super::scope::Tag;
use crate::input::Document;
use crate::text::Span;
use crate::value::Path;
use crate::yaml::{Content, Entry, Node, SpanIndex};

/// A tag that sets no scope, with the text of its finding.
pub struct LostTag {
    pub span: Span,
    pub message: String,
    pub help: String,
}

/// The path from the definition of a variable to the annotations of its schema.
const SCHEMA_ANNOTATIONS: [&str; 4] = ["schema", "openAPIV3Schema", "x-metadata", "annotations"];

/// The fields that hold the user's own data, in which any key is allowed.
const USER_DATA_FIELDS: [&str; 5] = ["default", "example", "enum", "value", "settings"];

/// Returns the lost tags of a class. `key` is the key of the scope annotation.
pub fn in_class(class: &Document, key: &str) -> Vec<LostTag> {
    let root = &class.root;
    let definitions = variable_definitions(root);
    let mut search = Search::new(key);

    // Mark all valid tags first, because an alias can repeat one in any other position.
    if let Some(annotations) = root.at(&["metadata", "annotations"]) {
        search.mark_handled(annotations.entry(&format!("{key}s")));
    }
    for definition in &definitions {
        search.mark_tags_of(definition);
    }

    for definition in &definitions {
        search.visit_definition(definition);
    }
    for entry in root.entries() {
        if entry.key != "status" {
            search.visit_entry(entry, Context::Class);
        }
    }
    search.find_overwritten(class);
    search.lost
}

/// Returns the lost tags in the definition of a variable that comes from an extension.
#[cfg_attr(not(feature = "proxy"), allow(dead_code))]
pub fn in_definition(definition: &Node, key: &str) -> Vec<LostTag> {
    // Nodes that come from JSON have no spans of their own, so a valid tag cannot be marked by its
    // span. It is removed instead.
    let mut rest = definition.to_value();
    Path::from_keys(["scope"]).remove_from(&mut rest);
    Path::from_keys(SCHEMA_ANNOTATIONS.into_iter().chain([key])).remove_from(&mut rest);

    let mut search = Search::new(key);
    search.visit_definition(&Node::from_value(&rest, definition.span));
    search.lost
}

/// Returns the entries of `spec.variables`, and the definitions from extensions in the status.
fn variable_definitions(class: &Node) -> Vec<&Node> {
    let mut definitions: Vec<&Node> = class.items_at(&["spec", "variables"]).iter().collect();
    for variable in class.items_at(&["status", "variables"]) {
        for definition in variable.items_at(&["definitions"]) {
            if definition.str_at(&["from"]) != Some("inline") {
                definitions.push(definition);
            }
        }
    }
    definitions
}

/// Where in a class a key is, which decides how the tag should have been written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Context {
    /// Inside the definition of a variable.
    Variable,
    /// Anywhere else.
    Class,
}

struct Search<'a> {
    /// The key of the scope annotation.
    key: &'a str,
    /// The keys that are read as tags or already have a finding. An alias has the span of its
    /// anchor, so it is not reported a second time.
    handled: FxHashSet<Span>,
    lost: Vec<LostTag>,
}

impl<'a> Search<'a> {
    fn new(key: &'a str) -> Search<'a> {
        Search {
            key,
            handled: FxHashSet::default(),
            lost: Vec::new(),
        }
    }

    fn mark_handled(&mut self, entry: Option<&Entry>) {
        if let Some(entry) = entry {
            self.handled.insert(entry.key_span);
        }
    }

    fn mark_tags_of(&mut self, definition: &Node) {
        self.mark_handled(definition.entry("scope"));
        if let Some(schema) = definition.at(&["schema", "openAPIV3Schema"]) {
            self.mark_tags_in_schema(schema);
        }
    }

    /// Marks the tags on nested schemas too, because those get an error of their own.
    fn mark_tags_in_schema(&mut self, schema: &Node) {
        if let Some(annotations) = schema.at(&["x-metadata", "annotations"]) {
            self.mark_handled(annotations.entry(self.key));
        }
        for inner in inner_schemas(schema) {
            self.mark_tags_in_schema(inner);
        }
    }

    fn visit_definition(&mut self, definition: &Node) {
        for entry in definition.entries() {
            self.visit_entry(entry, Context::Variable);
        }
    }

    fn visit_node(&mut self, node: &Node, context: Context) {
        match &node.content {
            Content::Map(entries) => {
                for entry in entries.iter() {
                    self.visit_entry(entry, context);
                }
            }
            Content::List(items) => {
                for item in items.iter() {
                    self.visit_node(item, context);
                }
            }
            Content::Scalar(_) => {}
        }
    }

    fn visit_entry(&mut self, entry: &Entry, context: Context) {
        let looks_like_tag = resembles_key(&entry.key, self.key)
            || (context == Context::Variable && is_scope_field(entry));
        if looks_like_tag && self.handled.insert(entry.key_span) {
            self.lost.push(LostTag {
                span: entry.key_span,
                message: format!(
                    "`{}` is not recognized here, so it sets no scope",
                    entry.key
                ),
                help: self.help(context),
            });
        }

        if !USER_DATA_FIELDS.contains(&entry.key.as_str()) {
            self.visit_node(&entry.value, context);
        }
    }

    fn help(&self, context: Context) -> String {
        let key = self.key;
        match context {
            Context::Variable => format!(
                "to set a variable's scope, put `{key}` under `{}`",
                SCHEMA_ANNOTATIONS.join(".")
            ),
            Context::Class => format!(
                "to set scopes on the class, put `{key}s` under `metadata.annotations`, with one \
                 `variable: scope` line for each variable"
            ),
        }
    }

    /// Finds the tags under a key that is written twice. They are in the text but not in the tree.
    fn find_overwritten(&mut self, class: &Document) {
        let text = class.source.slice(class.root.span);
        // The span of a quoted key starts one byte before its text.
        let handled_starts: FxHashSet<u32> = self
            .handled
            .iter()
            .flat_map(|span| [span.start, span.start + 1])
            .collect();
        // Hardly any class needs the outline, so it is built on demand.
        let mut outline = None;

        for (offset, _) in text.match_indices(self.key) {
            let start = class.root.span.start as usize + offset;
            if !ends_a_key(&text[offset + self.key.len()..])
                || handled_starts.contains(&(start as u32))
                || ends_in_comment(&text[..offset])
            {
                continue;
            }

            let outline = outline.get_or_insert_with(|| SpanIndex::new(&class.root));
            if outline.scalar_style_at(start).is_none() {
                self.lost.push(LostTag {
                    span: Span::new(start, start + self.key.len()),
                    message: "this tag is overwritten by a duplicate key, so it sets no scope"
                        .to_owned(),
                    help: "merge the duplicate keys into one".to_owned(),
                });
            }
        }
    }
}

/// Whether the text after the annotation's name makes it a YAML key, in the singular or the plural.
fn ends_a_key(after: &str) -> bool {
    let after = after.strip_prefix('s').unwrap_or(after);
    after.trim_start_matches(['"', '\'']).starts_with(':')
}

fn ends_in_comment(text: &str) -> bool {
    let last_line = text.rsplit('\n').next().unwrap_or_default();
    last_line.contains('#')
}

/// Whether `written` is a misspelling of `key`, or its name under a longer or shorter prefix.
fn resembles_key(written: &str, key: &str) -> bool {
    // Most keys are ruled out by their length, before anything is allocated.
    if written.len() < key.len().min(8) || written.len() > key.len() + 32 {
        return false;
    }

    let written = written.to_lowercase();
    let key = key.to_lowercase();
    if is_misspelling(&written, &key) {
        return true;
    }

    let Some((written_prefix, written_name)) = written.rsplit_once('/') else {
        return false;
    };
    let Some((prefix, name)) = key.rsplit_once('/') else {
        return false;
    };
    let first_label = prefix.split('.').next().unwrap_or_default();
    is_misspelling(written_name, name)
        && written_prefix
            .split(['.', '/'])
            .any(|label| label == first_label)
}

/// Whether `written`, without a plural `s`, is at most one edit away from `expected`.
fn is_misspelling(written: &str, expected: &str) -> bool {
    let singular = written.strip_suffix('s').unwrap_or(written);
    singular.len().abs_diff(expected.len()) <= 1 && strsim::osa_distance(singular, expected) <= 1
}

/// Whether an entry is like `scope: controlPlane`, with the key in any letter case.
///
/// Other tools have a `scope` too, so the value must start with one of our tags.
fn is_scope_field(entry: &Entry) -> bool {
    if !entry.key.eq_ignore_ascii_case("scope") && !entry.key.eq_ignore_ascii_case("scopes") {
        return false;
    }

    let first_item = entry.value.items().first().unwrap_or(&entry.value);
    let Some(text) = first_item.as_str() else {
        return false;
    };
    let first_word = text.split(',').next().unwrap_or_default();
    Tag::parse(first_word.trim()).is_some() && !first_item.text_mode.has_placeholder(first_word)
}

/// Returns the schemas directly inside a schema: of its properties, its items and its map values.
pub fn inner_schemas(schema: &Node) -> impl Iterator<Item = &Node> {
    let properties = schema
        .get("properties")
        .map(Node::entries)
        .unwrap_or_default();
    properties
        .iter()
        .map(|entry| &entry.value)
        .chain(schema.get("items"))
        .chain(schema.get("additionalProperties"))
}
