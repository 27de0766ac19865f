//! A failure that does not know its position yet.

use super::Datum;
use crate::lang::gotemplate::{Error, ErrorKind};
use crate::text::Span;

/// Boxed, to keep the result of every step small.
pub type Outcome<T> = Result<T, Box<Fault>>;

#[derive(Debug)]
pub struct Fault {
    kind: ErrorKind,
    message: String,
}

impl Fault {
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Box<Fault> {
        Box::new(Fault {
            kind,
            message: message.into(),
        })
    }

    pub fn other(message: impl Into<String>) -> Box<Fault> {
        Fault::new(ErrorKind::Other, message)
    }

    pub fn limit(message: impl Into<String>) -> Box<Fault> {
        Fault::new(ErrorKind::Limit, message)
    }

    /// `found` is of no use here: it is missing, or else of the wrong type.
    pub fn unfit(found: Datum, message: impl Into<String>) -> Box<Fault> {
        Fault::new(
            if found.is_nil() {
                ErrorKind::MissingValue
            } else {
                ErrorKind::TypeMismatch
            },
            message,
        )
    }

    pub fn needs(function: &str, wanted: &str, found: Datum) -> Box<Fault> {
        Fault::unfit(
            found,
            format!("`{function}` needs {wanted} but gets {}", found.describe()),
        )
    }

    pub fn at(self, span: Span) -> Error {
        Error::new(self.kind, span, self.message)
    }
}
