//! Holds a part of a document to a schema, and says where each fault is written.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::finding::{Diagnostic, Rule};
use crate::input::Document;
use crate::lang::regexp;
use crate::schema::notation::{NEEDS, REGEXP, USUAL};
use crate::schema::{Schema, Validator, Violation, ViolationKind};
use crate::text::wording;
use crate::value::{Path, Step, Value, placeholder};

pub struct Misfit<'a> {
    pub kind: ViolationKind,
    /// From the top of the document. It ends in the key of an unknown field, and at the parent of a missing one.
    pub path: Path,
    /// The step of that path from which messages name it.
    start: usize,
    message: String,
    /// For an unknown field, or a string that is none of the choices: it, and the schema that lacks it.
    unknown: Option<(String, &'a Schema)>,
}

/// `value` is what the document has at `at`. It is pruned and defaulted as the API server would.
pub fn misfits<'a>(validator: &'a Validator, at: &[Step], value: &mut Value) -> Vec<Misfit<'a>> {
    let schema = validator.schema();
    let unknown = |whole: Path| Violation {
        message: String::new(),
        path: Path(whole[at.len()..].to_vec()),
        kind: ViolationKind::UnknownField,
    };
    let mut violations: Vec<Violation> = schema
        .prune_at(Path(at.to_vec()), value)
        .into_iter()
        .map(unknown)
        .collect();
    schema.apply_defaults(value);
    let (mut used, mut unmet) = (value.clone(), Vec::new());
    follow_choices(schema, &mut used, &mut Path::default(), &mut unmet);
    violations.extend(validator.validate(&used).into_iter().chain(unmet));
    // A part that is not used must still be readable.
    if schema.has_own_checks() && used != *value {
        let is_unreadable =
            |it: &Violation| it.kind == ViolationKind::Type && it.path.lookup(&used).is_none();
        violations.extend(validator.validate(value).into_iter().filter(is_unreadable));
    }
    let misfit = |violation: Violation| {
        let name = match violation.kind {
            ViolationKind::UnknownField => violation.path.last().and_then(Step::key),
            ViolationKind::Enum => violation.path.lookup(value).and_then(Value::as_str),
            _ => None,
        };
        Misfit {
            kind: violation.kind,
            path: Path([at, &violation.path].concat()),
            start: at.len().saturating_sub(1),
            unknown: name
                .map(str::to_owned)
                .zip(schema.resolve(&violation.subject()).ok().flatten()),
            message: violation.message,
        }
    };
    let mut found: Vec<Misfit> = violations.into_iter().map(misfit).collect();
    // A field that is misspelt is not also missing.
    let lacking: FxHashSet<Path> = found
        .iter()
        .filter(|it| it.kind == ViolationKind::Required)
        .map(|it| it.path.clone())
        .collect();
    let meant = found
        .iter()
        .filter(|it| {
            it.kind == ViolationKind::UnknownField
                && lacking.contains(&it.path.prefix(it.path.len() - 1))
        })
        .filter(|it| !it.may_be_of_other_release())
        .filter_map(|it| {
            Some((
                it.path.prefix(it.path.len() - 1),
                format!("`{}`", it.nearest()?),
            ))
        });
    let meant: FxHashMap<Path, String> = meant.collect();
    found.retain(|it| {
        it.kind != ViolationKind::Required
            || meant
                .get(&it.path)
                .is_none_or(|name| !it.message.contains(name))
    });
    found
}

