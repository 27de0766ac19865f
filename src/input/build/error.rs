//! Why a build gives no output.

use std::sync::Arc;

/// The text completes the sentence "this is not built, because".
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum BuildError {
    #[error("`builds` in varscope.yaml does not list it")]
    NotListed,
    #[error("`{program}` is not on the PATH")]
    ProgramMissing { program: &'static str },
    #[error("`{path}`, which {named_in} names, {problem}")]
    Path {
        path: String,
        named_in: Arc<str>,
        problem: PathProblem,
    },
    #[error("{file}:{line} is not valid YAML: {cause}")]
    InvalidYaml {
        file: Arc<str>,
        line: u32,
        cause: String,
    },
    #[error("{file} has the unknown or repeated field `{field}`")]
    UnknownField { file: Arc<str>, field: String },
    #[error("`{field}` in {file} has the wrong type")]
    WrongType { file: Arc<str>, field: String },
    #[error("{file} uses a kustomize plugin, and varscope runs none")]
    Plugin { file: Arc<str> },
    #[error("the dependency `{name}` is not in `charts/`; run `helm dependency build` first")]
    DependencyMissing { name: String },
    #[error("{file} includes itself")]
    Cycle { file: Arc<str> },
    #[error("its input files exceed the limit on their size, number or depth")]
    TooLarge,
    #[error("{file} cannot be read: {cause}")]
    Unreadable { file: Arc<str>, cause: String },
    #[error("`{program}` {cause}")]
    Stopped {
        program: &'static str,
        cause: String,
    },
    #[error("`{program}` fails: {message}")]
    Failed {
        program: &'static str,
        message: String,
    },
    #[error("`{program}` fails without the settings that are unknown: {message}")]
    FailedWithoutSettings {
        program: &'static str,
        message: String,
    },
}

/// Why a build may not use a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum PathProblem {
    #[error("is remote, and varscope downloads nothing")]
    Remote,
    #[error("is outside the repository")]
    Outside,
    #[error("does not exist")]
    Missing,
    #[error("is not a regular file")]
    NotAFile,
    #[error("has no kustomization")]
    NoKustomization,
}

impl BuildError {
    /// Whether the build would fail when it is deployed, too. Otherwise varscope declines it, or
    /// this machine lacks something.
    pub fn is_defect(&self) -> bool {
        match self {
            BuildError::Path { problem, .. } => {
                !matches!(problem, PathProblem::Remote | PathProblem::Outside)
            }
            BuildError::InvalidYaml { .. }
            | BuildError::UnknownField { .. }
            | BuildError::WrongType { .. }
            | BuildError::Cycle { .. }
            | BuildError::Failed { .. } => true,
            BuildError::NotListed
            | BuildError::ProgramMissing { .. }
            | BuildError::Plugin { .. }
            | BuildError::DependencyMissing { .. }
            | BuildError::FailedWithoutSettings { .. }
            | BuildError::TooLarge
            | BuildError::Unreadable { .. }
            | BuildError::Stopped { .. } => false,
        }
    }
}
