//! A Kubernetes object together with its text, either parsed or waiting to be parsed.

use std::sync::Arc;

use super::address;
use super::load_error::LoadError;
use crate::finding::fix::Edit;
use crate::text::{Location, Source, Span};
use crate::value::{TextMode, Value};
use crate::yaml::edit::FieldEdit;
use crate::yaml::{self, Node};

/// One Kubernetes object.
#[derive(Clone, Debug)]
pub struct Document {
    pub source: Arc<Source>,
    pub root: Node,
    /// Whether the object is an item of a list, so that `source` has other objects too.
    pub is_item: bool,
}

impl Document {
    /// Creates a document for an object that is in no file.
    pub fn generated(name: &str, object: &Value, text_mode: TextMode) -> Option<Document> {
        let text = yaml::emit::to_string(object);
        let root = yaml::parse_document_as(&text, text_mode).ok()?.root;
        Some(Document {
            source: Source::new(name.into(), 1, text).into(),
            root,
            is_item: false,
        })
    }

    /// Whether `${NAME}` in the object is a placeholder or plain text.
    pub fn text_mode(&self) -> TextMode {
        self.root.text_mode
    }

    pub fn kind(&self) -> &str {
        self.root.str_at(&["kind"]).unwrap_or_default()
    }

    pub fn api_version(&self) -> &str {
        self.root.str_at(&["apiVersion"]).unwrap_or_default()
    }

    pub fn group(&self) -> &str {
        let (group, _version) = self.api_version().split_once('/').unwrap_or_default();
        group
    }

    pub fn name(&self) -> &str {
        self.root.str_at(&["metadata", "name"]).unwrap_or_default()
    }

    pub fn namespace(&self) -> Option<&str> {
        self.root
            .str_at(&["metadata", "namespace"])
            .filter(|namespace| !namespace.is_empty())
    }

    /// The value of a top-level field, for comparing copies.
    pub fn part(&self, key: &str) -> Value {
        self.root.get(key).map(Node::to_value).unwrap_or_default()
    }

    /// Returns the source if it can be edited: it has only this object, exactly as the file does.
    pub fn editable(&self) -> Option<&Arc<Source>> {
        (!self.is_item && self.source.matches_file()).then_some(&self.source)
    }

    /// Turns an edit of one of the object's fields into an edit of its file.
    pub fn edit(&self, edit: FieldEdit) -> Edit {
        Edit::Field {
            source: self.source.clone(),
            item: self.is_item.then(|| self.root.clone()),
            edit,
        }
    }

    pub fn locate(&self, span: Span) -> Location {
        self.source.locate(span)
    }

    /// The location of the object's name, or of its kind if it has no name.
    pub fn location(&self) -> Location {
        let name = self.root.at(&["metadata", "name"]);
        let node = name.or(self.root.get("kind")).unwrap_or(&self.root);
        self.locate(node.span)
    }
}

/// An object that is kept as text, which takes far less memory than its tree.
pub struct UnparsedDocument {
    source: Arc<Source>,
    /// The tree is kept only for an item of a list, whose text has other objects too.
    root: Option<Node>,
    text_mode: TextMode,
}

impl UnparsedDocument {
    pub(super) fn new(document: Document) -> UnparsedDocument {
        UnparsedDocument {
            text_mode: document.text_mode(),
            source: document.source,
            root: document.is_item.then_some(document.root),
        }
    }

    pub fn file(&self) -> &str {
        &self.source.file
    }

    /// Returns the error in the text, if it does not parse.
    pub fn syntax_error(&self) -> Option<LoadError> {
        let error = yaml::parse_document_as(&self.source.text, self.text_mode).err()?;
        Some(LoadError::Broken {
            location: self.source.locate(error.span),
            message: error.message,
            lost: 1,
        })
    }

    pub fn has_text_of(&self, other: &Document) -> bool {
        self.root.is_none() && !other.is_item && self.source.text == other.source.text
    }

    /// Like [`UnparsedDocument::document`], but reuses the tree of `other` if the texts are equal.
    pub fn document_beside(&self, other: &Document) -> Option<Document> {
        if self.has_text_of(other) {
            return Some(Document {
                source: self.addressed_source(&other.root),
                ..other.clone()
            });
        }
        self.document()
    }

    /// Parses the object. Returns `None` if its text is not valid YAML.
    pub fn document(&self) -> Option<Document> {
        let root = match &self.root {
            Some(root) => root.clone(),
            None => {
                yaml::parse_document_as(&self.source.text, self.text_mode)
                    .ok()?
                    .root
            }
        };
        Some(Document {
            source: self.addressed_source(&root),
            root,
            is_item: self.root.is_some(),
        })
    }

    /// Addresses need the whole tree, of which only the head may have been parsed so far.
    fn addressed_source(&self, root: &Node) -> Arc<Source> {
        let source = &self.source;
        if self.root.is_some() || !source.matches_file() {
            return source.clone();
        }
        let copy = Source::new(source.file.clone(), source.first_line, source.text.clone());
        let resolver = address::resolver(vec![root.clone()]);
        Arc::new(
            copy.with_indent(source.indent)
                .with_address_resolver(resolver),
        )
    }
}
