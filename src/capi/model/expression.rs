//! The three fields of a patch that read variables: `valueFrom.variable`, `valueFrom.template` and
//! `enabledIf`.

use std::sync::{Arc, OnceLock};

use super::builtins;
use super::ids::OperationId;
use super::limit_cache::LimitCache;
use super::variable_path;
use crate::lang::gotemplate::flow::{self, Flow, Formula, Output, Piece, TypeRequirement};
use crate::lang::gotemplate::{self, Options, Template};
use crate::lang::{Condition, Read, Use};
use crate::text::{Source, Span};
use crate::value::{Path, Step, TextMode, Value, placeholder};
use crate::yaml::{self, Node, ScalarOffsets};

/// Above this many bytes, an expression keeps a table that maps its text to the source.
const LONG_TEXT_BYTES: usize = 16 * 1024;

/// A parsed expression, with what static analysis knows about it.
pub struct Expression {
    /// An index into the class's patches.
    pub patch: usize,
    /// `None` for an `enabledIf`.
    pub operation: Option<OperationId>,
    /// The YAML string that holds the expression.
    pub node: Node,
    pub kind: ExpressionKind,
    pub reads: Vec<Arc<Read>>,
    /// The types that its operands must have.
    pub type_requirements: Vec<TypeRequirement>,
    /// What it can print.
    pub outputs: Vec<Output>,
    /// The parts of the data that decide its value: whole variables, and paths into `builtin`.
    pub inputs: Vec<Path>,
    /// Whether its template is too complex to analyze. It then counts as reading everything.
    pub is_too_complex: bool,
    true_condition: OnceLock<Condition>,
    offsets: OnceLock<ScalarOffsets>,
    limit_cache: LimitCache,
}

/// The result of parsing an expression.
pub enum ExpressionKind {
    /// The path in a `valueFrom.variable`.
    Variable(Path),
    Template(Template),
    /// The code contains a placeholder, so what it does is not known.
    Unknown,
    /// A `valueFrom.variable` with a malformed segment at this span of its text.
    MalformedPath(Span),
    MalformedTemplate(gotemplate::Error),
}

impl Expression {
    /// Parses a `valueFrom.variable`.
    pub(super) fn variable(patch: usize, operation: OperationId, node: &Node) -> Expression {
        let text = node.as_str().unwrap_or_default();
        let mut flow = Flow::default();
        let form = match variable_path::parse(text) {
            _ if node.is_unknown() => ExpressionKind::Unknown,
            Ok(read) => {
                let path = read.path.clone();
                flow.reads.push(read);
                ExpressionKind::Variable(path)
            }
            Err(span) => ExpressionKind::MalformedPath(span),
        };
        Expression::new(patch, Some(operation), node, form, flow)
    }

    /// Parses a `valueFrom.template`, or an `enabledIf` if there is no `operation`.
    pub(super) fn template(
        patch: usize,
        operation: Option<OperationId>,
        node: &Node,
    ) -> Expression {
        let form = parse_template(node.as_str().unwrap_or_default(), node.text_mode);
        let flow = match &form {
            ExpressionKind::Template(template) => flow::analyze(template),
            _ => Flow::default(),
        };
        Expression::new(patch, operation, node, form, flow)
    }

    fn new(
        patch: usize,
        operation: Option<OperationId>,
        node: &Node,
        form: ExpressionKind,
        flow: Flow,
    ) -> Expression {
        // After sorting, a path comes right before the paths below it, which it makes redundant.
        let mut inputs: Vec<Path> = flow.reads.iter().map(input_of).collect();
        inputs.sort();
        inputs.dedup_by(|later, earlier| later.starts_with(earlier));

        Expression {
            patch,
            operation,
            node: node.clone(),
            kind: form,
            reads: flow.reads.into_iter().map(Arc::new).collect(),
            type_requirements: flow.type_requirements,
            outputs: flow.outputs,
            inputs,
            is_too_complex: flow.is_too_complex,
            true_condition: OnceLock::new(),
            offsets: OnceLock::new(),
            limit_cache: LimitCache::default(),
        }
    }

    pub fn text(&self) -> &str {
        self.node.as_str().unwrap_or_default()
    }

    /// Maps a span of the expression's text to a span of the document.
    pub fn span_in(&self, source: &Source, inner: Span) -> Span {
        if self.text().len() <= LONG_TEXT_BYTES {
            return source.span_within(&self.node, inner);
        }
        // Searching a long text again for each of its reads would take quadratic time.
        let offsets = self
            .offsets
            .get_or_init(|| ScalarOffsets::new(source, &self.node));
        offsets.span(inner)
    }

    pub fn is_enabled_if(&self) -> bool {
        self.operation.is_none()
    }

    /// Whether it is not known what the expression reads.
    pub fn is_opaque(&self) -> bool {
        !matches!(
            self.kind,
            ExpressionKind::Variable(_) | ExpressionKind::Template(_)
        )
    }

    /// Whether it is always a mistake for one of its reads to find no value.
    ///
    /// It never is in an `enabledIf`, where an absent value only disables the patch.
    pub fn always_needs(&self, read: &Read) -> bool {
        read.is_unconditional() && !self.is_enabled_if()
    }

