//! Turns the bytes of one document into objects. Both passes read through this.

use std::sync::Arc;

use memchr::memchr_iter;

use crate::finding::Secrets;
use crate::input::document::Document;
use crate::input::file::{File, Origin};
use crate::input::kinds::{Kinds, is_list};
use crate::input::load_error::LoadError;
use crate::input::split::Chunk;
use crate::input::substitute::Substitutions;
use crate::input::templated::Templating;
use crate::input::{address, near_miss, operations};
use crate::text::{Source, Span};
use crate::value::TextMode;
use crate::yaml::{self, Content, Node, ParsedDocument, SyntaxError};

/// How much of an object is parsed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Whole,
    /// Only `apiVersion`, `kind` and `metadata` are needed. The source still has the whole text.
    Head,
}

/// The settings that turn text into objects.
#[derive(Clone, Copy)]
pub struct ObjectReader<'a> {
    pub kinds: &'a Kinds,
    pub substitutions: Option<&'a Substitutions>,
    pub text_mode: TextMode,
    pub secrets: &'a Secrets,
    pub has_addresses: bool,
}

/// A problem with the text that the YAML parser would miss, or blame on something else.
#[derive(Debug, thiserror::Error)]
enum TextProblem {
    #[error("this byte is not UTF-8; save the file as UTF-8")]
    InvalidUtf8,
    #[error("a line ends in CR alone; save the file with LF or CRLF")]
    BareCarriageReturn,
    #[error("this is a no-break space (U+00A0), but YAML needs a plain space here")]
    NoBreakSpace,
    #[error("clusterctl cannot parse this `${{`; write `$${{` if it is meant for a shell")]
    MalformedPlaceholder,
}

impl TextProblem {
    fn at(self, span: Span) -> SyntaxError {
        SyntaxError {
            span,
            message: self.to_string(),
        }
    }
}

impl ObjectReader<'_> {
    /// Returns the objects of one document: the document itself, or the items of its list.
    pub fn objects(
        &self,
        file: &File,
        chunk: &Chunk,
        depth: Depth,
        load_errors: &mut Vec<LoadError>,
    ) -> Vec<Document> {
        let invalid_byte = str::from_utf8(chunk.bytes).err();
        let invalid_byte = invalid_byte.map(|error| error.valid_up_to());
        let mut source = chunk.source(&file.name);
        if invalid_byte.is_none() {
            let Some(substituted) = self.substitute(chunk, source, load_errors) else {
                return Vec::new();
            };
            source = substituted;
        }

        let mut head = None;
        if depth == Depth::Head && invalid_byte.is_none() && !self.needs_tree(file, &source) {
            head = parse_head(&source.text, self.text_mode);
        }
        let is_whole = head.is_none();
        let parsed = match head {
            Some(head) => Ok(head),
            None => parse(&source.text, invalid_byte, self.text_mode),
        };

        if let Origin::Built(output) = &file.origin {
            let root = parsed.as_ref().ok().map(|parsed| parsed.root.clone());
            source = source.with_origin_resolver(output.source_map.tracer(root));
        }
        let parsed = match parsed {
            Ok(parsed) => parsed,
            Err(error) => {
                load_errors.extend(self.syntax_error(file, chunk, &source, error));
                return Vec::new();
            }
        };

        let mut roots = Vec::new();
        unpack_lists(&parsed.root, None, &mut roots);
        if self.has_addresses && is_whole {
            source = source.with_address_resolver(address::resolver(roots.clone()));
        }
        if !parsed.duplicate_keys.is_empty() {
            self.report_duplicate_keys(chunk, &parsed, &source, load_errors);
        }
        self.documents(roots, parsed.root.span, source, load_errors)
    }

    /// Fills in the placeholders. Returns `None` if clusterctl would reject the document.
    fn substitute(
        &self,
        chunk: &Chunk,
        mut source: Source,
        load_errors: &mut Vec<LoadError>,
    ) -> Option<Source> {
        let Some(substitutions) = self.substitutions else {
            return Some(source);
        };
        let kind = chunk.sniff("kind");
        if kind.is_some_and(|kind| self.kinds.verbatim.contains(&kind)) {
            return Some(source);
        }

        if let Some(span) = operations::first_malformed(&source.text) {
            let kinds = self.kinds.named_in(chunk);
            if !kinds.is_empty() {
                load_errors.push(LoadError::Broken {
                    location: source.locate(span),
                    message: TextProblem::MalformedPlaceholder.to_string(),
                    lost: self.kinds.count_checked(&kinds),
                });
                return None;
            }
        }

        let (text, map) = substitutions.apply(source.text, self.secrets);
        source.text = text;
        Some(source.with_substitution_map(map))
    }

    /// Whether locations in a document can only be found from its whole tree.
    fn needs_tree(&self, file: &File, source: &Source) -> bool {
        // `UnparsedDocument` adds addresses later, but only to a text that is as its file has it.
        file.is_built() || (self.has_addresses && !source.matches_file())
    }

    /// The error to report for a document that does not parse, if it has a supported kind.
    fn syntax_error(
        &self,
        file: &File,
        chunk: &Chunk,
        source: &Source,
        error: SyntaxError,
    ) -> Option<LoadError> {
        let kinds = self.kinds.named_in(chunk);
        if kinds.is_empty() {
            return None;
        }
        let location = source.locate(error.span);
        let lost = self.kinds.count_checked(&kinds);

        // The first pass recognizes the templates of all other kinds. An instance is parsed only
        // later, and is often filled in by a tool that varscope does not know.
        let is_instance = kinds.iter().all(|kind| self.kinds.is_defined(kind));
        if is_instance && file.is_on_disk() && chunk.mentions("{{") {
            return Some(LoadError::Templated {
                tool: Templating::Helm,
                location,
                lost,
            });
        }
        Some(LoadError::Broken {
            location,
            message: error.message,
            lost,
        })
    }

    fn report_duplicate_keys(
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

        // Two objects with no `---` between them repeat several keys, but that is one problem.
        let kind_key = parsed.root.entry("kind").map(|entry| entry.key_span);
        let mut duplicates = parsed.duplicate_keys.iter();
        if let Some(&(first, second)) = duplicates.find(|(_, winner)| Some(*winner) == kind_key) {
            let from_first = Chunk {
                bytes: &source.text.as_bytes()[first.start as usize..],
                ..*chunk
            };
            let lost_kind = from_first.words_after("kind").next();
            let lost_kind = lost_kind.filter(|kind| kinds.contains(kind));
            load_errors.push(LoadError::Merged {
                first: source.locate(first),
                second: source.locate(second),
                lost: self.kinds.count_checked(lost_kind.as_slice()),
            });
            return;
        }

        for &(overridden, winner) in &parsed.duplicate_keys {
            load_errors.push(LoadError::DuplicateKey {
                overridden: source.locate(overridden),
                winner: source.locate(winner),
            });
        }
    }

    /// Makes a document of each root whose header is correct, and reports the others.
    fn documents(
        &self,
        roots: Vec<Node>,
        whole_span: Span,
        source: Source,
        load_errors: &mut Vec<LoadError>,
    ) -> Vec<Document> {
        let source = Arc::new(source);
        let mut documents = Vec::with_capacity(roots.len());
        for root in roots {
            let mut signatures = self.kinds.checked.iter();
            match signatures.find_map(|signature| signature.near_miss(&root)) {
                Some(problem) => load_errors.push(LoadError::NearMiss {
                    location: source.locate(problem.span_in(&root)),
                    problem,
                }),
                None => documents.push(Document {
                    source: source.clone(),
                    is_item: root.span != whole_span,
                    root,
                }),
            }
        }
        documents
    }
}

