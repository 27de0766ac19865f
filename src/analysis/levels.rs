//! Which rules report, and how gravely.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::systems;
use crate::error::{Error, Result};
use crate::finding::{Diagnostic, Rule, Severity};
use crate::text::wording;

#[derive(Clone, Debug)]
pub struct Levels {
    is_on: FxHashMap<&'static str, bool>,
    /// For the rules whose findings all get one severity, whatever the rule makes of them.
    severities: FxHashMap<&'static str, Severity>,
    /// For some files: a rule, whether it is on, and its severity. The last one that fits counts.
    for_paths: Vec<(super::Excludes, &'static str, bool, Option<Severity>)>,
}

pub fn all_rules() -> impl Iterator<Item = &'static Rule> {
    static ALL: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
        systems::rules()
            .into_iter()
            .flat_map(|(_, rules)| rules)
            .collect()
    });
    ALL.iter().copied()
}

pub fn rule_named(id: &str) -> Result<&'static Rule> {
    all_rules().find(|rule| rule.id == id).ok_or_else(|| {
        let hint = wording::nearest(id, all_rules().map(|rule| rule.id));
        let hint = hint.map_or("`varscope explain` lists them".to_owned(), |near| {
            format!("did you mean `{near}`?")
        });
        Error::input(format!("there is no rule `{id}`; {hint}"))
    })
}

impl Default for Levels {
    fn default() -> Levels {
        Levels {
            is_on: all_rules()
                .map(|rule| (rule.id, rule.on_by_default))
                .collect(),
            severities: FxHashMap::default(),
            for_paths: Vec::new(),
        }
    }
}

impl Levels {
    pub fn switch(&mut self, id: &str, on: bool) -> Result<()> {
        self.is_on.insert(rule_named(id)?.id, on);
        Ok(())
    }

    /// Turns a rule on, and gives all of its findings one severity.
    pub fn fix(&mut self, id: &str, severity: Severity) -> Result<()> {
        self.severities.insert(rule_named(id)?.id, severity);
        self.switch(id, true)
    }

    /// Whether the user has given the rule a severity.
    pub fn is_fixed(&self, id: &str) -> bool {
        self.severities.contains_key(id)
    }

    pub fn is_on(&self, id: &str) -> bool {
        self.is_on.get(id) != Some(&false)
    }

    pub fn apply(&self, mut finding: Diagnostic) -> Option<Diagnostic> {
        let own = self.for_paths.iter().rfind(|(files, rule, ..)| {
            *rule == finding.rule() && files.holds(finding.file().as_ref())
        });
        if let Some(severity) = own
            .and_then(|it| it.3)
            .or(self.severities.get(finding.rule()).copied())
        {
            finding.detail_mut().severity = severity;
        }
        own.map_or(self.is_on(finding.rule()), |it| it.2)
            .then_some(finding)
    }

    /// Gives some rules the levels that they have in `levels`, for some files.
    pub fn add_for_paths<'a>(
        &mut self,
        files: super::Excludes,
        ids: impl Iterator<Item = &'a str>,
        levels: &Levels,
    ) {
        for rule in ids.filter_map(|id| rule_named(id).ok()) {
            self.for_paths.push((
                files.clone(),
                rule.id,
                levels.is_on(rule.id),
                levels.severities.get(rule.id).copied(),
            ));
        }
    }
}
