//! Fills in placeholders as clusterctl does, and remembers the way back to the file.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::operations;
use crate::error::{Error, Result};
use crate::finding::Secrets;
use crate::limits;
use crate::text::{Span, SubstitutionMap};
use crate::value::placeholder::{self, Placeholder};
use crate::yaml;

/// Values for placeholders. A placeholder with neither a value nor a default stays as it is.
#[derive(Clone, Debug, Default)]
pub struct Substitutions {
    values: BTreeMap<String, String>,
    /// The names that were given one by one, each with whether an input has it. Copies share the flags.
    expected: Vec<(String, Arc<AtomicBool>)>,
    /// The names whose values must not be shown.
    secret_names: BTreeSet<String>,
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

    /// Sets a value that some placeholder is expected to take, so that a misspelt name shows.
    pub fn set_expected(&mut self, name: &str, value: &str) {
        self.expected.push((name.to_owned(), Arc::default()));
        self.set(name, value);
    }

    /// The expected names that no input has had so far.
    pub fn unused(&self) -> impl Iterator<Item = &str> {
        self.expected
            .iter()
            .filter(|(_, is_used)| !is_used.load(Relaxed))
            .map(|(name, _)| name.as_str())
    }

    pub(super) fn note_uses(&self, document: &[u8]) {
        if self.unused().next().is_none() {
            return;
        }
        // From each `$`, so that a placeholder within another's default counts.
        let text = String::from_utf8_lossy(document);
        for found in text
            .match_indices("${")
            .filter_map(|(start, _)| placeholder::parse_at(&text, start))
        {
            self.expected
                .iter()
                .filter(|(name, _)| name == found.name)
                .for_each(|(_, it)| it.store(true, Relaxed));
        }
    }

    /// Takes `NAME=VALUE` lines, with comments, quotes and `export` as a shell has them.
    pub fn read_env_file(&mut self, file: &str, text: &str) -> Result<()> {
        for (index, line) in text.lines().map(str::trim).enumerate() {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let fault = |cause: &str| Error::input(format!("{file}:{}: {cause}", index + 1));
            let assignment = line.strip_prefix("export ").unwrap_or(line);
            let (name, value) = assignment
                .split_once('=')
                .ok_or_else(|| fault("expected NAME=VALUE"))?;
            let value = unquote(value.trim_start())
                .ok_or_else(|| fault("the quote does not close on this line"))?;
            self.set_secret(name.trim(), value);
        }
        Ok(())
    }

    /// Fills in a document. The secret values that it takes are added to `secrets`.
    pub(super) fn apply(&self, original: String, secrets: &Secrets) -> (String, SubstitutionMap) {
        let mut edits = Vec::new();
        let text = self.expand(&original, 0, &mut edits, secrets);
        (
            text,
            SubstitutionMap {
                original,
                replacements: edits,
            },
        )
    }

    fn expand(
        &self,
        text: &str,
        depth: usize,
        edits: &mut Vec<(Span, Span)>,
        secrets: &Secrets,
    ) -> String {
        let mut result = String::with_capacity(text.len());
        let mut offset = 0;
        while let Some(start) = text[offset..].find('$').map(|found| offset + found) {
            result.push_str(&text[offset..start]);
            let room = depth < 8 && (result.len() as u64) < limits::FILE_BYTES;
            let (end, value) = match placeholder::parse_at(text, start) {
                Some(found) => (
                    found.span.end as usize,
                    room.then(|| self.value_of(found, depth, secrets)).flatten(),
                ),
                None if text[start..].starts_with("$$") => (start + 2, Some("$".to_owned())),
                None => (start + 1, None),
            };
            if let Some(value) = &value {
                edits.push((
                    Span::new(start, end),
                    Span::new(result.len(), result.len() + value.len()),
                ));
            }
            result.push_str(value.as_deref().unwrap_or(&text[start..end]));
            offset = end;
        }
        result + &text[offset..]
    }

