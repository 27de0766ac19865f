//! The literal text of a template, with a mark in place of each action that prints something.
//!
//! All the branches that can be taken are laid end to end, so the result is seldom valid YAML.

use rustc_hash::FxHashSet;

use super::functions::RESOURCE_NAME_ANNOTATION;
use crate::lang::gotemplate::ast::{Command, Node, NodeKind, Pipeline, Term};
use crate::text::Span;
use crate::value::Text;

/// The mark for what an action prints.
const VALUE_MARK: char = '\u{1}';
/// The mark for what an action prints when that may be several lines.
pub const LINES_MARK: char = '\u{2}';

/// The characters with which YAML starts something other than a plain or quoted scalar.
const YAML_INDICATORS: [char; 9] = ['{', '[', '|', '>', '&', '*', '!', '?', '<'];

/// The text of a template without its control flow.
#[derive(Default)]
pub struct Skeleton {
    pub text: String,
    pieces: Vec<Piece>,
    /// The offsets in `text` at which a branch starts or ends, in order.
    branch_boundaries: Vec<usize>,
    /// All the branches. The first is the whole template.
    branches: Vec<Branch>,
    /// While the skeleton is built, the indexes of the branches around the current node.
    open_branches: Vec<usize>,
}

/// A list of nodes that are output together: the whole template, or one body of an `if`, a `with`
/// or a `range`.
#[derive(Clone, Copy, Default)]
pub struct Branch {
    /// The extent of the branch in the skeleton. It contains those of the branches within it.
    pub span: Span,
    /// Whether it is anything but the whole template.
    pub is_conditional: bool,
    /// For a loop that outputs its body for every item, the pipeline that gives the items.
    pub loop_source: Option<Span>,
}

/// A run of literal text, or what stands for one action.
struct Piece {
    /// Where the piece starts in the skeleton.
    start: usize,
    /// Where the piece is in the template.
    span: Span,
    is_action: bool,
    /// The index of the innermost branch around the piece.
    branch: usize,
}

impl Skeleton {
    /// Builds the skeleton of a template, without the nodes whose spans are in `unreachable`.
    pub fn new(root: &[Node], unreachable: &FxHashSet<Span>) -> Skeleton {
        let mut skeleton = Skeleton::default();
        skeleton.add_branch(root, None, unreachable);
        skeleton
    }

    fn add_branch(
        &mut self,
        nodes: &[Node],
        loop_source: Option<Span>,
        unreachable: &FxHashSet<Span>,
    ) {
        let start = self.text.len();
        let index = self.branches.len();
        self.branches.push(Branch {
            span: Span::default(),
            is_conditional: index > 0,
            loop_source,
        });
        self.open_branches.push(index);
        self.branch_boundaries.push(start);

        for node in nodes {
            if !unreachable.contains(&node.span) {
                self.add_node(node, unreachable);
            }
        }

        self.branch_boundaries.push(self.text.len());
        self.open_branches.pop();
        self.branches[index].span = Span::new(start, self.text.len());
    }

    fn add_node(&mut self, node: &Node, unreachable: &FxHashSet<Span>) {
        match &node.kind {
            NodeKind::Text(text) => self.add_piece(text, node),
            NodeKind::Action(pipeline) => self.add_piece(&stand_in_for(pipeline), node),
            NodeKind::Include(_) => self.add_piece(&LINES_MARK.to_string(), node),
            NodeKind::If(conditional) | NodeKind::With(conditional) => {
                for arm in &conditional.arms {
                    self.add_branch(&arm.body, None, unreachable);
                }
                self.add_branch(&conditional.otherwise, None, unreachable);
            }
            NodeKind::Range(range) => {
                self.add_branch(&range.body, Some(range.pipeline.span), unreachable);
                self.add_branch(&range.otherwise, None, unreachable);
            }
            // The loops around these may skip all their items but one.
            NodeKind::Break | NodeKind::Continue => {
                for &index in &self.open_branches {
                    self.branches[index].loop_source = None;
                }
            }
        }
    }

