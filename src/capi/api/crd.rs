//! Defaults, prunes and validates an object with the schema of its CRD, as the API server does.
//!
//! The inputs can hold several different copies of one CRD, none of which is the obvious choice.
//! A value is then an error only if every copy rejects it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::schema::builtin::{BuiltinKind, Source};
use crate::schema::{Schema, Validator, Violation, ViolationKind};
use crate::value::{Path, Step, TextMode, Value};

/// The schema that one copy of a CRD has for one version, compiled for validation.
pub struct CrdSchema {
    pub schema: Arc<Schema>,
    validator: Validator,
}

impl CrdSchema {
    pub fn new(schema: Schema) -> CrdSchema {
        let schema = Arc::new(schema.into_resource());
        CrdSchema {
            validator: Validator::new(schema.clone()),
            schema,
        }
    }
}

/// One version of one kind, with every schema that the server may have for it.
#[derive(Clone)]
pub struct Crd {
    /// Never empty, and almost always a single schema.
    candidates: Vec<Arc<CrdSchema>>,
    builtin_source: Option<&'static Source>,
    /// An object with the fields that the provider's webhook is known to fill in.
    pub webhook_defaults: Option<Value>,
    /// Whether the inputs have a mutating webhook for the kind. What it does is not known.
    pub has_mutating_webhook: bool,
    /// Whether the user's release of Cluster API is newer than this built-in schema.
    pub is_outdated: bool,
}

/// What the server finds in an object before it stores it.
#[derive(Default)]
pub struct AdmissionResult {
    /// The paths of the unknown fields, which it drops.
    pub pruned: Vec<Path>,
    pub violations: Vec<Violation>,
}

impl Crd {
    /// Returns `None` if there is no candidate.
    pub fn new(candidates: Vec<Arc<CrdSchema>>) -> Option<Crd> {
        if candidates.is_empty() {
            return None;
        }
        Some(Crd {
            candidates,
            builtin_source: None,
            webhook_defaults: None,
            has_mutating_webhook: false,
            is_outdated: false,
        })
    }

    /// Makes the CRD of a provider's kind from its built-in table.
    pub(super) fn from_table(kind: &'static BuiltinKind) -> Crd {
        let schema = CrdSchema::new(Schema::clone(&kind.schema()));
        Crd {
            candidates: vec![Arc::new(schema)],
            builtin_source: Some(kind.source()),
            webhook_defaults: None,
            has_mutating_webhook: false,
            is_outdated: false,
        }
    }

    /// Makes a CRD that may be any one of several. Returns `None` if there are none.
    pub(super) fn any_of(crds: Vec<Crd>) -> Option<Crd> {
        Crd::new(crds.into_iter().flat_map(|crd| crd.candidates).collect())
    }

