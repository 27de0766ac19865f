//! A cursor into an object that remembers its path, so that an error can say where it is.

use std::rc::Rc;

use crate::value::{Path, Step, TextMode, Value};

/// One value inside an object, with the path that leads to it.
#[derive(Clone)]
pub struct Field<'a> {
    /// `None` when paths are not tracked, and for an absent field.
    path: Option<Rc<Path>>,
    /// Null when the field is absent.
    pub value: &'a Value,
    pub text_mode: TextMode,
}

/// An error in one field of an object, such as a webhook reports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldError {
    pub path: Path,
    /// A complete sentence.
    pub message: String,
}

impl<'a> Field<'a> {
    /// Starts at the root of an object, and tracks paths.
    pub fn root(value: &'a Value, text_mode: TextMode) -> Field<'a> {
        Field {
            path: Some(Rc::default()),
            value,
            text_mode,
        }
    }

    /// Starts at a value without tracking paths, which is faster. Its errors have empty paths.
    pub fn without_path(value: &'a Value, text_mode: TextMode) -> Field<'a> {
        Field {
            path: None,
            value,
            text_mode,
        }
    }

    /// Runs `check` on an object, and returns what it finds.
    ///
    /// Most objects are valid, so paths are tracked only in a second run, after the first has
    /// found something.
    pub fn run_check<T>(
        value: &'a Value,
        text_mode: TextMode,
        check: impl Fn(Field<'a>) -> Vec<T>,
    ) -> Vec<T> {
        if check(Field::without_path(value, text_mode)).is_empty() {
            return Vec::new();
        }
        check(Field::root(value, text_mode))
    }

    /// Returns the field at a path such as `spec.topology.version`.
    #[inline]
    pub fn at(&self, dotted_keys: &str) -> Field<'a> {
        let mut rest = dotted_keys;
        let mut found = Some(self.value);
        while !rest.is_empty()
            && let Some(parent) = found
        {
            // On so short a string, scanning the bytes is much faster than `split`.
            let dot = rest.bytes().position(|byte| byte == b'.');
            let end = dot.unwrap_or(rest.len());
            found = parent.get(&rest[..end]);
            rest = rest.get(end + 1..).unwrap_or_default();
        }
        self.descendant(dotted_keys.split('.'), found)
    }

    /// Like [`Field::at`], for keys that are already split.
    pub fn at_keys(&self, keys: &[&str]) -> Field<'a> {
        self.descendant(keys.iter().copied(), self.value.at(keys))
    }

    fn descendant<'k>(
        &self,
        keys: impl Iterator<Item = &'k str>,
        found: Option<&'a Value>,
    ) -> Field<'a> {
        let Some(value) = found else {
            return Field::without_path(&Value::Null, self.text_mode);
        };
        let Some(parent_path) = &self.path else {
            return Field::without_path(value, self.text_mode);
        };

        let mut path = Path::clone(parent_path);
        path.0.extend(keys.map(|key| Step::Key(key.into())));
        Field {
            path: Some(Rc::new(path)),
            value,
            text_mode: self.text_mode,
        }
    }

    /// `step` is a closure so that no key is cloned unless paths are tracked.
    fn child(&self, step: impl FnOnce() -> Step, value: &'a Value) -> Field<'a> {
        Field {
            path: self.path.as_ref().map(|path| Rc::new(path.child(step()))),
            value,
            text_mode: self.text_mode,
        }
    }

    /// Returns the items of a list. Any other value has none.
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

    /// Returns the keys and fields of an object. Any other value has none.
    pub fn entries(&self) -> Vec<(&'a str, Field<'a>)> {
        let Some(map) = self.value.as_map() else {
            return Vec::new();
        };
        map.iter()
            .map(|(key, value)| (&**key, self.child(|| Step::Key(key.clone()), value)))
            .collect()
    }

    /// Whether the field is present and not empty. `0` and `false` count as set.
    pub fn is_set(&self) -> bool {
        self.value.is_truthy() || self.value.as_f64().is_some() || *self.value == Value::Bool(false)
    }

    /// Returns the value if it is a string that is not empty and contains no placeholder.
    pub fn known_text(&self) -> Option<&'a str> {
        self.value
            .as_str()
            .filter(|text| !text.is_empty() && !self.text_mode.has_placeholder(text))
    }

    pub fn number(&self) -> Option<f64> {
        self.value.as_f64()
    }

    /// Creates an error at this field.
    pub fn error(&self, message: impl Into<String>) -> FieldError {
        FieldError {
            path: self.path.as_deref().cloned().unwrap_or_default(),
            message: message.into(),
        }
    }
}
