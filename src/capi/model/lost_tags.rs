//! Finds what was meant to be a scope tag, and is not read as one. A variable whose tag is lost goes everywhere.

use rustc_hash::FxHashSet;

use super::Tag;
use crate::input::Document;
use crate::text::Span;
use crate::value::placeholder;
use crate::yaml::{Content, Entry, Node, Outline};

pub struct LostTag {
    pub span: Span,
    pub message: String,
    pub help: String,
}

/// Where the schema annotation is read, from a variable's definition.
const SCHEMA_ANNOTATIONS: [&str; 4] = ["schema", "openAPIV3Schema", "x-metadata", "annotations"];

struct Search<'a> {
    key: &'a str,
    /// The keys that are read, or that have another finding. An alias shares its span with its anchor.
    accounted: FxHashSet<Span>,
    lost: Vec<LostTag>,
}

pub fn in_class(class: &Document, key: &str) -> Vec<LostTag> {
    let mut search = Search {
        key,
        accounted: FxHashSet::default(),
        lost: Vec::new(),
    };
    let (root, plural) = (&class.root, format!("{key}s"));
    let of_status = root
        .items_at(&["status", "variables"])
        .iter()
        .flat_map(|entry| entry.items_at(&["definitions"]));
    let of_extensions =
        of_status.filter(|definition| definition.str_at(&["from"]) != Some("inline"));
    let definitions: Vec<&Node> = root
        .items_at(&["spec", "variables"])
        .iter()
        .chain(of_extensions)
        .collect();

    search.accounted.extend(
        root.at(&["metadata", "annotations"])
            .and_then(|it| it.entry(&plural))
            .map(|it| it.key_span),
    );
    definitions
        .iter()
        .for_each(|definition| search.account_for(definition));
    definitions
        .iter()
        .for_each(|definition| search.in_definition(definition));
    let help = format!(
        "a class takes `{plural}` under `metadata.annotations`, with a `variable: scope` line for each"
    );
    for entry in root.entries().iter().filter(|entry| entry.key != "status") {
        search.in_entry(entry, &help, false);
    }
    search.overwritten(class);
    search.lost
}

/// For a variable that an extension defines.
pub fn in_definition(definition: &Node, key: &str) -> Vec<LostTag> {
    let mut search = Search {
        key,
        accounted: FxHashSet::default(),
        lost: Vec::new(),
    };
    // A node that comes from JSON has no spans of its own, so the tags that are read are taken out instead.
    let mut rest = definition.to_value();
    for keys in [&["scope"][..], &[&SCHEMA_ANNOTATIONS[..], &[key]].concat()] {
        crate::value::Path::of_keys(keys.iter().copied()).remove_from(&mut rest);
    }
    search.in_definition(&Node::of_value(&rest, definition.span));
    search.lost
}

