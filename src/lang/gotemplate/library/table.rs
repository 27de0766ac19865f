//! The notation in which each file of the library lists its functions.

/// Declares a static table of functions. A row reads:
///
/// ```text
/// ["name", "alias"](Parameter, Parameter, ..Variadic) -> Result = implementation;
/// ```
///
/// The types are variants of `Type`, and the implementation is a function or a closure that takes
/// a `&Call`.
macro_rules! functions {
    ($table:ident: $([$($name:literal),+] $parameters:tt -> $result:ident = $run:expr;)*) => {
        pub static $table: &[$crate::lang::gotemplate::Function] = &[
            $($(function!($name $parameters $result $run),)+)*
        ];
    };
}

/// Makes the `Function` for one name of one row.
macro_rules! function {
    (
        $name:literal
        ($($parameter:ident),* $(,)? $(..$variadic:ident)?)
        $result:ident
        $run:expr
    ) => {
        $crate::lang::gotemplate::Function {
            name: $name,
            parameters: &[$($crate::lang::gotemplate::Type::$parameter),*],
            variadic: optional_type!($($variadic)?),
            result: $crate::lang::gotemplate::Type::$result,
            run: $run,
        }
    };
}

macro_rules! optional_type {
    () => {
        None
    };
    ($name:ident) => {
        Some($crate::lang::gotemplate::Type::$name)
    };
}
