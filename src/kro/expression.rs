//! A value that holds `${...}` expressions, and what each of the expressions reads.

use super::scan;
use crate::lang::cel::{self, Bindings, CelRead, Expr, SyntaxError};
use crate::text::{Source, Span};
use crate::value::{Path, Step, Text};
use crate::yaml::Node;

/// Finding a position within a value costs a pass over the value. If a value's length times its
/// number of expressions exceeds this, findings point to the whole value.
const MAX_POSITION_WORK: usize = 20_000_000;

/// The part of a definition that a field is in. It decides which names the field may read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Template,
    ExternalRef,
    IncludeWhen,
    ReadyWhen,
    ForEach,
    Status,
    /// An entry of `status.conditions`.
    Condition,
}

/// A value in a definition that holds expressions, or that must hold one.
pub struct Field<'a> {
    pub node: &'a Node,
    /// The index of the resource that the field is part of, or `None` in the status.
    pub owner: Option<usize>,
    pub section: Section,
    /// The path from the top of a template or an external reference. It is empty elsewhere.
    pub path: Path,
    pub expressions: Vec<Expression<'a>>,
}

/// The CEL between one `${` and its `}`.
pub struct Expression<'a> {
    pub text: &'a str,
    /// Where the text starts in the field's value.
    pub offset: u32,
    pub tree: Result<Expr, SyntaxError>,
    pub reads: Vec<CelRead>,
}

impl Section {
    /// Returns the section's key in a definition.
    pub fn key(self) -> &'static str {
        match self {
            Section::Template => "template",
            Section::ExternalRef => "externalRef",
            Section::IncludeWhen => "includeWhen",
            Section::ReadyWhen => "readyWhen",
            Section::ForEach => "forEach",
            Section::Status => "status",
            Section::Condition => "status.conditions",
        }
    }

    /// Returns whether the section is the body of a resource.
    pub fn is_body(self) -> bool {
        matches!(self, Section::Template | Section::ExternalRef)
    }
}

impl<'a> Field<'a> {
    /// Parses the expressions in `node`. `scope` holds the variables that they may use.
    pub fn new(
        node: &'a Node,
        owner: Option<usize>,
        section: Section,
        scope: &Bindings,
    ) -> Field<'a> {
        let value = node.as_str().unwrap_or_default();
        let expressions = match scan::expressions(value) {
            Ok(spans) => spans
                .into_iter()
                .map(|span| Expression::parse(value, span, scope))
                .collect(),
            // The expressions cannot be told apart, so the whole value counts as a broken one.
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
            section,
            path: Path::default(),
            expressions,
        }
    }

    /// Returns the syntax trees of the expressions that parse.
    pub fn trees(&self) -> impl Iterator<Item = &Expr> {
        self.expressions
            .iter()
            .filter_map(|expression| expression.tree.as_ref().ok())
    }

    pub fn has_syntax_error(&self) -> bool {
        self.expressions
            .iter()
            .any(|expression| expression.tree.is_err())
    }

    /// Returns whether the value has anything outside its expressions.
    pub fn has_text(&self) -> bool {
        let length_of_expressions: usize = self
            .expressions
            .iter()
            .map(|expression| expression.text.len() + "${}".len())
            .sum();
        let value = self.node.as_str();
        value.is_none_or(|value| value.len() > length_of_expressions)
    }

    /// Returns whether the value is one expression and nothing else. Only such a value keeps the
    /// type of its expression.
    pub fn is_bare(&self) -> bool {
        self.expressions.len() == 1 && !self.has_text()
    }

    /// Converts `part`, a span within one of the expressions, to a span within the document.
    pub fn span_of(&self, source: &Source, expression: &Expression, part: Span) -> Span {
        let length = self.node.span.range().len();
        if self.expressions.len().saturating_mul(length) > MAX_POSITION_WORK {
            return self.node.span;
        }

        let within_value = Span {
            start: expression.offset + part.start,
            end: expression.offset + part.end,
        };
        source.span_within(self.node, within_value)
    }
}

impl<'a> Expression<'a> {
    fn parse(value: &'a str, span: Span, scope: &Bindings) -> Expression<'a> {
        let text = &value[span.range()];
        let tree = cel::parse(text);
        let reads = match &tree {
            Ok(tree) => scope.reads(tree).into_iter().map(unescape_read).collect(),
            Err(_) => Vec::new(),
        };
        Expression {
            text,
            offset: span.start,
            tree,
            reads,
        }
    }
}

/// Replaces CEL's escaped field names with those of the schema: `a__dash__b` becomes `a-b`.
pub fn unescape_path(path: &Path) -> Path {
    let steps = path.iter().map(|step| match step.key() {
        Some(key) => Step::Key(Text::from(cel::unescape(key))),
        None => step.clone(),
    });
    Path(steps.collect())
}

fn unescape_read(read: CelRead) -> CelRead {
    let has_escape = read
        .path
        .iter()
        .filter_map(Step::key)
        .any(|key| key.contains("__"));
    if !has_escape {
        return read;
    }
    CelRead {
        path: unescape_path(&read.path),
        known_present: read.known_present.iter().map(unescape_path).collect(),
        ..read
    }
}
