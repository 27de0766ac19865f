//! Turns the errors of Handlebars into messages that a template's author can act on.

use handlebars::{RenderError, RenderErrorReason, TemplateError, TemplateErrorReason};

use crate::error::Error;
use crate::text::LineIndex;

/// An error in a page template, with its position.
#[derive(Debug, thiserror::Error)]
#[error("{file}:{line}:{column}: {kind}")]
pub struct PageError {
    file: String,
    line: usize,
    column: usize,
    kind: PageErrorKind,
}

/// What is wrong with a page template.
#[derive(Debug, thiserror::Error)]
pub enum PageErrorKind {
    #[error("a template may have at most {max_kibibytes} KiB and {max_tags} tags")]
    TooLarge {
        max_kibibytes: usize,
        max_tags: usize,
    },
    #[error("`{closed}` is closed here, but `{opened}` is open")]
    MismatchedBlock { opened: String, closed: String },
    #[error("this block is never closed")]
    UnclosedBlock,
    #[error("invalid Handlebars syntax")]
    InvalidSyntax,
    #[error("unknown field `{name}`; `varscope docs --format json` shows the available data")]
    UnknownField { name: String },
    #[error("unknown helper `{name}`")]
    UnknownHelper { name: String },
    #[error("unknown inline partial `{name}`")]
    UnknownPartial { name: String },
    /// Any other error, in the words of Handlebars or of one of its helpers.
    #[error("{message}")]
    Other { message: String },
}

impl PageError {
    /// Creates an error at a line and column, or at the start of the file if they are unknown.
    pub fn new(file: &str, position: Option<(usize, usize)>, kind: PageErrorKind) -> PageError {
        let (line, column) = position.unwrap_or((1, 1));
        PageError {
            file: file.to_owned(),
            line,
            column,
            kind,
        }
    }

    /// Converts an error from compiling the template `text`.
    pub fn from_syntax_error(file: &str, text: &str, error: &TemplateError) -> PageError {
        let mut position = error.pos();
        let kind = match error.reason() {
            TemplateErrorReason::MismatchingClosedHelper(opened, closed) => {
                PageErrorKind::MismatchedBlock {
                    opened: opened.clone(),
                    closed: closed.clone(),
                }
            }
            // The parser's own message only lists rules of its grammar, and for an unclosed block
            // it points to the end of the text.
            TemplateErrorReason::InvalidSyntax(_) => match last_unclosed_block(text) {
                Some(offset) => {
                    position = Some(line_and_column(text, offset));
                    PageErrorKind::UnclosedBlock
                }
                None => PageErrorKind::InvalidSyntax,
            },
            other => PageErrorKind::Other {
                message: other.to_string(),
            },
        };
        PageError::new(file, position, kind)
    }

    pub fn from_render_error(file: &str, error: &RenderError) -> PageError {
        let kind = match error.reason() {
            RenderErrorReason::MissingVariable(Some(name)) => {
                PageErrorKind::UnknownField { name: name.clone() }
            }
            RenderErrorReason::HelperNotFound(name) => {
                PageErrorKind::UnknownHelper { name: name.clone() }
            }
            RenderErrorReason::PartialNotFound(name) => {
                PageErrorKind::UnknownPartial { name: name.clone() }
            }
            RenderErrorReason::IOError(cause) => PageErrorKind::Other {
                message: cause.to_string(),
            },
            other => PageErrorKind::Other {
                message: other.to_string(),
            },
        };
        PageError::new(file, error.line_no.zip(error.column_no), kind)
    }
}

impl From<PageError> for Error {
    fn from(error: PageError) -> Error {
        Error::input(error.to_string())
    }
}

fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let lines = LineIndex::new(text);
    let (line, line_start) = lines.line_of(offset);
    let column = lines.characters_between(text, line_start, offset);
    (line as usize + 1, column as usize + 1)
}

/// Returns the offset of the last `{{#name}}` that has no matching `{{/name}}`.
fn last_unclosed_block(text: &str) -> Option<usize> {
    let mut open_blocks: Vec<(usize, &str)> = Vec::new();
    for (offset, braces) in text.match_indices("{{") {
        let tag = text[offset + braces.len()..].trim_start_matches(['~', ' ']);

        if let Some(rest) = tag.strip_prefix('#') {
            open_blocks.push((offset, block_name(rest)));
        } else if let Some(rest) = tag.strip_prefix('/') {
            let closed = block_name(rest);
            if let Some(index) = open_blocks.iter().rposition(|(_, name)| *name == closed) {
                open_blocks.remove(index);
            }
        }
    }

    let (offset, _) = open_blocks.pop()?;
    Some(offset)
}

/// Returns the name at the start of a tag. `*` marks a decorator block, and `>` a partial block.
fn block_name(tag: &str) -> &str {
    let ends_name = |character: char| character.is_whitespace() || matches!(character, '~' | '}');
    let tag = tag.trim_start_matches(['*', '>', ' ']);
    tag.split(ends_name).next().unwrap_or_default()
}
