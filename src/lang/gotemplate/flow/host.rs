//! Describes the functions that a program adds to Go's and sprig's, as Crossplane does.

/// How the analysis treats a function from
/// [`Options::extra_functions`](crate::lang::gotemplate::Options).
#[derive(Clone, Copy, Debug)]
pub enum HostFunction {
    /// Looks up a path in its first argument. The path is the first list of keys, then the other
    /// arguments, and then the second list of keys.
    Selects(&'static [&'static str], &'static [&'static str]),
    /// Runs the `define` named by its first argument on its second, and returns the text.
    Includes,
    /// Uses its arguments completely, and also works if they are absent.
    AcceptsAbsent,
}

/// Describes an extra function by its name. For `None`, the function is assumed to need all of its
/// arguments completely.
pub type Host = fn(name: &str) -> Option<HostFunction>;
