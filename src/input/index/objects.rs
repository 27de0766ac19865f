//! Turns the bytes of one document into objects.

use std::sync::Arc;

use super::kinds::is_list;
use super::{Index, LoadError};
use crate::input::files::{File, Origin};
use crate::input::split::Chunk;
use crate::input::{Document, Templating, address, near_miss, operations};
use crate::text::{Source, Span};
use crate::yaml::{self, Content, Node, ParsedDocument, SyntaxError};

/// How much of an object its `root` must hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    Whole,
    /// Its type and `metadata`. Its `source` still has all of its text.
    Head,
}

impl Index {
    /// The objects of one document: itself, or the items of a list.
    pub(super) fn objects(
        &self,
        file: &File,
        chunk: &Chunk,
        depth: Depth,
        load_errors: &mut Vec<LoadError>,
    ) -> Vec<Document> {
        let invalid_from = std::str::from_utf8(chunk.bytes)
            .err()
            .map(|error| error.valid_up_to());
        let is_verbatim = || {
            chunk
                .sniff("kind")
                .is_some_and(|kind| self.kinds.verbatim.contains(&kind))
        };
        let mut source = chunk.source(&file.name);
        if let Some(substitutions) = self
            .substitutions
            .as_ref()
            .filter(|_| invalid_from.is_none() && !is_verbatim())
        {
            let kinds = || self.kinds.named_in(chunk);
            if let Some(span) =
                operations::first_malformed(&source.text).filter(|_| !kinds().is_empty())
            {
                let message =
                    "clusterctl cannot parse this `${`; write `$${` for one that is meant for a shell".to_owned();
                load_errors.push(LoadError::Broken {
                    location: source.locate(span),
                    message,
                    lost: self.kinds.count_checked(&kinds()),
                });
                return Vec::new();
            }
            let (text, rewrite) =
                substitutions.apply(std::mem::take(&mut source.text), &self.secrets);
            source.text = text;
            source = source.with_substitution_map(rewrite);
        }

        // To trace a position to another file takes the whole tree. So does an address, but
        // `UnparsedDocument` adds those later to a text that is as its file has it.
        let is_traced = matches!(file.origin, Origin::Built(_))
            || (self.has_addresses && !source.matches_file());
        let head = (depth == Depth::Head && !is_traced && invalid_from.is_none())
            .then(|| parse_head(&source.text));
        let head = head.flatten();
        let is_whole = head.is_none();
        let parsed = head.map_or_else(|| parse(&source.text, invalid_from), Ok);
        if let Origin::Built(output) = &file.origin {
            let root = parsed.as_ref().ok().map(|parsed| parsed.root.clone());
            source = source.with_origin_resolver(output.source_map.tracer(root));
        }
        let parsed = match parsed {
            Ok(parsed) => parsed,
            Err(error) => {
                let kinds = self.kinds.named_in(chunk);
                if !kinds.is_empty() {
                    let (location, lost) =
                        (source.locate(error.span), self.kinds.count_checked(&kinds));
                    // The first pass recognises the templates of all other kinds. An instance is
                    // parsed only later, and is often filled in by a tool that we do not know.
                    let is_instance = kinds
                        .iter()
                        .all(|kind| self.kinds.groups_of(kind).next().is_some());
                    if is_instance && file.is_on_disk() && chunk.mentions("{{") {
                        let tool = Templating::Helm;
                        load_errors.push(LoadError::Templated {
                            tool,
                            location,
                            lost,
                        });
                    } else {
                        let message = error.message;
                        load_errors.push(LoadError::Broken {
                            location,
                            message,
                            lost,
                        });
                    }
                }
                return Vec::new();
            }
        };

        let mut roots = Vec::new();
        unpack(&parsed.root, None, &mut roots);
        if self.has_addresses && is_whole {
            let objects = roots.clone();
            source =
                source.with_address_resolver(Box::new(move |span| address::of(&objects, span)));
        }
        if !parsed.duplicate_keys.is_empty() {
            self.report_duplicates(chunk, &parsed, &source, load_errors);
        }
        roots.retain(|root| {
            let Some(miss) = self
                .kinds
                .checked
                .iter()
                .find_map(|known| known.near_miss(root))
            else {
                return true;
            };
            let near_miss::NearMiss {
                span,
                message,
                replacement,
                is_certain,
            } = miss;
            load_errors.push(LoadError::NearMiss {
                location: source.locate(span),
                message,
                replacement,
                is_certain,
            });
            false
        });
        let source = Arc::new(source);
        roots
            .into_iter()
            .map(|root| Document {
                source: source.clone(),
                is_item: root.span != parsed.root.span,
                root,
            })
            .collect()
    }

