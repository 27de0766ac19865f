//! Runs a template: its text, control structures and variables.

mod call;
mod pipeline;

use bumpalo::Bump;

use super::ast::{Conditional, Include, Node, NodeKind, Pipeline, Range, Template, Variable};
use super::error::{Error, ErrorKind, cite};
use super::runtime::{Datum, Fault, Outcome, Runtime};
use super::{NoteKind, Output, format, text};
use crate::limits;
use crate::text::Span;
use crate::value::Value;

/// Bodies and parentheses that may be open at once, through all the templates that call each other.
const CALL_DEPTH: usize = 4 * limits::DEPTH;

/// Boxed, to keep the result of every step small.
type Evaluated<T> = Result<T, Box<Error>>;

trait Locate<T> {
    fn at(self, span: Span) -> Evaluated<T>;
}

impl<T> Locate<T> for Outcome<T> {
    fn at(self, span: Span) -> Evaluated<T> {
        self.map_err(|fault| Box::new(fault.at(span)))
    }
}

impl Template {
    /// Every number in `data` is a float64 to the template. `data` itself never changes.
    pub fn execute(&self, data: &Value) -> Result<Output, Error> {
        let arena = Bump::new();
        let runtime = Runtime::new(&arena);
        let mut root = Datum::from(data);
        if self.mutates {
            root = root
                .deep_copy(&runtime, 0)
                .map_err(|fault| fault.at(Span::default()))?;
        }
        let frame = Frame {
            root: if root.is_nil() { Datum::Missing } else { root },
            variables: Vec::new(),
        };
        let mut evaluator = Evaluator {
            template: self,
            runtime,
            frame,
            arguments: Vec::new(),
            depth: 0,
            text: String::new(),
        };
        evaluator
            .nodes(evaluator.frame.root, &self.root)
            .map_err(|error| *error)?;
        Ok(Output {
            text: text::finish(evaluator.text),
            notes: evaluator.runtime.into_notes(),
        })
    }
}

struct Evaluator<'a> {
    template: &'a Template,
    runtime: Runtime<'a>,
    frame: Frame<'a>,
    /// The arguments of all the calls under way, innermost last.
    arguments: Vec<Datum<'a>>,
    depth: usize,
    text: String,
}

/// The variables of one template body.
struct Frame<'a> {
    /// `$`, kept apart so that most templates allocate nothing for variables.
    root: Datum<'a>,
    variables: Vec<(&'a str, Datum<'a>)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Onward,
    Break,
    Continue,
}

impl<'a> Evaluator<'a> {
    fn nested<T>(
        &mut self,
        span: Span,
        run: impl FnOnce(&mut Self) -> Evaluated<T>,
    ) -> Evaluated<T> {
        if self.depth == CALL_DEPTH {
            return Err(Fault::limit(format!(
                "templates call each other more than {CALL_DEPTH} levels deep"
            )))
            .at(span);
        }
        self.depth += 1;
        let result = run(self);
        self.depth -= 1;
        result
    }

