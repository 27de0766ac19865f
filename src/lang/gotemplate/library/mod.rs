//! The functions that a template can name: Go's own and sprig's.

/// One row of a [`functions!`] table.
macro_rules! function {
    ($name:literal ($($parameter:ident),* $(,)? $(..$variadic:ident)?) $result:ident $run:expr) => {
        $crate::lang::gotemplate::Function {
            name: $name,
            parameters: &[$($crate::lang::gotemplate::Type::$parameter),*],
            variadic: [$(Some($crate::lang::gotemplate::Type::$variadic),)? None][0],
            result: $crate::lang::gotemplate::Type::$result,
            run: $run,
        }
    };
}

/// Declares a table whose rows read `["name", "alias"](Parameter, ..Variadic) -> Result = implementation;`.
macro_rules! functions {
    ($table:ident: $([$($name:literal),+] $parameters:tt -> $result:ident = $run:expr;)*) => {
        pub static $table: &[$crate::lang::gotemplate::Function] = &[$($(function!($name $parameters $result $run),)+)*];
    };
}

mod builtins;
mod casing;
mod compare;
mod crypto;
mod decimal;
mod dicts;
mod encoding;
mod json;
mod layout;
mod lists;
mod logic;
mod non_hermetic;
mod numbers;
mod paths;
mod regexp;
mod semver;
mod stand_ins;
mod strings;
mod time;
mod url;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Function;
use super::runtime::Datum;
pub use regexp::Patterns;

pub fn functions(non_hermetic: bool) -> impl Iterator<Item = &'static Function> {
    let tables = [
        builtins::FUNCTIONS,
        casing::FUNCTIONS,
        compare::FUNCTIONS,
        crypto::FUNCTIONS,
        decimal::FUNCTIONS,
        dicts::FUNCTIONS,
        encoding::FUNCTIONS,
        json::FUNCTIONS,
        layout::FUNCTIONS,
        lists::FUNCTIONS,
        logic::FUNCTIONS,
        numbers::FUNCTIONS,
        paths::FUNCTIONS,
        regexp::FUNCTIONS,
        semver::FUNCTIONS,
        stand_ins::FUNCTIONS,
        strings::FUNCTIONS,
        time::FUNCTIONS,
        url::FUNCTIONS,
        if non_hermetic {
            non_hermetic::FUNCTIONS
        } else {
            &[]
        },
    ];
    tables.into_iter().flatten()
}

pub fn find(name: &str, non_hermetic: bool) -> Option<&'static Function> {
    static HERMETIC: LazyLock<FxHashMap<&str, &Function>> = LazyLock::new(|| {
        functions(false)
            .map(|function| (function.name, function))
            .collect()
    });
    HERMETIC
        .get(name)
        .copied()
        .or_else(|| named(non_hermetic::FUNCTIONS, name).filter(|_| non_hermetic))
}

pub fn find_in_go(name: &str) -> Option<&'static Function> {
    let is_operator = ["and", "or", "not", "eq", "ne", "lt", "le", "gt", "ge"].contains(&name);
    named(builtins::REPLACED, name)
        .or(named(builtins::FUNCTIONS, name))
        .or(find(name, false).filter(|_| is_operator))
}

pub fn mutates(name: &str) -> bool {
    matches!(
        name,
        "set" | "unset" | "merge" | "mustMerge" | "mergeOverwrite" | "mustMergeOverwrite"
    )
}

pub fn method(receiver: Datum, name: &str) -> Option<&'static Function> {
    match receiver {
        Datum::Time(_) => named(time::METHODS, name),
        Datum::Version(version) => named(semver::METHODS, name)
            .or_else(|| named(semver::POINTER_METHODS, name).filter(|_| version.is_pointer)),
        _ => None,
    }
}

fn named(table: &'static [Function], name: &str) -> Option<&'static Function> {
    table.iter().find(|function| function.name == name)
}
