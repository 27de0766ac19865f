//! Follows dot and variables through the control structures of a template.

use rustc_hash::FxHashSet;

use super::known::Known;
use super::names::Binding;
use super::{Argument, Demand, Flow, Host, HostFunction, Need, Output, Piece};
use crate::lang::gotemplate::ast::{
    self, Command, Constant, Node, NodeKind, Operand, Pipeline, Term,
};
use crate::lang::gotemplate::{Template, Type};
use crate::lang::{Condition, Guard, Read, Use};
use crate::text::Span;
use crate::value::{Path, Step, Text, Value};

/// Work allowed for one template. `define`s that call one another can make the walk exponential.
const FUEL: usize = 400_000;
const DEEPEST_INCLUDE: usize = 8;

pub struct Walker<'a> {
    pub template: &'a Template,
    host: Host,
    pub flow: Flow,
    dot: Known,
    pub variables: Vec<Binding>,
    /// Variables that are not followed, because a loop assigns to them.
    pub forgotten: FxHashSet<Text>,
    /// How many loops are open.
    pub loops: usize,
    pub guards: Vec<Guard>,
    including: Vec<Text>,
    /// Paths that the template writes to.
    pub changed: Vec<Path>,
    /// Paths whose values went where they cannot be followed, and whether such a value may have been written to.
    escaped: Vec<Path>,
    pub writes_blindly: bool,
    /// The keys that have been written to any `dict`.
    pub added: FxHashSet<Step>,
    pub spent: usize,
}

