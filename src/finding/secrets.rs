//! Keeps secret values out of findings, which end up in logs and pull requests.

use super::Diagnostic;
use crate::text::Location;
use crate::value::Value;

/// Shorter values, such as `3`, stand in many a message for other reasons.
const SHORTEST_UNMISTAKABLE: usize = 4;
/// A message may cut a long value short.
const SHORTEST_START: usize = 8;

#[derive(Clone, Default)]
pub struct Secrets(Vec<Secret>);

#[derive(Clone)]
struct Secret {
    text: String,
    /// What is shown in its place.
    mask: String,
}

impl Secrets {
    pub const MASK: &str = "***";

    /// Adds each scalar of a value, in the forms that messages and templates commonly give it.
    pub fn add(&mut self, value: &Value, mask: &str) {
        match value {
            Value::Null | Value::Bool(_) => {}
            Value::List(items) => items.iter().for_each(|item| self.add(item, mask)),
            Value::Map(map) => map.values().for_each(|field| self.add(field, mask)),
            _ => {
                let json = value.to_string();
                let text = value.as_str().unwrap_or(&json);
                let escaped = json
                    .strip_prefix('"')
                    .and_then(|rest| rest.strip_suffix('"'))
                    .unwrap_or(&json);
                let mut forms = vec![text.to_owned(), escaped.to_owned()];
                if text.len() >= SHORTEST_UNMISTAKABLE {
                    forms.extend([
                        text.to_uppercase(),
                        text.to_lowercase(),
                        data_encoding::BASE64.encode(text.as_bytes()),
                    ]);
                    forms.extend(
                        text.lines()
                            .map(str::trim)
                            .filter(|line| line.len() >= SHORTEST_START)
                            .map(str::to_owned),
                    );
                }
                for text in forms.into_iter().filter(|form| !form.is_empty()) {
                    if !self.0.iter().any(|known| known.text == text) {
                        // The longest first, so that no rest of it is left by a shorter one.
                        let position = self
                            .0
                            .partition_point(|known| known.text.len() >= text.len());
                        self.0.insert(
                            position,
                            Secret {
                                text,
                                mask: mask.to_owned(),
                            },
                        );
                    }
                }
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn masked(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| {
            secret.replaced(&text, |_| secret.mask.clone())
        })
    }

    /// For a text that is all of one value, where even a short secret is unmistakable.
    pub fn masked_value(&self, text: &str) -> String {
        self.0
            .iter()
            .find(|secret| secret.text == text)
            .map_or_else(|| self.masked(text), |secret| secret.mask.clone())
    }

    pub fn mask(&self, finding: &mut Diagnostic) {
        if self.is_empty() {
            return;
        }
        self.mask_line(&mut finding.location);
        let detail = finding.detail_mut();
        detail
            .replacement
            .take_if(|text| self.masked(text) != *text);
        for text in detail
            .help
            .iter_mut()
            .chain(&mut detail.witness)
            .chain([&mut detail.message])
        {
            *text = self.masked(text);
        }
        for label in &mut detail.labels {
            label.message = self.masked(&label.message);
            self.mask_line(&mut label.location);
        }
    }

    /// No character moves, so that the underline stays in place.
    fn mask_line(&self, location: &mut Location) {
        for secret in self.0.iter().filter(|secret| secret.mask == Secrets::MASK) {
            location.excerpt = secret
                .replaced(&location.excerpt, |found| "*".repeat(found.chars().count()))
                .into();
        }
    }
}

impl Secret {
    fn replaced(&self, text: &str, mask: impl Fn(&str) -> String) -> String {
        let start = &self.text[..self.text.ceil_char_boundary(SHORTEST_START)];
        let (mut result, mut done) = (String::new(), 0);
        for (offset, _) in text.match_indices(start) {
            let same = text[offset..]
                .chars()
                .zip(self.text.chars())
                .take_while(|(a, b)| a == b);
            let end = offset + same.map(|(c, _)| c.len_utf8()).sum::<usize>();
            let (before, after) = (&text[..offset], &text[end..]);
            let is_cut = after.is_empty() || after.starts_with("...") || after.starts_with('`');
            let is_value = before.ends_with(['"', '\''])
                || ["but is ", "the number ", ": "]
                    .iter()
                    .any(|it| before.ends_with(it));
            let is_meant = match self.text.len() {
                ..SHORTEST_UNMISTAKABLE => is_value && !after.starts_with(char::is_alphanumeric),
                length => end - offset == length || is_cut,
            };
            if is_meant && offset >= done {
                result.extend([&text[done..offset], &mask(&text[offset..end])]);
                done = end;
            }
        }
        result + &text[done..]
    }
}
