//! Keeps secret values out of findings and reports, which end up in logs and pull requests.
//!
//! A secret is a value from `--env` or `--env-file`, a value whose schema has `format: password`,
//! or anything that a template computes from one of those. Each is added to the [`Secrets`] of its
//! inputs as it is met, and text is masked on its way to the user.

mod derived;
mod table;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use data_encoding::BASE64;

use super::Diagnostic;
use crate::text::Location;
use crate::value::Value;
use table::{MIN_DISTINCT_LENGTH, MIN_START_LENGTH, Table};

/// The secret values of one set of inputs. All threads add to it.
#[derive(Default)]
pub struct Secrets {
    table: RwLock<Table>,
    /// Most inputs have no secret, and are spared the lock.
    has_any: AtomicBool,
}

impl Secrets {
    /// What is shown for a password. A value from the environment is shown as its placeholder.
    pub const MASK: &str = "***";

    /// Adds each scalar of a value, in the forms that messages commonly give it.
    pub fn add(&self, value: &Value, mask: &str) {
        match value {
            Value::Null | Value::Bool(_) => {}
            Value::List(items) => {
                for item in items.iter() {
                    self.add(item, mask);
                }
            }
            Value::Map(map) => {
                for field in map.values() {
                    self.add(field, mask);
                }
            }
            _ => self.add_scalar(value, mask),
        }
    }

    fn add_scalar(&self, value: &Value, mask: &str) {
        let json = value.to_string();
        let text = value.as_str().unwrap_or(&json);
        if text.is_empty() || self.has(text, mask) {
            return;
        }

        let escaped = json
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'));
        let mut forms = vec![text.to_owned(), escaped.unwrap_or(&json).to_owned()];
        if text.len() >= MIN_DISTINCT_LENGTH {
            // An external patcher cannot be followed, so the usual encodings are added up front.
            forms.push(text.to_uppercase());
            forms.push(text.to_lowercase());
            forms.push(BASE64.encode(text.as_bytes()));
            let lines = text.lines().map(str::trim);
            forms.extend(
                lines
                    .filter(|line| line.len() >= MIN_START_LENGTH)
                    .map(str::to_owned),
            );
        }

        let mut table = self.table.write().unwrap_or_else(PoisonError::into_inner);
        for form in forms {
            table.insert(form, mask);
        }
        self.has_any.store(true, Relaxed);
    }

    /// Whether adding a text with this mask would change nothing.
    pub fn has(&self, text: &str, mask: &str) -> bool {
        self.table().has(text, mask)
    }

    /// Adds the secrets of other inputs.
    pub fn extend(&self, other: &Secrets) {
        if other.is_empty() {
            return;
        }
        let entries = other.table().entries();
        let mut table = self.table.write().unwrap_or_else(PoisonError::into_inner);
        for (text, mask) in entries {
            table.insert(text, &mask);
        }
        self.has_any.store(true, Relaxed);
    }

    pub fn is_empty(&self) -> bool {
        !self.has_any.load(Relaxed)
    }

    fn table(&self) -> RwLockReadGuard<'_, Table> {
        self.table.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn mask_text(&self, text: &str) -> String {
        self.table().replace(text, |_, mask| mask.to_owned())
    }

    pub fn mask_value(&self, value: &Value) -> Value {
        if self.is_empty() {
            return value.clone();
        }
        match value {
            Value::List(items) => Value::list(items.iter().map(|item| self.mask_value(item))),
            Value::Map(map) => Value::map(
                map.iter()
                    .map(|(key, field)| (self.mask_text(key), self.mask_value(field))),
            ),
            Value::Null | Value::Bool(_) => value.clone(),
            _ => {
                let text = value
                    .as_str()
                    .map_or_else(|| value.to_string(), str::to_owned);
                // As a whole value, even a short secret is unmistakable.
                let whole = self.table().mask_of(&text).map(str::to_owned);
                let masked = whole.unwrap_or_else(|| self.mask_text(&text));
                if masked == text {
                    value.clone()
                } else {
                    masked.into()
                }
            }
        }
    }

    /// Whether a value has a secret from the environment, or one that was computed from such.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn has_any_from_environment(&self, value: &Value) -> bool {
        let from_environment = Secrets::default();
        for (text, mask) in self.table().entries() {
            if mask != Secrets::MASK {
                from_environment.add(&text.into(), &mask);
            }
        }
        from_environment.mask_value(value) != *value
    }

    pub fn mask_finding(&self, finding: &mut Diagnostic) {
        if self.is_empty() {
            return;
        }
        self.mask_excerpt(&mut finding.location);

        let detail = finding.detail_mut();
        detail.message = self.mask_text(&detail.message);
        detail.help = detail.help.as_deref().map(|text| self.mask_text(text));
        detail.witness = detail.witness.as_deref().map(|text| self.mask_text(text));
        detail
            .replacement
            .take_if(|text| self.mask_text(text) != *text);
        for label in &mut detail.labels {
            label.message = self.mask_text(&label.message);
            self.mask_excerpt(&mut label.location);
        }
    }

    /// Masks a source line without moving a character, so that the underline stays in place.
    fn mask_excerpt(&self, location: &mut Location) {
        let masked = self.table().replace(&location.excerpt, |found, mask| {
            // The file has a placeholder for a value from the environment. If it has the value
            // too, that is no secret.
            if mask == Secrets::MASK {
                "*".repeat(found.chars().count())
            } else {
                found.to_owned()
            }
        });
        if masked != *location.excerpt {
            location.excerpt = masked.into();
        }
    }
}
