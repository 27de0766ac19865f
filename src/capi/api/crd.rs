//! The schema of one version of a kind. The inputs may hold several editions of it that are equally near, and then a
//! value is at fault only where all of them agree.

use std::sync::Arc;

use crate::schema::{Schema, Validator, Violation, ViolationKind};
use crate::value::{Path, Step, Value};

pub struct Edition {
    pub schema: Arc<Schema>,
    validator: Validator,
}

impl Edition {
    pub fn new(schema: Schema) -> Edition {
        let schema = Arc::new(schema.into_resource());
        Edition {
            validator: Validator::new(schema.clone()),
            schema,
        }
    }
}

#[derive(Clone)]
pub struct Crd {
    editions: Vec<Arc<Edition>>,
}

impl Crd {
    pub fn of(editions: Vec<Arc<Edition>>) -> Option<Crd> {
        (!editions.is_empty()).then_some(Crd { editions })
    }

    pub fn schemas(&self) -> impl Iterator<Item = &Schema> {
        self.editions.iter().map(|edition| &*edition.schema)
    }

    pub fn has(&self, path: &[Step]) -> bool {
        self.schemas().any(|schema| schema.resolve(path).is_ok())
    }

    /// The names of the fields of the object at a path.
    pub fn fields_at(&self, path: &[Step]) -> Vec<&str> {
        self.schemas()
            .filter_map(|schema| schema.resolve(path).ok()?)
            .flat_map(Schema::property_names)
            .collect()
    }

    /// Drops the fields that no edition has, and returns them.
    pub fn prune(&self, object: &mut Value) -> Vec<Path> {
        if let [only] = &self.editions[..] {
            return only.schema.prune(object);
        }
        let mut unknown: Vec<Path> = self
            .schemas()
            .flat_map(|schema| schema.prune(&mut object.clone()))
            .collect();
        unknown.retain(|path| !self.has(path));
        unknown.sort();
        unknown.dedup();
        unknown.iter().for_each(|path| path.remove_from(object));
        unknown
    }

    pub fn apply_defaults(&self, object: &mut Value) {
        if let [only] = &self.editions[..] {
            return only.schema.apply_defaults(object);
        }
        // A default that only some editions have would be a guess.
        let defaulted = |schema: &Schema| {
            let mut copy = object.clone();
            schema.apply_defaults(&mut copy);
            copy
        };
        *object = self
            .schemas()
            .map(defaulted)
            .reduce(|a, b| common_part(&a, &b).unwrap_or(a))
            .unwrap_or_default();
    }

    pub fn validate(&self, object: &Value) -> Vec<Violation> {
        if let [only] = &self.editions[..] {
            return only.validator.validate(object);
        }
        self.agreed(|edition| {
            let mut own = object.clone();
            edition.schema.apply_defaults(&mut own);
            edition.validator.validate(&own)
        })
    }

    /// Does all that the server does before it stores an object. It gives the fields that it drops, and the violations.
    pub fn admit(&self, object: &mut Value) -> (Vec<Path>, Vec<Violation>) {
        self.admit_with(object, |defaulted| self.validate(defaulted))
    }

    /// The same for a kind whose webhook changes the defaulted object, which `validate` does before it validates.
    pub fn admit_with(
        &self,
        object: &mut Value,
        mut validate: impl FnMut(&Value) -> Vec<Violation>,
    ) -> (Vec<Path>, Vec<Violation>) {
        let mut defaulted = object.clone();
        self.apply_defaults(&mut defaulted);
        // Most objects are valid as they are, and then have nothing to prune.
        if self.editions.len() == 1 && validate(&defaulted).is_empty() {
            *object = defaulted;
            return Default::default();
        }
        let unknown = self.prune(object);
        self.apply_defaults(object);
        (unknown, validate(object))
    }

    pub fn validate_update(&self, old: &Value, new: &Value) -> Vec<Violation> {
        self.agreed(|edition| edition.validator.validate_update(old, new))
    }

    /// A violation that only some editions see is turned into a doubt.
    fn agreed(&self, judge: impl Fn(&Edition) -> Vec<Violation>) -> Vec<Violation> {
        let mut verdicts: Vec<Vec<Violation>> =
            self.editions.iter().map(|edition| judge(edition)).collect();
        if verdicts.len() == 1 {
            return verdicts.remove(0);
        }
        let mut found: Vec<Violation> = Vec::new();
        for violation in verdicts.iter().flatten() {
            let is_same = |other: &Violation| other.path == violation.path;
            if found.iter().any(is_same) {
                continue;
            }
            if verdicts.iter().all(|verdict| verdict.iter().any(is_same)) {
                found.push(violation.clone());
            } else {
                let message = "only some editions of the CRD among the inputs take".to_owned();
                found.push(Violation {
                    path: violation.path.clone(),
                    message,
                    kind: ViolationKind::NotChecked,
                });
            }
        }
        found
    }
}

fn common_part(a: &Value, b: &Value) -> Option<Value> {
    match (a, b) {
        _ if a == b => Some(a.clone()),
        (Value::Map(a), Value::Map(b)) => {
            Some(Value::map(a.iter().filter_map(|(key, own)| {
                Some((key.clone(), common_part(own, b.get(key)?)?))
            })))
        }
        (Value::List(a), Value::List(b)) => Some(Value::list(
            a.iter()
                .zip(b.iter())
                .filter_map(|(a, b)| common_part(a, b)),
        )),
        _ => None,
    }
}