impl Search<'_> {
    fn account_for(&mut self, definition: &Node) {
        let annotation = definition
            .at(&SCHEMA_ANNOTATIONS)
            .and_then(|annotations| annotations.entry(self.key));
        self.accounted.extend(
            annotation
                .into_iter()
                .chain(definition.entry("scope"))
                .map(|entry| entry.key_span),
        );
        self.account_for_fields(definition.at(&SCHEMA_ANNOTATIONS[..2]));
    }

    /// A tag on a field is an error of its own.
    fn account_for_fields(&mut self, schema: Option<&Node>) {
        for inner in schema.into_iter().flat_map(inner_schemas) {
            let annotation = inner
                .at(&SCHEMA_ANNOTATIONS[2..])
                .and_then(|annotations| annotations.entry(self.key));
            self.accounted
                .extend(annotation.map(|entry| entry.key_span));
            self.account_for_fields(Some(inner));
        }
    }

    fn in_definition(&mut self, definition: &Node) {
        let help = format!(
            "a variable takes `{}` under `{}`",
            self.key,
            SCHEMA_ANNOTATIONS.join(".")
        );
        definition
            .entries()
            .iter()
            .for_each(|entry| self.in_entry(entry, &help, true));
    }

    fn in_entry(&mut self, entry: &Entry, help: &str, is_in_variable: bool) {
        let is_near = self.is_near(&entry.key) || (is_in_variable && is_bare_tag(entry));
        if is_near && self.accounted.insert(entry.key_span) {
            let message = format!("`{}` gives no scope here", entry.key);
            self.lost.push(LostTag {
                span: entry.key_span,
                message,
                help: help.to_owned(),
            });
        }
        // These hold the user's own data, where any key may stand.
        if !["default", "example", "enum", "value", "settings"].contains(&entry.key.as_str()) {
            self.in_node(&entry.value, help, is_in_variable);
        }
    }

    fn in_node(&mut self, node: &Node, help: &str, is_in_variable: bool) {
        match &node.content {
            Content::Map(entries) => entries
                .iter()
                .for_each(|entry| self.in_entry(entry, help, is_in_variable)),
            Content::List(items) => items
                .iter()
                .for_each(|item| self.in_node(item, help, is_in_variable)),
            Content::Scalar(_) => {}
        }
    }

    /// A slip of the key, or its name under a longer or shorter prefix.
    fn is_near(&self, written: &str) -> bool {
        if written.len() < self.key.len().min(8) || written.len() > self.key.len() + 32 {
            return false;
        }
        let (written, key) = (written.to_lowercase(), self.key.to_lowercase());
        let is_slip = |a: &str, b: &str| {
            let a = a.strip_suffix('s').unwrap_or(a);
            a.len().abs_diff(b.len()) <= 1 && strsim::osa_distance(a, b) <= 1
        };
        let has_related_prefix = || {
            let ((prefix, name), (own_prefix, own_name)) =
                (written.rsplit_once('/')?, key.rsplit_once('/')?);
            let has = |long: &str, short: &str| {
                long.split(['.', '/'])
                    .any(|word| Some(word) == short.split('.').next())
            };
            Some(is_slip(name, own_name) && has(prefix, own_prefix))
        };
        is_slip(&written, &key) || has_related_prefix() == Some(true)
    }

    /// A tag under a key that is written twice is in the text, but not in the tree.
    fn overwritten(&mut self, class: &Document) {
        let text = class.source.slice(class.root.span);
        let starts: FxHashSet<u32> = self
            .accounted
            .iter()
            .flat_map(|span| [span.start, span.start + 1])
            .collect();
        let mut outline = None;
        for (offset, _) in text.match_indices(self.key) {
            let start = class.root.span.start as usize + offset;
            let (before, after) = (
                text[..offset].trim_end_matches(['"', '\'']),
                &text[offset + self.key.len()..],
            );
            let is_key = after
                .strip_prefix('s')
                .unwrap_or(after)
                .trim_start_matches(['"', '\''])
                .starts_with(':');
            if !is_key || starts.contains(&(start as u32)) {
                continue;
            }
            let is_comment = before
                .rsplit('\n')
                .next()
                .is_some_and(|line| line.contains('#'));
            if !is_comment
                && outline
                    .get_or_insert_with(|| Outline::of(&class.root))
                    .scalar_at(start)
                    .is_none()
            {
                let message = "a key that is written twice replaces this tag".to_owned();
                let span = Span::new(start, start + self.key.len());
                self.lost.push(LostTag {
                    span,
                    message,
                    help: "write that key once".to_owned(),
                });
            }
        }
    }
}

/// The schemas of the fields, items and values of a schema.
pub fn inner_schemas(schema: &Node) -> impl Iterator<Item = &Node> {
    let properties = schema
        .get("properties")
        .map_or(&[][..], Node::entries)
        .iter()
        .map(|entry| &entry.value);
    properties
        .chain(schema.get("items"))
        .chain(schema.get("additionalProperties"))
}

/// `scope: controlPlane` in any letter case. Other tools have a `scope` too, but with other values.
fn is_bare_tag(entry: &Entry) -> bool {
    let first = entry
        .value
        .items()
        .first()
        .unwrap_or(&entry.value)
        .as_str()
        .and_then(|text| text.split(',').next());
    ["scope", "scopes"]
        .iter()
        .any(|name| entry.key.eq_ignore_ascii_case(name))
        && first
            .is_some_and(|word| Tag::parse(word.trim()).is_some() && !placeholder::occurs_in(word))
}
