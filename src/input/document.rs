//! A parsed object together with its text.

use std::sync::Arc;

use super::{LoadError, address};
use crate::finding::fix::Edit;
use crate::text::{Location, Source, Span};
use crate::value::Value;
use crate::yaml::Node;
use crate::yaml::edit::FieldEdit;

/// One Kubernetes object.
#[derive(Clone, Debug)]
pub struct Document {
    pub source: Arc<Source>,
    pub root: Node,
    /// Whether it is an item of a list, and so not all of its text.
    pub is_item: bool,
}

impl Document {
    /// An object that no file holds.
    pub fn generated(name: &str, object: &Value) -> Option<Document> {
        let text = crate::yaml::emit::to_string(object);
        let root = crate::yaml::parse_document(&text).ok()?.root;
        Some(Document {
            source: Source::new(name.into(), 1, text).into(),
            root,
            is_item: false,
        })
    }

    pub fn kind(&self) -> &str {
        self.root.str_at(&["kind"]).unwrap_or_default()
    }

    pub fn api_version(&self) -> &str {
        self.root.str_at(&["apiVersion"]).unwrap_or_default()
    }

    pub fn group(&self) -> &str {
        self.api_version()
            .split_once('/')
            .map_or("", |(group, _)| group)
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

    /// Its text, if that is all of this object and just as its file has it.
    pub fn editable(&self) -> Option<&Arc<Source>> {
        Some(&self.source).filter(|source| !self.is_item && source.matches_file())
    }

    /// An edit of one of its fields.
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

    /// The object's name, or failing that its kind.
    pub fn location(&self) -> Location {
        self.locate(
            self.root
                .at(&["metadata", "name"])
                .or(self.root.get("kind"))
                .unwrap_or(&self.root)
                .span,
        )
    }
}

/// A document that takes little memory until it is needed again.
pub struct UnparsedDocument {
    source: Arc<Source>,
    /// Kept only where the text holds more than this object.
    root: Option<Node>,
}

impl UnparsedDocument {
    pub(super) fn new(document: Document) -> UnparsedDocument {
        UnparsedDocument {
            source: document.source,
            root: document.is_item.then_some(document.root),
        }
    }

    pub fn file(&self) -> &str {
        &self.source.file
    }

    /// Why its text does not parse, if it does not.
    pub fn syntax_error(&self) -> Option<LoadError> {
        let error = crate::yaml::parse_document(&self.source.text).err()?;
        Some(LoadError::Broken {
            location: self.source.locate(error.span),
            message: error.message,
            lost: 1,
        })
    }

    pub fn has_text_of(&self, other: &Document) -> bool {
        self.root.is_none() && !other.is_item && self.source.text == other.source.text
    }

    /// The same as [`UnparsedDocument::document`], which need not be parsed again if another document has its text.
    pub fn document_beside(&self, other: &Document) -> Option<Document> {
        if self.has_text_of(other) {
            return Some(Document {
                source: self.addressed_source(&other.root),
                ..other.clone()
            });
        }
        self.document()
    }

    pub fn document(&self) -> Option<Document> {
        let root = self
            .root
            .clone()
            .or_else(|| Some(crate::yaml::parse_document(&self.source.text).ok()?.root))?;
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
        let objects = [root.clone()];
        let copy = Source::new(source.file.clone(), source.first_line, source.text.clone());
        let addresser = Box::new(move |span| address::of(&objects, span));
        Arc::new(
            copy.with_indent(source.indent)
                .with_address_resolver(addresser),
        )
    }
}