impl<'a> Walker<'a> {
    pub fn new(template: &'a Template, host: Host) -> Walker<'a> {
        Walker {
            template,
            host,
            flow: Flow::default(),
            dot: Known::default(),
            variables: Vec::new(),
            forgotten: FxHashSet::default(),
            loops: 0,
            escaped: Vec::new(),
            writes_blindly: false,
            added: FxHashSet::default(),
            guards: Vec::new(),
            including: Vec::new(),
            changed: Vec::new(),
            spent: 0,
        }
    }

    pub fn run(mut self) -> Flow {
        let template = self.template;
        loop {
            let known = self.forgotten.len();
            self.body(&template.root, Known::root());
            if self.forgotten.len() == known || self.is_exhausted() {
                break;
            }
            self = Walker {
                forgotten: self.forgotten,
                spent: self.spent,
                ..Walker::new(template, self.host)
            };
        }
        if self.is_exhausted() {
            let everything = Read {
                usage: Use::Defaulted,
                ..Read::plain(Path::default(), Span::default())
            };
            let piece = Piece::Value {
                when_true: vec![Argument::Unknown],
                truth: Condition::Opaque,
                formula: None,
            };
            return Flow {
                reads: vec![everything],
                outputs: vec![Output {
                    piece,
                    guards: Vec::new(),
                }],
                is_cut_short: true,
                ..Flow::default()
            };
        }
        if self.writes_blindly {
            self.flow.written.extend(self.escaped.iter().cloned());
            self.changed.append(&mut self.escaped);
        }
        self.changed.sort();
        self.changed.dedup();
        let is_changed = |path: &Path| {
            self.changed
                .iter()
                .any(|changed| path.len() > changed.len() && path.overlaps(changed))
        };
        self.flow
            .reads
            .iter_mut()
            .for_each(|read| read.pristine = !is_changed(&read.path));
        if !self.changed.is_empty() {
            self.flow.demands.clear();
        }
        self.flow
    }

    fn is_exhausted(&self) -> bool {
        self.spent > FUEL
    }

    /// The top of a template or of a `define`, where `$` is the argument and no other variable is in sight.
    fn body(&mut self, nodes: &[Node], argument: Known) {
        let outer = std::mem::take(&mut self.variables);
        self.bind("$".into(), argument.clone());
        self.block(nodes, Some(argument));
        self.variables = outer;
    }

    fn block(&mut self, nodes: &[Node], dot: Option<Known>) {
        let outer_dot = dot.map(|dot| std::mem::replace(&mut self.dot, dot));
        let outer_variables = self.variables.len();
        // Another call of the same `define` may take the branch.
        if !nodes.is_empty()
            && self.including.is_empty()
            && self.guards.iter().any(|it| it.condition.never_holds())
        {
            self.flow
                .unreached
                .extend(nodes.iter().map(|node| node.span));
        }
        for node in nodes {
            self.spent += 1 + self.guards.len();
            if self.is_exhausted() {
                break;
            }
            self.node(node);
        }
        self.variables.truncate(outer_variables);
        if let Some(dot) = outer_dot {
            self.dot = dot;
        }
    }

    fn node(&mut self, node: &Node) {
        match &node.kind {
            NodeKind::Text(text) => self.output(Piece::Text(text.clone())),
            NodeKind::Action(pipeline) => {
                let value = self.commands(&pipeline.commands);
                if !pipeline.variables.is_empty() {
                    return self.name(pipeline, &value, true);
                }
                self.consume(&value, Use::Output);
                let formula = (value.kind != Some(Type::Bool))
                    .then(|| value.whole_formula(true))
                    .flatten();
                self.output(Piece::Value {
                    when_true: value.when_true(),
                    truth: value.condition(),
                    formula,
                });
            }
            NodeKind::If(conditional) => self.conditional(conditional, false),
            NodeKind::With(conditional) => self.conditional(conditional, true),
            NodeKind::Range(range) => self.range(range),
            NodeKind::Include(include) => {
                let argument = include
                    .argument
                    .as_ref()
                    .map(|argument| self.pipeline(argument));
                self.include(&include.name, argument.unwrap_or_default());
            }
            NodeKind::Break | NodeKind::Continue => {}
        }
    }

    fn output(&mut self, piece: Piece) {
        self.flow.outputs.push(Output {
            piece,
            guards: self.guards.clone(),
        });
    }

    fn conditional(&mut self, conditional: &ast::Conditional, moves_dot: bool) {
        let (outer_guards, outer_variables) = (self.guards.len(), self.variables.len());
        for arm in &conditional.arms {
            if self.is_exhausted() {
                break;
            }
            let value = self.pipeline(&arm.pipeline);
            self.consume(&value, Use::Tested);
            let (condition, span) = (value.condition(), arm.pipeline.span);
            if matches!(condition, Condition::All(_) | Condition::Any(_)) && !self.template.mutates
            {
                // The body gets the value too, so then only a false outcome makes its parts idle.
                let is_kept = moves_dot || !arm.pipeline.variables.is_empty();
                let test = if is_kept {
                    Condition::All([condition.clone(), Condition::Opaque].into())
                } else {
                    condition.clone()
                };
                self.flow.reads[value.reads.start..]
                    .iter_mut()
                    .for_each(|read| read.part_of = Some(test.clone()));
            }
            self.guards.push(Guard {
                condition: condition.clone(),
                span,
            });
            self.block(&arm.body, moves_dot.then_some(value));
            self.guards.pop();
            self.guards.push(Guard {
                condition: condition.negated(),
                span,
            });
        }
        self.block(&conditional.otherwise, None);
        self.guards.truncate(outer_guards);
        self.variables.truncate(outer_variables);
    }

    fn range(&mut self, range: &ast::Range) {
        let (pipeline, outer_variables) = (&range.pipeline, self.variables.len());
        let collection = self.commands(&pipeline.commands);
        self.consume(&collection, Use::Ranged);
        self.demand(&collection, Need::Iteration);
        let element = collection.step(&Step::Any, collection.span);
        let condition = collection.condition();
        self.guards.push(Guard {
            condition: condition.clone(),
            span: pipeline.span,
        });
        self.loops += 1;
        for (position, variable) in pipeline.variables.iter().enumerate() {
            let value = if position + 1 == pipeline.variables.len() {
                element.clone()
            } else {
                Known::default()
            };
            self.store(&variable.name, value, Vec::new(), pipeline.assigns);
        }
        self.block(&range.body, Some(element));
        self.loops -= 1;
        self.guards.pop();
        // In the `else`, the variables hold the empty collection.
        self.variables.truncate(outer_variables);
        pipeline
            .variables
            .iter()
            .filter(|_| !pipeline.assigns)
            .for_each(|it| self.bind(it.name.clone(), Known::default()));
        self.guards.push(Guard {
            condition: condition.negated(),
            span: pipeline.span,
        });
        self.block(&range.otherwise, None);
        self.guards.pop();
        self.variables.truncate(outer_variables);
    }

    pub fn include(&mut self, name: &Text, argument: Known) {
        let followed = !self.including.contains(name) && self.including.len() < DEEPEST_INCLUDE;
        match self.template.definition(name).filter(|_| followed) {
            Some(definition) => {
                self.consume(&argument, Use::Bound);
                self.including.push(name.clone());
                self.body(&definition.body, argument);
                self.including.pop();
            }
            None => {
                self.consume(&argument, Use::Defaulted);
                self.output(Piece::Value {
                    when_true: vec![Argument::Unknown],
                    truth: Condition::Opaque,
                    formula: None,
                });
            }
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline) -> Known {
        let value = self.commands(&pipeline.commands);
        self.name(pipeline, &value, false);
        value
    }

    fn commands(&mut self, commands: &[Command]) -> Known {
        commands
            .iter()
            .fold(None, |piped, command| Some(self.command(command, piped)))
            .unwrap_or_default()
    }

    fn command(&mut self, command: &Command, piped: Option<Known>) -> Known {
        let span = piped
            .as_ref()
            .map_or(command.span, |piped| piped.span.to(command.span));
        let first_read = piped
            .as_ref()
            .map_or(self.flow.reads.len(), |piped| piped.reads.start);
        let value = match command.function() {
            Some(function) => self.call(function, &command.arguments, piped),
            None if command.arguments.is_empty() && piped.is_none() => {
                return self.operand(&command.head);
            }
            // A function of the host, or a method of a value.
            None => {
                let mut arguments = vec![self.operand(&command.head)];
                arguments.extend(
                    command
                        .arguments
                        .iter()
                        .map(|argument| self.operand(argument))
                        .chain(piped),
                );
                let followed = match &command.head.term {
                    Term::ExtraFunction(name) if command.head.fields.is_empty() => {
                        (self.host)(name)
                    }
                    _ => None,
                };
                followed
                    .and_then(|function| self.call_host(function, &arguments[1..], span))
                    .unwrap_or_else(|| {
                        arguments
                            .iter()
                            .for_each(|argument| self.consume(argument, Use::Output));
                        Known::unfollowed()
                    })
            }
        };
        self.tamed(Known {
            span,
            reads: first_read..self.flow.reads.len(),
            ..value
        })
    }

    fn call_host(
        &mut self,
        function: HostFunction,
        arguments: &[Known],
        span: Span,
    ) -> Option<Known> {
        match (function, arguments) {
            (HostFunction::Selects(before, after), [root, names @ ..]) => {
                let key = |key: &&str| Known {
                    span,
                    ..Known::constant((*key).into())
                };
                let keys = before
                    .iter()
                    .map(key)
                    .chain(names.iter().cloned())
                    .chain(after.iter().map(key));
                Some(self.select(root, &keys.collect::<Vec<_>>()))
            }
            (
                HostFunction::Includes,
                [
                    Known {
                        constant: Some(Value::Str(name)),
                        ..
                    },
                    argument,
                ],
            ) => {
                let written = self.flow.outputs.len();
                self.include(name, argument.clone());
                self.flow.outputs.truncate(written);
                Some(Known::typed(Type::String))
            }
            (HostFunction::Tolerates, _) => {
                arguments
                    .iter()
                    .for_each(|argument| self.consume(argument, Use::Defaulted));
                Some(Known::unfollowed())
            }
            _ => None,
        }
    }

    pub fn operand(&mut self, operand: &Operand) -> Known {
        self.spent += 1 + operand.fields.len() + self.variables.len() / 16;
        let first_read = self.flow.reads.len();
        let mut value = match &operand.term {
            _ if self.is_exhausted() => Known::default(),
            Term::Dot => self.dot.clone(),
            Term::Variable(variable) => self.look_up(&variable.name),
            Term::Function(function) => self.call(function, &[], None),
            Term::Pipeline(pipeline) => self.pipeline(pipeline),
            Term::Bool(flag) => Known::constant(Value::Bool(*flag)),
            Term::String(text) => Known::constant(Value::Str(text.clone())),
            Term::Number(number) => match number.constant {
                Constant::Int(number) => Known::constant(Value::Int(number)),
                Constant::Float(number) => Known::constant(Value::Float(number)),
                _ => Known::default(),
            },
            Term::ExtraFunction(_) | Term::Nil => Known::default(),
        };
        value.span = operand.span;
        for field in &operand.fields {
            value = self.descend(&value, &Step::Key(field.name.clone()), field.span);
        }
        Known {
            span: operand.span,
            reads: first_read..self.flow.reads.len(),
            ..value
        }
    }

    pub fn descend(&mut self, value: &Known, step: &Step, span: Span) -> Known {
        self.spent += value.origins.len() + value.members.len();
        let was_added =
            value.nesting > 0 && (self.added.contains(step) || self.added.contains(&Step::Any));
        if value.is_open
            || was_added
            || value.members.iter().any(|(key, _)| step.key() == Some(key))
        {
            self.flow.own_steps.push(span);
        }
        self.tamed(value.step(step, span))
    }

    /// Lets go of a value that has grown too large to follow.
    pub fn tamed(&mut self, mut value: Known) -> Known {
        if value.truth.as_ref().is_some_and(|truth| truth.size() > 64) {
            value.truth = Some(Condition::Opaque);
        }
        if !value.is_unwieldy() {
            return value;
        }
        self.forget(&value, &[]);
        Known {
            span: value.span,
            reads: value.reads,
            ..Known::unfollowed()
        }
    }

    /// Records a read of everything that `value` may be.
    pub fn consume(&mut self, value: &Known, usage: Use) {
        self.spent += 1 + value.origins.len() * (1 + self.guards.len());
        if self.is_exhausted() {
            return;
        }
        if usage == Use::Tested {
            self.excuse(value.reads.clone());
        }
        for origin in &value.origins {
            // The root is always there, so testing or naming it reads nothing.
            if origin.path.is_empty() && matches!(usage, Use::Tested | Use::Bound) {
                continue;
            }
            let lenient = usage == Use::Output && origin.defaulted;
            self.flow.reads.push(Read {
                path: origin.path.clone(),
                step_spans: origin.step_spans.clone(),
                span: value.span,
                usage: if lenient { Use::Defaulted } else { usage },
                guards: self.guards.iter().chain(&origin.guards).cloned().collect(),
                pristine: true,
                is_only_named: false,
                part_of: None,
            });
        }
        if usage.is_whole() {
            value
                .members
                .iter()
                .for_each(|(_, member)| self.consume(member, usage));
        }
    }

    /// What only goes into a test, or has a fallback, may be absent, whichever functions it passes through.
    pub fn excuse(&mut self, reads: std::ops::Range<usize>) {
        self.spent += reads.len() / 16;
        self.flow.reads[reads]
            .iter_mut()
            .filter(|read| read.usage == Use::Output)
            .for_each(|read| read.usage = Use::Defaulted);
    }

    /// Notes that a map may live on in a value that is not followed.
    pub fn escape(&mut self, value: &Known) {
        if self.template.mutates {
            self.escaped
                .extend(value.origins.iter().map(|origin| origin.path.clone()));
            value
                .members
                .iter()
                .for_each(|(_, member)| self.escape(member));
        }
    }

    pub fn demand(&mut self, value: &Known, need: Need) {
        let subject = value.subject();
        let is_free = matches!(
            need,
            Need::Parameter {
                expected: Type::Any,
                ..
            }
        );
        if subject != Argument::Unknown && !is_free {
            self.spent += self.guards.len();
            self.flow.demands.push(Demand {
                span: value.span,
                subject,
                need,
                guards: self.guards.clone(),
            });
        }
    }
}
