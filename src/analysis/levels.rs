//! The user's choice of which rules report, and with which severity.

use std::path::Path;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::excludes::Excludes;
use super::systems;
use crate::error::{Error, Result};
use crate::finding::{Diagnostic, Rule, Severity};
use crate::text::wording;

/// The level of every rule.
#[derive(Clone, Debug)]
pub struct Levels {
    is_on: FxHashMap<&'static str, bool>,
    /// The rules whose findings all get one severity, whichever the rule would choose.
    severities: FxHashMap<&'static str, Severity>,
    /// The last entry that matches a finding overrides the fields above.
    for_files: Vec<LevelForFiles>,
}

/// What `varscope.yaml` can say about a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Off,
    On,
    /// The rule is on, and all of its findings have this severity.
    Fixed(Severity),
}

#[derive(Clone, Debug)]
struct LevelForFiles {
    files: Excludes,
    rule: &'static str,
    level: Level,
}

pub fn all_rules() -> impl Iterator<Item = &'static Rule> {
    static ALL: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
        let categories = systems::rules().into_iter();
        categories.flat_map(|(_, rules)| rules).collect()
    });
    ALL.iter().copied()
}

/// Returns the rule with an id. The error suggests a similar id.
pub fn rule_named(id: &str) -> Result<&'static Rule> {
    if let Some(rule) = all_rules().find(|rule| rule.id == id) {
        return Ok(rule);
    }
    let hint = match wording::nearest(id, all_rules().map(|rule| rule.id)) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => "`varscope explain` lists them".to_owned(),
    };
    Err(Error::input(format!("there is no rule `{id}`; {hint}")))
}

impl Default for Levels {
    fn default() -> Levels {
        let is_on = all_rules().map(|rule| (rule.id, rule.on_by_default));
        Levels {
            is_on: is_on.collect(),
            severities: FxHashMap::default(),
            for_files: Vec::new(),
        }
    }
}

impl Levels {
    /// Turns a rule on or off. A severity that it was given stays.
    pub fn switch(&mut self, id: &str, is_on: bool) -> Result<()> {
        self.is_on.insert(rule_named(id)?.id, is_on);
        Ok(())
    }

    pub(super) fn set(&mut self, rule: &Rule, level: Level) {
        self.is_on.insert(rule.id, level != Level::Off);
        if let Level::Fixed(severity) = level {
            self.severities.insert(rule.id, severity);
        }
    }

    pub(super) fn set_for_files(&mut self, files: Excludes, rule: &Rule, level: Level) {
        let rule = rule.id;
        self.for_files.push(LevelForFiles { files, rule, level });
    }

    /// Whether the user has given a rule a severity.
    pub fn is_fixed(&self, id: &str) -> bool {
        self.severities.contains_key(id)
    }

    pub fn is_on(&self, id: &str) -> bool {
        self.is_on.get(id) != Some(&false)
    }

    /// Gives a finding its configured severity. Returns `None` if its rule is off.
    pub fn apply(&self, mut finding: Diagnostic) -> Option<Diagnostic> {
        let rule = finding.rule();
        let file = Path::new(finding.file());
        let mut entries = self.for_files.iter();
        let for_file = entries.rfind(|entry| entry.rule == rule && entry.files.holds(file));

        let severity = match for_file.map(|entry| entry.level) {
            Some(Level::Off) => return None,
            None if !self.is_on(rule) => return None,
            Some(Level::Fixed(severity)) => Some(severity),
            Some(Level::On) | None => self.severities.get(rule).copied(),
        };
        if let Some(severity) = severity {
            finding.detail_mut().severity = severity;
        }
        Some(finding)
    }
}