    /// Returns the condition under which it prints `true`, which is how an `enabledIf` enables its
    /// patch.
    pub fn true_condition(&self) -> Condition {
        self.true_condition
            .get_or_init(|| self.find_true_condition())
            .clone()
    }

    fn find_true_condition(&self) -> Condition {
        if self.is_opaque() {
            return Condition::Opaque;
        }

        let mut alternatives = Vec::new();
        for output in &self.outputs {
            if let Some(is_true) = true_condition_of(&output.piece, self.node.text_mode) {
                let guards = output.guards.iter().map(|guard| guard.condition.clone());
                alternatives.push(Condition::All(guards.chain([is_true]).collect()));
            }
        }
        Condition::Any(alternatives.into())
    }

    /// Runs `template`, which is the one in this expression's `form`.
    pub fn execute(
        &self,
        template: &Template,
        data: &Value,
    ) -> Result<gotemplate::Output, gotemplate::Error> {
        self.limit_cache
            .execute(template, data, || self.values_that_decide_cost(data))
    }

    /// Returns the values in `data` that decide how much work the template does.
    fn values_that_decide_cost(&self, data: &Value) -> Vec<Option<Value>> {
        self.reads
            .iter()
            .filter(|read| !self.is_only_printed(read))
            .map(|read| read.path.lookup(data).cloned())
            .collect()
    }

    fn is_only_printed(&self, read: &Read) -> bool {
        // These names differ for each Cluster, and no template uses them to count.
        let last_key = read.path.last().and_then(Step::key);
        let is_builtin_name = read.path.first_key() == Some(builtins::NAME)
            && matches!(
                last_key,
                Some("name" | "namespace" | "uid" | "topologyName")
            );

        read.usage == Use::Output && (is_builtin_name || is_whole_action(self.text(), read.span))
    }
}

/// Returns the entry of [`Expression::inputs`] that covers a read.
fn input_of(read: &Read) -> Path {
    match read.path.first_key() {
        Some(builtins::NAME) => {
            let fixed_steps = read.path.iter().take_while(|step| **step != Step::Any);
            Path(fixed_steps.cloned().collect())
        }
        Some(_) => read.path.prefix(1),
        None => Path::default(),
    }
}

fn parse_template(text: &str, text_mode: TextMode) -> ExpressionKind {
    let is_in_file = text_mode.allows_placeholders();
    if is_in_file && placeholder::is_entirely_unknown(text) {
        return ExpressionKind::Unknown;
    }

    let options = Options {
        text_mode,
        ..Options::default()
    };
    let mut parsed = gotemplate::parse(text, &options);
    if is_in_file && parsed.is_err() && text.contains("$$") {
        parsed = gotemplate::parse(&unescape_dollars(text), &options);
    }

    match parsed {
        Ok(template) => ExpressionKind::Template(template),
        Err(_) if is_in_file && has_placeholder_in_action(text) => ExpressionKind::Unknown,
        Err(error) => ExpressionKind::MalformedTemplate(error),
    }
}

/// Turns `$$x` into `$x` inside actions, as clusterctl does. A space takes the place of the first
/// `$`, so that spans still point into the original text.
fn unescape_dollars(text: &str) -> String {
    let mut pieces = text.split("{{");
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (code, rest) = piece.split_at(piece.find("}}").unwrap_or(piece.len()));
        result.push_str("{{");
        result.push_str(&code.replace("$$", " $"));
        result.push_str(rest);
    }
    result
}

fn has_placeholder_in_action(text: &str) -> bool {
    placeholder::find(text).any(|found| {
        // `None` is less than any offset, so this also holds inside the first action.
        let before = &text[..found.span.start as usize];
        before.rfind("{{") > before.rfind("}}")
    })
}

/// Whether `span` is all that stands between a `{{` and its `}}`.
fn is_whole_action(text: &str, span: Span) -> bool {
    let before = text.get(..span.start as usize).unwrap_or_default();
    let after = text.get(span.end as usize..).unwrap_or_default();
    before.trim_end_matches([' ', '-']).ends_with("{{")
        && after.trim_start_matches([' ', '-']).starts_with("}}")
}

/// Returns the condition under which a piece of output is YAML's `true`, or `None` if it never is.
fn true_condition_of(piece: &Piece, text_mode: TextMode) -> Option<Condition> {
    match piece {
        Piece::Text(text) if text_mode.has_placeholder(text) => Some(Condition::Opaque),
        Piece::Text(text) if yaml::parse_output(text) == Ok(Value::Bool(true)) => {
            Some(Condition::Constant(true))
        }
        Piece::Text(_) => None,
        Piece::Value { truth, formula, .. } => match formula {
            // A template treats the string "false" as true, so the printed text matters too.
            Some(formula) => Some(Condition::All([truth.clone(), prints_true(formula)].into())),
            None => Some(truth.clone()),
        },
    }
}

/// Returns the condition that a value prints as one of the words that are `true` in YAML 1.1.
fn prints_true(value: &Formula) -> Condition {
    let printed = Formula::call("toString", [Some(value.clone())]);
    let word = Formula::call("lower", [Formula::call("trim", [printed])]);
    let true_words = ["true", "yes", "on", "y"].map(|word| Formula::constant(&word.into()));

    match Formula::call("has", [word, Formula::call("list", true_words)]) {
        Some(formula) => Condition::Computed(formula.into()),
        None => Condition::Opaque,
    }
}
