//! The error for a job that could not run. Faults in the input are findings instead.

/// Why a job could not run.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    kind: ErrorKind,
}

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An input or an option is missing, unreadable or malformed.
    Input,
    /// A request overrides a variable outside its scope.
    OutOfScope,
    /// The results could not be written.
    Output,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Error {
        Error {
            message: message.into(),
            kind,
        }
    }

    pub(crate) fn input(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Input, message)
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
