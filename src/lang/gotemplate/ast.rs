//! The syntax tree of a template. Every span counts bytes of the text given to the parser.

use super::function::Function;
use crate::text::Span;
use crate::value::{Text, TextMode};

/// A parsed template, with the named templates that it defines.
#[derive(Clone, Debug, Default)]
pub struct Template {
    pub root: Vec<Node>,
    /// The bodies of `define` and `block`, one for each name, sorted by name.
    pub definitions: Vec<Definition>,
    /// Whether the template uses a function that changes a map in place, such as `set`.
    pub mutates_maps: bool,
    /// Whether its text and its string literals may have placeholders.
    pub text_mode: TextMode,
}

impl Template {
    /// Returns the template that `define` or `block` gave this name.
    pub fn definition(&self, name: &str) -> Option<&Definition> {
        let index = self
            .definitions
            .binary_search_by(|definition| definition.name.as_str().cmp(name))
            .ok()?;
        self.definitions.get(index)
    }
}

/// A named template, from `{{ define "name" }}` or `{{ block "name" . }}`.
#[derive(Clone, Debug)]
pub struct Definition {
    pub name: Text,
    pub body: Vec<Node>,
}

/// A piece of text, an action or a control structure. Comments leave no node.
#[derive(Clone, Debug)]
pub struct Node {
    /// The span includes the delimiters. For a control structure it reaches through `{{ end }}`.
    pub span: Span,
    pub kind: NodeKind,
}

/// What a [`Node`] does.
#[derive(Clone, Debug)]
pub enum NodeKind {
    /// Literal text, without the white space that trim markers remove.
    Text(Text),
    /// An action, which prints its value unless the pipeline declares or assigns a variable.
    Action(Pipeline),
    If(Conditional),
    With(Conditional),
    Range(Range),
    /// A `template` action, or the call that a `block` makes where it is defined.
    Include(Include),
    Break,
    Continue,
}

/// An `if` or a `with`, and its `else if` or `else with` arms.
///
/// The variables that an arm's pipeline declares last until the `end`.
#[derive(Clone, Debug)]
pub struct Conditional {
    /// There is always at least one arm.
    pub arms: Vec<Arm>,
    /// The body of the final `else`.
    pub otherwise: Vec<Node>,
}

/// One condition of a [`Conditional`], and the body that runs if it is true.
#[derive(Clone, Debug)]
pub struct Arm {
    pub pipeline: Pipeline,
    pub body: Vec<Node>,
}

/// A `range` loop.
#[derive(Clone, Debug)]
pub struct Range {
    /// With one variable, it receives each element. With two, they receive the key and the element.
    pub pipeline: Pipeline,
    pub body: Vec<Node>,
    /// The body of the `else`, which runs if there is nothing to loop over.
    pub otherwise: Vec<Node>,
}

/// A call of a named template.
///
/// As in Go, a name with no definition is an error only when the call is reached.
#[derive(Clone, Debug)]
pub struct Include {
    pub name: Text,
    pub name_span: Span,
    pub argument: Option<Pipeline>,
}

/// Commands joined by `|`, and the variables that receive the result: `$x := .a | upper`.
#[derive(Clone, Debug)]
pub struct Pipeline {
    /// The span runs from the first variable or command to the last command.
    pub span: Span,
    pub variables: Vec<Variable>,
    /// Whether the variables are assigned with `=`, as opposed to declared with `:=`.
    pub is_assignment: bool,
    /// There is at least one command. Each takes the value of the one before as its last argument.
    pub commands: Vec<Command>,
}

/// One stage of a pipeline: a value, or a function with its arguments.
#[derive(Clone, Debug)]
pub struct Command {
    pub span: Span,
    /// The first word, which is the function to call or the value itself.
    pub head: Operand,
    pub arguments: Vec<Operand>,
}

impl Command {
    /// Returns the function whose result is the value of this command.
    pub fn function(&self) -> Option<&'static Function> {
        match self.head.term {
            Term::Function(function) if self.head.fields.is_empty() => Some(function),
            _ => None,
        }
    }
}

/// A term and the fields taken from it. `.a.b` is [`Term::Dot`] with two fields.
#[derive(Clone, Debug)]
pub struct Operand {
    pub span: Span,
    pub term: Term,
    pub fields: Vec<Field>,
}

/// The start of an operand, before any fields.
#[derive(Clone, Debug)]
pub enum Term {
    Dot,
    Variable(Variable),
    /// A function. Anywhere but at the head of a command, it is called with no arguments.
    Function(&'static Function),
    /// A function that is known only by its name in [`Options::extra_functions`](super::Options).
    ExtraFunction(Text),
    /// A pipeline in parentheses.
    Pipeline(Box<Pipeline>),
    Nil,
    Bool(bool),
    Number(Number),
    String(Text),
}

/// A map key, a struct field or a method, written as `.name`.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: Text,
    /// The span covers the name and the dot before it.
    pub span: Span,
}

/// A template variable such as `$x`.
#[derive(Clone, Debug)]
pub struct Variable {
    /// The name includes its `$`.
    pub name: Text,
    pub span: Span,
}

/// A numeric or character constant. Its type depends on the parameter that takes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    /// The value where any type is accepted.
    pub constant: Constant,
    /// The value for an integer parameter, if it has one. `2.0` does, and `2.5` does not.
    pub as_int: Option<i64>,
    /// The value for a float64 parameter, if it has one.
    pub as_float: Option<f64>,
}

/// A number with the type that Go infers from how it is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    Int(i64),
    Float(f64),
    /// The real part and the imaginary part.
    Complex(f64, f64),
    /// A number that fits only an unsigned integer, so it parses but cannot be evaluated.
    TooLarge,
}
