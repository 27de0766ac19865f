//! Reads `spec.patches` into flat lists of patches, operations and expressions.

use index_vec::IndexVec;
use rayon::iter::{IntoParallelIterator, ParallelIterator};

use super::expression::Expression;
use super::fields::{FieldReader, SpannedText};
use super::ids::{OperationId, ids_in};
use super::layout::Layout;
use super::patch::{Action, Definition, External, Operation, Patch, ValueSource};
use super::selector::Selector;
use crate::value::Pointer;
use crate::yaml::Node;

/// The patches of a class, with the lists that their indices point into.
pub struct Patches {
    pub list: Vec<Patch>,
    pub operations: IndexVec<OperationId, Operation>,
    pub expressions: Vec<Expression>,
}

impl Patches {
    pub fn read(spec: &Node, layout: &Layout, fields: &mut FieldReader) -> Patches {
        let nodes = fields.objects(spec, "patches");
        let mut reader = PatchReader {
            layout,
            fields,
            patches: Vec::new(),
            operations: IndexVec::new(),
            expressions: Vec::new(),
        };
        for node in nodes {
            reader.read_patch(node);
        }

        // Parsing and analyzing the templates is the slow part, so it runs last and in parallel.
        let expressions = reader
            .expressions
            .into_par_iter()
            .map(UnparsedExpression::parse);
        Patches {
            list: reader.patches,
            operations: reader.operations,
            expressions: expressions.collect(),
        }
    }
}

/// An expression that has yet to be parsed.
struct UnparsedExpression<'a> {
    patch: usize,
    field: ExpressionField,
    node: &'a Node,
}

/// The field in which an expression is written.
enum ExpressionField {
    EnabledIf,
    Variable(OperationId),
    Template(OperationId),
}

impl UnparsedExpression<'_> {
    fn parse(self) -> Expression {
        let UnparsedExpression { patch, field, node } = self;
        match field {
            ExpressionField::EnabledIf => Expression::template(patch, None, node),
            ExpressionField::Variable(operation) => Expression::variable(patch, operation, node),
            ExpressionField::Template(operation) => {
                Expression::template(patch, Some(operation), node)
            }
        }
    }
}

struct PatchReader<'a> {
    layout: &'a Layout,
    fields: &'a mut FieldReader,
    patches: Vec<Patch>,
    operations: IndexVec<OperationId, Operation>,
    expressions: Vec<UnparsedExpression<'a>>,
}

impl<'a> PatchReader<'a> {
    /// The index of the patch that is being read, which is added once it is complete.
    fn current_patch(&self) -> usize {
        self.patches.len()
    }

    /// Queues an expression of the current patch for parsing, and returns its index.
    fn add_expression(&mut self, field: ExpressionField, node: &'a Node) -> usize {
        let index = self.expressions.len();
        let patch = self.current_patch();
        self.expressions
            .push(UnparsedExpression { patch, field, node });
        index
    }

    fn read_patch(&mut self, node: &'a Node) {
        let name = self.fields.required_text(node, "name");
        let external = self.read_external(node);

        // Cluster API ignores `enabledIf` on an external patch.
        let enabled_if = match self.fields.string(node, "enabledIf") {
            Some(text) if external.is_none() => {
                Some(self.add_expression(ExpressionField::EnabledIf, text))
            }
            _ => None,
        };

        let mut definitions = Vec::new();
        let mut operations_by_template = vec![Vec::new(); self.layout.templates.len()];
        for definition_node in self.fields.objects(node, "definitions") {
            let definition = self.read_definition(definition_node, definitions.len());
            for template in definition.templates() {
                operations_by_template[template].extend(ids_in(&definition.operations));
            }
            definitions.push(definition);
        }

        self.patches.push(Patch {
            name: name.unwrap_or(SpannedText::empty_at(node.span)),
            node: node.clone(),
            enabled_if,
            definitions,
            external,
            operations_by_template,
        });
    }

    fn read_external(&mut self, patch: &Node) -> Option<External> {
        let fields = &mut *self.fields;
        let node = fields.object(patch, "external")?;

        // Two fields have a different name in v1beta1.
        let generate = fields
            .text(node, "generatePatchesExtension")
            .or_else(|| fields.text(node, "generateExtension"));
        let validate = fields
            .text(node, "validateTopologyExtension")
            .or_else(|| fields.text(node, "validateExtension"));
        let discover = fields.text(node, "discoverVariablesExtension");
        let settings = fields.object(node, "settings").map(Node::to_value);

        Some(External {
            generate,
            validate,
            discover,
            settings: settings.unwrap_or_default(),
        })
    }

    fn read_definition(&mut self, node: &'a Node, index: usize) -> Definition {
        self.fields.require(node, "selector");
        self.fields.require(node, "jsonPatches");

        let first_operation = self.operations.next_idx();
        for operation in self.fields.objects(node, "jsonPatches") {
            self.read_operation(operation, index);
        }

        let selector = match self.fields.object(node, "selector") {
            Some(selector) => Selector::read(selector, self.layout, self.fields),
            None => Selector::default(),
        };
        Definition {
            api_version: selector.api_version,
            kind: selector.kind,
            span: node
                .entry("selector")
                .map_or(node.span, |entry| entry.key_span),
            selections: selector.selections,
            operations: first_operation..self.operations.next_idx(),
        }
    }

    fn read_operation(&mut self, node: &'a Node, definition: usize) {
        let action = match self.fields.required_text(node, "op").as_deref() {
            Some("add") => Some(Action::Add),
            Some("replace") => Some(Action::Replace),
            Some("remove") => Some(Action::Remove),
            _ => None,
        };
        let path = self.fields.required_text(node, "path").unwrap_or_default();
        let value = self.read_value(node, action);

        self.operations.push(Operation {
            patch: self.current_patch(),
            definition,
            node: node.clone(),
            action,
            pointer: Pointer::parse(&path),
            path,
            value,
        });
    }

    /// Reads the value of the operation that will be added next.
    fn read_value(&mut self, operation: &'a Node, action: Option<Action>) -> ValueSource {
        let id = self.operations.next_idx();

        // A `remove` needs no value, so its `valueFrom` is never evaluated.
        if let Some(value_from) = self.fields.object(operation, "valueFrom")
            && action != Some(Action::Remove)
        {
            if let Some(path) = self.fields.string(value_from, "variable") {
                let index = self.add_expression(ExpressionField::Variable(id), path);
                return ValueSource::Expression(index);
            }
            if let Some(template) = self.fields.string(value_from, "template") {
                let index = self.add_expression(ExpressionField::Template(id), template);
                return ValueSource::Expression(index);
            }
        }

        match operation.get("value") {
            Some(value) => ValueSource::Constant(value.to_value()),
            None => ValueSource::None,
        }
    }
}
