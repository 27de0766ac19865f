//! Patches, their selectors and their operations.

use std::ops::Range;

use index_vec::IndexVec;
use rayon::prelude::*;

use super::fields::{Fields, Word};
use super::place::Layout;
use super::{Expression, OperationId, PlaceKind, ids_in, matches_pattern};
use crate::text::Span;
use crate::value::{Pointer, Value, placeholder};
use crate::yaml::Node;

pub struct Patch {
    pub name: Word,
    pub node: Node,
    /// An index into the class's expressions. `None` on an external patch, where it is ignored.
    pub enabled_if: Option<usize>,
    pub definitions: Vec<Definition>,
    pub external: Option<External>,
    /// For each template of the class, the operations that land there, in order.
    pub operations_by_template: Vec<Vec<OperationId>>,
}

impl Patch {
    /// Whether an extension changes the templates for it.
    pub fn generates(&self) -> bool {
        self.external
            .as_ref()
            .is_some_and(|external| external.generate.is_some())
    }
}

pub struct External {
    pub generate: Option<Word>,
    pub validate: Option<Word>,
    pub discover: Option<Word>,
    pub settings: Value,
}

pub struct Definition {
    pub api_version: Word,
    pub kind: Word,
    /// The key `selector`, or the definition when it has none.
    pub span: Span,
    pub selections: Vec<Selection>,
    /// Indices into the class's operations.
    pub operations: Range<OperationId>,
}

/// One enabled part of `matchResources`, or one name in it.
pub struct Selection {
    pub kind: PlaceKind,
    /// The class name or pattern, or empty.
    pub pattern: Word,
    pub templates: Vec<usize>,
    /// Those of the templates that it matches only for some values of a placeholder.
    pub doubtful: Vec<usize>,
}

impl Definition {
    pub fn templates(&self) -> Vec<usize> {
        let mut templates: Vec<usize> = self
            .selections
            .iter()
            .flat_map(|it| it.templates.iter().copied())
            .collect();
        templates.sort_unstable();
        templates.dedup();
        templates
    }

