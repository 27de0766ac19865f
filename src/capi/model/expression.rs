//! The three things that read variables: `valueFrom.variable`, `valueFrom.template` and `enabledIf`.

use std::sync::{Arc, OnceLock};

use super::OperationId;
use super::limit_memory::LimitMemory;
use crate::lang::gotemplate::flow::{self, Demand, Formula, Output, Piece};
use crate::lang::gotemplate::{self, Template};
use crate::lang::{Condition, Read};
use crate::text::{Source, Span};
use crate::value::{Path, Step, Value, placeholder};
use crate::yaml::{self, Node, Offsets};

pub struct Expression {
    pub patch: usize,
    /// `None` for an `enabledIf`.
    pub operation: Option<OperationId>,
    pub node: Node,
    pub form: Form,
    pub reads: Vec<Arc<Read>>,
    pub demands: Vec<Demand>,
    pub outputs: Vec<Output>,
    /// The parts of the data that decide its value: whole variables, and paths into `builtin`.
    pub inputs: Vec<Path>,
    /// Whether it may change `builtin`, so that its tests of the place prove nothing.
    pub changes_builtin: bool,
    /// Whether its template was too much work to follow, so that it counts as reading everything.
    pub is_cut_short: bool,
    switch: OnceLock<Condition>,
    offsets: OnceLock<Offsets>,
    pub(super) limits: LimitMemory,
}

pub enum Form {
    Variable(Path),
    Template(Template),
    /// A placeholder stands in its code, so what it does is not known.
    Unknown,
    MalformedPath(Span),
    MalformedTemplate(gotemplate::Error),
}

impl Expression {
    fn new(
        patch: usize,
        operation: Option<OperationId>,
        node: &Node,
        form: Form,
        flow: flow::Flow,
    ) -> Expression {
        let input = |read: &Read| match read.path.root() {
            Some("builtin") => Path(
                read.path
                    .iter()
                    .take_while(|step| **step != Step::Any)
                    .cloned()
                    .collect(),
            ),
            Some(_) => read.path.prefix(1),
            None => Path::default(),
        };
        let mut inputs: Vec<Path> = flow.reads.iter().map(input).collect();
        inputs.sort();
        inputs.dedup_by(|later, earlier| later.starts_with(earlier));
        let reads = flow.reads.into_iter().map(Arc::new).collect();
        Expression {
            patch,
            operation,
            node: node.clone(),
            form,
            reads,
            demands: flow.demands,
            outputs: flow.outputs,
            inputs,
            changes_builtin: flow
                .written
                .iter()
                .any(|path| path.overlaps(&Path::of_keys(["builtin"]))),
            is_cut_short: flow.is_cut_short,
            switch: OnceLock::new(),
            offsets: OnceLock::new(),
            limits: LimitMemory::default(),
        }
    }

    pub(super) fn variable(patch: usize, operation: OperationId, node: &Node) -> Expression {
        let text = node.as_str().unwrap_or_default();
        let (form, reads) = match variable_read(text) {
            _ if placeholder::occurs_in(text) => (Form::Unknown, Vec::new()),
            Ok(read) => (Form::Variable(read.path.clone()), vec![read]),
            Err(span) => (Form::MalformedPath(span), Vec::new()),
        };
        Expression::new(
            patch,
            Some(operation),
            node,
            form,
            flow::Flow {
                reads,
                ..flow::Flow::default()
            },
        )
    }

    pub(super) fn template(
        patch: usize,
        operation: Option<OperationId>,
        node: &Node,
    ) -> Expression {
        let text = node.as_str().unwrap_or_default();
        let options = gotemplate::Options::default();
        let parsed = gotemplate::parse(text, &options).or_else(|error| match text.contains("$$") {
            true => gotemplate::parse(&unescaped_code(text), &options),
            false => Err(error),
        });
        let (flow, form) = match parsed {
            _ if placeholder::is_whole(text) => (flow::Flow::default(), Form::Unknown),
            Ok(template) => (flow::analyse(&template), Form::Template(template)),
            Err(_)
                if placeholder::find(text)
                    .any(|found| is_in_action(text, found.span.start as usize)) =>
            {
                (flow::Flow::default(), Form::Unknown)
            }
            Err(error) => (flow::Flow::default(), Form::MalformedTemplate(error)),
        };
        Expression::new(patch, operation, node, form, flow)
    }

