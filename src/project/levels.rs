//! Which rules report, and how gravely.

use rustc_hash::FxHashMap;

use super::systems;
use crate::diagnostic::{Diagnostic, Rule, wording};
use crate::error::{Error, Result};

#[derive(Clone, Debug)]
pub struct Levels {
    is_on: FxHashMap<&'static str, bool>,
}

pub fn all_rules() -> impl Iterator<Item = &'static Rule> {
    systems::rules().into_iter().flat_map(|(_, rules)| rules)
}

pub fn rule_named(id: &str) -> Result<&'static Rule> {
    all_rules().find(|rule| rule.id == id).ok_or_else(|| {
        let hint = wording::nearest(id, all_rules().map(|rule| rule.id));
        let hint = hint.map_or("`varscope explain` lists them".to_owned(), |near| format!("did you mean `{near}`?"));
        Error::input(format!("there is no rule `{id}`; {hint}"))
    })
}

impl Default for Levels {
    fn default() -> Levels {
        Levels { is_on: all_rules().map(|rule| (rule.id, rule.on_by_default)).collect() }
    }
}

impl Levels {
    pub fn switch(&mut self, id: &str, on: bool) -> Result<()> {
        self.is_on.insert(rule_named(id)?.id, on);
        Ok(())
    }

    pub fn apply(&self, diagnostics: &mut Vec<Diagnostic>) {
        diagnostics.retain(|diagnostic| self.is_on.get(diagnostic.rule()) != Some(&false));
    }
}
