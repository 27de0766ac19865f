//! Sets up CEL's type checker for an expression under `x-kubernetes-validations`.

use std::sync::Arc;

use crate::lang::cel::Expr;
use crate::lang::cel::types::{self, Dialect, Environment, Type, TypeCheck};
use crate::schema::cel_types::CelTypeConverter;
use crate::schema::model::Schema;

/// What decides the types of `self` and `oldSelf` in a rule and in its message expression.
#[derive(Clone, Copy)]
pub struct RuleScope<'a> {
    pub schema: &'a Arc<Schema>,
    /// Whether the rule has `optionalOldSelf: true`.
    pub optional_old_self: bool,
}

impl RuleScope<'_> {
    /// Type checks an expression, and estimates the cost of one run. `assumed_bound` stands in for
    /// each size limit that the schema lacks.
    pub fn type_check(self, expression: &Expr, assumed_bound: Option<u64>) -> TypeCheck {
        let typing = CelTypeConverter {
            dialect: Dialect::Schema,
            assumed_limit: assumed_bound,
        };
        let self_type = typing.convert(self.schema);

        let variable = |name: &str| match name {
            "oldSelf" if self.optional_old_self => Some(Type::optional(self_type.clone())),
            "self" | "oldSelf" => Some(self_type.clone()),
            _ => None,
        };
        let environment = Environment {
            dialect: Dialect::Schema,
            variable: &variable,
        };
        types::check(expression, &environment)
    }
}
