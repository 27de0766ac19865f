//! A class's variables, from its spec, its status and its scopes annotation.

use std::sync::Arc;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::fields::{Fields, Word};
use super::lost_tags::LostTag;
use super::{Place, Scope, Spelling, SpellingKind, Tag, VariableId};
use crate::input::Document;
use crate::schema::{Schema, Validator};
use crate::text::{Source, Span};
use crate::value::{Step, Text, Value, placeholder};
use crate::yaml::{self, Node};

pub struct Variable {
    pub name: Word,
    pub required: bool,
    pub schema: Arc<Schema>,
    pub validator: Validator,
    /// The value of a Cluster that sets none, with the defaults inside it filled in.
    pub default: Option<Value>,
    /// Its entry in `spec.variables`, which is what lets inline patches see it.
    pub inline: Option<Node>,
    /// The external patches that define it, as far as the class's status says.
    pub defined_by: Vec<Text>,
    pub spellings: Vec<Spelling>,
    /// `None` when it has no tag, or one that is faulty or unknown.
    pub scope: Option<Scope>,
}

impl Variable {
    fn new(name: Word, required: bool, schema: Option<&Node>) -> Variable {
        let schema = Arc::new(schema.map_or_else(
            || Schema::from_value(&Value::Null, None),
            Schema::of_variable,
        ));
        let validator = Validator::new(schema.clone());
        let mut default = schema.default.clone();
        default
            .iter_mut()
            .for_each(|value| schema.apply_defaults(value));
        Variable {
            name,
            required,
            schema,
            validator,
            default,
            inline: None,
            defined_by: Vec::new(),
            spellings: Vec::new(),
            scope: None,
        }
    }

    pub fn schema_node(&self) -> Option<&Node> {
        self.inline.as_ref()?.at(&["schema", "openAPIV3Schema"])
    }

    /// Where the field at `steps` is declared, or the nearest one around it.
    pub fn declaration_of(&self, steps: &[Step]) -> Span {
        let (mut span, mut schema) = (self.name.span, self.schema_node());
        for step in steps {
            let property = schema.and_then(|schema| schema.get("properties")?.entry(step.key()?));
            span = property.map_or(span, |entry| entry.key_span);
            schema = property
                .map(|entry| &entry.value)
                .or_else(|| schema?.get("items").or(schema?.get("additionalProperties")));
        }
        span
    }

    /// Whether every admitted Cluster has a top-level value for it.
    pub fn is_always_set(&self) -> bool {
        self.required || self.default.is_some()
    }

    pub fn may_override(&self, place: &Place) -> bool {
        place.kind != super::PlaceKind::InfrastructureCluster
            && self
                .scope
                .as_ref()
                .is_none_or(|scope| scope.allows_override(place.kind, &place.class))
    }

    /// A faulty tag gets one finding of its own, so it must not also count as a scope.
    fn settle_scope(&mut self, places: &[Place]) {
        let scopes: Option<Vec<Scope>> = self.spellings.iter().map(Spelling::scope).collect();
        let is_sound = |tag: &Tag| match tag {
            Tag::Worker(_, Some(_)) => places
                .iter()
                .any(|place| tag.covers(place.kind, &place.class)),
            _ => true,
        };
        self.scope = scopes
            .filter(|scopes| scopes.iter().all(|scope| scope.has_same_tags(&scopes[0])))
            .and_then(|scopes| scopes.into_iter().next())
            .filter(|scope| scope.tags.iter().all(|(tag, _)| is_sound(tag)));
    }
}

#[derive(Default)]
pub(super) struct Variables {
    pub list: IndexVec<VariableId, Variable>,
    /// The first of each name.
    pub index: FxHashMap<Text, VariableId>,
    /// Why the class's scopes annotation cannot be read.
    pub annotation_fault: Option<(Span, String)>,
    /// Names in that annotation that the class cannot have.
    pub strays: Vec<Word>,
    /// Lines of that annotation that miss their variable.
    pub lost_tags: Vec<LostTag>,
}

impl Variables {
    fn add(&mut self, variable: Variable) -> VariableId {
        self.index
            .entry(variable.name.text.clone())
            .or_insert(self.list.next_idx());
        self.list.push(variable)
    }

    fn add_schema_tag(
        &mut self,
        index: VariableId,
        schema: Option<&Node>,
        key: &str,
        source: &Source,
    ) {
        let tag = schema.and_then(|schema| schema.at(&["x-metadata", "annotations", key]));
        let spelling = tag
            .map(|tag| Spelling::read(SpellingKind::SchemaAnnotation, tag, source, &|span| span));
        self.list[index].spellings.extend(spelling);
    }

