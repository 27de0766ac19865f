//! Collects the variables of a class from its spec, its status and its scopes annotation.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::fields::{FieldReader, SpannedText};
use super::ids::VariableId;
use super::layout::Layout;
use super::lost_tags::LostTag;
use super::place::Place;
use super::scope::{Scope, ScopeDeclaration, ScopeSyntax, Tag};
use super::variable::Variable;
use crate::input::Document;
use crate::text::{Source, Span};
use crate::value::Text;
use crate::yaml::{self, Node};

/// The fields of `metadata` that can hold a word such as `workers`.
const NAME_FIELDS: [&str; 3] = ["name", "generateName", "namespace"];

/// The variables of a class, and the problems in its scopes annotation.
#[derive(Default)]
pub struct Variables {
    pub list: IndexVec<VariableId, Variable>,
    /// The first variable of each name.
    pub by_name: FxHashMap<Text, VariableId>,
    /// Where and why the annotation cannot be read.
    pub annotation_error: Option<(Span, String)>,
    /// The names in the annotation that cannot be variables of the class.
    pub undefined_names: Vec<SpannedText>,
    /// The lines of the annotation that do not reach the variable that they were meant for.
    pub lost_tags: Vec<LostTag>,
}

impl Variables {
    /// `may_have_more` says that an extension may define variables that the status does not list.
    pub fn read(
        class: &Document,
        spec: &Node,
        annotation_key: &str,
        may_have_more: bool,
        layout: &Layout,
        fields: &mut FieldReader,
    ) -> Variables {
        let mut reader = VariableReader {
            class,
            annotation_key,
            may_have_more,
            variables: Variables::default(),
        };
        reader.read_spec(spec, fields);
        reader.read_status();
        reader.read_annotation();
        reader.find_outdented_lines();

        let mut variables = reader.variables;
        for variable in &mut variables.list {
            variable.scope = valid_scope(&variable.scope_declarations, &layout.places.raw);
        }
        variables
    }

    fn add(&mut self, variable: Variable) -> VariableId {
        let name = variable.name.text.clone();
        let id = self.list.push(variable);
        self.by_name.entry(name).or_insert(id);
        id
    }
}

struct VariableReader<'a> {
    class: &'a Document,
    annotation_key: &'a str,
    may_have_more: bool,
    variables: Variables,
}

