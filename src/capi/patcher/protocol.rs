//! The Runtime SDK's paths and answers.

use crate::capi::model::{External, Word};
use crate::value::Value;

pub const API_VERSION: &str = "hooks.runtime.cluster.x-k8s.io/v1alpha1";
const LONGEST_QUOTE: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Hook {
    DiscoverVariables,
    GeneratePatches,
    ValidateTopology,
}

/// Why a call gave no usable answer. The text continues a sentence about the patcher.
#[derive(Clone, Debug)]
pub enum Failure {
    /// It answered with the status `Failure`.
    Refused(String),
    /// Its patch does not apply to the template.
    Unfit(String),
    TimedOut(String),
    Broken(String),
}

impl std::fmt::Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Failure::Refused(text)
        | Failure::Unfit(text)
        | Failure::TimedOut(text)
        | Failure::Broken(text)) = self;
        formatter.write_str(text)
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

    /// The `handler.extensionConfig` that a patch names for it.
    pub fn extension(self, external: &External) -> Option<&Word> {
        match self {
            Hook::DiscoverVariables => external.discover.as_ref(),
            Hook::GeneratePatches => external.generate.as_ref(),
            Hook::ValidateTopology => external.validate.as_ref(),
        }
    }

    pub fn handler(self, external: &External) -> Option<&str> {
        self.extension(external)?.split('.').next()
    }

    /// A request with these fields beside the common ones.
    pub fn request(self, settings: &Value, fields: Vec<(&str, Value)>) -> Value {
        let common = [
            ("apiVersion", API_VERSION.into()),
            ("kind", format!("{}Request", self.name()).into()),
        ];
        let settings = settings.is_truthy().then(|| ("settings", settings.clone()));
        Value::map(common.into_iter().chain(settings).chain(fields))
    }

    pub fn failure_response(self, message: &str) -> Value {
        let kind = format!("{}Response", self.name());
        let fields = [
            ("apiVersion", API_VERSION),
            ("kind", &kind),
            ("status", "Failure"),
            ("message", message),
        ];
        Value::map(fields.map(|(key, text)| (key, text.into())))
    }

    pub fn timed_out(self) -> Failure {
        Failure::TimedOut(format!(
            "does not answer {} within the timeout",
            self.name()
        ))
    }

    /// The answer, if it is one to this hook and its status is `Success`.
    pub fn read_answer(self, bytes: &[u8]) -> Result<Value, Failure> {
        let broken = |what: String| Failure::Broken(format!("answers {} with {what}", self.name()));
        if bytes.trim_ascii().is_empty() {
            return Err(broken("nothing".to_owned()));
        }
        let answer: Value = serde_json::from_slice(bytes)
            .map_err(|error| broken(format!("invalid JSON: {error}")))?;
        let text = |key| {
            answer
                .get(key)
                .and_then(Value::as_str)
                .filter(|text| !text.is_empty())
        };
        match (text("status"), text("kind")) {
            (Some("Failure"), _) => {
                let message = quoted(text("message").unwrap_or("it gives no message"));
                Err(Failure::Refused(format!(
                    "answers {} with Failure: {message}",
                    self.name()
                )))
            }
            (_, Some(kind))
                if kind.ends_with("Response")
                    && kind.strip_suffix("Response") != Some(self.name()) =>
            {
                Err(broken(format!("a `{}`", quoted(kind))))
            }
            (Some("Success"), _) => Ok(answer),
            _ => Err(broken(
                "a `status` that is neither `Success` nor `Failure`".to_owned(),
            )),
        }
    }
}

/// Whether every server reads this segment of a path as it is written.
pub fn is_plain_segment(segment: &str) -> bool {
    segment.starts_with(|c: char| c.is_ascii_alphanumeric())
        && segment
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

/// A patcher's own words, as one line of bounded length.
pub fn quoted(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(LONGEST_QUOTE) {
        Some((cut, _)) => format!("{}...", &line[..cut]),
        None => line,
    }
}

/// The items of an answer's list, which Go leaves out or writes as null when it is empty.
pub fn list_in<'a>(answer: &'a Value, key: &str) -> Result<&'a [Value], Failure> {
    match answer.get(key) {
        None | Some(Value::Null) => Ok(&[]),
        Some(list) => list
            .as_list()
            .ok_or_else(|| Failure::Broken(format!("answers with `{key}` that are no list"))),
    }
}
