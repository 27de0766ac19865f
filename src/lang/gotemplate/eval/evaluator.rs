//! The state of the evaluator: its output, its variables and how deep it is.

use crate::lang::gotemplate::ast::{Template, Variable};
use crate::lang::gotemplate::error::Error;
use crate::lang::gotemplate::output::Output;
use crate::lang::gotemplate::pattern::Patterns;
use crate::lang::gotemplate::runtime::{GoValue, Runtime, RuntimeError, RuntimeResult};
use crate::lang::gotemplate::text;
use crate::limits;
use crate::text::Span;

/// How many bodies and parentheses may be open at once, across templates that call each other.
const MAX_DEPTH: usize = 4 * limits::DEPTH;

/// The error is boxed to keep the result of every step small.
pub type EvalResult<T> = Result<T, Box<Error>>;

/// Gives a runtime error its position in the template.
pub trait WithSpan<T> {
    fn at(self, span: Span) -> EvalResult<T>;
}

impl<T> WithSpan<T> for RuntimeResult<T> {
    fn at(self, span: Span) -> EvalResult<T> {
        self.map_err(|error| Box::new(error.at(span)))
    }
}

/// One execution of a template.
pub struct Evaluator<'a> {
    pub template: &'a Template,
    pub runtime: Runtime<'a>,
    pub patterns: Patterns<'a>,
    pub frame: Frame<'a>,
    /// The arguments of all the calls in progress, innermost last. Sharing it saves allocations.
    pub argument_stack: Vec<GoValue<'a>>,
    pub output: String,
    depth: usize,
}

/// The variables of one template body. A template that is called cannot see those of its caller.
pub struct Frame<'a> {
    /// The value of `$`, kept apart so that most templates allocate nothing for variables.
    root: GoValue<'a>,
    /// The variables in scope, in the order of their declaration.
    pub bindings: Vec<Binding<'a>>,
}

/// A variable and its current value.
pub struct Binding<'a> {
    pub name: &'a str,
    pub value: GoValue<'a>,
}

impl<'a> Frame<'a> {
    pub fn new(root: GoValue<'a>) -> Frame<'a> {
        Frame {
            root,
            bindings: Vec::new(),
        }
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(template: &'a Template, runtime: Runtime<'a>, root: GoValue<'a>) -> Evaluator<'a> {
        Evaluator {
            template,
            runtime,
            patterns: Patterns::default(),
            frame: Frame::new(root),
            argument_stack: Vec::new(),
            output: String::new(),
            depth: 0,
        }
    }

    pub fn into_output(self) -> Output {
        Output {
            text: text::into_lossy(self.output),
            notes: self.runtime.into_notes(),
        }
    }

    pub fn write(&mut self, text: &str, span: Span) -> EvalResult<()> {
        self.runtime
            .check_text_size(self.output.len() + text.len())
            .at(span)?;
        self.output.push_str(text);
        Ok(())
    }

    /// Runs `step` one level deeper, or fails before the recursion can overflow the stack.
    pub fn nested<T>(
        &mut self,
        span: Span,
        step: impl FnOnce(&mut Self) -> EvalResult<T>,
    ) -> EvalResult<T> {
        if self.depth == MAX_DEPTH {
            return Err(RuntimeError::CallsTooDeep { limit: MAX_DEPTH }
                .at(span)
                .into());
        }

        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    /// Runs `step` one level deeper, and then forgets the variables that it declared.
    pub fn scoped<T>(
        &mut self,
        span: Span,
        step: impl FnOnce(&mut Self) -> EvalResult<T>,
    ) -> EvalResult<T> {
        let scope_start = self.frame.bindings.len();
        let result = self.nested(span, step);
        self.frame.bindings.truncate(scope_start);
        result
    }

    /// Returns the value of the innermost variable with this name, to read or to assign.
    pub fn variable_mut(&mut self, variable: &Variable) -> EvalResult<&mut GoValue<'a>> {
        let Frame { root, bindings } = &mut self.frame;
        let search_bytes = bindings.len() * variable.name.len();
        self.runtime.charge_bytes(search_bytes).at(variable.span)?;

        match bindings
            .iter_mut()
            .rfind(|binding| binding.name == variable.name)
        {
            Some(binding) => Ok(&mut binding.value),
            None if variable.name == "$" => Ok(root),
            None => {
                let name = variable.name.clone();
                Err(RuntimeError::UndefinedVariable { name }
                    .at(variable.span)
                    .into())
            }
        }
    }
}
