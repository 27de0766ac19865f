//! What can be wrong with a `varscope.yaml`.

use crate::text::wording;

/// A problem at one position of the configuration.
#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("the configuration must be one document")]
    SeveralDocuments,
    #[error("the key `{key}` is written twice")]
    DuplicateKey { key: String },
    #[error("there is no key `{key}`; {}", suggest_key(.key, .known))]
    UnknownKey {
        key: String,
        known: &'static [&'static str],
    },
    #[error("this entry needs `{key}`")]
    MissingKey { key: &'static str },
    #[error("{subject} must be {expected}, not {actual}")]
    WrongType {
        subject: &'static str,
        expected: &'static str,
        actual: &'static str,
    },
    #[error("the level of `{rule}` must be `off`, `on`, `note`, `warning` or `error`")]
    InvalidLevel { rule: String },
    #[error("`{name}` is outside the directory of the configuration")]
    OutsideDirectory { name: String },
    #[error("only a chart accepts `{key}`")]
    NotAChart { key: String },
    #[error("this directory has no chart and no kustomization")]
    NothingToBuild,
}

fn suggest_key(key: &str, known: &[&str]) -> String {
    match wording::nearest(key, known.iter().copied()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("the keys are {}", wording::list(known)),
    }
}
