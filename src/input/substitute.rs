//! Fills in `${NAME}` placeholders as clusterctl does, and records where they were in the file.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{env_file, operations};
use crate::error::{Error, Result};
use crate::finding::Secrets;
use crate::limits;
use crate::text::{Span, SubstitutionMap};
use crate::value::placeholder::{self, Placeholder};
use crate::yaml;

/// How deep placeholders within the defaults of other placeholders are filled in.
const MAX_NESTING: usize = 8;

/// The values for placeholders. A placeholder with no value and no default is left as it is.
#[derive(Clone, Debug, Default)]
pub struct Substitutions {
    values: BTreeMap<String, String>,
    expected: Vec<ExpectedName>,
    /// The names whose values must not be shown.
    secret_names: BTreeSet<String>,
    /// The names that have a value which is not known, so that not even a default applies.
    unknown_names: BTreeSet<String>,
    pub(super) unset: Unset,
}

/// What becomes of a placeholder whose name has no value.
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Unset {
    /// It gets its default if it has one, and stays otherwise.
    #[default]
    Default,
    /// It gets its default or the empty text, as in Flux.
    Empty,
    /// It stays, because the name may have a value elsewhere.
    Unknown,
}

/// A name from `--set`, which some input is expected to use.
#[derive(Clone, Debug)]
struct ExpectedName {
    name: String,
    /// Clones share this flag, so the settings learn what the index has seen.
    is_used: Arc<AtomicBool>,
}

/// A text whose placeholders have been filled in.
struct Expansion {
    text: String,
    /// Each replaced span of the original, with the span of its replacement.
    replacements: Vec<(Span, Span)>,
}

impl Substitutions {
    pub fn set(&mut self, name: impl Into<String>, value: impl Into<String>) {
        let name = name.into();
        self.secret_names.remove(&name);
        self.values.insert(name, value.into());
    }

    /// Sets a value that findings do not show.
    pub fn set_secret(&mut self, name: &str, value: impl Into<String>) {
        self.set(name, value);
        self.secret_names.insert(name.to_owned());
    }

    /// Records that a name has a value, and that the value is not known.
    pub(super) fn set_unknown(&mut self, name: &str) {
        self.unknown_names.insert(name.to_owned());
    }

    /// Sets a value that some placeholder is expected to use, so that a misspelt name is noticed.
    pub fn set_expected(&mut self, name: &str, value: &str) {
        self.expected.push(ExpectedName {
            name: name.to_owned(),
            is_used: Arc::default(),
        });
        self.set(name, value);
    }

    /// Returns the expected names that no input has used so far.
    pub fn unused(&self) -> impl Iterator<Item = &str> {
        self.expected
            .iter()
            .filter(|expected| !expected.is_used.load(Relaxed))
            .map(|expected| expected.name.as_str())
    }

    /// Marks the expected names that a document uses.
    pub(super) fn record_uses(&self, document: &[u8]) {
        if self.unused().next().is_none() {
            return;
        }

        // Starting at every `${` also finds a placeholder in the default of another.
        let text = String::from_utf8_lossy(document);
        for (start, _) in text.match_indices("${") {
            let Some(found) = placeholder::parse_at(&text, start) else {
                continue;
            };
            for expected in &self.expected {
                if expected.name == found.name {
                    expected.is_used.store(true, Relaxed);
                }
            }
        }
    }

    /// Sets the values of an `--env-file`, all as secrets.
    pub fn read_env_file(&mut self, file: &str, text: &str) -> Result<()> {
        for (index, line) in text.lines().enumerate() {
            match env_file::parse_line(line) {
                Ok(Some(assignment)) => self.set_secret(assignment.name, assignment.value),
                Ok(None) => {}
                Err(error) => return Err(Error::input(format!("{file}:{}: {error}", index + 1))),
            }
        }
        Ok(())
    }

    /// Fills in a document. The secret values that it uses are added to `secrets`.
    pub(super) fn apply(&self, original: String, secrets: &Secrets) -> (String, SubstitutionMap) {
        let Expansion { text, replacements } = self.expand(&original, 0, secrets);
        let map = SubstitutionMap {
            original,
            replacements,
        };
        (text, map)
    }

