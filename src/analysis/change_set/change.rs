//! What goes into a `ChangeSet`, and why it may be dropped.

use crate::finding::Diagnostic;
use crate::finding::fix::Edit;
use crate::input::build::BuildError;
use crate::text::Location;
use crate::yaml::edit::EditError;

/// Edits that belong together. They are all applied, or all dropped.
#[derive(Clone)]
pub struct Change {
    pub edits: Vec<Edit>,
    /// What the edits are about, such as a variable or an object. A new finding near one of these
    /// is put down to this change.
    pub subjects: Vec<Location>,
    /// The finding that has to go away.
    pub resolves: Option<Diagnostic>,
}

/// Why a change was dropped. Each message completes a sentence that ends in "because".
#[derive(Clone, Debug, thiserror::Error)]
pub enum DropReason {
    #[error(transparent)]
    Edit(#[from] EditError),
    #[error("its file cannot be read, or changed while it was read")]
    FileChanged,
    #[error("another edit changes the same text")]
    Overlaps,
    #[error("the edit does not remove the finding")]
    FindingRemains,
    #[error("the edit would add a finding: {0}")]
    NewFinding(Diagnostic),
    #[error("the edit would break the build of `{build}`: {error}")]
    BreaksBuild { build: String, error: BuildError },
    #[error("the edit would also change `{field}` of {object} in the build of `{build}`")]
    ChangesBuild {
        build: String,
        object: String,
        field: String,
    },
    #[error(
        "`{build}` uses its file and cannot be built to verify the edit; \
         `--no-build` edits without verifying builds"
    )]
    Unverifiable { build: String },
    /// A check that the command brought along has failed.
    #[error("{0}")]
    Rejected(String),
    #[error("too many other edits failed before this one was tried")]
    TooManyTrials,
}

/// Something that is wrong once a batch of changes is applied.
pub struct Problem {
    pub reason: DropReason,
    /// The positions of the changes that may have caused it. Empty if any of them may have.
    pub suspects: Vec<usize>,
}

impl DropReason {
    /// Whether the problem can show in one object and be caused by the edit of another.
    pub fn may_be_indirect(&self) -> bool {
        matches!(self, DropReason::NewFinding(_) | DropReason::Rejected(_))
    }
}
