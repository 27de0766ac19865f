//! A ClusterClass.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::fields::Fields;
use super::lost_tags::{self, LostTag};
use super::patch::Patches;
use super::place::Layout;
use super::variable::Variables;
use super::{
    Catalog, Definition, Expression, Operation, OperationId, Part, Patch, Place, PlaceId,
    PlaceKind, Selection, TemplateRef, Variable, VariableId, Word, Written, builtins,
};
use crate::capi::api::{Release, Version};
use crate::input::Document;
use crate::lang::Condition;
use crate::schema::Schema;
use crate::text::{Location, Span, Spot};
use crate::value::{Path, Step, Text, Value, placeholder};
use crate::yaml::Node;

pub struct Class {
    pub document: Document,
    /// The infrastructure cluster, the control plane, and then the worker classes.
    pub places: IndexVec<PlaceId, Place>,
    pub templates: Vec<TemplateRef>,
    pub variables: IndexVec<VariableId, Variable>,
    variable_id: FxHashMap<Text, VariableId>,
    pub patches: Vec<Patch>,
    /// Those of all patches, in the order in which they run.
    pub operations: IndexVec<OperationId, Operation>,
    pub expressions: Vec<Expression>,
    /// The external patches whose variables are not known.
    pub undiscovered: Vec<Text>,
    /// Whether there may be variables that are not in sight.
    pub open: bool,
    /// Whether a part of the class is malformed or behind a placeholder, so that there may be more of anything.
    pub incomplete: bool,
    pub malformed: Vec<Span>,
    pub written: Written,
    /// The one that the user has named.
    pub release: Option<Release>,
    /// The placeholders that stand for a whole list or object.
    pub hidden: Vec<Span>,
    pub annotation_key: String,
    pub annotation_fault: Option<(Span, String)>,
    /// Names in the scopes annotation that are no variables.
    pub stray_tags: Vec<Word>,
    pub lost_tags: Vec<LostTag>,
}

impl Class {
    pub const INFRASTRUCTURE: PlaceId = PlaceId::from_raw_unchecked(0);
    pub const CONTROL_PLANE: PlaceId = PlaceId::from_raw_unchecked(1);
    /// A field that is put into the status with the answers of patchers. It lists the patches that gave none.
    pub const UNDISCOVERED: &str = "varscope/undiscovered";

    pub fn read(document: &Document, annotation_key: &str, catalog: &Catalog) -> Class {
        let mut fields = Fields::default();
        fields.require(&document.root, "spec");
        let nothing = Node::new(
            document.root.span,
            document.root.style,
            crate::yaml::Content::Map([].into()),
        );
        let spec = fields.object(&document.root, "spec");
        let version = Written::version_of(document, &["spec", "controlPlane", "ref"]);
        let is_v1beta1 = version == Version::V1beta1;
        let mut layout = match spec {
            Some(spec) => Layout::read(spec, is_v1beta1, &mut fields),
            None => Layout::read(&nothing, is_v1beta1, &mut Fields::default()),
        };
        let spec = spec.unwrap_or(&nothing);
        let stored = layout
            .templates
            .iter()
            .map(|template| catalog.stored(template, document));
        let ((stored, lost_tags), (patches, written)) = rayon::join(
            || {
                (
                    Vec::from_iter(stored),
                    lost_tags::in_class(document, annotation_key),
                )
            },
            || {
                (
                    Patches::read(spec, &layout, &mut fields),
                    Written::of_own_kind(document, version, catalog.release),
                )
            },
        );
        for (template, stored) in layout.templates.iter_mut().zip(stored) {
            template.stored = stored;
        }

        let status = document.root.items_at(&["status", "variables"]);
        let waiting = document
            .root
            .at(&["status", Class::UNDISCOVERED])
            .map(Node::items);
        let is_undiscovered = |patch: &&Patch| {
            patch
                .external
                .as_ref()
                .is_some_and(|it| it.discover.is_some())
                && waiting.map_or(status.is_empty(), |names| {
                    names.iter().any(|it| it.as_str() == Some(&patch.name))
                })
        };
        let undiscovered: Vec<Text> = patches
            .list
            .iter()
            .filter(is_undiscovered)
            .map(|it| it.name.text.clone())
            .collect();
        let mut variables = Variables::default();
        variables.read_spec(spec, annotation_key, &document.source, &mut fields);
        variables.read_status(status, annotation_key, &document.source);
        let open = !undiscovered.is_empty();
        variables.read_annotation(document, &format!("{annotation_key}s"), open);
        variables.settle_scopes(&layout.places.raw);

        Class {
            document: document.clone(),
            places: layout.places,
            templates: layout.templates,
            incomplete: fields.is_incomplete()
                || variables
                    .list
                    .iter()
                    .any(|variable| placeholder::occurs_in(&variable.name)),
            variables: variables.list,
            variable_id: variables.index,
            patches: patches.list,
            operations: patches.operations,
            expressions: patches.expressions,
            undiscovered,
            open,
            malformed: fields.malformed,
            written,
            release: catalog.release,
            hidden: fields.hidden,
            annotation_key: annotation_key.to_owned(),
            annotation_fault: variables.annotation_fault,
            stray_tags: variables.strays,
            lost_tags: lost_tags.into_iter().chain(variables.lost_tags).collect(),
        }
    }

    pub fn name(&self) -> &str {
        self.document.name()
    }