    fn variable(&mut self, variable: &Variable) -> Evaluated<&mut Datum<'a>> {
        let Frame { root, variables } = &mut self.frame;
        self.runtime
            .charge_bytes(variables.len() * variable.name.len())
            .at(variable.span)?;
        match variables
            .iter_mut()
            .rfind(|(name, _)| *name == variable.name)
        {
            Some((_, value)) => Ok(value),
            None if variable.name == "$" => Ok(root),
            None => {
                let message = format!("variable {} is not declared", cite(&variable.name));
                Err(Box::new(Error::new(
                    ErrorKind::UndefinedVariable(variable.name.clone()),
                    variable.span,
                    message,
                )))
            }
        }
    }

    fn nodes(&mut self, dot: Datum<'a>, nodes: &'a [Node]) -> Evaluated<Flow> {
        for node in nodes {
            self.runtime.charge(1).at(node.span)?;
            let flow = match &node.kind {
                NodeKind::Text(text) => self.write(text, node.span).map(|()| Flow::Onward),
                NodeKind::Action(pipeline) => self.action(dot, pipeline).map(|()| Flow::Onward),
                NodeKind::If(conditional) => {
                    self.scoped(node.span, |this| this.conditional(dot, conditional, false))
                }
                NodeKind::With(conditional) => {
                    self.scoped(node.span, |this| this.conditional(dot, conditional, true))
                }
                NodeKind::Range(range) => self.scoped(node.span, |this| this.range(dot, range)),
                NodeKind::Include(include) => {
                    self.nested(node.span, |this| this.include(dot, include))
                }
                NodeKind::Break => Ok(Flow::Break),
                NodeKind::Continue => Ok(Flow::Continue),
            }?;
            if flow != Flow::Onward {
                return Ok(flow);
            }
        }
        Ok(Flow::Onward)
    }

    fn scoped(
        &mut self,
        span: Span,
        run: impl FnOnce(&mut Self) -> Evaluated<Flow>,
    ) -> Evaluated<Flow> {
        let mark = self.frame.variables.len();
        let flow = self.nested(span, run);
        self.frame.variables.truncate(mark);
        flow
    }

    fn write(&mut self, text: &str, span: Span) -> Evaluated<()> {
        self.runtime
            .allow_text(self.text.len() + text.len())
            .at(span)?;
        self.text.push_str(text);
        Ok(())
    }

    fn action(&mut self, dot: Datum<'a>, pipeline: &'a Pipeline) -> Evaluated<()> {
        let value = self.pipeline(dot, pipeline)?;
        if !pipeline.variables.is_empty() {
            return Ok(());
        }
        self.runtime.site.set(pipeline.span);
        match value {
            Datum::Str(text) => self.write(text, pipeline.span),
            Datum::Missing => {
                self.runtime.note(NoteKind::NoValue);
                self.write("<no value>", pipeline.span)
            }
            _ => format::print_action(&self.runtime, &mut self.text, value).at(pipeline.span),
        }
    }

    fn conditional(
        &mut self,
        dot: Datum<'a>,
        conditional: &'a Conditional,
        moves_dot: bool,
    ) -> Evaluated<Flow> {
        for arm in &conditional.arms {
            let value = self.pipeline(dot, &arm.pipeline)?;
            if value.is_true() {
                return self.nodes(if moves_dot { value } else { dot }, &arm.body);
            }
        }
        self.nodes(dot, &conditional.otherwise)
    }

    fn range(&mut self, dot: Datum<'a>, range: &'a Range) -> Evaluated<Flow> {
        let span = range.pipeline.span;
        let subject = self.pipeline(dot, &range.pipeline)?;
        let ran = match (subject, subject.as_integer()) {
            (Datum::Missing, _) => false,
            (Datum::List(list), _) => {
                self.iterate(range, (0..).map(Datum::Int).zip(list.iter()))?
            }
            (Datum::Map(map), _) => {
                let entries = map.entries(&self.runtime).at(span)?;
                self.iterate(
                    range,
                    entries
                        .into_iter()
                        .map(|(key, value)| (Datum::Str(key), value)),
                )?
            }
            (_, Some(_)) if range.pipeline.variables.len() > 1 => {
                return Err(Fault::unfit(
                    subject,
                    "a `range` over an integer takes only one variable",
                ))
                .at(span);
            }
            (_, Some(count)) => self.iterate(
                range,
                (0..count).map(|index| (Datum::Missing, counter(subject, index))),
            )?,
            _ => return Err(Fault::needs("range", "a list, a map or an int", subject)).at(span),
        };
        // In Go a `break` in the `else` ends this range, while a `continue` there reaches the one around it.
        let continues = !ran && self.nodes(dot, &range.otherwise)? == Flow::Continue;
        Ok(if continues {
            Flow::Continue
        } else {
            Flow::Onward
        })
    }

    /// Tells whether there was any item.
    fn iterate(
        &mut self,
        range: &'a Range,
        items: impl Iterator<Item = (Datum<'a>, Datum<'a>)>,
    ) -> Evaluated<bool> {
        let Pipeline {
            span,
            variables,
            assigns,
            ..
        } = &range.pipeline;
        let mark = self.frame.variables.len();
        let mut ran = false;
        for (key, element) in items {
            ran = true;
            self.runtime.charge(1).at(*span)?;
            let values = [key, element].into_iter().skip(2 - variables.len());
            for (index, (variable, value)) in variables.iter().zip(values).enumerate() {
                if *assigns {
                    *self.variable(variable)? = value;
                } else {
                    self.frame.variables[mark - variables.len() + index].1 = value;
                }
            }
            let flow = self.nodes(element, &range.body)?;
            self.frame.variables.truncate(mark);
            if flow == Flow::Break {
                break;
            }
        }
        Ok(ran)
    }

    fn include(&mut self, dot: Datum<'a>, include: &'a Include) -> Evaluated<Flow> {
        self.runtime
            .charge_bytes(include.name.len())
            .at(include.name_span)?;
        let undefined = || Fault::other(format!("template {} is not defined", cite(&include.name)));
        let definition = self
            .template
            .definition(&include.name)
            .ok_or_else(undefined)
            .at(include.name_span)?;
        let root = include
            .argument
            .as_ref()
            .map_or(Ok(Datum::Missing), |argument| self.pipeline(dot, argument))?;
        let caller = std::mem::replace(
            &mut self.frame,
            Frame {
                root,
                variables: Vec::new(),
            },
        );
        let flow = self.nodes(root, &definition.body);
        self.frame = caller;
        flow
    }
}

/// A range over an integer counts in that integer's type.
fn counter<'a>(bound: Datum<'a>, index: i128) -> Datum<'a> {
    match bound {
        Datum::Int64(_) => Datum::Int64(index as i64),
        Datum::Uint8(_) => Datum::Uint8(index as u8),
        Datum::Uint64(_) => Datum::Uint64(index as u64),
        _ => Datum::Int(index as i64),
    }
}
