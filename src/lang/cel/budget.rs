//! The limit on the work of evaluation, which keeps any input from hanging the program.
//!
//! This is varscope's own limit. The cost that Kubernetes estimates for a rule is in `types`.

use super::outcome::{EvalError, Outcome};
use crate::value::Text;

const MAX_STEPS: usize = 2_000_000;
const STEPS_PER_PATTERN: usize = 20_000;
const STEPS_PER_PATTERN_BYTE: usize = 50;

/// The work that a group of expressions may still do, in steps.
///
/// Memory is counted in steps too, and is paid for before it is allocated.
#[derive(Debug)]
pub struct Budget {
    steps_left: usize,
    /// The regular expressions whose compilation has been paid for.
    paid_patterns: Vec<Text>,
}

impl Default for Budget {
    fn default() -> Budget {
        Budget {
            steps_left: MAX_STEPS,
            paid_patterns: Vec::new(),
        }
    }
}

impl Budget {
    pub fn is_spent(&self) -> bool {
        self.steps_left == 0
    }

    pub(super) fn spend(&mut self, steps: usize) -> Outcome<()> {
        self.steps_left = self.steps_left.saturating_sub(steps);
        if self.is_spent() {
            return Err(EvalError::TooCostly);
        }
        Ok(())
    }

    /// Pays for compiling a regular expression, once for each pattern.
    ///
    /// A cached pattern costs the same, so that results do not depend on the thread.
    pub(super) fn spend_on_pattern(&mut self, pattern: &Text) -> Outcome<()> {
        if !self.paid_patterns.contains(pattern) {
            self.spend(STEPS_PER_PATTERN + STEPS_PER_PATTERN_BYTE * pattern.len())?;
            self.paid_patterns.push(pattern.clone());
        }
        Ok(())
    }
}
