//! A diff as plain text, for a terminal.

use super::outline::{headline, outline};
use crate::capi::diff::Diff;
use crate::text::wording::printable;

pub fn text(diff: &Diff) -> String {
    let mut text = String::new();
    for section in outline(diff) {
        text += &format!("{}\n", section.title);
        for entry in section.entries {
            text += &format!("  {}\n", printable(&entry.line));
            for detail in &entry.details {
                text += &format!("    {}\n", printable(detail));
            }
        }
        text += "\n";
    }
    text + &headline(diff) + "\n"
}
