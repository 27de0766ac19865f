//! The functions that a template can call: Go's own, and those of sprig.
//!
//! Each file covers one topic, and starts with a table of its functions. Sprig calls a function
//! *hermetic* if it does not depend on the environment, and Cluster API allows only those.

#[macro_use]
mod table;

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

use super::function::Function;
use super::runtime::GoValue;

/// Go's own functions that are listed in `compare` and `logic`, beside sprig's.
const BUILTIN_OPERATORS: [&str; 9] = ["and", "or", "not", "eq", "ne", "lt", "le", "gt", "ge"];

/// Returns Go's own functions and sprig's hermetic ones.
pub fn hermetic() -> impl Iterator<Item = &'static Function> {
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
    ];
    tables.into_iter().flatten()
}

/// Returns the rest of sprig's functions.
pub fn non_hermetic() -> impl Iterator<Item = &'static Function> {
    non_hermetic::FUNCTIONS.iter()
}

/// Looks up one of the [`hermetic`] functions.
pub fn find_hermetic(name: &str) -> Option<&'static Function> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Function>> = LazyLock::new(|| {
        hermetic()
            .map(|function| (function.name, function))
            .collect()
    });

    BY_NAME.get(name).copied()
}

/// Looks up a function that Go has without sprig.
pub fn find_builtin(name: &str) -> Option<&'static Function> {
    if BUILTIN_OPERATORS.contains(&name) {
        return find_hermetic(name);
    }
    find_in(builtins::REPLACED_BY_SPRIG, name).or_else(|| find_in(builtins::FUNCTIONS, name))
}

/// Looks up a method of a value. Only times and versions have any.
pub fn find_method(receiver: GoValue, name: &str) -> Option<&'static Function> {
    match receiver {
        GoValue::Time(_) => find_in(time::METHODS, name),
        GoValue::Version(version) if version.is_pointer => {
            find_in(semver::METHODS, name).or_else(|| find_in(semver::POINTER_METHODS, name))
        }
        GoValue::Version(_) => find_in(semver::METHODS, name),
        _ => None,
    }
}

fn find_in(table: &'static [Function], name: &str) -> Option<&'static Function> {
    table.iter().find(|function| function.name == name)
}

/// Returns whether the function with this name changes a map in place.
pub fn mutates(name: &str) -> bool {
    matches!(
        name,
        "set" | "unset" | "merge" | "mustMerge" | "mergeOverwrite" | "mustMergeOverwrite"
    )
}
