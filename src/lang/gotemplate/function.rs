//! The signature of a template function. The functions themselves are in `library`.

use super::call::{Call, CallResult};

/// The Go type of a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Any,
    Bool,
    /// Go's `int`. As a parameter it rejects an int64 and a float64, and so any number in the data.
    Int,
    /// The type that sprig's arithmetic returns.
    Int64,
    /// As a parameter it accepts only a constant, because no function returns this type.
    Uint32,
    Float,
    String,
    /// A slice of any element type.
    List,
    /// `map[string]interface{}`. As a parameter it also accepts a missing value.
    Map,
    /// `map[string]string`, which a `Map` parameter rejects.
    StringMap,
    Time,
    Version,
    Certificate,
}

impl Type {
    /// Returns the name of the type with its article, for messages.
    pub fn describe(self) -> &'static str {
        match self {
            Type::Any => "any value",
            Type::Bool => "a boolean",
            Type::Int => "an int",
            Type::Int64 => "an int64",
            Type::Uint32 => "a uint32",
            Type::Float => "a float64",
            Type::String => "a string",
            Type::List => "a list",
            Type::Map => "a map",
            Type::StringMap => "a map of strings",
            Type::Time => "a time",
            Type::Version => "a version",
            Type::Certificate => "a certificate",
        }
    }
}

/// A function or a method that a template can call.
#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    /// The types of the arguments that every call must pass.
    pub parameters: &'static [Type],
    /// The type of any further arguments, if the function accepts them.
    pub variadic: Option<Type>,
    pub result: Type,
    /// The implementation. It is only called with arguments that match the parameters.
    pub(super) run: for<'a> fn(&Call<'_, 'a>) -> CallResult<'a>,
}

impl Function {
    /// Returns the type of the argument at `index`, counting a piped value as the last.
    pub fn parameter(&self, index: usize) -> Option<Type> {
        self.parameters.get(index).copied().or(self.variadic)
    }

    /// Returns whether the function can be called with this many arguments.
    pub fn accepts_count(&self, count: usize) -> bool {
        match self.variadic {
            Some(_) => count >= self.parameters.len(),
            None => count == self.parameters.len(),
        }
    }
}
