//! SimpleSchema, the short notation for a definition's inputs, turned into OpenAPI.

mod markers;
mod words;

use rustc_hash::FxHashMap;

use crate::limits;
use crate::text::Span;
use crate::value::{Map, Text, Value};
use crate::yaml::{Entry, Node};

pub const BUILT_IN: [&str; 5] = ["string", "integer", "boolean", "float", "object"];

/// Types that use one another can expand as aliases do. What lies beyond this many fields is taken as open.
const MAX_FIELDS: usize = 20_000;
/// kro's own limit on `[]` and `map[string]` in one type.
const MAX_WRAPPERS: usize = 16;

pub struct Fault<'a> {
    pub node: &'a Node,
    /// Within the node's text, or all of it.
    pub part: Option<Span>,
    pub kind: FaultKind,
    pub message: String,
}

pub enum FaultKind {
    Type,
    UnknownType(Text),
    /// The markers cannot be told apart.
    Syntax,
    Marker,
    UnknownMarker(Text),
    /// A default that parses, but breaks another marker.
    Default,
}

pub use markers::KEYS as MARKERS;

/// The OpenAPI schema of `spec`, and the faults of both it and the custom types.
pub fn convert<'a>(spec: Option<&'a Node>, types: &'a [Entry]) -> (Value, Vec<Fault<'a>>) {
    let custom = types
        .iter()
        .map(|entry| (entry.key.as_str(), Custom::Written(&entry.value)))
        .collect();
    let mut converter = Converter {
        custom,
        faults: Vec::new(),
        depth: 0,
    };
    for entry in types {
        converter.custom(&entry.key);
    }
    let built = match spec {
        Some(spec) if !spec.is_map() => converter.fault(
            spec,
            None,
            FaultKind::Type,
            "`spec` must be a mapping".into(),
        ),
        _ => converter.object(spec.map_or(&[], Node::entries)),
    };
    (built.keywords.into(), converter.faults)
}

/// The mapping that lists the fields of an object, which may be that of a custom type.
pub fn fields_of<'a>(declaration: &'a Node, types: &'a [Entry]) -> Option<&'a Node> {
    let named = |node: &&'a Node| {
        let name = node.as_str()?.split('|').next()?.trim();
        types
            .iter()
            .find(|entry| entry.key == name && !BUILT_IN.contains(&name))
            .map(|entry| &entry.value)
    };
    std::iter::successors(Some(declaration), named)
        .take(limits::DEPTH)
        .find(|node| node.is_map())
}

#[derive(Clone)]
struct Built {
    keywords: Map,
    required: bool,
    size: usize,
    depth: usize,
}

impl Built {
    fn of_type(name: &str) -> Built {
        Built {
            keywords: Map::from_iter([("type".into(), name.into())]),
            required: false,
            size: 1,
            depth: 1,
        }
    }

    fn with(mut self, keyword: &str, value: Value) -> Built {
        self.keywords.insert(keyword, value);
        self
    }

    /// Stands for what cannot be told. It fits everything and is never absent, so nothing more is said of it.
    fn unknown() -> Built {
        Built {
            keywords: Map::new(),
            required: true,
            size: 1,
            depth: 1,
        }
    }

    fn wrapped_in(self, kind: &str, keyword: &str) -> Built {
        Built {
            size: self.size + 1,
            depth: self.depth + 1,
            ..Built::of_type(kind)
        }
        .with(keyword, self.keywords.into())
    }
}

enum Custom<'a> {
    Written(&'a Node),
    InProgress,
    Done(Built),
}

struct Converter<'a> {
    custom: FxHashMap<&'a str, Custom<'a>>,
    faults: Vec<Fault<'a>>,
    depth: usize,
}

impl<'a> Converter<'a> {
    fn fault(
        &mut self,
        node: &'a Node,
        part: Option<Span>,
        kind: FaultKind,
        message: String,
    ) -> Built {
        self.faults.push(Fault {
            node,
            part,
            kind,
            message,
        });
        Built::unknown()
    }

    /// None if there is no such type, or if it is being built.
    fn custom(&mut self, name: &'a str) -> Option<Built> {
        let node = match self.custom.get(name)? {
            Custom::Written(node) => *node,
            Custom::InProgress => return None,
            Custom::Done(built) => return Some(built.clone()),
        };
        self.custom.insert(name, Custom::InProgress);
        let built = self.field(node);
        self.custom.insert(name, Custom::Done(built.clone()));
        Some(built)
    }

