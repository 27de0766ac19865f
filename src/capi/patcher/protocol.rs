//! The Runtime SDK's topology mutation hooks: their requests, their answers, and how a call fails.

use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use super::item_patch::PatchError;
use crate::capi::model::{External, Patch, SpannedText};
use crate::error::Error;
use crate::value::{Map, Value};

pub const API_VERSION: &str = "hooks.runtime.cluster.x-k8s.io/v1alpha1";

/// How many characters of a patcher's own text a message quotes.
const MAX_QUOTE_CHARS: usize = 500;

/// One of the three hooks that an external patch can implement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Hook {
    DiscoverVariables,
    GeneratePatches,
    ValidateTopology,
}

/// The reason why a call gave no usable answer. Each message continues a sentence whose subject is
/// the patcher.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    #[error("was not called: {0}")]
    NotCalled(Arc<Error>),
    #[error("cannot be called, because `{handler}` is not a valid handler name")]
    InvalidHandler { handler: String },
    #[error("cannot be called: {0}")]
    NoRuntime(&'static io::Error),
    /// A program could not be run or did not end well. The text comes from running it.
    #[error("{0}")]
    ProgramFailed(String),
    #[error("gives no answer at {url}: {cause}")]
    Unreachable { url: String, cause: Arc<io::Error> },
    #[error("does not answer {hook} within the timeout{}", of_seconds(.timeout))]
    TimedOut {
        hook: Hook,
        timeout: Option<Duration>,
    },
    #[error("answers {path} with HTTP status {status}")]
    HttpStatus { path: String, status: u16 },
    #[error("answers {hook} with nothing")]
    EmptyAnswer { hook: Hook },
    #[error("answers {hook} with invalid JSON: {cause}")]
    InvalidJson {
        hook: Hook,
        cause: Arc<serde_json::Error>,
    },
    #[error("answers {hook} with the wrong kind `{}`", shorten_for_message(.kind))]
    WrongKind { hook: Hook, kind: String },
    #[error("answers {hook} with a `status` that is neither `Success` nor `Failure`")]
    InvalidStatus { hook: Hook },
    /// The patcher works, and answered with the status `Failure`.
    #[error("answers {hook} with Failure: {}", shorten_for_message(.message))]
    Refused { hook: Hook, message: String },
    #[error("answers with a field `{field}` that is not a list")]
    NotAList { field: &'static str },
    #[error("defines a variable without a `name`")]
    UnnamedVariable,
    #[error("patches the item `{}`, which is not in the request", shorten_for_message(.uid))]
    UnknownItem { uid: String },
    #[error("gives `{uid}` a patch that {}", shorten_for_message(&.cause.to_string()))]
    InvalidPatch { uid: String, cause: PatchError },
}

fn of_seconds(timeout: &Option<Duration>) -> String {
    match timeout {
        Some(timeout) => format!(" of {} s", timeout.as_secs_f64()),
        None => String::new(),
    }
}

impl fmt::Display for Hook {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl Hook {
    pub fn name(self) -> &'static str {
        match self {
            Hook::DiscoverVariables => "DiscoverVariables",
            Hook::GeneratePatches => "GeneratePatches",
            Hook::ValidateTopology => "ValidateTopology",
        }
    }

    /// Returns the extension that a patch names for this hook, as `handler.extensionConfig`.
    pub fn extension(self, patch: &Patch) -> Option<&SpannedText> {
        let external: &External = patch.external.as_ref()?;
        match self {
            Hook::DiscoverVariables => external.discover.as_ref(),
            Hook::GeneratePatches => external.generate.as_ref(),
            Hook::ValidateTopology => external.validate.as_ref(),
        }
    }

    /// Returns the handler that a patch names for this hook. It is the last segment of the URL.
    pub fn handler(self, patch: &Patch) -> Option<&str> {
        self.extension(patch)?.split('.').next()
    }

    /// Builds the fields that the requests of all hooks have. That is the whole request of
    /// DiscoverVariables.
    pub fn request(self, settings: &Value) -> Value {
        let mut request = Map::new();
        request.insert("apiVersion", API_VERSION.into());
        request.insert("kind", format!("{self}Request").into());
        // Go omits an empty map.
        if settings.is_truthy() {
            request.insert("settings", settings.clone());
        }
        request.into()
    }

    /// Builds an answer with the status `Failure`.
    pub fn failure_response(self, message: &str) -> Value {
        Value::map([
            ("apiVersion", API_VERSION.into()),
            ("kind", format!("{self}Response").into()),
            ("status", "Failure".into()),
            ("message", message.into()),
        ])
    }

    pub fn timed_out(self) -> Failure {
        Failure::TimedOut {
            hook: self,
            timeout: None,
        }
    }

    /// Parses an answer. It must be an answer to this hook, with the status `Success`.
    pub fn read_answer(self, bytes: &[u8]) -> Result<Value, Failure> {
        if bytes.trim_ascii().is_empty() {
            return Err(Failure::EmptyAnswer { hook: self });
        }
        let answer: Value =
            serde_json::from_slice(bytes).map_err(|error| Failure::InvalidJson {
                hook: self,
                cause: Arc::new(error),
            })?;

        let status = non_empty_string(&answer, "status");
        if status == Some("Failure") {
            let message = non_empty_string(&answer, "message").unwrap_or("(no message)");
            return Err(Failure::Refused {
                hook: self,
                message: message.to_owned(),
            });
        }

        // `kind` is optional, so only the response kind of another hook is an error.
        if let Some(kind) = non_empty_string(&answer, "kind")
            && let Some(answered_hook) = kind.strip_suffix("Response")
            && answered_hook != self.name()
        {
            return Err(Failure::WrongKind {
                hook: self,
                kind: kind.to_owned(),
            });
        }

        if status != Some("Success") {
            return Err(Failure::InvalidStatus { hook: self });
        }
        Ok(answer)
    }
}

/// Returns the `external.settings` of a patch, which go into each of its requests.
pub fn settings_of(patch: &Patch) -> &Value {
    match &patch.external {
        Some(external) => &external.settings,
        None => &Value::Null,
    }
}

/// Returns a string field of an object. As in Go, an empty string counts as absent.
pub fn non_empty_string<'a>(object: &'a Value, field: &str) -> Option<&'a str> {
    let text = object.get(field)?.as_str()?;
    if text.is_empty() { None } else { Some(text) }
}

/// Returns the items of a list field of an answer.
pub fn list_field<'a>(answer: &'a Value, field: &'static str) -> Result<&'a [Value], Failure> {
    match answer.get(field) {
        // Go omits an empty list, or writes it as null.
        None | Some(Value::Null) => Ok(&[]),
        Some(list) => list.as_list().ok_or(Failure::NotAList { field }),
    }
}

/// Whether every server reads this segment of a URL path as it is written. `..` and `%67` are not.
pub fn is_plain_segment(segment: &str) -> bool {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "-_.".contains(character);
    segment.starts_with(|first: char| first.is_ascii_alphanumeric())
        && segment.chars().all(is_plain)
}

/// Turns text from a patcher into one line of bounded length, for use in a message.
pub fn shorten_for_message(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    let mut line = words.join(" ");
    if let Some((end, _)) = line.char_indices().nth(MAX_QUOTE_CHARS) {
        line.truncate(end);
        line.push_str("...");
    }
    line
}
