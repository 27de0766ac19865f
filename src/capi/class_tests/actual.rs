//! What becomes of a test's Cluster, and whether that meets an expectation.

use std::collections::BTreeSet;

use super::case::{Condition, Expectation, FieldExpectation, Targets};
use super::failure::Failure;
use crate::capi::model::Class;
use crate::capi::reconcile::{DesiredState, Verdict};
use crate::capi::rules::is_admission_error;
use crate::capi::topology::{Topology, json_patch, objects, trace};
use crate::finding::{Diagnostic, Severity};
use crate::value::{Map, Pointer, Value};

/// The result of reconciling the Cluster of one test.
pub(super) struct Actual<'a> {
    state: &'a DesiredState<'a>,
    topology: Topology<'a>,
    /// The errors that reject the class, and the findings on the Cluster and on its patches.
    findings: Vec<Diagnostic>,
    /// The rendered objects, by the names of their targets.
    pub targets: Value,
}

impl<'a> Actual<'a> {
    pub fn new(state: &'a DesiredState<'a>, topology: Topology<'a>, kind: Targets) -> Actual<'a> {
        let mut findings = state.class_admission_errors();
        findings.extend(state.findings.iter().cloned());
        findings.extend(state.patch_findings(topology.cluster));

        let items = &state.rendering.items;
        let mut targets = Map::new();
        match kind {
            Targets::Templates => {
                for item in items {
                    let target = item.target(topology.class, topology.cluster);
                    targets.insert(target, item.object.clone().unwrap_or_default());
                }
            }
            Targets::Objects => {
                for object in objects::build(topology, items) {
                    targets.insert(object.target, object.value);
                }
            }
        }

        Actual {
            state,
            topology,
            findings,
            targets: targets.into(),
        }
    }

    /// Returns the positions of the patches that select some template and are enabled for it.
    pub fn enabled_patches(&self) -> BTreeSet<usize> {
        let mut enabled = BTreeSet::new();
        for item in &self.state.rendering.items {
            let disabled = trace::disabled_patches(self.topology, item);
            for (position, patch) in self.topology.class.patches.iter().enumerate() {
                let selects_item = !patch.operations_by_template[item.template].is_empty();
                if selects_item && disabled.iter().all(|other| other.patch != *patch.name) {
                    enabled.insert(position);
                }
            }
        }
        enabled
    }

    /// Checks an expectation. For a snapshot, it checks only that one can be taken.
    pub fn check(&self, expectation: &Expectation) -> Result<(), Failure> {
        match expectation {
            Expectation::Reconciles | Expectation::Snapshot => self.check_fully_rendered(),
            Expectation::Refused(text) => self.check_refused(text),
            Expectation::Finding(rule) => self.check_finding(rule),
            Expectation::NoFindings => self.check_no_findings(),
            Expectation::Field(field) => self.check_field(field),
        }
    }

    pub fn compare_with_snapshot(&self, stored: Option<&Value>) -> Result<(), Failure> {
        let stored = stored.ok_or(Failure::NoSnapshot)?;
        if *stored != self.targets {
            return Err(Failure::SnapshotDiffers {
                expected: stored.clone(),
                actual: self.targets.clone(),
            });
        }
        Ok(())
    }

    fn check_reconciles(&self) -> Result<(), Failure> {
        let is_rejected = self.findings.iter().any(is_admission_error);
        if is_rejected || self.state.verdict != Verdict::Reconciles {
            return Err(Failure::DoesNotReconcile(self.findings.clone()));
        }
        Ok(())
    }

    /// A Cluster also counts as reconciled if templates are missing, but no patch has run on those.
    fn check_fully_rendered(&self) -> Result<(), Failure> {
        self.check_reconciles()?;

        let class = self.topology.class;
        let groups = self.topology.values.groups.iter();
        let group_places = groups.filter_map(|group| group.place);

        let mut missing = BTreeSet::new();
        for place in group_places.chain([Class::INFRASTRUCTURE]) {
            for template in &class.templates[class.places[place].templates.clone()] {
                if template.stored.is_none() {
                    missing.insert(format!("{}/{}", template.kind, template.name));
                }
            }
        }
        if !missing.is_empty() {
            return Err(Failure::TemplatesMissing(missing.into_iter().collect()));
        }
        Ok(())
    }

    fn check_refused(&self, text: &str) -> Result<(), Failure> {
        if self.state.verdict != Verdict::Rejected {
            return Err(Failure::Admitted(self.findings.clone()));
        }

        // Only the Cluster's own errors count, so that a broken class does not pass the test.
        let is_expected =
            |finding: &Diagnostic| is_admission_error(finding) && finding.message().contains(text);
        if !self.state.findings.iter().any(is_expected) {
            return Err(Failure::OtherRefusal {
                text: text.to_owned(),
                findings: self.findings.clone(),
            });
        }
        Ok(())
    }

    fn check_finding(&self, rule: &str) -> Result<(), Failure> {
        if !self.findings.iter().any(|finding| finding.rule() == rule) {
            return Err(Failure::FindingAbsent {
                rule: rule.to_owned(),
                findings: self.findings.clone(),
            });
        }
        Ok(())
    }

    fn check_no_findings(&self) -> Result<(), Failure> {
        // A note says what varscope could not check, and not that anything is wrong.
        let mut unexpected = self.findings.clone();
        unexpected.retain(|finding| finding.severity() != Severity::Note);
        if !unexpected.is_empty() {
            return Err(Failure::UnexpectedFindings(unexpected));
        }
        self.check_fully_rendered()
    }

    fn check_field(&self, field: &FieldExpectation) -> Result<(), Failure> {
        self.check_reconciles()?;

        let object = self.target(&field.target)?;
        let actual = json_patch::get(object, &Pointer::parse(&field.path));
        let target = field.target.clone();
        let path = field.path.clone();

        match (&field.condition, actual) {
            (Condition::Absent | Condition::NotContains(_), None) => Ok(()),
            (Condition::Equals(expected) | Condition::Contains(expected), None) => {
                Err(Failure::FieldAbsent {
                    target,
                    path,
                    expected: expected.clone(),
                })
            }
            (Condition::Absent, Some(actual)) => Err(Failure::FieldPresent {
                target,
                path,
                actual: actual.clone(),
            }),
            (Condition::Equals(expected), Some(actual)) => check_equal(path, expected, actual),
            (Condition::Contains(pattern), Some(actual)) => check_contains(path, pattern, actual),
            (Condition::NotContains(pattern), Some(actual)) => check_lacks(path, pattern, actual),
        }
    }

    fn target(&self, name: &str) -> Result<&Value, Failure> {
        self.targets.get(name).ok_or_else(|| {
            let known = self.targets.as_map().into_iter().flat_map(Map::keys);
            Failure::UnknownTarget {
                name: name.to_owned(),
                known: known.map(ToString::to_string).collect(),
            }
        })
    }
}

fn check_equal(path: String, expected: &Value, actual: &Value) -> Result<(), Failure> {
    if expected != actual {
        return Err(Failure::FieldDiffers {
            path,
            expected: expected.clone(),
            actual: actual.clone(),
        });
    }
    Ok(())
}

fn check_contains(path: String, pattern: &Value, actual: &Value) -> Result<(), Failure> {
    let items = list_items(&path, actual)?;
    if !items.iter().any(|item| matches_pattern(item, pattern)) {
        return Err(Failure::ItemAbsent {
            path,
            expected: pattern.clone(),
            items: items.to_vec(),
        });
    }
    Ok(())
}

fn check_lacks(path: String, pattern: &Value, actual: &Value) -> Result<(), Failure> {
    for item in list_items(&path, actual)? {
        if matches_pattern(item, pattern) {
            let item = item.clone();
            return Err(Failure::ItemPresent { path, item });
        }
    }
    Ok(())
}

fn list_items<'a>(path: &str, actual: &'a Value) -> Result<&'a [Value], Failure> {
    actual.as_list().ok_or_else(|| Failure::NotAList {
        path: path.to_owned(),
        actual: actual.clone(),
    })
}

/// Whether a value equals a pattern, apart from the fields that the pattern leaves out. So
/// `{name: max-pods}` finds a flag whatever its value is.
fn matches_pattern(value: &Value, pattern: &Value) -> bool {
    let (Some(fields), Some(wanted)) = (value.as_map(), pattern.as_map()) else {
        return value == pattern;
    };
    wanted.iter().all(|(key, pattern)| {
        let field = fields.get(key);
        field.is_some_and(|field| matches_pattern(field, pattern))
    })
}