    fn field(&mut self, node: &'a Node) -> Built {
        if self.depth >= limits::DEPTH {
            return Built::unknown();
        }
        self.depth += 1;
        let built = match node.as_str() {
            Some(text) => self.field_text(node, text),
            None if node.is_map() => self.object(node.entries()),
            None => {
                let message = format!(
                    "a field must be a type or a mapping, but this is {}",
                    node.type_name()
                );
                self.fault(node, None, FaultKind::Type, message)
            }
        };
        self.depth -= 1;
        if built.depth > limits::DEPTH {
            Built::unknown()
        } else {
            built
        }
    }

    fn object(&mut self, entries: &'a [Entry]) -> Built {
        let mut object = Built::of_type("object");
        let (mut properties, mut required, mut has_default) = (Vec::new(), Vec::new(), false);
        let mut is_faulty = false;
        for entry in entries {
            let earlier_faults = self.faults.len();
            let field = Some(self.field(&entry.value))
                .filter(|field| object.size + field.size <= MAX_FIELDS);
            let field = field.unwrap_or_else(Built::unknown);
            is_faulty |= self.faults.len() > earlier_faults || !field.keywords.contains("type");
            has_default |= field.keywords.contains("default");
            required.extend(field.required.then(|| Value::Str(entry.key.clone())));
            object.size += field.size;
            object.depth = object.depth.max(field.depth + 1);
            properties.push((entry.key.clone(), field.keywords.into()));
        }
        // Whether an object with a faulty field can be absent is not known.
        if (has_default && required.is_empty()) || is_faulty {
            object = object.with("default", Map::new().into());
        }
        object
            .with("properties", Value::map(properties))
            .with("required", Value::list(required))
    }

    fn field_text(&mut self, node: &'a Node, text: &'a str) -> Built {
        let written_type = text.split('|').next().unwrap_or_default();
        let mut built = self.named_type(node, written_type.trim_end(), 0, 0);
        if written_type.len() < text.len()
            && let Err(fault) = markers::apply(&mut built, node, text, written_type.len() + 1)
        {
            built.required |= !matches!(fault.kind, FaultKind::Default);
            self.faults.push(fault);
        } else if written_type.trim_start().starts_with("[]")
            && built.size <= markers::MAX_FIELDS
            && markers::loses_old_values(&built.keywords)
        {
            let message = "an item has a field that is immutable or reads `oldSelf`, so the list needs `listType=map`";
            self.faults.push(Fault {
                node,
                part: None,
                kind: FaultKind::Marker,
                message: message.to_owned(),
            });
        }
        built
    }

    /// The type that stands in `text` from `start` on.
    fn named_type(
        &mut self,
        node: &'a Node,
        text: &'a str,
        start: usize,
        wrappers: usize,
    ) -> Built {
        let name = text[start..].trim_start();
        let start = text.len() - name.len();
        let (kind, message) = match name {
            _ if wrappers > MAX_WRAPPERS => (
                FaultKind::Type,
                format!("a type may nest only {MAX_WRAPPERS} deep"),
            ),
            "" => (FaultKind::Type, "the name of a type is missing".to_owned()),
            "string" | "integer" | "boolean" => return Built::of_type(name),
            "float" => return Built::of_type("number"),
            "object" => {
                return Built::of_type(name)
                    .with("x-kubernetes-preserve-unknown-fields", Value::Bool(true));
            }
            _ if name.starts_with("[]") => {
                return self
                    .named_type(node, text, start + "[]".len(), wrappers + 1)
                    .wrapped_in("array", "items");
            }
            _ if name.starts_with("map[string]") => {
                let values = self.named_type(node, text, start + "map[string]".len(), wrappers + 1);
                return values.wrapped_in("object", "additionalProperties");
            }
            _ if name.starts_with("map[") => (
                FaultKind::Type,
                "the keys of a map must be of type `string`".to_owned(),
            ),
            _ => match self.custom(name) {
                Some(built) => return built,
                None if self.custom.contains_key(name) => (
                    FaultKind::Type,
                    format!("the type `{name}` contains itself"),
                ),
                None => (
                    FaultKind::UnknownType(name.into()),
                    format!("there is no type `{name}`"),
                ),
            },
        };
        self.fault(
            node,
            (!name.is_empty()).then(|| Span::new(start, text.len())),
            kind,
            message,
        )
    }
}
