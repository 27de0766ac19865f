//! The overrides that filtering drops from a request.

use std::fmt;

use super::request::{Holder, ItemPlace};
use crate::capi::model::Scope;
use crate::error::{Error, ErrorKind};

/// An override on an item outside its variable's scope. It holds no value, so it is safe to log.
#[derive(Clone, Debug)]
pub struct OutOfScopeOverride {
    pub variable: String,
    pub scope: Scope,
    pub place: ItemPlace,
    pub holder: Holder,
}

impl fmt::Display for OutOfScopeOverride {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "`{}` has the scope `{}`, but is overridden on `{}` ({})",
            self.variable, self.scope, self.place, self.holder
        )
    }
}

/// Rejects a request from which filtering has dropped any override.
pub fn require_in_scope(dropped: &[OutOfScopeOverride]) -> Result<(), Error> {
    if dropped.is_empty() {
        return Ok(());
    }

    // The bootstrap and infrastructure items of a machine group have the same overrides.
    let mut lines: Vec<String> = dropped.iter().map(ToString::to_string).collect();
    lines.dedup();

    let message = format!("refused the request: {}", lines.join("; "));
    Err(Error::new(ErrorKind::OutOfScope, message))
}