    fn expand(&self, original: &str, depth: usize, secrets: &Secrets) -> Expansion {
        let mut text = String::with_capacity(original.len());
        let mut replacements = Vec::new();
        let mut end = 0;
        while let Some(distance) = original[end..].find('$') {
            let start = end + distance;
            text.push_str(&original[end..start]);

            let mut value = None;
            if let Some(found) = placeholder::parse_at(original, start) {
                end = found.span.end as usize;
                if depth < MAX_NESTING && (text.len() as u64) < limits::FILE_BYTES {
                    value = self.value_of(found, depth, secrets);
                }
            } else if original[start..].starts_with("$$") {
                end = start + 2;
                value = Some("$".to_owned());
            } else {
                end = start + 1;
            }

            if let Some(value) = value {
                let new_span = Span::new(text.len(), text.len() + value.len());
                replacements.push((Span::new(start, end), new_span));
                text.push_str(&value);
            } else {
                text.push_str(&original[start..end]);
            }
        }
        text.push_str(&original[end..]);
        Expansion { text, replacements }
    }

    /// The text that replaces a placeholder, or `None` if the placeholder stays.
    fn value_of(&self, found: Placeholder, depth: usize, secrets: &Secrets) -> Option<String> {
        if self.unknown_names.contains(found.name) {
            return None;
        }
        let value = match (self.values.get(found.name), self.unset) {
            (Some(value), _) => Some(value.as_str()),
            (None, Unset::Default) => None,
            (None, Unset::Empty) => Some(""),
            (None, Unset::Unknown) => return None,
        };
        let non_empty_value = value.filter(|value| !value.is_empty());
        let expand = |text: &str| self.expand(text, depth + 1, secrets).text;

        let text = match (placeholder::default_value(found.operation), non_empty_value) {
            (Some(_), Some(value)) => value.to_owned(),
            (Some(default), None) => expand(default),
            (None, _) => operations::apply(value?, &expand(found.operation))?,
        };
        if non_empty_value.is_some() && self.secret_names.contains(found.name) {
            add_secret(&text, found.name, secrets);
        }
        Some(text)
    }
}

/// Makes findings show the placeholder `${name}` instead of `text`.
fn add_secret(text: &str, name: &str, secrets: &Secrets) {
    let mask = format!("${{{name}}}");
    if !secrets.has(text, &mask) {
        secrets.add(&text.into(), &mask);
        // YAML may read the text as a number, or as a whole list.
        secrets.add(&yaml::parse_output(text).unwrap_or_default(), &mask);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values() -> Substitutions {
        let text = "# versions\nexport V=\"v1.33.2\" # ours\nEMPTY=\nN='a b'\nP=a/b/c\n";
        let mut values = Substitutions::default();
        values.read_env_file(".env", text).unwrap();
        values
    }

    fn filled_in(text: &str) -> String {
        values().apply(text.into(), &Secrets::default()).0
    }

    #[test]
    fn operations_follow_the_shell() {
        assert_eq!(
            filled_in("${V#v} ${V%.*} ${V%%.*} ${V//./-} ${V^^} ${V:1:4}"),
            "1.33.2 v1.33 v1 v1-33-2 V1.33.2 1.33"
        );
        assert_eq!(
            filled_in("${EMPTY:=d} ${NONE:-${N}} ${NONE} $${V}"),
            "d a b ${NONE} ${V}"
        );
    }

    #[test]
    fn operations_differ_from_the_shell_where_clusterctl_does() {
        let text = r"${P//\//-} ${V#[a-z]} ${V#[^v]} ${#V} ${P##*/} ${V: -1} ${V:9}| ${P/b/\/}";
        assert_eq!(
            filled_in(text),
            "a-b-c 1.33.2 v1.33.2 7 b/c v1.33.2 | a///c"
        );
    }

    #[test]
    fn what_clusterctl_cannot_parse_is_found() {
        for text in [
            "${A[@]}", "${A-b}", "${#A[@]}", "${}", "${A/b}", "${A^b}", "${A#}", "x ${A",
        ] {
            assert!(operations::first_malformed(text).is_some(), "{text}");
        }

        let well_formed = "$${A[@]} $A ${ A } ${A:=} ${A:-${B}} ${A/b/} $(a) ${A:=x\ny}";
        assert_eq!(operations::first_malformed(well_formed), None);
    }

    #[test]
    fn spans_point_back_into_the_file() {
        let (text, map) = values().apply("a: ${V} tail".into(), &Secrets::default());
        assert_eq!(text, "a: v1.33.2 tail");

        let written = |start, end| &map.original[map.original_span(Span::new(start, end)).range()];
        assert_eq!(written(3, 10), "${V}");
        assert_eq!(written(4, 6), "${V}");
        assert_eq!(written(11, 15), "tail");
    }

    #[test]
    fn a_bad_line_is_named() {
        let error = Substitutions::default()
            .read_env_file(".env", "A=1\nB\n")
            .unwrap_err();
        assert_eq!(error.to_string(), ".env:2: expected NAME=VALUE");
    }
}