    /// The provider and its release, if this is a provider's built-in table.
    pub fn builtin_source(&self) -> Option<&'static Source> {
        self.builtin_source
    }

    /// Whether the server is sure to treat a violation of this kind as one.
    pub fn is_certain_of(&self, kind: ViolationKind) -> bool {
        // Later releases of a provider add fields and enum values, but do not change a type.
        if self.builtin_source.is_some() {
            return kind == ViolationKind::Type;
        }
        match kind {
            // A mutating webhook runs first, and may fill in what is missing.
            ViolationKind::Required | ViolationKind::Rule => !self.has_mutating_webhook,
            ViolationKind::UnknownField => !self.is_outdated,
            ViolationKind::Unconfirmed => false,
            _ => true,
        }
    }

    /// Returns an object with the defaults of both the CRD and the provider's webhook.
    pub fn with_all_defaults(&self, object: &Value) -> Value {
        let mut defaulted = object.clone();
        self.apply_defaults(&mut defaulted);
        if let Some(defaults) = &self.webhook_defaults {
            fill_in(&mut defaulted, defaults);
            // The server applies the defaults of the CRD again after each webhook.
            self.apply_defaults(&mut defaulted);
        }
        defaulted
    }

    pub fn schemas(&self) -> impl Iterator<Item = &Schema> {
        self.candidates.iter().map(|candidate| &*candidate.schema)
    }

    /// Whether any of the schemas allows a field at `path`.
    pub fn has_field(&self, path: &[Step]) -> bool {
        self.schemas().any(|schema| schema.resolve(path).is_ok())
    }

    /// Returns the names of the fields of the object at `path`.
    pub fn fields_at(&self, path: &[Step]) -> Vec<&str> {
        self.schemas()
            .filter_map(|schema| schema.resolve(path).ok()?)
            .flat_map(Schema::property_names)
            .collect()
    }

    /// Removes the fields that none of the schemas has, and returns their paths.
    pub fn prune(&self, object: &mut Value, text_mode: TextMode) -> Vec<Path> {
        if let [only] = &self.candidates[..] {
            return only.schema.prune(object, text_mode);
        }

        let mut unknown: Vec<Path> = self
            .schemas()
            .flat_map(|schema| schema.prune(&mut object.clone(), text_mode))
            .collect();
        unknown.retain(|path| !self.has_field(path));
        unknown.sort();
        unknown.dedup();

        for path in &unknown {
            path.remove_from(object);
        }
        unknown
    }

    /// Fills in the defaults on which all of the schemas agree. Any other would be a guess.
    pub fn apply_defaults(&self, object: &mut Value) {
        if let [only] = &self.candidates[..] {
            return only.schema.apply_defaults(object);
        }

        *object = self
            .schemas()
            .map(|schema| with_defaults(schema, object))
            .reduce(|common, next| intersection(&common, &next).unwrap_or(common))
            .unwrap_or_default();
    }

    /// Validates an object whose defaults have been applied.
    pub fn validate(&self, object: &Value, text_mode: TextMode) -> Vec<Violation> {
        let mut violations = self.validate_against_schemas(object, text_mode);
        violations.retain(|violation| !self.webhook_supplies(violation));
        violations
    }

    /// Whether a violation is a missing field that the provider's webhook fills in.
    fn webhook_supplies(&self, violation: &Violation) -> bool {
        let (Some(defaults), Some(field)) = (&self.webhook_defaults, &violation.missing_field)
        else {
            return false;
        };
        let parent = violation.path.lookup(defaults);
        parent.is_some_and(|parent| parent.get(field).is_some())
    }

    fn validate_against_schemas(&self, object: &Value, text_mode: TextMode) -> Vec<Violation> {
        if let [only] = &self.candidates[..] {
            return only.validator.validate(object, text_mode);
        }

        // The object has only the common defaults so far.
        self.validate_with_each(|candidate| {
            let defaulted = with_defaults(&candidate.schema, object);
            candidate.validator.validate(&defaulted, text_mode)
        })
    }

    /// Prunes, defaults and validates an object, as the server does before it stores one.
    pub fn admit(&self, object: &mut Value, text_mode: TextMode) -> AdmissionResult {
        self.admit_with(object, text_mode, |defaulted| {
            self.validate(defaulted, text_mode)
        })
    }

    /// Like [`Crd::admit`], for a kind that has a mutating webhook. `validate` receives the
    /// defaulted object, makes the webhook's changes, and validates the result.
    pub fn admit_with(
        &self,
        object: &mut Value,
        text_mode: TextMode,
        mut validate: impl FnMut(&Value) -> Vec<Violation>,
    ) -> AdmissionResult {
        // Most objects are valid as they are, and then there is nothing to prune.
        let mut defaulted = object.clone();
        self.apply_defaults(&mut defaulted);
        if self.candidates.len() == 1 && validate(&defaulted).is_empty() {
            *object = defaulted;
            return AdmissionResult::default();
        }

        let pruned = self.prune(object, text_mode);
        self.apply_defaults(object);
        let mut violations = validate(object);
        if self.is_outdated {
            // A newer release may keep the pruned fields, and then their parents are not empty.
            let parents: FxHashSet<Path> = pruned
                .iter()
                .map(|path| path.prefix(path.len().saturating_sub(1)))
                .collect();
            violations.retain(|violation| {
                violation.kind != ViolationKind::Constraint || !parents.contains(&violation.path)
            });
        }
        AdmissionResult { pruned, violations }
    }

    /// Validates the change from `old` to `new`, which are two versions of a file.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn validate_update(&self, old: &Value, new: &Value) -> Vec<Violation> {
        self.validate_with_each(|candidate| {
            candidate
                .validator
                .validate_update(old, new, TextMode::Placeholders)
        })
    }

    /// Merges the results of all schemas. A violation that only some report becomes "not checked".
    fn validate_with_each(
        &self,
        validate: impl Fn(&CrdSchema) -> Vec<Violation>,
    ) -> Vec<Violation> {
        if let [only] = &self.candidates[..] {
            return validate(only);
        }

        let results: Vec<Vec<Violation>> = self
            .candidates
            .iter()
            .map(|candidate| validate(candidate))
            .collect();

        let mut merged: Vec<Violation> = Vec::new();
        for violation in results.iter().flatten() {
            let has_same_path = |other: &Violation| other.path == violation.path;
            if merged.iter().any(has_same_path) {
                continue;
            }

            let all_agree = results
                .iter()
                .all(|result| result.iter().any(has_same_path));
            if all_agree {
                merged.push(violation.clone());
            } else {
                merged.push(Violation::at(
                    violation.path.clone(),
                    ViolationKind::NotChecked,
                    "is accepted by only some of the copies of its CRD among the inputs",
                ));
            }
        }
        merged
    }
}

/// Adds each field of `defaults` that `value` lacks, at any depth.
fn fill_in(value: &mut Value, defaults: &Value) {
    let (Some(map), Some(defaults)) = (value.as_map_mut(), defaults.as_map()) else {
        return;
    };
    for (key, default) in defaults.iter() {
        match map.get_mut(key) {
            Some(field) if !field.is_null() => fill_in(field, default),
            _ => {
                map.insert(key.clone(), default.clone());
            }
        }
    }
}

fn with_defaults(schema: &Schema, object: &Value) -> Value {
    let mut copy = object.clone();
    schema.apply_defaults(&mut copy);
    copy
}

/// Returns what two values have in common, or `None` if they differ and have no parts to compare.
fn intersection(left: &Value, right: &Value) -> Option<Value> {
    if left == right {
        return Some(left.clone());
    }
    match (left, right) {
        (Value::Map(left), Value::Map(right)) => {
            let entries = left.iter().filter_map(|(key, value)| {
                let common = intersection(value, right.get(key)?)?;
                Some((key.clone(), common))
            });
            Some(Value::map(entries))
        }
        (Value::List(left), Value::List(right)) => {
            let pairs = left.iter().zip(right.iter());
            let items = pairs.filter_map(|(left, right)| intersection(left, right));
            Some(Value::list(items))
        }
        _ => None,
    }
}