    fn value_of(
        &self,
        placeholder: Placeholder,
        depth: usize,
        secrets: &Secrets,
    ) -> Option<String> {
        let value = self.values.get(placeholder.name);
        let expand = |text: &str| self.expand(text, depth + 1, &mut Vec::new(), secrets);
        let text = match placeholder::default_value(placeholder.operation) {
            Some(default) => Some(
                value
                    .filter(|value| !value.is_empty())
                    .cloned()
                    .unwrap_or_else(|| expand(default)),
            ),
            None => operations::apply(value?, &expand(placeholder.operation)),
        }?;
        if self.secret_names.contains(placeholder.name)
            && value.is_some_and(|value| !value.is_empty())
        {
            let mask = format!("${{{}}}", placeholder.name);
            if !secrets.has(&text, &mask) {
                secrets.add(&text.as_str().into(), &mask);
                // The text may read as a number, or as a whole list.
                secrets.add(&yaml::parse_output(&text).unwrap_or_default(), &mask);
            }
        }
        Some(text)
    }
}

fn unquote(value: &str) -> Option<String> {
    if let Some(rest) = value.strip_prefix('\'') {
        return rest.split_once('\'').map(|(inside, _)| inside.to_owned());
    }
    let Some(rest) = value.strip_prefix('"') else {
        return value
            .split(" #")
            .next()
            .map(|bare| bare.trim_end().to_owned());
    };
    let (mut inside, mut characters) = (String::new(), rest.chars().peekable());
    loop {
        match characters.next()? {
            '"' => return Some(inside),
            '\\' => inside.push(
                characters
                    .next_if(|c| matches!(c, '"' | '\\' | '$'))
                    .unwrap_or('\\'),
            ),
            c => inside.push(c),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values() -> Substitutions {
        let mut values = Substitutions::default();
        values
            .read_env_file(
                ".env",
                "# versions\nexport V=\"v1.33.2\" # ours\nEMPTY=\nN='a b'\n",
            )
            .unwrap();
        values
    }

    #[test]
    fn operations_follow_the_shell() {
        let text = "${V#v} ${V%.*} ${V%%.*} ${V//./-} ${V^^} ${V:1:4} ${EMPTY:=d} ${NONE:-${N}} ${NONE} $${V}";
        assert_eq!(
            values().apply(text.into(), &Secrets::default()).0,
            "1.33.2 v1.33 v1 v1-33-2 V1.33.2 1.33 d a b ${NONE} ${V}"
        );
    }

    #[test]
    fn operations_differ_from_the_shell_where_clusterctl_does() {
        let mut values = values();
        values.set("P", "a/b/c");
        let text = r"${P//\//-} ${V#[a-z]} ${V#[^v]} ${#V} ${P##*/} ${V: -1} ${V:9}| ${P/b/\/}";
        assert_eq!(
            values.apply(text.into(), &Secrets::default()).0,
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
        assert_eq!(
            operations::first_malformed(
                "$${A[@]} $A ${ A } ${A:=} ${A:-${B}} ${A/b/} $(a) ${A:=x\ny}"
            ),
            None
        );
    }

    #[test]
    fn spans_point_back_into_the_file() {
        let (text, rewrite) = values().apply("a: ${V} tail".into(), &Secrets::default());
        assert_eq!(text, "a: v1.33.2 tail");
        let written =
            |start, end| &rewrite.original[rewrite.original_span(Span::new(start, end)).range()];
        assert_eq!(
            [written(3, 10), written(4, 6), written(11, 15)],
            ["${V}", "${V}", "tail"]
        );
    }

    #[test]
    fn a_bad_line_is_named() {
        let error = Substitutions::default()
            .read_env_file(".env", "A=1\nB\n")
            .unwrap_err();
        assert_eq!(error.to_string(), ".env:2: expected NAME=VALUE");
    }
}
