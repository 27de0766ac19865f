//! The literal text of a template, with a mark in place of each action that prints something.
//!
//! All the branches that can be taken are laid end to end, so the result is seldom valid YAML.

use rustc_hash::FxHashSet;

use crate::lang::gotemplate::ast::{Node, NodeKind, Pipeline, Term};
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
}

/// A run of literal text, or one mark.
struct Piece {
    /// Where the piece starts in the skeleton.
    start: usize,
    /// Where the piece is in the template.
    span: Span,
}

impl Skeleton {
    /// Builds the skeleton of a template, without the nodes whose spans are in `unreachable`.
    pub fn new(root: &[Node], unreachable: &FxHashSet<Span>) -> Skeleton {
        let mut skeleton = Skeleton::default();
        skeleton.add_branch(root, unreachable);
        skeleton
    }

    fn add_branch(&mut self, nodes: &[Node], unreachable: &FxHashSet<Span>) {
        self.branch_boundaries.push(self.text.len());
        for node in nodes {
            if !unreachable.contains(&node.span) {
                self.add_node(node, unreachable);
            }
        }
        self.branch_boundaries.push(self.text.len());
    }

    fn add_node(&mut self, node: &Node, unreachable: &FxHashSet<Span>) {
        match &node.kind {
            NodeKind::Text(text) => self.add_piece(text, node.span),
            // An action that assigns to a variable prints nothing.
            NodeKind::Action(pipeline) if !pipeline.variables.is_empty() => {}
            NodeKind::Action(pipeline) if !may_print_lines(pipeline) => {
                self.add_piece(&VALUE_MARK.to_string(), node.span);
            }
            NodeKind::Action(_) | NodeKind::Include(_) => {
                self.add_piece(&LINES_MARK.to_string(), node.span);
            }
            NodeKind::If(conditional) | NodeKind::With(conditional) => {
                for arm in &conditional.arms {
                    self.add_branch(&arm.body, unreachable);
                }
                self.add_branch(&conditional.otherwise, unreachable);
            }
            NodeKind::Range(range) => {
                self.add_branch(&range.body, unreachable);
                self.add_branch(&range.otherwise, unreachable);
            }
            NodeKind::Break | NodeKind::Continue => {}
        }
    }

    fn add_piece(&mut self, text: &str, span: Span) {
        if !text.is_empty() {
            let start = self.text.len();
            self.pieces.push(Piece { start, span });
            self.text.push_str(text);
        }
    }

    /// Returns where `text`, which starts at `start` in the skeleton, is in the template.
    pub fn template_span(&self, text: &str, start: usize) -> Span {
        let last = start + text.len().saturating_sub(1);
        self.span_of_byte(start).to(self.span_of_byte(last))
    }

    /// Returns where one byte of the skeleton is in the template. A mark is its whole action.
    fn span_of_byte(&self, offset: usize) -> Span {
        let started_pieces = self.pieces.partition_point(|piece| piece.start <= offset);
        let piece = &self.pieces[started_pieces.saturating_sub(1)];
        if self.text[piece.start..].starts_with([VALUE_MARK, LINES_MARK]) {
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
