//! The syntax tree. Every span counts bytes of the text given to the parser.

use super::Function;
use crate::text::Span;
use crate::value::Text;

#[derive(Clone, Debug, Default)]
pub struct Template {
    pub root: Vec<Node>,
    /// The bodies of `define` and `block`, one for each name, sorted by name.
    pub definitions: Vec<Definition>,
    /// Whether it names a function that changes a map in place.
    pub mutates: bool,
}

impl Template {
    pub fn definition(&self, name: &str) -> Option<&Definition> {
        let index = self
            .definitions
            .binary_search_by(|known| known.name.as_str().cmp(name))
            .ok()?;
        self.definitions.get(index)
    }
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub name: Text,
    pub body: Vec<Node>,
}

/// Comments leave no node.
#[derive(Clone, Debug)]
pub struct Node {
    /// Delimiters included; a control structure reaches to the close of its `end`.
    pub span: Span,
    pub kind: NodeKind,
}

#[derive(Clone, Debug)]
pub enum NodeKind {
    /// What is left after trim markers.
    Text(Text),
    /// Prints its value, unless the pipeline declares or assigns a variable.
    Action(Pipeline),
    If(Conditional),
    With(Conditional),
    Range(Range),
    /// `template`, or the call that a `block` makes where it stands.
    Include(Include),
    Break,
    Continue,
}

/// An `if` or `with` and its `else if` or `else with` arms.
/// The variables that an arm's pipeline declares last until the `end`.
#[derive(Clone, Debug)]
pub struct Conditional {
    /// Never empty.
    pub arms: Vec<Arm>,
    pub otherwise: Vec<Node>,
}

#[derive(Clone, Debug)]
pub struct Arm {
    pub pipeline: Pipeline,
    pub body: Vec<Node>,
}

#[derive(Clone, Debug)]
pub struct Range {
    /// One variable takes the element; two take the key and the element.
    pub pipeline: Pipeline,
    pub body: Vec<Node>,
    pub otherwise: Vec<Node>,
}

/// As in Go, a name with no definition is an error only when the call is reached.
#[derive(Clone, Debug)]
pub struct Include {
    pub name: Text,
    pub name_span: Span,
    pub argument: Option<Pipeline>,
}

#[derive(Clone, Debug)]
pub struct Pipeline {
    /// From the first variable or command to the last command.
    pub span: Span,
    pub variables: Vec<Variable>,
    /// `=` and not `:=`.
    pub assigns: bool,
    /// Never empty. Each command takes the value of the one before as its last argument.
    pub commands: Vec<Command>,
}

#[derive(Clone, Debug)]
pub struct Command {
    pub span: Span,
    /// The first word: the function to call, or the value itself.
    pub head: Operand,
    pub arguments: Vec<Operand>,
}

impl Command {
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

#[derive(Clone, Debug)]
pub enum Term {
    Dot,
    Variable(Variable),
    /// Anywhere but at the head of a command, it is called with no arguments.
    Function(&'static Function),
    /// A function that only [`Options::extra_functions`](super::Options) names.
    ExtraFunction(Text),
    Pipeline(Box<Pipeline>),
    Nil,
    Bool(bool),
    Number(Number),
    String(Text),
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Text,
    /// The name and the dot before it.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// With its `$`.
    pub name: Text,
    pub span: Span,
}

/// A numeric or character constant. Its type depends on the parameter that takes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    /// The value where any type will do.
    pub constant: Constant,
    /// The value for an integer parameter, if it has one: `2.0` does.
    pub as_int: Option<i64>,
    pub as_float: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    Int(i64),
    Float(f64),
    Complex(f64, f64),
    /// Fits only an unsigned integer, so it parses but cannot be evaluated.
    TooLarge,
}
