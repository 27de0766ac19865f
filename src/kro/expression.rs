//! The values that hold expressions, and what each expression reads.

use super::model::Resource;
use super::scan;
use crate::lang::cel::{self, Bindings, CelRead, Expr, SyntaxError};
use crate::text::{Source, Span};
use crate::value::{Path, Step, Text};
use crate::yaml::Node;

/// The prefixes of kro's own functions.
const LIBRARIES: [&str; 3] = ["hash", "json", "random"];

/// Where a value stands, which decides the names that it may read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Template,
    ExternalRef,
    IncludeWhen,
    ReadyWhen,
    ForEach,
    Status,
    /// An entry of `status.conditions`.
    Condition,
}

pub struct Field<'a> {
    pub node: &'a Node,
    /// The resource that it is part of, if it is not part of the status.
    pub owner: Option<usize>,
    pub slot: Slot,
    /// The way to it from the top of a template or an external reference. Empty in any other slot.
    pub path: Path,
    pub expressions: Vec<Expression<'a>>,
}

pub struct Expression<'a> {
    pub text: &'a str,
    /// Where the text starts in the field's value.
    pub offset: u32,
    pub tree: Result<Expr, SyntaxError>,
    pub reads: Vec<CelRead>,
}

impl Slot {
    pub fn key(self) -> &'static str {
        match self {
            Slot::Template => "template",
            Slot::ExternalRef => "externalRef",
            Slot::IncludeWhen => "includeWhen",
            Slot::ReadyWhen => "readyWhen",
            Slot::ForEach => "forEach",
            Slot::Status => "status",
            Slot::Condition => "status.conditions",
        }
    }
}