impl VariableReader<'_> {
    fn read_spec(&mut self, spec: &Node, fields: &mut FieldReader) {
        for definition in fields.objects(spec, "variables") {
            let Some(name) = fields.required_text(definition, "name") else {
                continue;
            };
            let schema = fields
                .required_object(definition, "schema")
                .and_then(|parent| fields.required_object(parent, "openAPIV3Schema"));

            let id = self.variables.add(Variable {
                required: fields.boolean(definition, "required") == Some(true),
                inline: Some(definition.clone()),
                ..Variable::new(name, schema)
            });
            self.read_scopes(id, definition);
        }
    }

    /// Reads the variables that external patches define.
    fn read_status(&mut self) {
        let class = self.class;
        for entry in class.root.items_at(&["status", "variables"]) {
            // A malformed status does not make the class incomplete.
            let Some(name) = FieldReader::default().text(entry, "name") else {
                continue;
            };
            for definition in entry.items_at(&["definitions"]) {
                // The status repeats the inline variables, but it may lag behind the spec.
                if let Some(patch) = definition.str_at(&["from"])
                    && patch != "inline"
                {
                    self.read_external_definition(&name, patch, definition);
                }
            }
        }
    }

    fn read_external_definition(&mut self, name: &SpannedText, patch: &str, definition: &Node) {
        let id = match self.variables.by_name.get(&name.text) {
            Some(&id) => id,
            None => self.variables.add(Variable {
                required: definition.get("required").and_then(Node::as_bool) == Some(true),
                ..Variable::new(name.clone(), definition.at(&["schema", "openAPIV3Schema"]))
            }),
        };
        self.variables.list[id].defined_by.push(patch.into());
        self.read_scopes(id, definition);
    }

    /// Reads the scopes that are written inside the definition of a variable.
    fn read_scopes(&mut self, id: VariableId, definition: &Node) {
        let source = &self.class.source;
        let spellings = &mut self.variables.list[id].scope_declarations;

        let annotation = [
            "schema",
            "openAPIV3Schema",
            "x-metadata",
            "annotations",
            self.annotation_key,
        ];
        if let Some(node) = definition.at(&annotation) {
            spellings.push(ScopeDeclaration::read(
                ScopeSyntax::SchemaAnnotation,
                node,
                source,
            ));
        }
        if let Some(node) = definition.get("scope") {
            spellings.push(ScopeDeclaration::read(ScopeSyntax::Field, node, source));
        }
    }

    /// Reads the class's scopes annotation, which is a string of `variable: scope` lines in YAML.
    fn read_annotation(&mut self) {
        let class = self.class;
        let key = format!("{}s", self.annotation_key);
        let Some(node) = class.root.at(&["metadata", "annotations", &key]) else {
            return;
        };

        // The string is parsed as a document of its own, so its spans must be mapped back.
        let text = node.as_str().unwrap_or_default();
        let source = Source::new(class.source.file.clone(), 1, text.to_owned());
        let to_class_span = |span| class.source.span_within(node, span);

        let parsed = match yaml::parse_as(text, node.text_mode) {
            Ok(parsed) => parsed,
            Err(error) => {
                self.variables.annotation_error = Some((to_class_span(error.span), error.message));
                return;
            }
        };
        if !parsed.root.is_map() {
            let is_empty_or_unknown = parsed.root.is_null() || node.is_unknown();
            if node.as_str().is_none() || !is_empty_or_unknown {
                let message = "the value must be a string of `variable: scope` lines".to_owned();
                self.variables.annotation_error = Some((node.span, message));
            }
            return;
        }

        for (overwritten, _) in parsed.duplicate_keys {
            let name = source.slice(overwritten);
            self.variables.lost_tags.push(LostTag {
                span: to_class_span(overwritten),
                message: format!("`{name}` is listed again below, so this scope is ignored"),
                help: "list all of the variable's tags on one line, separated by commas".to_owned(),
            });
        }

        for entry in parsed.root.entries() {
            let name = SpannedText {
                text: entry.key.clone(),
                span: to_class_span(entry.key_span),
            };
            if let Some(id) = self.resolve_annotated_name(name) {
                let spelling =
                    ScopeDeclaration::read(ScopeSyntax::ClassAnnotation, &entry.value, &source);
                self.variables.list[id]
                    .scope_declarations
                    .push(spelling.map_spans(to_class_span));
            }
        }
    }

    /// Finds the lines of the scopes annotation that are not indented enough to belong to it. YAML
    /// makes such a line an annotation of its own, or a field of `metadata`.
    fn find_outdented_lines(&mut self) {
        let class = self.class;
        let key = format!("{}s", self.annotation_key);
        let Some(metadata) = class.root.get("metadata") else {
            return;
        };
        let Some(annotations) = metadata.get("annotations") else {
            return;
        };
        let Some(block) = annotations.entry(&key) else {
            return;
        };

        let fields = metadata.entries().iter();
        let fields = fields.filter(|entry| !NAME_FIELDS.contains(&entry.key.as_str()));
        for entry in annotations.entries().iter().chain(fields) {
            let name = &entry.key;
            // The variables of an extension may not be known, but their names have no prefix.
            let may_be_variable = self.variables.by_name.contains_key(name)
                || (self.may_have_more && !name.contains(['/', '.']));
            let declaration =
                ScopeDeclaration::read(ScopeSyntax::ClassAnnotation, &entry.value, &class.source);
            let has_tag = declaration
                .words
                .iter()
                .any(|word| Tag::parse(word).is_some());

            if may_be_variable && has_tag && entry.key_span.start > block.key_span.start {
                self.variables.lost_tags.push(LostTag {
                    span: entry.key_span,
                    message: format!("this line is outside `{key}`, so it gives `{name}` no scope"),
                    help: format!("indent the line further than `{key}`"),
                });
            }
        }
    }

    /// Returns the variable that a name in the annotation refers to.
    fn resolve_annotated_name(&mut self, name: SpannedText) -> Option<VariableId> {
        let variables = &mut self.variables;
        if let Some(&id) = variables.by_name.get(&name.text) {
            return Some(id);
        }
        if !self.may_have_more {
            variables.undefined_names.push(name);
            return None;
        }

        // Any name may be a variable of an extension. One that differs from a known variable only
        // in letter case is more likely a mistake.
        let differs_in_case = |known: &&Variable| known.name.eq_ignore_ascii_case(&name);
        if let Some(intended) = variables.list.iter().find(differs_in_case) {
            variables.lost_tags.push(LostTag {
                span: name.span,
                message: format!("`{name}` does not match the variable `{}`", intended.name),
                help: "variable names are case-sensitive".to_owned(),
            });
        }
        Some(variables.add(Variable::new(name, None)))
    }
}

/// Returns the scope on which all spellings agree, if it is valid.
///
/// An invalid scope gets one finding of its own. It must not also be enforced, which would cause
/// more findings.
fn valid_scope(spellings: &[ScopeDeclaration], places: &[Place]) -> Option<Scope> {
    let (first, others) = spellings.split_first()?;
    let scope = first.scope()?;
    for other in others {
        if !other.scope()?.has_same_tags(&scope) {
            return None;
        }
    }

    for (tag, _) in &scope.tags {
        let has_pattern = matches!(tag, Tag::Worker(_, Some(_)));
        if has_pattern
            && !places
                .iter()
                .any(|place| tag.covers(place.kind, &place.class, scope.text_mode))
        {
            return None;
        }
    }
    Some(scope)
}
