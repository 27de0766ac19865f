//! Matches the types of operands against the signatures in `functions.table`.

use std::collections::BTreeMap;

use super::cel_type::{Shape, Type};
use crate::lang::cel::signatures::{self, Dialect, Overload};

/// The type variables that a pattern can hold. `C` must have an order, and `N` must be summable.
const TYPE_VARIABLES: [&str; 5] = ["T", "K", "V", "C", "N"];

/// The outcome of matching a call against all the overloads of its function.
pub(super) struct Resolution {
    pub matching: Vec<&'static Overload>,
    /// The type of the call, or `None` if no overload matches.
    pub result: Option<Type>,
}

pub(super) fn resolve(overloads: &'static [Overload], operands: &[Type]) -> Resolution {
    let mut matching = Vec::new();
    let mut result: Option<Type> = None;
    for overload in overloads {
        let Some(own_result) = result_of(overload, operands) else {
            continue;
        };
        matching.push(overload);
        // A `dyn` operand can match overloads with different results. The call is then `dyn`.
        result = match result {
            Some(earlier) => Some(earlier.unify(&own_result).unwrap_or_default()),
            None => Some(own_result),
        };
    }
    Resolution { matching, result }
}

/// Returns the type of `left + right` in kro, if the two can be added.
pub fn type_of_sum(left: &Type, right: &Type) -> Option<Type> {
    let overloads = signatures::of_dialect(Dialect::Kro).get("+")?;
    resolve(overloads, &[left.clone(), right.clone()]).result
}

/// Returns the result type of an overload, or `None` if it does not accept these operands.
fn result_of(overload: &Overload, operands: &[Type]) -> Option<Type> {
    if overload.operands.len() != operands.len() {
        return None;
    }

    let mut substitution = Substitution::default();
    for (pattern, operand) in overload.operands.iter().zip(operands) {
        if !substitution.match_pattern(pattern, operand) {
            return None;
        }
    }
    Some(substitution.instantiate(overload.result))
}

/// The outermost layer of a type pattern in the table.
enum Pattern {
    /// `dyn`, which accepts any operand.
    Dyn,
    /// `dyn!`, a result that is `dyn` in Kubernetes too.
    SurelyDyn,
    /// One of [`TYPE_VARIABLES`].
    Variable,
    /// `[item]`
    List(&'static str),
    /// `{key:value}`
    Map(&'static str, &'static str),
    /// `?inner`
    Optional(&'static str),
    /// A name, such as `int`.
    Simple,
}

impl Pattern {
    fn parse(text: &'static str) -> Pattern {
        let between = |open: char, close: char| text.strip_prefix(open)?.strip_suffix(close);
        if let Some(item) = between('[', ']') {
            return Pattern::List(item);
        }
        if let Some(entry) = between('{', '}')
            && let Some((key, value)) = entry.split_once(':')
        {
            return Pattern::Map(key, value);
        }
        if let Some(inner) = text.strip_prefix('?') {
            return Pattern::Optional(inner);
        }
        match text {
            "dyn" => Pattern::Dyn,
            "dyn!" => Pattern::SurelyDyn,
            _ if TYPE_VARIABLES.contains(&text) => Pattern::Variable,
            _ => Pattern::Simple,
        }
    }
}

/// The types that the type variables of one overload stand for in one call.
#[derive(Default)]
struct Substitution {
    variables: BTreeMap<&'static str, Type>,
}

impl Substitution {
    /// Returns whether `operand` matches the pattern, and binds the variables in the pattern.
    fn match_pattern(&mut self, text: &'static str, operand: &Type) -> bool {
        match (Pattern::parse(text), &operand.shape) {
            (Pattern::Dyn, _) => true,
            (Pattern::Variable, _) => self.bind(text, operand),
            // The parts of an unknown type are unknown too.
            (_, Shape::Dyn) => TYPE_VARIABLES
                .into_iter()
                .filter(|variable| text.contains(variable))
                .all(|variable| self.bind(variable, operand)),
            (_, Shape::Simple("null")) => self.instantiate(text).is_nullable(),
            (Pattern::Simple, Shape::Simple(name)) => *name == text,
            (Pattern::List(pattern), Shape::List(inner))
            | (Pattern::Optional(pattern), Shape::Optional(inner)) => {
                self.match_pattern(pattern, inner)
            }
            (Pattern::Map(key_pattern, value_pattern), Shape::Map { key, value }) => {
                self.match_pattern(key_pattern, key) && self.match_pattern(value_pattern, value)
            }
            _ => false,
        }
    }

    /// Binds a type variable. Returns false if the type does not suit it or its earlier type.
    fn bind(&mut self, variable: &'static str, operand: &Type) -> bool {
        let mut bound = match variable {
            "C" if !operand.may_be_ordered() => return false,
            "N" if !operand.may_be_summed() => return false,
            // Several of cel-go's overloads accept a null, and they give different types.
            "C" | "N" if operand.is("null") => Type::default(),
            _ => operand.clone(),
        };
        if let Some(earlier) = self.variables.get(variable) {
            let Some(unified) = earlier.unify(&bound) else {
                return false;
            };
            bound = unified;
        }
        self.variables.insert(variable, bound);
        true
    }

    /// Returns the type that a pattern stands for. A variable that is not bound is `dyn`.
    fn instantiate(&self, text: &'static str) -> Type {
        match Pattern::parse(text) {
            Pattern::Dyn => Type::default(),
            Pattern::SurelyDyn => Type::surely_dyn(),
            Pattern::Variable => self.variables.get(text).cloned().unwrap_or_default(),
            Pattern::List(item) => Type::list(self.instantiate(item)),
            Pattern::Map(key, value) => Type::map(self.instantiate(key), self.instantiate(value)),
            Pattern::Optional(inner) => Type::optional(self.instantiate(inner)),
            Pattern::Simple => Type::simple(text),
        }
    }
}