    fn add_piece(&mut self, text: &str, node: &Node) {
        if text.is_empty() {
            return;
        }
        self.pieces.push(Piece {
            start: self.text.len(),
            span: node.span,
            is_action: !matches!(node.kind, NodeKind::Text(_)),
            branch: self.open_branches.last().copied().unwrap_or_default(),
        });
        self.text.push_str(text);
    }

    /// Returns the piece that has the byte at `offset`.
    fn piece_at(&self, offset: usize) -> &Piece {
        let started_pieces = self.pieces.partition_point(|piece| piece.start <= offset);
        &self.pieces[started_pieces.saturating_sub(1)]
    }

    /// Returns the innermost branch around the byte at `offset`.
    pub fn branch_at(&self, offset: usize) -> Branch {
        self.branches[self.piece_at(offset).branch]
    }

    /// Returns where `text`, which starts at `start` in the skeleton, is in the template.
    pub fn template_span(&self, text: &str, start: usize) -> Span {
        let last = start + text.len().saturating_sub(1);
        self.span_of_byte(start).to(self.span_of_byte(last))
    }

    /// Returns where one byte of the skeleton is in the template. A mark is its whole action.
    fn span_of_byte(&self, offset: usize) -> Span {
        let piece = self.piece_at(offset);
        if piece.is_action {
            return piece.span;
        }
        let in_template = piece.span.start as usize + offset - piece.start;
        Span::new(in_template, in_template + 1)
    }

    /// Returns `text`, which starts at `start` in the skeleton, without its quotes. Returns `None`
    /// unless it is a simple scalar that no action and no branch has a part in.
    pub fn literal(&self, text: &str, start: usize) -> Option<Text> {
        let next = self
            .branch_boundaries
            .partition_point(|&boundary| boundary <= start);
        let next_boundary = self.branch_boundaries.get(next);
        let spans_branches = next_boundary.is_some_and(|&boundary| boundary < start + text.len());

        if spans_branches
            || text.contains([VALUE_MARK, LINES_MARK, '\\'])
            || text.starts_with(YAML_INDICATORS)
        {
            return None;
        }
        Some(text.trim_matches(['"', '\'']).into())
    }
}

/// Returns the text that stands for what an action prints.
fn stand_in_for(pipeline: &Pipeline) -> String {
    let last_function = pipeline.commands.last().and_then(Command::function);
    // An action that assigns to a variable prints nothing, and neither does one that fails.
    if !pipeline.variables.is_empty()
        || last_function.is_some_and(|function| function.name == "fail")
    {
        return String::new();
    }
    if may_print_lines(pipeline) {
        return LINES_MARK.to_string();
    }

    let [command] = &pipeline.commands[..] else {
        return VALUE_MARK.to_string();
    };
    let Term::ExtraFunction(function) = &command.head.term else {
        return VALUE_MARK.to_string();
    };
    if function != "setResourceNameAnnotation" {
        return VALUE_MARK.to_string();
    }
    match command.arguments.first().map(|argument| &argument.term) {
        Some(Term::String(name)) if !name.contains(char::is_whitespace) => {
            format!("{RESOURCE_NAME_ANNOTATION}: {name}")
        }
        _ => format!("{RESOURCE_NAME_ANNOTATION}: {VALUE_MARK}"),
    }
}

/// Returns whether a pipeline calls one of the functions that are used to print blocks of YAML.
fn may_print_lines(pipeline: &Pipeline) -> bool {
    let mut operands = pipeline
        .commands
        .iter()
        .flat_map(|command| command.arguments.iter().chain([&command.head]));
    operands.any(|operand| match &operand.term {
        Term::Function(function) => matches!(function.name, "indent" | "nindent"),
        Term::ExtraFunction(name) => matches!(name.as_str(), "include" | "toYaml"),
        Term::Pipeline(inner) => may_print_lines(inner),
        _ => false,
    })
}