    pub fn variable_id(&self, name: &str) -> Option<VariableId> {
        self.variable_id.get(name).copied()
    }

    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variable_id(name).map(|index| &self.variables[index])
    }

    /// A variable that inline patches can see.
    pub fn inline_variable(&self, name: &str) -> Option<&Variable> {
        self.variable(name)
            .filter(|variable| variable.inline.is_some())
    }

    /// The schema of the variable or builtin that inline patches see under a name.
    pub fn root_schema(&self, name: &str) -> Option<&Schema> {
        if name == builtins::NAME {
            Some(builtins::schema())
        } else {
            self.inline_variable(name).map(|it| &*it.schema)
        }
    }

    /// The schema at a path of the data, unless anything or nothing may be there.
    pub fn schema_at(&self, path: &[Step]) -> Option<&Schema> {
        self.root_schema(path.first()?.key()?)?
            .resolve(&path[1..])
            .ok()?
    }

    /// Whether a Cluster can choose to have the parent of `path` and not `path` itself.
    pub fn is_optional(&self, path: &Path) -> bool {
        match &path[..] {
            [Step::Key(name)] => self
                .inline_variable(name)
                .is_some_and(|variable| !variable.is_always_set()),
            [Step::Key(name), _] if name == builtins::NAME => false,
            [parents @ .., Step::Key(key)] => self.schema_at(parents).is_some_and(|parent| {
                !parent.requires(key)
                    && parent.property(key).is_none_or(|own| own.default.is_none())
            }),
            _ => false,
        }
    }

    /// What must hold for an expression to be evaluated at all.
    pub fn switch_of(&self, expression: &Expression) -> Condition {
        let switch = self.patches[expression.patch]
            .enabled_if
            .filter(|_| !expression.is_enabled_if());
        switch.map_or(Condition::Constant(true), |switch| {
            self.expressions[switch].switched_on()
        })
    }

    pub fn variable_names(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().map(|variable| &*variable.name)
    }

    /// Whether Cluster API sends a variable to an external patch.
    pub fn sends(&self, patch: &Patch, variable: &str) -> bool {
        self.undiscovered.contains(&patch.name.text)
            || self
                .variable(variable)
                .is_some_and(|it| it.defined_by.contains(&patch.name.text))
    }

    /// The external patches that no patcher stands in for.
    pub fn unserved_patches(
        &self,
        is_served: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = &Patch> {
        self.patches
            .iter()
            .filter(move |patch| patch.external.is_some() && !is_served(&patch.name))
    }

    pub fn place_id(&self, kind: PlaceKind, class: &str) -> Option<PlaceId> {
        self.places
            .position(|place| place.kind == kind && placeholder::same(&place.class, class))
    }

    /// The entry for a place in the spec, with the fields of v1beta2.
    pub fn settings_of(&self, place: PlaceId) -> &Value {
        let (place, spec) = (&self.places[place], self.written.converted.get("spec"));
        let entry = spec.and_then(|spec| match place.kind {
            PlaceKind::InfrastructureCluster => spec.get("infrastructure"),
            PlaceKind::ControlPlane => spec.get("controlPlane"),
            kind => {
                let mut workers = spec.at(&["workers", kind.list_field()])?.as_list()?.iter();
                workers.find(|it| it.get("class").and_then(Value::as_str) == Some(&place.class))
            }
        });
        entry.unwrap_or(&Value::Null)
    }

    /// Whether the controller applies the object that it makes from a template, and never the patched template.
    pub fn is_instantiated(&self, template: &TemplateRef) -> bool {
        template.part == Part::Own || self.places[template.place].kind == PlaceKind::MachinePool
    }

    pub fn definition_of(&self, operation: &Operation) -> &Definition {
        &self.patches[operation.patch].definitions[operation.definition]
    }

    /// The definitions on whose templates an expression is evaluated.
    pub fn definitions_of(&self, expression: &Expression) -> &[Definition] {
        match expression.operation {
            Some(operation) => {
                std::slice::from_ref(self.definition_of(&self.operations[operation]))
            }
            None => &self.patches[expression.patch].definitions,
        }
    }

    /// The part of a selector that brings an expression to a place.
    pub fn selection_of(&self, expression: &Expression, place: PlaceId) -> Option<&Selection> {
        let selections = self
            .definitions_of(expression)
            .iter()
            .flat_map(|definition| &definition.selections);
        selections
            .filter(|it| {
                it.templates
                    .iter()
                    .any(|&template| self.templates[template].place == place)
            })
            .min_by_key(|it| self.is_doubtful(it, place))
    }

    /// Whether it comes to a place only for some values of a placeholder.
    pub fn is_doubtful(&self, selection: &Selection, place: PlaceId) -> bool {
        selection
            .doubtful
            .iter()
            .any(|&template| self.templates[template].place == place)
    }

    /// Where one segment of an operation's path was written.
    pub fn locate_segment(&self, operation: &Operation, depth: usize) -> Location {
        let mut segments = operation.path.split('/');
        let start: usize = segments
            .by_ref()
            .take(depth + 1)
            .map(|segment| segment.len() + 1)
            .sum();
        match operation.node.get("path").zip(segments.next()) {
            Some((node, segment)) => self
                .document
                .source
                .locate_within(node, Span::new(start, start + segment.len())),
            None => self.locate(operation.path.span),
        }
    }

    pub fn locate(&self, span: Span) -> Location {
        self.document.locate(span)
    }

    /// Where a part of an expression was written.
    pub fn spot_in(&self, expression: &Expression, span: Span) -> Spot {
        self.document
            .source
            .spot(expression.span_in(&self.document.source, span))
    }

    pub fn locate_in(&self, expression: &Expression, span: Span) -> Location {
        self.locate(expression.span_in(&self.document.source, span))
    }
}