impl<'a> Field<'a> {
    fn new(node: &'a Node, owner: Option<usize>, slot: Slot, scope: &Bindings) -> Field<'a> {
        let value = node.as_str().unwrap_or_default();
        let expression = |span: Span| {
            let text = &value[span.range()];
            let tree = cel::parse(text);
            let reads = tree
                .iter()
                .flat_map(|tree| scope.reads(tree))
                .map(unescaped_read)
                .collect();
            Expression {
                text,
                offset: span.start,
                tree,
                reads,
            }
        };
        let expressions = match scan::expressions(value) {
            Ok(spans) => spans.into_iter().map(expression).collect(),
            Err(error) => vec![Expression {
                text: value,
                offset: 0,
                tree: Err(error),
                reads: Vec::new(),
            }],
        };
        Field {
            node,
            owner,
            slot,
            path: Path::default(),
            expressions,
        }
    }

    pub fn trees(&self) -> impl Iterator<Item = &Expr> {
        self.expressions
            .iter()
            .filter_map(|expression| expression.tree.as_ref().ok())
    }

    pub fn is_broken(&self) -> bool {
        self.expressions
            .iter()
            .any(|expression| expression.tree.is_err())
    }

    /// Whether anything stands outside the expressions.
    pub fn has_text(&self) -> bool {
        let inside: usize = self
            .expressions
            .iter()
            .map(|expression| expression.text.len() + "${}".len())
            .sum();
        self.node.as_str().is_none_or(|value| value.len() > inside)
    }

    /// Whether it is one expression and nothing else, and so keeps that expression's type.
    pub fn is_bare(&self) -> bool {
        self.expressions.len() == 1 && !self.has_text()
    }

    /// Where a part of an expression is written.
    pub fn span_of(&self, source: &Source, expression: &Expression, part: Span) -> Span {
        // Each position costs a pass over the value.
        if self
            .expressions
            .len()
            .saturating_mul(self.node.span.range().len())
            > 20_000_000
        {
            return self.node.span;
        }
        source.span_within(
            self.node,
            Span {
                start: expression.offset + part.start,
                end: expression.offset + part.end,
            },
        )
    }
}

/// The path with the names that the schema has: `a-b` for `a__dash__b`.
pub fn unescaped(path: &Path) -> Path {
    let step = |step: &Step| {
        step.key().map_or_else(
            || step.clone(),
            |key| Step::Key(Text::from(cel::unescape(key))),
        )
    };
    Path(path.iter().map(step).collect())
}

fn unescaped_read(read: CelRead) -> CelRead {
    if !read
        .path
        .iter()
        .filter_map(Step::key)
        .any(|key| key.contains("__"))
    {
        return read;
    }
    CelRead {
        path: unescaped(&read.path),
        present: read.present.iter().map(unescaped).collect(),
        ..read
    }
}

/// The fields of each resource in turn, and then those of the status.
pub fn collect<'a>(resources: &mut [Resource<'a>], status: Option<&'a Node>) -> Vec<Field<'a>> {
    let mut scope = Bindings::default();
    scope.constructors = &["newCondition"];
    scope.libraries.extend(LIBRARIES);
    // A method on an id makes sense only when the id stands for a list.
    scope.libraries.retain(|name| {
        !resources
            .iter()
            .any(|resource| resource.is_list && resource.id == *name)
    });
    let mut fields = Vec::new();
    for (index, resource) in resources.iter_mut().enumerate() {
        let start = fields.len();
        let field = |node, slot| Field::new(node, Some(index), slot, &scope);
        fields.extend(
            resource
                .node
                .items_at(&["includeWhen"])
                .iter()
                .map(|node| field(node, Slot::IncludeWhen)),
        );
        fields.extend(
            resource
                .node
                .items_at(&["readyWhen"])
                .iter()
                .map(|node| field(node, Slot::ReadyWhen)),
        );
        let lists: Vec<_> = resource
            .variables
            .iter()
            .map(|entry| field(&entry.value, Slot::ForEach))
            .collect();
        let inner = template_scope(&scope, resource, &lists);
        fields.extend(lists);
        let slot = if resource.is_external {
            Slot::ExternalRef
        } else {
            Slot::Template
        };
        each_leaf(resource.body, &mut Path::default(), &mut |node, path| {
            if node.as_str().is_some_and(|text| text.contains("${")) {
                fields.push(Field {
                    path: path.clone(),
                    ..Field::new(node, Some(index), slot, &inner)
                });
            }
        });
        resource.fields = start..fields.len();
    }
    for entry in status.map_or(&[][..], Node::entries) {
        if entry.key == "conditions" && entry.value.is_list() {
            fields.extend(
                entry
                    .value
                    .items()
                    .iter()
                    .map(|node| Field::new(node, None, Slot::Condition, &scope)),
            );
        } else {
            each_leaf(Some(&entry.value), &mut Path::default(), &mut |node, _| {
                fields.push(Field::new(node, None, Slot::Status, &scope));
            });
        }
    }
    fields
}

fn template_scope(outer: &Bindings, resource: &Resource, lists: &[Field]) -> Bindings {
    let mut scope = outer.clone();
    for (variable, list) in resource.variables.iter().zip(lists) {
        // A variable that takes the name of the instance is a fault of its own, and hides nothing.
        if variable.key != "schema" {
            scope.bind(
                variable.key.clone(),
                list.trees().next().and_then(|list| outer.item_of(list)),
            );
        }
    }
    scope
}

fn each_leaf<'a>(node: Option<&'a Node>, path: &mut Path, visit: &mut impl FnMut(&'a Node, &Path)) {
    let Some(node) = node else { return };
    if node.scalar().is_some() {
        return visit(node, path);
    }
    let items = node
        .items()
        .iter()
        .enumerate()
        .map(|(index, item)| (Step::Index(index), item));
    let entries = node
        .entries()
        .iter()
        .map(|entry| (Step::Key(entry.key.clone()), &entry.value));
    for (step, inner) in items.chain(entries) {
        path.0.push(step);
        each_leaf(Some(inner), path, visit);
        path.0.pop();
    }
}