    fn add_field_tag(&mut self, index: VariableId, variable: &Node, source: &Source) {
        let field = variable
            .get("scope")
            .map(|tag| Spelling::read(SpellingKind::Field, tag, source, &|span| span));
        self.list[index].spellings.extend(field);
    }

    pub fn read_spec(&mut self, spec: &Node, key: &str, source: &Source, fields: &mut Fields) {
        for node in fields.objects(spec, "variables") {
            let Some(name) = fields.required_word(node, "name") else {
                continue;
            };
            fields.require(node, "schema");
            let schema = fields.object(node, "schema").and_then(|holder| {
                fields.require(holder, "openAPIV3Schema");
                fields.object(holder, "openAPIV3Schema")
            });
            let required = fields.flag(node, "required").unwrap_or(false);
            let index = self.add(Variable {
                inline: Some(node.clone()),
                ..Variable::new(name, required, schema)
            });
            self.add_schema_tag(index, schema, key, source);
            self.add_field_tag(index, node, source);
        }
    }

    /// The status repeats the inline variables, but may lag behind the spec, so only the others are taken.
    pub fn read_status(&mut self, entries: &[Node], key: &str, source: &Source) {
        for entry in entries {
            let Some(name) = Fields::default().word(entry, "name") else {
                continue;
            };
            for definition in entry.items_at(&["definitions"]) {
                let Some(from) = definition
                    .str_at(&["from"])
                    .filter(|from| *from != "inline")
                else {
                    continue;
                };
                let schema = definition.at(&["schema", "openAPIV3Schema"]);
                let required = definition
                    .get("required")
                    .and_then(Node::as_bool)
                    .unwrap_or(false);
                let known = self.index.get(&name.text).copied();
                let index = known
                    .unwrap_or_else(|| self.add(Variable::new(name.clone(), required, schema)));
                self.list[index].defined_by.push(from.into());
                self.add_schema_tag(index, schema, key, source);
                self.add_field_tag(index, definition, source);
            }
        }
    }

    /// With `open`, an extension may define variables that are not in sight, so any name is taken for one.
    pub fn read_annotation(&mut self, class: &Document, key: &str, open: bool) {
        let Some(node) = class.root.at(&["metadata", "annotations", key]) else {
            return;
        };
        let outer = |span| class.source.span_within(node, span);
        let inner = Source::new(
            class.source.file.clone(),
            1,
            node.as_str().unwrap_or_default().to_owned(),
        );
        let root = match yaml::parse(&inner.text) {
            Ok(parsed) if parsed.root.is_map() => {
                for (lost, _) in parsed.duplicates {
                    let message = format!(
                        "`{}` is named again below, so this scope is lost",
                        inner.slice(lost)
                    );
                    let help = "give all of its tags on one line, with commas".to_owned();
                    self.lost_tags.push(LostTag {
                        span: outer(lost),
                        message,
                        help,
                    });
                }
                parsed.root
            }
            Ok(parsed)
                if node.as_str().is_some()
                    && (parsed.root.is_null() || placeholder::occurs_in(&inner.text)) =>
            {
                return;
            }
            Ok(_) => {
                self.annotation_fault = Some((
                    node.span,
                    "it must be a string of `variable: scope` lines".to_owned(),
                ));
                return;
            }
            Err(error) => {
                self.annotation_fault = Some((outer(error.span), error.message));
                return;
            }
        };
        for entry in root.entries() {
            let name = Word {
                text: entry.key.clone(),
                span: outer(entry.key_span),
            };
            let index = match self.index.get(&entry.key) {
                Some(&index) => index,
                None if open => {
                    if let Some(meant) = self
                        .list
                        .iter()
                        .find(|known| known.name.eq_ignore_ascii_case(&name))
                    {
                        let (message, help) = (
                            format!("`{name}` is not `{}`", meant.name),
                            "names tell letter case apart".to_owned(),
                        );
                        self.lost_tags.push(LostTag {
                            span: name.span,
                            message,
                            help,
                        });
                    }
                    self.add(Variable::new(name, false, None))
                }
                None => {
                    self.strays.push(name);
                    continue;
                }
            };
            self.list[index].spellings.push(Spelling::read(
                SpellingKind::ClassAnnotation,
                &entry.value,
                &inner,
                &outer,
            ));
        }
    }

    pub fn settle_scopes(&mut self, places: &[Place]) {
        self.list
            .iter_mut()
            .for_each(|variable| variable.settle_scope(places));
    }
}
