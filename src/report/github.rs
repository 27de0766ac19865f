//! Prints findings as workflow commands, which GitHub Actions shows on the lines of a pull request.

use std::io::{self, Write};
use std::path::Path;

use super::portable_path;
use crate::finding::{Diagnostic, Severity};
use crate::text::wording::printable;

/// A line break inside the message of a workflow command.
const NEWLINE: &str = "%0A";

/// Writes one command for each finding.
///
/// GitHub expects paths from the root of the repository. `directory` leads from that root to the
/// directory that the findings' paths are relative to.
pub fn write(out: &mut dyn Write, diagnostics: &[Diagnostic], directory: &Path) -> io::Result<()> {
    for diagnostic in diagnostics {
        write_command_and_position(out, diagnostic, directory)?;
        write!(out, "::")?;
        write_message(out, diagnostic)?;
        writeln!(out)?;
    }
    Ok(())
}

fn write_command_and_position(
    out: &mut dyn Write,
    diagnostic: &Diagnostic,
    directory: &Path,
) -> io::Result<()> {
    let command = match diagnostic.severity() {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let location = &diagnostic.location;
    let file = escape_property(&portable_path(&directory.join(diagnostic.file())));
    write!(out, "::{command} title=varscope {}", diagnostic.rule())?;
    write!(out, ",file={file},line={}", location.line)?;

    // GitHub accepts columns only for a range within one line.
    if location.end_line == location.line {
        write!(
            out,
            ",col={},endColumn={}",
            location.column, location.end_column
        )
    } else {
        write!(out, ",endLine={}", location.end_line)
    }
}

fn write_message(out: &mut dyn Write, diagnostic: &Diagnostic) -> io::Result<()> {
    // The job's log shows only the message, so the message repeats the position.
    let headline = format!("{}: {}", diagnostic.location, diagnostic.message());
    write!(out, "{}", escape_message(&headline))?;

    for label in &diagnostic.detail.labels {
        let line = format!("{}: {}", label.location, label.message);
        write!(out, "{NEWLINE}{}", escape_message(&line))?;
    }
    if let Some(help) = diagnostic.help() {
        write!(out, "{NEWLINE}help: {}", escape_message(help))?;
    }
    Ok(())
}

fn escape_message(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}