    pub fn text(&self) -> &str {
        self.node.as_str().unwrap_or_default()
    }

    /// Where a part of its text stands in the document.
    pub fn span_in(&self, source: &Source, inner: Span) -> Span {
        // Searching a long text again for each of its reads would take quadratic time.
        const LONG: usize = 16 << 10;
        match self.text().len() > LONG {
            true => self
                .offsets
                .get_or_init(|| Offsets::new(source, &self.node))
                .span(inner),
            false => source.span_within(&self.node, inner),
        }
    }

    pub fn is_enabled_if(&self) -> bool {
        self.operation.is_none()
    }

    /// Whether nothing good can come of this read finding no value. From an `enabledIf` that just means "off".
    pub fn always_needs(&self, read: &Read) -> bool {
        read.is_unconditional() && !self.is_enabled_if()
    }

    /// When it gives `true`, which is what an `enabledIf` must do.
    pub fn switched_on(&self) -> Condition {
        let work_out = || {
            if self.is_opaque() {
                return Condition::Opaque;
            }
            let ways = self.outputs.iter().filter_map(|output| {
                let own = gives_true(&output.piece)?;
                Some(Condition::All(
                    output
                        .guards
                        .iter()
                        .map(|guard| guard.condition.clone())
                        .chain([own])
                        .collect(),
                ))
            });
            Condition::Any(ways.collect())
        };
        self.switch.get_or_init(work_out).clone()
    }

    /// Whether its reads are not known.
    pub fn is_opaque(&self) -> bool {
        !matches!(self.form, Form::Variable(_) | Form::Template(_))
    }
}

/// When a piece of the output is YAML's `true`, unless it never is.
fn gives_true(piece: &Piece) -> Option<Condition> {
    match piece {
        Piece::Text(text) if placeholder::occurs_in(text) => Some(Condition::Opaque),
        Piece::Text(text) => {
            (yaml::parse_output(text) == Ok(Value::Bool(true))).then_some(Condition::Constant(true))
        }
        Piece::Value {
            truth,
            formula: None,
            ..
        } => Some(truth.clone()),
        // A string such as "false" is true to a template.
        Piece::Value { truth, formula, .. } => {
            let words = Formula::call(
                "list",
                ["true", "yes", "on", "y"].map(|word| Formula::constant(&word.into())),
            );
            let word = ["toString", "trim", "lower"]
                .iter()
                .fold(formula.clone(), |inner, name| Formula::call(name, [inner]));
            let spelt = Formula::call("has", [word, words])
                .map_or(Condition::Opaque, |it| Condition::Computed(it.into()));
            Some(Condition::All([truth.clone(), spelt].into()))
        }
    }
}

fn is_in_action(text: &str, offset: usize) -> bool {
    let before = &text[..offset];
    before.rfind("{{") > before.rfind("}}")
}

/// clusterctl turns `$$x` into `$x`. The same is done here inside actions, without moving any other character.
fn unescaped_code(text: &str) -> String {
    let mut pieces = text.split("{{");
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (code, rest) = piece.split_at(piece.find("}}").unwrap_or(piece.len()));
        result.extend(["{{", &code.replace("$$", " $"), rest]);
    }
    result
}

/// Reads `a.b[0].c`, or gives the span of the segment that is malformed.
fn variable_read(text: &str) -> Result<Read, Span> {
    let mut read = Read::plain(Path::default(), Span::new(0, text.len()));
    let mut offset = 0;
    for segment in text.split('.') {
        let whole = Span::new(offset, offset + segment.len());
        let (name, index) = segment
            .split_once('[')
            .map_or((segment, None), |(name, rest)| (name, Some(rest)));
        if name.is_empty() || name.contains(']') {
            return Err(whole);
        }
        // After a dot, a number picks an item of a list.
        let position = name
            .parse()
            .ok()
            .filter(|_| offset > 0 && !name.starts_with('+'));
        read.path
            .0
            .push(position.map_or_else(|| Step::Key(name.into()), Step::Index));
        read.step_spans.push(Span::new(offset, offset + name.len()));
        if let Some(rest) = index {
            let index = rest
                .split_once(']')
                .and_then(|(digits, _)| digits.parse().ok())
                .ok_or(whole)?;
            read.path.0.push(Step::Index(index));
            read.step_spans
                .push(Span::new(offset + name.len(), offset + segment.len()));
        }
        offset += segment.len() + 1;
    }
    Ok(read)
}
