//! A ClusterClass, and the questions that rules and the renderer ask about it.

use std::slice;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::builtins;
use super::catalog::Catalog;
use super::expression::Expression;
use super::fields::{FieldReader, SpannedText};
use super::ids::{OperationId, PlaceId, VariableId};
use super::layout::Layout;
use super::lost_tags::{self, LostTag};
use super::patch::{Definition, Operation, Patch, Selection};
use super::patch_reader::Patches;
use super::place::{Place, PlaceKind, TemplateRef, TemplateRole};
use super::stored::StoredTemplate;
use super::variable::Variable;
use super::variable_reader::Variables;
use super::written::ValidatedObject;
use crate::capi::api::Release;
use crate::input::Document;
use crate::lang::Condition;
use crate::schema::Schema;
use crate::text::{Location, SourceSpan, Span};
use crate::value::{Path, Step, Text, TextMode, Value};
use crate::yaml::{Content, Node};

/// A ClusterClass with its templates resolved, its schemas compiled and its expressions parsed.
pub struct Class {
    pub document: Document,
    /// The infrastructure cluster, the control plane, and then the worker classes.
    pub places: IndexVec<PlaceId, Place>,
    /// The template references of all places, in the order of the places.
    pub templates: Vec<TemplateRef>,
    pub variables: IndexVec<VariableId, Variable>,
    variables_by_name: FxHashMap<Text, VariableId>,
    pub patches: Vec<Patch>,
    /// The operations of all patches, in the order in which they run.
    pub operations: IndexVec<OperationId, Operation>,
    /// The expressions of all patches, in the order of the patches.
    pub expressions: Vec<Expression>,
    /// The names of the external patches whose variables are not known.
    pub undiscovered_patches: Vec<Text>,
    /// Whether external patches may define variables that `variables` lacks.
    pub may_have_more_variables: bool,
    /// Whether a part of the class is malformed or replaced by a placeholder. Any of the lists
    /// above may then lack entries.
    pub is_incomplete: bool,
    /// The parts that were left out because they are missing or have the wrong type.
    pub malformed: Vec<Span>,
    /// The class as validated against its CRD.
    pub validated: ValidatedObject,
    /// The release of Cluster API that the user has chosen.
    pub release: Option<Release>,
    /// The placeholders that stand for a whole list or object.
    pub opaque_placeholders: Vec<Span>,
    /// The key of a variable's scope annotation. The class's own annotation has an `s` appended.
    pub annotation_key: String,
    /// Where and why the class's scopes annotation cannot be read.
    pub annotation_error: Option<(Span, String)>,
    /// The names in the scopes annotation that are not variables of the class.
    pub undefined_tagged_names: Vec<SpannedText>,
    /// What looks like a scope tag, but sets no scope.
    pub lost_tags: Vec<LostTag>,
}

impl Class {
    pub const INFRASTRUCTURE: PlaceId = PlaceId::from_raw_unchecked(0);
    pub const CONTROL_PLANE: PlaceId = PlaceId::from_raw_unchecked(1);

    /// A field that varscope adds to the status, along with the variables that it has discovered
    /// from patchers. It lists the patches that gave no answer.
    pub const UNDISCOVERED: &str = "varscope/undiscovered";

    pub fn read(document: &Document, annotation_key: &str, catalog: &Catalog) -> Class {
        let root = &document.root;
        let version = ValidatedObject::version_of(document, &["spec", "controlPlane", "ref"]);
        let mut fields = FieldReader::default();

        let empty_spec = Node::new(root.span, root.style, Content::Map([].into()));
        let spec = fields.required_object(root, "spec");
        let mut layout = match spec {
            Some(spec) => Layout::read(spec, version, &mut fields),
            // The missing `spec` is recorded already, so its missing fields are not.
            None => Layout::read(&empty_spec, version, &mut FieldReader::default()),
        };
        let spec = spec.unwrap_or(&empty_spec);

        // These steps are the slow ones, and they do not depend on each other.
        let read_templates_and_tags = || {
            let templates = layout.find_templates(catalog, document);
            (templates, lost_tags::in_class(document, annotation_key))
        };
        let read_patches_and_validate = || {
            let patches = Patches::read(spec, &layout, &mut fields);
            (
                patches,
                ValidatedObject::of_core_kind(document, version, catalog.release),
            )
        };
        let ((stored_templates, mut lost_tags), (patches, written)) =
            rayon::join(read_templates_and_tags, read_patches_and_validate);
        attach_templates(&mut layout, stored_templates, &patches);

        let undiscovered = undiscovered_patches(root, &patches.list);
        let open = !undiscovered.is_empty();
        let variables = Variables::read(document, spec, annotation_key, open, &layout, &mut fields);
        lost_tags.extend(variables.lost_tags);
        let has_unknown_name =
            |variable: &Variable| document.text_mode().has_placeholder(&variable.name);

        Class {
            document: document.clone(),
            places: layout.places,
            templates: layout.templates,
            is_incomplete: fields.is_incomplete() || variables.list.iter().any(has_unknown_name),
            variables: variables.list,
            variables_by_name: variables.by_name,
            patches: patches.list,
            operations: patches.operations,
            expressions: patches.expressions,
            undiscovered_patches: undiscovered,
            may_have_more_variables: open,
            malformed: fields.malformed,
            validated: written,
            release: catalog.release,
            opaque_placeholders: fields.opaque_placeholders,
            annotation_key: annotation_key.to_owned(),
            annotation_error: variables.annotation_error,
            undefined_tagged_names: variables.undefined_names,
            lost_tags,
        }
    }

