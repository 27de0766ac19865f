//! The difference between two texts of a file, as `patch` and `git apply` take it.

use std::fmt::Write;
use std::ops::Range;
use std::path::Path;

use similar::{Algorithm, ChangeTag};

use super::portable_path;
use crate::text::wording::printable;

const CONTEXT: usize = 3;

/// Empty if the texts are the same. It holds their bytes as they are.
pub fn diff(file: &Path, old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let hunks = similar::group_diff_ops(
        similar::capture_diff_slices(Algorithm::Myers, &old, &new),
        CONTEXT,
    );
    let mut text = String::new();
    for hunk in &hunks {
        let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else {
            continue;
        };
        if text.is_empty() {
            let name = portable_path(file);
            // The tab tells `patch` where a name with spaces ends.
            let (name, end) = (
                printable(name.trim_start_matches('/')),
                if name.contains(' ') { "\t" } else { "" },
            );
            let _ = writeln!(text, "--- a/{name}{end}\n+++ b/{name}{end}");
        }
        let before = lines(first.old_range().start..last.old_range().end);
        let after = lines(first.new_range().start..last.new_range().end);
        let _ = writeln!(text, "@@ -{before} +{after} @@");
        for change in hunk
            .iter()
            .flat_map(|operation| operation.iter_changes(&old, &new))
        {
            let sign = match change.tag() {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            };
            let ending = if change.value().ends_with('\n') {
                ""
            } else {
                "\n\\ No newline at end of file\n"
            };
            let _ = write!(text, "{sign}{}{ending}", change.value());
        }
    }
    text
}

fn lines(range: Range<usize>) -> String {
    format!(
        "{},{}",
        range.start + usize::from(!range.is_empty()),
        range.len()
    )
}

/// A diff for the eye, in which no character of the file can steer the terminal.
pub fn for_terminal(diff: &str, color: bool) -> String {
    let line = |line: &str| {
        let shown = line
            .split('\t')
            .map(printable)
            .collect::<Vec<_>>()
            .join("\t");
        match line.as_bytes().first().filter(|_| color) {
            Some(b'+') => format!("\x1b[32m{shown}\x1b[0m\n"),
            Some(b'-') => format!("\x1b[31m{shown}\x1b[0m\n"),
            Some(b'@') => format!("\x1b[36m{shown}\x1b[0m\n"),
            _ => shown + "\n",
        }
    };
    diff.lines().map(line).collect()
}
