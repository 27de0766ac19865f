//! What a Composition writes into one object, as a tree of fields. A `base` with its patches, a
//! document of a template and a manifest all have this form, so one check serves them all.

use indexmap::IndexMap;

use crate::schema::SchemaType;
use crate::text::Span;
use crate::value::{Step, Text, Value, placeholder};
use crate::yaml::Node;

/// The steps of a written path beyond this many are not recorded.
const MAX_PATH_LENGTH: usize = 64;

/// An object, or a field at any depth within it.
#[derive(Clone, Default)]
pub struct Body {
    /// Where the field is first named.
    pub key_span: Span,
    /// The values that the field is given. A template can have one in each branch.
    pub values: Vec<Written>,
    /// The fields or items within it. [`Step::Any`] stands for a computed key, for a wildcard, and
    /// for all the list items of a template.
    pub children: IndexMap<Step, Body>,
    /// Whether a template may put the field elsewhere than its indentation suggests.
    pub is_doubtful: bool,
}

/// A value of a field, with its position.
#[derive(Clone)]
pub struct Written {
    pub span: Span,
    pub content: Content,
}

/// What is known about a value.
#[derive(Clone)]
pub enum Content {
    /// A scalar that is written out.
    Literal(Value),
    /// A list or an object that is written out. Its parts are the field's children.
    Collection(SchemaType),
    /// A value that a patch, an action or a placeholder supplies.
    Computed(SchemaType),
}

impl Body {
    /// Converts a YAML value, which is named at `key_span`.
    pub fn from_node(node: &Node, key_span: Span) -> Body {
        let mut body = Body::named_at(key_span);
        match node.scalar() {
            Some(_) if node.is_unknown() => body.add_computed(node.span),
            Some(value) => body.add_value(node.span, Content::Literal(value.clone())),
            None if node.is_list() => {
                body.add_value(key_span, Content::Collection(SchemaType::Array));
            }
            None => body.add_value(key_span, Content::Collection(SchemaType::Object)),
        }

        for (index, item) in node.items().iter().enumerate() {
            let child = Body::from_node(item, item.head_span());
            body.children.insert(Step::Index(index), child);
        }
        for entry in node.entries() {
            let step = if placeholder::occurs_in(&entry.key) {
                Step::Any
            } else {
                Step::Key(entry.key.clone())
            };
            let child = Body::from_node(&entry.value, entry.key_span);
            body.children.insert(step, child);
        }
        body
    }

    pub fn named_at(key_span: Span) -> Body {
        Body {
            key_span,
            ..Body::default()
        }
    }

    /// Returns the field at `path`, and adds it and the objects around it if they are absent.
    /// `span_of` gives the position of each step.
    pub fn insert(&mut self, path: &[Step], span_of: impl Fn(usize) -> Span) -> &mut Body {
        let mut field = self;
        for (position, step) in path.iter().enumerate().take(MAX_PATH_LENGTH) {
            let child = field.children.entry(step.clone());
            field = child.or_insert_with(|| Body::named_at(span_of(position)));
        }
        field
    }

    pub fn add_value(&mut self, span: Span, content: Content) {
        self.values.push(Written { span, content });
    }

    /// Adds a value of which nothing is known.
    pub fn add_computed(&mut self, span: Span) {
        self.add_value(span, Content::Computed(SchemaType::Unknown));
    }

    /// Replaces the field with the value of a patch. What a base has there is only a stand-in.
    pub fn overwrite(&mut self, span: Span) {
        self.values.clear();
        self.children.clear();
        self.add_computed(span);
    }

    /// Returns the field at `keys`.
    pub fn at(&self, keys: &[&str]) -> Option<&Body> {
        let mut field = self;
        for &key in keys {
            field = field.children.get(&Step::Key(key.into()))?;
        }
        Some(field)
    }

    /// Returns the string at `keys`, if it is the same for every XR and is not empty.
    pub fn literal(&self, keys: &[&str]) -> Option<&Text> {
        let [only] = &self.at(keys)?.values[..] else {
            return None;
        };
        match &only.content {
            Content::Literal(Value::Str(text)) if !text.is_empty() => Some(text),
            _ => None,
        }
    }

    /// Returns the fields whose keys are written out.
    pub fn fields(&self) -> impl Iterator<Item = (&Text, &Body)> {
        self.children.iter().filter_map(|(step, child)| match step {
            Step::Key(key) => Some((key, child)),
            Step::Index(_) | Step::Any => None,
        })
    }

    /// Returns whether the value may have other fields than [`Body::fields`].
    pub fn is_open(&self) -> bool {
        let is_computed = |written: &Written| matches!(written.content, Content::Computed(_));
        self.children.contains_key(&Step::Any) || self.values.iter().any(is_computed)
    }
}