    fn report_duplicates(
        &self,
        chunk: &Chunk,
        parsed: &ParsedDocument,
        source: &Source,
        load_errors: &mut Vec<LoadError>,
    ) {
        let kinds = self.kinds.named_in(chunk);
        if kinds.is_empty() {
            return;
        }
        // Two objects without a `---` between them repeat several keys, which is one fault.
        let header = parsed.root.entry("kind").map(|entry| entry.key_span);
        if let Some(&(lost, kept)) = parsed
            .duplicate_keys
            .iter()
            .find(|(_, kept)| Some(*kept) == header)
        {
            let first = Chunk {
                bytes: &source.text.as_bytes()[lost.start as usize..],
                ..*chunk
            };
            let first = first
                .words_after("kind")
                .next()
                .filter(|kind| kinds.contains(kind));
            let lost_objects = self.kinds.count_checked(first.as_slice());
            return load_errors.push(LoadError::Merged {
                first: source.locate(lost),
                second: source.locate(kept),
                lost: lost_objects,
            });
        }
        for &(lost, kept) in &parsed.duplicate_keys {
            load_errors.push(LoadError::DuplicateKey {
                lost: source.locate(lost),
                kept: source.locate(kept),
            });
        }
    }
}

/// Names the causes that the parser would blame on something else, or pass over.
fn parse(text: &str, invalid_from: Option<usize>) -> Result<ParsedDocument, SyntaxError> {
    let fault = |span, cause: &str| {
        Err(SyntaxError {
            span,
            message: cause.to_owned(),
        })
    };
    if let Some(offset) = invalid_from {
        return fault(
            Span::new(offset, offset + 3),
            "this byte is not UTF-8; save the file as UTF-8",
        );
    }
    // kubectl, too, sees only the first document of such a file.
    if let Some(offset) =
        memchr::memchr_iter(b'\r', text.as_bytes()).find(|at| text[at + 1..].starts_with("---"))
    {
        return fault(
            Span::new(offset, offset + 3),
            "a line ends in CR alone; save the file with LF or CRLF",
        );
    }
    let parsed = yaml::parse_document(text);
    match near_miss::no_break_space(text, parsed.as_ref().ok().map(|parsed| &parsed.root)) {
        Some(span) => fault(
            span,
            "this is a no-break space (U+00A0), where YAML needs a plain one",
        ),
        None => parsed,
    }
}

/// All before `spec`, if that tells which object it is.
fn parse_head(text: &str) -> Option<ParsedDocument> {
    let (head, rest) = text.split_at(text.find("\nspec:")? + 1);
    let parsed = yaml::parse_document(head).ok()?;
    let has = |key| parsed.root.get(key).is_some();
    let is_object = parsed
        .root
        .str_at(&["kind"])
        .is_some_and(|kind| !is_list(kind));
    (is_object && has("apiVersion") && has("metadata") && !rest.contains("\nmetadata"))
        .then_some(parsed)
}

/// `list` is the list that `node` is in. The items of a `ClusterList` may leave their header to it.
fn unpack(node: &Node, list: Option<&Node>, found: &mut Vec<Node>) {
    match &node.content {
        Content::List(items) => items.iter().for_each(|item| unpack(item, list, found)),
        Content::Map(_) if node.str_at(&["kind"]).is_some_and(is_list) => {
            node.get("items")
                .into_iter()
                .for_each(|items| unpack(items, Some(node), found));
        }
        Content::Map(_) => {
            let mut object = node.clone();
            let kind = list
                .and_then(|list| list.str_at(&["kind"])?.strip_suffix("List"))
                .unwrap_or_default();
            let api_version = list
                .and_then(|list| list.str_at(&["apiVersion"]))
                .unwrap_or_default();
            let start = node
                .entries()
                .first()
                .map_or(node.span, |entry| entry.key_span);
            for (key, value) in [("apiVersion", api_version), ("kind", kind)] {
                if !kind.is_empty() && node.get(key).is_none() {
                    object.set(key, Node::from_value(&value.into(), start));
                }
            }
            found.push(object);
        }
        Content::Scalar(_) => {}
    }
}
