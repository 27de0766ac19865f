//! The settings in which the programs that run templates differ.

use crate::lang::gotemplate::library;
use crate::value::TextMode;

/// The delimiters of a template, and the functions that it may use.
///
/// The default is what Cluster API uses for patches: Go's own functions and sprig's hermetic ones,
/// between `{{` and `}}`.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The left and the right delimiter. An empty one means the default.
    pub delimiters: (String, String),
    /// Also accept the sprig functions that use the clock, the environment or random numbers.
    /// They parse but do not run.
    pub non_hermetic: bool,
    /// Accept only Go's own functions. This includes Go's `slice`, which also accepts a string.
    pub without_sprig: bool,
    /// The names of further functions, which parse but do not run.
    pub extra_functions: Vec<String>,
    /// The mode of the document that the template is in.
    pub text_mode: TextMode,
}

impl Options {
    /// Returns the sorted names of all the functions that a template may use.
    pub fn function_names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = library::hermetic().map(|function| function.name).collect();
        if self.non_hermetic {
            names.extend(library::non_hermetic().map(|function| function.name));
        }
        names.extend(self.extra_functions.iter().map(String::as_str));

        names.sort_unstable();
        names.dedup();
        names
    }
}
