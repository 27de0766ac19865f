//! Prints the difference between two texts of a file, as `patch` and `git apply` read it.

use std::ops::Range;
use std::path::Path;

use similar::{Algorithm, ChangeTag, DiffOp};

use super::portable_path;
use crate::text::wording::printable;

const CONTEXT_LINES: usize = 3;

/// The unified diff of a file, or nothing if the texts are equal. It keeps every byte as it is.
pub fn diff(file: &Path, old: &str, new: &str) -> String {
    // `similar` would also break lines at a CR on its own, which `patch` does not.
    let old: Vec<&str> = old.split_inclusive('\n').collect();
    let new: Vec<&str> = new.split_inclusive('\n').collect();
    let operations = similar::capture_diff_slices(Algorithm::Myers, &old, &new);

    let mut hunks = String::new();
    for operations in similar::group_diff_ops(operations, CONTEXT_LINES) {
        hunks += &hunk(&operations, &old, &new);
    }
    if hunks.is_empty() {
        return hunks;
    }
    file_header(file) + &hunks
}

fn file_header(file: &Path) -> String {
    let path = portable_path(file);
    let name = printable(path.trim_start_matches('/'));
    // The tab tells `patch` where a name with spaces ends.
    let end = if name.contains(' ') { "\t" } else { "" };
    format!("--- a/{name}{end}\n+++ b/{name}{end}\n")
}

fn hunk(operations: &[DiffOp], old: &[&str], new: &[&str]) -> String {
    let (Some(first), Some(last)) = (operations.first(), operations.last()) else {
        return String::new();
    };
    let before = line_range(first.old_range().start..last.old_range().end);
    let after = line_range(first.new_range().start..last.new_range().end);

    let mut text = format!("@@ -{before} +{after} @@\n");
    for operation in operations {
        for change in operation.iter_changes(old, new) {
            text.push(match change.tag() {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            });
            text += change.value();
            if !change.value().ends_with('\n') {
                text += "\n\\ No newline at end of file\n";
            }
        }
    }
    text
}

/// The first line and the number of lines. An empty range names the line before it.
fn line_range(range: Range<usize>) -> String {
    let first = if range.is_empty() {
        range.start
    } else {
        range.start + 1
    };
    format!("{first},{}", range.len())
}

/// A diff for people to read, in which no character of the file can control the terminal.
pub fn for_terminal(diff: &str, color: bool) -> String {
    let mut text = String::new();
    for line in diff.lines() {
        let parts: Vec<_> = line.split('\t').map(printable).collect();
        let shown = parts.join("\t");
        text += &match line.chars().next() {
            Some('+') if color => format!("\x1b[32m{shown}\x1b[0m\n"),
            Some('-') if color => format!("\x1b[31m{shown}\x1b[0m\n"),
            Some('@') if color => format!("\x1b[36m{shown}\x1b[0m\n"),
            _ => shown + "\n",
        };
    }
    text
}