/// Parses a document. `invalid_byte` is the offset of its first byte that was not UTF-8.
fn parse(
    text: &str,
    invalid_byte: Option<usize>,
    text_mode: TextMode,
) -> Result<ParsedDocument, SyntaxError> {
    if let Some(offset) = invalid_byte {
        let end = offset + char::REPLACEMENT_CHARACTER.len_utf8();
        return Err(TextProblem::InvalidUtf8.at(Span::new(offset, end)));
    }

    // kubectl, too, sees only the first document of a file whose lines end in CR.
    for offset in memchr_iter(b'\r', text.as_bytes()) {
        if text[offset + 1..].starts_with("---") {
            return Err(TextProblem::BareCarriageReturn.at(Span::new(offset, offset + 3)));
        }
    }

    let parsed = yaml::parse_document_as(text, text_mode);
    let root = parsed.as_ref().ok().map(|parsed| &parsed.root);
    match near_miss::no_break_space(text, root) {
        Some(span) => Err(TextProblem::NoBreakSpace.at(span)),
        None => parsed,
    }
}

/// Parses the text before `spec`, if that is enough to identify the object.
fn parse_head(text: &str, text_mode: TextMode) -> Option<ParsedDocument> {
    let (head, rest) = text.split_at(text.find("\nspec:")? + 1);
    let parsed = yaml::parse_document_as(head, text_mode).ok()?;

    let root = &parsed.root;
    let is_identified = !is_list(root.str_at(&["kind"])?)
        && root.get("apiVersion").is_some()
        && root.get("metadata").is_some()
        && !rest.contains("\nmetadata");
    is_identified.then_some(parsed)
}

/// Adds the objects in `node` to `objects`. `list` is the list object that contains `node`.
fn unpack_lists(node: &Node, list: Option<&Node>, objects: &mut Vec<Node>) {
    match &node.content {
        Content::List(items) => {
            for item in items.iter() {
                unpack_lists(item, list, objects);
            }
        }
        Content::Map(_) if node.str_at(&["kind"]).is_some_and(is_list) => {
            if let Some(items) = node.get("items") {
                unpack_lists(items, Some(node), objects);
            }
        }
        Content::Map(_) => {
            let mut object = node.clone();
            if let Some(list) = list {
                inherit_header(&mut object, list);
            }
            objects.push(object);
        }
        Content::Scalar(_) => {}
    }
}

/// The API server leaves `apiVersion` and `kind` out of the items of a list such as `ClusterList`.
fn inherit_header(item: &mut Node, list: &Node) {
    let list_kind = list.str_at(&["kind"]).unwrap_or_default();
    let kind = list_kind.strip_suffix("List").unwrap_or_default();
    if kind.is_empty() {
        return;
    }

    let span = item.head_span();
    if item.get("apiVersion").is_none() {
        let api_version = list.str_at(&["apiVersion"]).unwrap_or_default();
        item.set("apiVersion", Node::from_value(&api_version.into(), span));
    }
    if item.get("kind").is_none() {
        item.set("kind", Node::from_value(&kind.into(), span));
    }
}
