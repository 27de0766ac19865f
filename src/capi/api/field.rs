//! Walks an object, so that a fault can say where it is.

use std::rc::Rc;

use crate::value::{Path, Step, Value, placeholder};

/// One value of an object, with the path to it, so that a fault can say where it is.
#[derive(Clone)]
pub struct Field<'a> {
    /// `None` while nobody needs it.
    path: Option<Rc<Path>>,
    /// Null when the field is absent.
    pub value: &'a Value,
}

/// What is wrong at a path. The message is a whole sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Objection {
    pub path: Path,
    pub message: String,
}

impl<'a> Field<'a> {
    pub fn root(value: &'a Value) -> Field<'a> {
        Field {
            path: Some(Rc::default()),
            value,
        }
    }

    /// For a look at values alone. Its objections have no paths.
    pub fn bare(value: &'a Value) -> Field<'a> {
        Field { path: None, value }
    }

    /// Most objects are fine, so paths are worked out only in a second run, once the first has found something.
    pub fn judge<T>(value: &'a Value, judge: impl Fn(Field<'a>) -> Vec<T>) -> Vec<T> {
        if judge(Field::bare(value)).is_empty() {
            Vec::new()
        } else {
            judge(Field::root(value))
        }
    }

    fn child(&self, step: impl FnOnce() -> Step, value: &'a Value) -> Field<'a> {
        Field {
            path: self.path.as_ref().map(|path| path.child(step()).into()),
            value,
        }
    }

    /// The field under some keys, which have dots between them. The path of an absent field is not kept.
    #[inline]
    pub fn at(&self, keys: &str) -> Field<'a> {
        let (mut rest, mut found) = (keys, Some(self.value));
        // Splitting by bytes is much faster on so short a text.
        while let Some(value) = found.filter(|_| !rest.is_empty()) {
            let end = rest
                .bytes()
                .position(|byte| byte == b'.')
                .unwrap_or(rest.len());
            (found, rest) = (
                value.get(&rest[..end]),
                rest.get(end + 1..).unwrap_or_default(),
            );
        }
        self.below(keys.split('.'), found)
    }

    pub fn under(&self, keys: &[&str]) -> Field<'a> {
        self.below(keys.iter().copied(), self.value.at(keys))
    }

    fn below<'k>(
        &self,
        keys: impl Iterator<Item = &'k str>,
        found: Option<&'a Value>,
    ) -> Field<'a> {
        let Some(value) = found else {
            return Field::bare(&Value::Null);
        };
        let longer = |path: &Rc<Path>| {
            Path(
                path.iter()
                    .cloned()
                    .chain(keys.map(|key| Step::Key(key.into())))
                    .collect(),
            )
            .into()
        };
        Field {
            path: self.path.as_ref().map(longer),
            value,
        }
    }

    pub fn items(&self) -> Vec<Field<'a>> {
        let Some(items) = self.value.as_list() else {
            return Vec::new();
        };
        items
            .iter()
            .enumerate()
            .map(|(index, value)| self.child(|| Step::Index(index), value))
            .collect()
    }

    pub fn entries(&self) -> Vec<(&'a str, Field<'a>)> {
        let Some(map) = self.value.as_map() else {
            return Vec::new();
        };
        map.iter()
            .map(|(key, value)| (&**key, self.child(|| Step::Key(key.clone()), value)))
            .collect()
    }

    pub fn is_set(&self) -> bool {
        self.value.is_truthy() || self.value.as_f64().is_some() || *self.value == Value::Bool(false)
    }

    /// A string that is neither empty nor unknown.
    pub fn text(&self) -> Option<&'a str> {
        self.value
            .as_str()
            .filter(|text| !text.is_empty() && !placeholder::occurs_in(text))
    }

    pub fn number(&self) -> Option<f64> {
        self.value.as_f64()
    }

    pub fn objection(&self, message: impl Into<String>) -> Objection {
        Objection {
            path: self.path.as_deref().cloned().unwrap_or_default(),
            message: message.into(),
        }
    }
}
