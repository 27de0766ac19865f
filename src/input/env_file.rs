//! Parses the lines of an `--env-file`: `NAME=VALUE`, with a shell's comments, quotes and `export`.

/// One `NAME=VALUE` line.
pub struct Assignment<'a> {
    pub name: &'a str,
    pub value: String,
}

/// Why a line is not an assignment.
#[derive(Debug, thiserror::Error)]
pub enum LineError {
    #[error("expected NAME=VALUE")]
    NoEqualsSign,
    #[error("the quote is not closed on this line")]
    UnclosedQuote,
}

/// Parses one line. A blank line or a comment gives `None`.
pub fn parse_line(line: &str) -> Result<Option<Assignment<'_>>, LineError> {
    let line = line.trim();
    if line.is_empty() || line.starts_with('#') {
        return Ok(None);
    }

    let assignment = line.strip_prefix("export ").unwrap_or(line);
    let (name, value) = assignment.split_once('=').ok_or(LineError::NoEqualsSign)?;
    Ok(Some(Assignment {
        name: name.trim(),
        value: unquote(value.trim_start()).ok_or(LineError::UnclosedQuote)?,
    }))
}

/// Returns a value without its quotes or its comment, or `None` if a quote is not closed.
fn unquote(value: &str) -> Option<String> {
    if let Some(rest) = value.strip_prefix('\'') {
        let (inside, _) = rest.split_once('\'')?;
        return Some(inside.to_owned());
    }
    let Some(rest) = value.strip_prefix('"') else {
        let comment_start = value.find(" #").unwrap_or(value.len());
        return Some(value[..comment_start].trim_end().to_owned());
    };

    let mut inside = String::new();
    let mut characters = rest.chars().peekable();
    loop {
        match characters.next()? {
            '"' => return Some(inside),
            '\\' => {
                let escaped = characters.next_if(|next| matches!(next, '"' | '\\' | '$'));
                inside.push(escaped.unwrap_or('\\'));
            }
            character => inside.push(character),
        }
    }
}
