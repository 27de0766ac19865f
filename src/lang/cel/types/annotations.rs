//! What the type checker records about each node of a syntax tree.

use rustc_hash::FxHashMap;

use super::cel_type::Type;
use crate::lang::cel::ast::{Expr, ExprId};
use crate::lang::cel::signatures::Overload;

/// The types and the matching overloads of the nodes of one expression.
#[derive(Default)]
pub(super) struct Annotations {
    types: FxHashMap<ExprId, Type>,
    overloads: FxHashMap<ExprId, Vec<&'static Overload>>,
}

impl Annotations {
    pub fn set_type(&mut self, node: &Expr, node_type: Type) {
        self.types.insert(node.id, node_type);
    }

    pub fn set_overloads(&mut self, call: &Expr, overloads: Vec<&'static Overload>) {
        self.overloads.insert(call.id, overloads);
    }

    /// The type of a node. It is `dyn` if the checker skipped the node.
    pub fn type_of(&self, node: &Expr) -> Type {
        self.types.get(&node.id).cloned().unwrap_or_default()
    }

    /// The overloads that match a call or an operator. With `dyn` operands there may be several.
    pub fn overloads_of(&self, call: &Expr) -> &[&'static Overload] {
        self.overloads.get(&call.id).map_or(&[], Vec::as_slice)
    }
}