/// Checks what the tables say beyond OpenAPI, and takes out the fields that only another choice would use.
fn follow_choices(schema: &Schema, value: &mut Value, path: &mut Path, found: &mut Vec<Violation>) {
    if !schema.has_own_checks() {
        return;
    }
    if let Some(text) = value
        .as_str()
        .filter(|it| schema.keyword(REGEXP).is_some() && !placeholder::occurs_in(it))
        && let Some(why) = regexp::fault(text)
    {
        let message = format!("is not a valid regular expression: {why}");
        found.push(Violation {
            path: path.clone(),
            message,
            kind: ViolationKind::Constraint,
        });
    }
    if let Some((items, schema)) = value.as_list_mut().zip(schema.items.as_ref()) {
        for (index, item) in items.iter_mut().enumerate() {
            path.0.push(Step::Index(index));
            follow_choices(schema, item, path, found);
            path.0.pop();
        }
    }
    let Some(object) = value.as_map_mut() else {
        return;
    };
    for (key, choice) in &schema.properties {
        let Some(needs) = choice.keyword(NEEDS).and_then(Value::as_map) else {
            continue;
        };
        let Some(Value::Str(chosen)) = object.get(key).cloned() else {
            continue;
        };
        let needed = needs
            .get(&chosen)
            .and_then(Value::as_list)
            .unwrap_or_default();
        for field in needed
            .iter()
            .filter_map(Value::as_str)
            .filter(|field| !object.contains(field))
        {
            let message = format!("needs `{field}`, because its `{key}` is `{chosen}`");
            found.push(Violation {
                path: path.clone(),
                message,
                kind: ViolationKind::Required,
            });
        }
        let idle = needs
            .values()
            .filter_map(Value::as_list)
            .flatten()
            .filter(|field| !needed.contains(field));
        idle.filter_map(Value::as_str)
            .for_each(|field| drop(object.remove(field)));
    }
    for (key, schema) in &schema.properties {
        if let Some(field) = object.get_mut(key) {
            path.0.push(Step::Key(key.clone()));
            follow_choices(schema, field, path, found);
            path.0.pop();
        }
    }
}

impl Misfit<'_> {
    /// The names that there are in place of an unknown one.
    fn known(&self) -> impl Iterator<Item = &str> {
        const MAX_COMPARED: usize = 1_000;
        let schemas = || self.unknown.iter().map(|(_, schema)| schema);
        let choices = schemas()
            .flat_map(|schema| schema.choices())
            .filter_map(Value::as_str);
        schemas()
            .flat_map(|schema| schema.property_names())
            .chain(choices)
            .take(MAX_COMPARED)
    }

    fn nearest(&self) -> Option<&str> {
        wording::nearest(&self.unknown.as_ref()?.0, self.known())
    }

    /// Whether it is a field that a newer or an older release may have, since it is no plain typo.
    pub fn may_be_of_other_release(&self) -> bool {
        let Some((name, _)) = self
            .unknown
            .as_ref()
            .filter(|_| self.kind == ViolationKind::UnknownField)
        else {
            return false;
        };
        let is_typo_of = |near: &str| {
            near.len() > 3 && strsim::osa_distance(&near.to_lowercase(), &name.to_lowercase()) <= 1
        };
        !self.nearest().is_some_and(is_typo_of)
    }

    /// For the kinds of kro and Crossplane themselves. Only a whole object must have all its required fields.
    pub fn is_certain(&self, is_whole: bool) -> bool {
        !self.may_be_of_other_release() && (is_whole || self.kind != ViolationKind::Required)
    }

    pub fn finding(&self, rule: &Rule, document: &Document, is_certain: bool) -> Diagnostic {
        let named = |end: usize| match end {
            0 => "the object".to_owned(),
            _ => format!("`{}`", Path(self.path[self.start..end].to_vec())),
        };
        let (key, value) = (
            document.root.deepest(&self.path).0,
            document.root.span_of(&self.path),
        );
        let message = format!("{} {}", named(self.path.len()), self.message);
        match (self.kind, &self.unknown) {
            (ViolationKind::NotChecked, _) => rule.note(document.locate(key), message),
            (ViolationKind::UnknownField, Some((field, _))) => {
                let message = format!("{} has no field `{field}`", named(self.path.len() - 1));
                rule.error_if(is_certain, document.locate(key), message)
                    .with_nearest(field, self.known())
            }
            (_, Some((text, schema))) => {
                let is_taken = schema.keyword(USUAL).is_some();
                // The message has listed the choices, so only one that is near is worth a word.
                rule.error_if(is_certain && !is_taken, document.locate(value), message)
                    .with_nearest(text, self.nearest())
            }
            _ => rule.error_if(is_certain, document.locate(value), message),
        }
    }
}
