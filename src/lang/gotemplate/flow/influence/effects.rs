//! What running a part of a template does: what it prints, and whether it can fail.

use super::sources::{Confidence, Sources};
use crate::value::{Path, TextMode};

/// The words that are `true` in YAML 1.1.
const TRUE_WORDS: [&str; 4] = ["true", "yes", "on", "y"];

/// Output that is longer than this is not compared with that of another branch.
const MAX_EXACT_BYTES: usize = 4096;

/// What some output means when it is parsed as a YAML boolean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// It is only white space.
    Blank,
    True,
    NotTrue,
    Unknown,
}

impl Reading {
    fn of_text(text: &str, text_mode: TextMode) -> Reading {
        let is_true_word = |word: &str| {
            TRUE_WORDS
                .iter()
                .any(|known| known.eq_ignore_ascii_case(word))
        };
        let mut words = text.split(|character: char| !character.is_alphanumeric());

        match text.trim() {
            "" => Reading::Blank,
            "true" => Reading::True,
            _ if words.any(is_true_word) || text_mode.has_placeholder(text) => Reading::Unknown,
            _ => Reading::NotTrue,
        }
    }

    fn followed_by(self, next: Reading) -> Reading {
        match (self, next) {
            (Reading::Blank, other) | (other, Reading::Blank) => other,
            (Reading::NotTrue, Reading::NotTrue) => Reading::NotTrue,
            _ => Reading::Unknown,
        }
    }

    fn or(self, other: Reading) -> Reading {
        match (self, other) {
            _ if self == other => self,
            (Reading::Blank | Reading::NotTrue, Reading::Blank | Reading::NotTrue) => {
                Reading::NotTrue
            }
            _ => Reading::Unknown,
        }
    }
}

/// The effects of a part of a template.
pub struct Effects {
    /// What the output depends on.
    pub printed: Sources,
    pub reading: Reading,
    /// The output, with a marker for each part of the data, if it is always the same.
    exact: Option<String>,
    /// What decides whether the template fails.
    pub failures: Sources,
    /// Whether there is a failure, and how sure it is that some data reaches it.
    failure: Option<Confidence>,
}

impl Default for Effects {
    fn default() -> Effects {
        Effects {
            printed: Sources::default(),
            reading: Reading::Blank,
            exact: Some(String::new()),
            failures: Sources::default(),
            failure: None,
        }
    }
}

impl Effects {
    pub fn print_text(&mut self, text: &str, text_mode: TextMode) {
        self.push_output(Some(text), Reading::of_text(text, text_mode));
    }

    /// Prints a value that is not known. `path` is the part of the data that it is, if any.
    pub fn print_value(&mut self, sources: &Sources, path: Option<&Path>, reading: Reading) {
        self.printed.add(sources);
        let marker = path.map(|path| format!("\0{path:?}\0"));
        self.push_output(marker.as_deref(), reading);
    }

    fn push_output(&mut self, text: Option<&str>, reading: Reading) {
        self.reading = self.reading.followed_by(reading);
        match (&mut self.exact, text) {
            (Some(exact), Some(text)) if exact.len() + text.len() <= MAX_EXACT_BYTES => {
                exact.push_str(text);
            }
            _ => self.exact = None,
        }
    }

    /// Records that the template can fail here, depending on `sources`.
    pub fn fail(&mut self, sources: &Sources, confidence: Confidence) {
        self.failures.add_at_most(sources, confidence);
        self.failure = self.failure.max(Some(confidence));
    }

    /// Adds the effects of running `then` where a test holds, and `otherwise` where it does not.
    pub fn add_either(&mut self, test: &Sources, then: &Effects, otherwise: &Effects) {
        let limit = test.confidence_in_branches();
        for branch in [then, otherwise] {
            self.printed.add_at_most(&branch.printed, limit);
            self.failures.add_at_most(&branch.failures, limit);
        }
        if let Some(confidence) = then.failure.max(otherwise.failure) {
            self.fail(test, confidence);
        }

        let reading = then.reading.or(otherwise.reading);
        if then.exact.is_some() && then.exact == otherwise.exact {
            self.push_output(then.exact.as_deref(), reading);
            return;
        }

        // The output is parsed as YAML, which ignores most white space, but not all.
        if then.has_same_words(otherwise) {
            self.printed.add_at_most(test, Confidence::Possible);
        } else {
            self.printed.add(test);
        }
        self.push_output(None, reading);
    }

    fn has_same_words(&self, other: &Effects) -> bool {
        match (&self.exact, &other.exact) {
            (Some(left), Some(right)) => left.split_whitespace().eq(right.split_whitespace()),
            _ => self.reading == Reading::Blank && other.reading == Reading::Blank,
        }
    }
}