    /// Whether a part of the selector misses, so that the places which the author meant are not known.
    pub fn is_adrift(&self) -> bool {
        self.selections.is_empty()
            || self
                .selections
                .iter()
                .any(|selection| selection.templates.is_empty())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Add,
    Replace,
    Remove,
}

pub struct Operation {
    pub patch: usize,
    pub definition: usize,
    pub node: Node,
    /// `None` when `op` is not one that Cluster API takes.
    pub action: Option<Action>,
    pub path: Word,
    pub pointer: Pointer,
    pub value: ValueSource,
}

impl Operation {
    pub fn expression(&self) -> Option<usize> {
        if let ValueSource::Expression(expression) = self.value {
            Some(expression)
        } else {
            None
        }
    }
}

pub enum ValueSource {
    None,
    Constant(Value),
    Expression(usize),
}

pub(super) struct Patches {
    pub list: Vec<Patch>,
    pub operations: IndexVec<OperationId, Operation>,
    pub expressions: Vec<Expression>,
}

/// An expression that is yet to be parsed, with its patch and its operation.
enum Unparsed<'a> {
    Variable(usize, OperationId, &'a Node),
    Template(usize, Option<OperationId>, &'a Node),
}

#[derive(Default)]
struct Reader<'a> {
    list: Vec<Patch>,
    operations: IndexVec<OperationId, Operation>,
    expressions: Vec<Unparsed<'a>>,
}

impl Patches {
    pub fn read(spec: &Node, layout: &Layout, fields: &mut Fields) -> Patches {
        let Reader {
            list,
            operations,
            expressions,
        } = Reader::read(spec, layout, fields);
        let expressions = expressions.into_par_iter().map(|unparsed| match unparsed {
            Unparsed::Variable(patch, operation, node) => {
                Expression::variable(patch, operation, node)
            }
            Unparsed::Template(patch, operation, node) => {
                Expression::template(patch, operation, node)
            }
        });
        Patches {
            list,
            operations,
            expressions: expressions.collect(),
        }
    }
}

impl<'a> Reader<'a> {
    fn read(spec: &'a Node, layout: &Layout, fields: &mut Fields) -> Reader<'a> {
        let mut patches = Reader::default();
        for node in fields.objects(spec, "patches") {
            let name = fields.required_word(node, "name").unwrap_or(Word {
                span: node.span,
                ..Word::default()
            });
            let external = fields
                .object(node, "external")
                .map(|external| read_external(external, fields));
            let enabled_if = fields
                .string(node, "enabledIf")
                .filter(|_| external.is_none());
            let enabled_if = enabled_if
                .map(|text| patches.add(Unparsed::Template(patches.list.len(), None, text)));
            let mut operations_by_template = vec![Vec::new(); layout.templates.len()];
            let mut definitions = Vec::new();
            for definition in fields.objects(node, "definitions") {
                let definition =
                    patches.read_definition(definition, definitions.len(), layout, fields);
                definition.templates().into_iter().for_each(|template| {
                    operations_by_template[template].extend(ids_in(&definition.operations))
                });
                definitions.push(definition);
            }
            patches.list.push(Patch {
                name,
                node: node.clone(),
                enabled_if,
                definitions,
                external,
                operations_by_template,
            });
        }
        patches
    }

    fn add(&mut self, expression: Unparsed<'a>) -> usize {
        self.expressions.push(expression);
        self.expressions.len() - 1
    }

    fn read_definition(
        &mut self,
        node: &'a Node,
        number: usize,
        layout: &Layout,
        fields: &mut Fields,
    ) -> Definition {
        fields.require(node, "selector");
        fields.require(node, "jsonPatches");
        let first = self.operations.next_idx();
        for operation in fields.objects(node, "jsonPatches") {
            self.read_operation(operation, number, fields);
        }
        let mut definition = Definition {
            api_version: Word::default(),
            kind: Word::default(),
            span: node
                .entry("selector")
                .map_or(node.span, |entry| entry.key_span),
            selections: Vec::new(),
            operations: first..self.operations.next_idx(),
        };
        if let Some(selector) = fields.object(node, "selector") {
            read_selector(selector, &mut definition, layout, fields);
        }
        definition
    }

    fn read_operation(&mut self, node: &'a Node, definition: usize, fields: &mut Fields) {
        let action = match fields.required_word(node, "op").as_deref() {
            Some("add") => Some(Action::Add),
            Some("replace") => Some(Action::Replace),
            Some("remove") => Some(Action::Remove),
            _ => None,
        };
        let path = fields.required_word(node, "path").unwrap_or_default();
        let (patch, operation) = (self.list.len(), self.operations.next_idx());
        let from = fields
            .object(node, "valueFrom")
            .filter(|_| action != Some(Action::Remove));
        let expression = from.and_then(|from| {
            let variable = fields
                .string(from, "variable")
                .map(|text| Unparsed::Variable(patch, operation, text));
            variable.or_else(|| {
                Some(Unparsed::Template(
                    patch,
                    Some(operation),
                    fields.string(from, "template")?,
                ))
            })
        });
        let value = match (expression, node.get("value")) {
            (Some(expression), _) => ValueSource::Expression(self.add(expression)),
            (None, Some(value)) => ValueSource::Constant(value.to_value()),
            (None, None) => ValueSource::None,
        };
        let pointer = Pointer::parse(&path);
        self.operations.push(Operation {
            patch,
            definition,
            node: node.clone(),
            action,
            path,
            pointer,
            value,
        });
    }
}

fn read_external(node: &Node, fields: &mut Fields) -> External {
    let mut either = |v1beta2, v1beta1| {
        fields
            .word(node, v1beta2)
            .or_else(|| fields.word(node, v1beta1))
    };
    External {
        generate: either("generatePatchesExtension", "generateExtension"),
        validate: either("validateTopologyExtension", "validateExtension"),
        discover: fields.word(node, "discoverVariablesExtension"),
        settings: fields
            .object(node, "settings")
            .map(Node::to_value)
            .unwrap_or_default(),
    }
}

fn read_selector(
    selector: &Node,
    definition: &mut Definition,
    layout: &Layout,
    fields: &mut Fields,
) {
    definition.api_version = fields
        .required_word(selector, "apiVersion")
        .unwrap_or_default();
    definition.kind = fields.required_word(selector, "kind").unwrap_or_default();
    let Some(resources) = fields.object(selector, "matchResources") else {
        return;
    };
    for kind in [PlaceKind::InfrastructureCluster, PlaceKind::ControlPlane] {
        let Some(entry) = resources.entry(kind.name()) else {
            continue;
        };
        if fields.flag(resources, kind.name()) == Some(true) || entry.value.is_unknown() {
            let pattern = Word {
                span: entry.key_span,
                ..Word::default()
            };
            let mut selection = select(definition, kind, pattern, layout);
            if entry.value.is_unknown() {
                selection.doubtful = selection.templates.clone();
            }
            definition.selections.push(selection);
        }
    }
    for (kind, field) in PlaceKind::WORKERS
        .into_iter()
        .zip(["machineDeploymentClass", "machinePoolClass"])
    {
        let Some(classes) = fields.object(resources, field) else {
            continue;
        };
        let patterns = match classes.get("names").filter(|names| names.is_unknown()) {
            Some(_) => fields.word(classes, "names").into_iter().collect(),
            None => fields.words(classes, "names"),
        };
        for pattern in patterns {
            definition
                .selections
                .push(select(definition, kind, pattern, layout));
        }
    }
}

fn select(definition: &Definition, kind: PlaceKind, pattern: Word, layout: &Layout) -> Selection {
    let matching =
        |equal: fn(&str, &str) -> bool, class_fits: &dyn Fn(&str) -> bool| -> Vec<usize> {
            let places = layout
                .places
                .iter()
                .filter(|place| place.kind == kind && class_fits(&place.class));
            let fits = |template: &super::TemplateRef| {
                equal(&template.kind, &definition.kind)
                    && equal(&template.api_version, &definition.api_version)
            };
            places
                .flat_map(|place| place.templates.clone())
                .filter(|&template| fits(&layout.templates[template]))
                .collect()
        };
    let certain = matching(placeholder::same, &|class| matches_pattern(&pattern, class));
    // Only a wildcard can match more classes than the one that it is sure to.
    if !certain.is_empty() && !pattern.contains('*') {
        return Selection {
            kind,
            pattern,
            templates: certain,
            doubtful: Vec::new(),
        };
    }
    let equal = if certain.is_empty() {
        placeholder::may_equal
    } else {
        placeholder::same
    };
    let open_pattern = pattern.replace('*', "${ANY}");
    let templates = matching(equal, &|class| {
        let has_placeholder = placeholder::occurs_in(class) || placeholder::occurs_in(&pattern);
        matches_pattern(&pattern, class)
            || (has_placeholder && placeholder::may_equal(&open_pattern, class))
    });
    let doubtful = templates
        .iter()
        .copied()
        .filter(|template| certain.binary_search(template).is_err())
        .collect();
    Selection {
        kind,
        pattern,
        templates,
        doubtful,
    }
}
