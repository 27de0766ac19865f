//! The reasons for which the editor refuses an edit.

/// Why a document was left as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("the file is signed with SOPS, and an edit would make it impossible to decrypt")]
    Signed,
    #[error("its text is shared through a YAML alias, so the edit would change other places too")]
    Shared,
    #[error("its text cannot be edited without changing something else")]
    UnsupportedLayout,
}
