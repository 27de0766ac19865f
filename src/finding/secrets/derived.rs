//! Learns which parts of a template's output were computed from a secret.
//!
//! A template can encode, hash or cut a value in any way. So it is run a second time with the
//! secrets masked, and every word that only the real run wrote is a secret too.

use std::collections::HashSet;

use super::Secrets;
use crate::value::Value;
use crate::yaml;

/// What is shown for a value that was computed from one in the environment.
const COMPUTED_MASK: &str = "${...}";

impl Secrets {
    /// Adds what a template made of a secret. `output` is what the template with this `source`
    /// wrote for `data`, or its error. `run` gives the same for another source and other data.
    pub fn add_derived(
        &self,
        source: &str,
        data: &Value,
        output: &str,
        run: impl FnOnce(&str, &Value) -> String,
    ) {
        if self.is_empty() {
            return;
        }
        let masked_source = self.mask_text(source);
        let masked_data = self.mask_value(data);
        if masked_source == source && masked_data == *data {
            return;
        }

        // A secret can also decide which branch runs. The words of that branch are in the source
        // or in the data, and give nothing away.
        let masked_output = run(&masked_source, &masked_data);
        let mut public = words_of(&masked_output);
        public.extend(words_in_text(&masked_source));
        add_words_in_value(&masked_data, &mut public);

        let is_from_environment = [masked_source.clone(), masked_data.to_string()]
            .iter()
            .any(|masked| masked.contains("${"));
        let mask = if is_from_environment {
            COMPUTED_MASK
        } else {
            Secrets::MASK
        };
        for word in words_of(output) {
            if !public.contains(&word) && !public.contains(&self.mask_text(&word)) {
                let word = without_known_start(&word, &masked_source);
                if !masked_source.contains(word) {
                    self.add(&word.into(), mask);
                }
            }
        }
    }
}

/// The words of an output, as they are written and as they read after YAML's escapes.
fn words_of(output: &str) -> HashSet<String> {
    let mut words = words_in_text(output).collect();
    if let Ok(value) = yaml::parse_output(output) {
        add_words_in_value(&value, &mut words);
    }
    words
}

fn add_words_in_value(value: &Value, words: &mut HashSet<String>) {
    match value {
        Value::Str(text) => words.extend(words_in_text(text)),
        Value::List(items) => {
            for item in items.iter() {
                add_words_in_value(item, words);
            }
        }
        Value::Map(map) => {
            for (key, field) in map.iter() {
                words.extend(words_in_text(key));
                add_words_in_value(field, words);
            }
        }
        _ => _ = words.insert(value.to_string()),
    }
}

fn words_in_text(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| c.is_whitespace() || "\"',[]".contains(c))
        .filter(|word| word.contains(char::is_alphanumeric))
        .map(str::to_owned)
}

/// Takes `NAME=` off a word if the template wrote it, so that reports still show what changed.
fn without_known_start<'a>(word: &'a str, source: &str) -> &'a str {
    match word.split_inclusive(['=', ':']).next() {
        Some(start) if source.contains(start) => &word[start.len()..],
        _ => word,
    }
}