    pub fn text_mode(&self) -> TextMode {
        self.document.text_mode()
    }

    pub fn name(&self) -> &str {
        self.document.name()
    }

    pub fn variable_id(&self, name: &str) -> Option<VariableId> {
        self.variables_by_name.get(name).copied()
    }

    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variable_id(name).map(|id| &self.variables[id])
    }

    pub fn variable_names(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().map(|variable| &*variable.name)
    }

    /// Returns a variable of `spec.variables`. Inline patches see only those.
    pub fn inline_variable(&self, name: &str) -> Option<&Variable> {
        self.variable(name)
            .filter(|variable| variable.inline.is_some())
    }

    /// Returns the schema of what inline patches see under a name: a variable, or `builtin`.
    pub fn root_schema(&self, name: &str) -> Option<&Schema> {
        if name == builtins::NAME {
            return Some(builtins::schema());
        }
        self.inline_variable(name).map(|variable| &*variable.schema)
    }

    /// Returns the schema at a path that starts with the name of a variable.
    ///
    /// Returns `None` if the path does not exist, or if any value is allowed there.
    pub fn schema_at(&self, path: &[Step]) -> Option<&Schema> {
        let (name, rest) = path.split_first()?;
        self.root_schema(name.key()?)?.resolve(rest).ok()?
    }

    /// Whether a Cluster can set the parent of `path` and leave out `path` itself.
    pub fn is_optional(&self, path: &Path) -> bool {
        match &path[..] {
            [Step::Key(name)] => self
                .inline_variable(name)
                .is_some_and(|variable| !variable.is_always_set()),
            // The place decides which parts of `builtin` exist, and the Cluster has no say.
            [Step::Key(name), _] if name == builtins::NAME => false,
            [parent_path @ .., Step::Key(key)] => {
                let Some(parent) = self.schema_at(parent_path) else {
                    return false;
                };
                let has_default = parent
                    .property(key)
                    .is_some_and(|field| field.default.is_some());
                !parent.requires(key) && !has_default
            }
            _ => false,
        }
    }

    /// Returns the `enabledIf` of the patch that an expression belongs to.
    pub fn enabled_if_of(&self, expression: &Expression) -> Option<&Expression> {
        let index = self.patches[expression.patch].enabled_if?;
        Some(&self.expressions[index])
    }

    /// Returns the condition under which an expression is evaluated at all.
    pub fn enabling_condition(&self, expression: &Expression) -> Condition {
        match self.enabled_if_of(expression) {
            Some(enabled_if) if !expression.is_enabled_if() => enabled_if.true_condition(),
            _ => Condition::Constant(true),
        }
    }

    /// Whether Cluster API sends a variable to an external patch, or may do so.
    pub fn sends_variable_to(&self, patch: &Patch, variable_name: &str) -> bool {
        if self.undiscovered_patches.contains(&patch.name.text) {
            return true;
        }
        // An external patch receives only the variables that it defines.
        self.variable(variable_name)
            .is_some_and(|variable| variable.defined_by.contains(&patch.name.text))
    }

    /// Returns the external patches for which the user has given no patcher.
    pub fn patches_without_patcher(
        &self,
        has_patcher: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = &Patch> {
        self.patches
            .iter()
            .filter(move |patch| patch.external.is_some() && !has_patcher(&patch.name))
    }

    /// Finds a place by its kind and its worker class, which is empty unless it is a worker.
    pub fn place_id(&self, kind: PlaceKind, worker_class: &str) -> Option<PlaceId> {
        self.places.position(|place| {
            place.kind == kind && self.text_mode().always_equal(&place.class, worker_class)
        })
    }

    /// Returns the entry that the `spec` has for a place, in its v1beta2 form, or null.
    pub fn settings_of(&self, place: PlaceId) -> &Value {
        let place = &self.places[place];
        let class = &self.validated.v1beta2;
        let entry = match place.kind {
            PlaceKind::InfrastructureCluster => class.at(&["spec", "infrastructure"]),
            PlaceKind::ControlPlane => class.at(&["spec", "controlPlane"]),
            PlaceKind::MachineDeployment | PlaceKind::MachinePool => {
                let list = class.at(&["spec", "workers", place.kind.list_field()]);
                let workers = list.and_then(Value::as_list).unwrap_or_default();
                workers.iter().find(|worker| {
                    worker.get("class").and_then(Value::as_str) == Some(&place.class)
                })
            }
        };
        entry.unwrap_or(&Value::Null)
    }

    /// Whether the controller applies an object that it creates from a template, such as an
    /// AWSCluster, and never the patched template itself.
    pub fn is_instantiated(&self, template: &TemplateRef) -> bool {
        template.role == TemplateRole::Main
            || self.places[template.place].kind == PlaceKind::MachinePool
    }

    /// Returns the operations that select a template, in the order in which they run.
    pub fn operations_on(&self, template: usize) -> impl Iterator<Item = OperationId> {
        operations_on(&self.patches, template)
    }

    pub fn definition_of(&self, operation: &Operation) -> &Definition {
        &self.patches[operation.patch].definitions[operation.definition]
    }

    /// Returns the definitions on whose templates an expression is evaluated.
    pub fn definitions_of(&self, expression: &Expression) -> &[Definition] {
        match expression.operation {
            Some(operation) => slice::from_ref(self.definition_of(&self.operations[operation])),
            // An `enabledIf` is evaluated for each template that any definition selects.
            None => &self.patches[expression.patch].definitions,
        }
    }

    /// Returns the part of a selector because of which an expression is evaluated on a place. One
    /// that is certain to match is preferred.
    pub fn selection_of(&self, expression: &Expression, place: PlaceId) -> Option<&Selection> {
        self.definitions_of(expression)
            .iter()
            .flat_map(|definition| &definition.selections)
            .filter(|selection| self.any_belongs_to(&selection.templates, place))
            .min_by_key(|selection| self.is_uncertain_match(selection, place))
    }

    /// Whether a selection matches a place only for some values of a placeholder.
    pub fn is_uncertain_match(&self, selection: &Selection, place: PlaceId) -> bool {
        self.any_belongs_to(&selection.uncertain_templates, place)
    }

    fn any_belongs_to(&self, templates: &[usize], place: PlaceId) -> bool {
        templates
            .iter()
            .any(|&template| self.templates[template].place == place)
    }

    /// Returns the location of one segment of an operation's path. `/spec` has depth 0.
    pub fn locate_segment(&self, operation: &Operation, depth: usize) -> Location {
        // The path starts with a slash, so the first piece is empty.
        let mut segments = operation.path.split('/');
        let mut start = 0;
        for earlier in segments.by_ref().take(depth + 1) {
            start += earlier.len() + 1;
        }

        if let Some(node) = operation.node.get("path")
            && let Some(segment) = segments.next()
        {
            let span = Span::new(start, start + segment.len());
            return self.document.source.locate_within(node, span);
        }
        self.locate(operation.path.span)
    }

    pub fn locate(&self, span: Span) -> Location {
        self.document.locate(span)
    }

    /// Maps a span of an expression's text to its position in the class's source.
    pub fn spot_in(&self, expression: &Expression, span: Span) -> SourceSpan {
        let source = &self.document.source;
        source.source_span(expression.span_in(source, span))
    }

    /// Maps a span of an expression's text to its location in the class's file.
    pub fn locate_in(&self, expression: &Expression, span: Span) -> Location {
        self.locate(expression.span_in(&self.document.source, span))
    }
}

