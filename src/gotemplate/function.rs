//! What a template function takes and gives.

/// The Go type of a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Any,
    Bool,
    /// Go's `int`. As a parameter it refuses an `int64` and a float64, and so every number in the data.
    Int,
    /// What sprig's arithmetic gives.
    Int64,
    /// As a parameter it takes only a constant.
    Uint32,
    Float,
    String,
    /// A slice of any element type.
    List,
    /// `map[string]interface{}`. As a parameter it also takes a missing value.
    Map,
    /// `map[string]string`, which a `Map` parameter refuses.
    StringMap,
    Time,
    Version,
    Certificate,
}

#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    /// The parameters that every call fills.
    pub parameters: &'static [Type],
    /// The type of any further arguments.
    pub variadic: Option<Type>,
    pub result: Type,
}

impl Function {
    /// The type of the argument at `index`, counting a piped value as the last.
    pub fn parameter(&self, index: usize) -> Option<Type> {
        self.parameters.get(index).copied().or(self.variadic)
    }

    pub fn takes(&self, count: usize) -> bool {
        count == self.parameters.len() || (count > self.parameters.len() && self.variadic.is_some())
    }
}
