//! The signatures of all functions and operators, read from `functions.table`.
//!
//! The type checker matches calls against them. The library uses them to tell a call with the
//! wrong operands from a function that it does not implement.

use std::collections::BTreeMap;
use std::sync::LazyLock;

/// The environment that an expression is compiled in, which decides the functions that it has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// The rules under `x-kubernetes-validations`.
    Schema,
    /// The expressions in a ResourceGraphDefinition of kro.
    Kro,
}

/// One signature of a function. The head of `functions.table` explains the type patterns.
pub(super) struct Overload {
    /// The type patterns of the operands. A receiver is the first.
    pub operands: Vec<&'static str>,
    /// The type pattern of the result.
    pub result: &'static str,
    /// The name of a formula in `types/call_cost.rs`. It is empty if a call costs 1.
    pub cost_formula: &'static str,
}

/// The overloads of each function, by its name. The name of a method starts with a dot.
pub(super) type Signatures = BTreeMap<&'static str, Vec<Overload>>;

pub(super) fn of_dialect(dialect: Dialect) -> &'static Signatures {
    static SCHEMA: LazyLock<Signatures> = LazyLock::new(|| parse_table("schema:"));
    static KRO: LazyLock<Signatures> = LazyLock::new(|| parse_table("kro:"));
    match dialect {
        Dialect::Schema => &SCHEMA,
        Dialect::Kro => &KRO,
    }
}

/// Whether the rules of a schema have a function or a method of this name.
pub(super) fn is_function(name: &str) -> bool {
    let signatures = of_dialect(Dialect::Schema);
    signatures.contains_key(name) || signatures.contains_key(format!(".{name}").as_str())
}

/// Reads the section of one dialect, and the section that both share.
fn parse_table(own_heading: &str) -> Signatures {
    let mut signatures = Signatures::new();
    let mut is_in_wanted_section = false;
    for line in include_str!("functions.table").lines() {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        if line.ends_with(':') {
            is_in_wanted_section = line == own_heading || line == "both:";
        } else if is_in_wanted_section {
            add_line(&mut signatures, line);
        }
    }
    signatures
}

/// Adds an overload for each combination of a name and a list of operands on the line.
fn add_line(signatures: &mut Signatures, line: &'static str) {
    let columns: Vec<&str> = line.split(' ').collect();
    let [names, operand_lists, result, ref rest @ ..] = columns[..] else {
        return;
    };
    let cost_formula = rest.first().copied().unwrap_or_default();

    for name in names.split('|') {
        for operand_list in operand_lists.split('|') {
            let operands = match operand_list {
                "-" => Vec::new(),
                _ => operand_list.split(',').collect(),
            };
            signatures.entry(name).or_default().push(Overload {
                operands,
                result,
                cost_formula,
            });
        }
    }
}