fn operations_on(patches: &[Patch], template: usize) -> impl Iterator<Item = OperationId> {
    patches
        .iter()
        .flat_map(move |patch| &patch.operations_by_template[template])
        .copied()
}

/// Gives each reference its template, with the defaults that the patches on it rely on.
fn attach_templates(layout: &mut Layout, found: Vec<Option<StoredTemplate>>, patches: &Patches) {
    for (index, mut stored) in found.into_iter().enumerate() {
        if let Some(stored) = &mut stored {
            let ids = operations_on(&patches.list, index);
            stored.add_needed_defaults(ids.map(|id| &patches.operations[id]));
        }
        layout.templates[index].stored = stored;
    }
}

/// Returns the names of the external patches whose variables the class's status does not have.
fn undiscovered_patches(class: &Node, patches: &[Patch]) -> Vec<Text> {
    let unanswered = class.at(&["status", Class::UNDISCOVERED]).map(Node::items);
    let is_unanswered = |patch_name: &str| match unanswered {
        Some(names) => names.iter().any(|name| name.as_str() == Some(patch_name)),
        // A class that was exported from a cluster has the variables of all of its extensions.
        None => class.items_at(&["status", "variables"]).is_empty(),
    };

    let mut names = Vec::new();
    for patch in patches {
        if let Some(external) = &patch.external
            && external.discover.is_some()
            && is_unanswered(&patch.name)
        {
            names.push(patch.name.text.clone());
        }
    }
    names
}
