//! Finds the syntax of tools that fill in or merge a document before anything is applied.

use std::sync::LazyLock;

use memchr::{memchr, memmem};
use regex::Regex;

use crate::input::split::Chunk;
use crate::yaml::{SpanIndex, Style};

/// Each syntax of `is_incomplete` has one of these, and searching for them needs no regex.
const HINTS: [&str; 4] = ["${{", "cookiecutter.", "($", "$patch"];
const YTT_OVERLAY: &str = "#@overlay/match";

/// Whether a document is a scaffolder's skeleton, has an expression of Chainsaw, or has a directive
/// of a strategic merge patch.
pub fn is_incomplete(chunk: &Chunk) -> bool {
    static SYNTAX: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let backstage = r"\$\{\{-? *(?:values|parameters)[.\[]";
        let cookiecutter = r"\{\{ *cookiecutter\.";
        let chainsaw = r#"(?:: +|- +)["']?\(\$[a-z_].*\)["']?(?:[,}\]]|[ \r]*$)"#;
        let directive = r"\$patch: ";
        Regex::new(&format!(
            "(?m){backstage}|{cookiecutter}|{chainsaw}|{directive}"
        ))
        .ok()
    });

    // These searches settle nearly every Cluster of a fleet.
    if memchr(b'$', chunk.bytes).is_none() && !chunk.mentions("{{") {
        return false;
    }
    if !HINTS.iter().any(|hint| chunk.mentions(hint)) {
        return false;
    }
    let Ok(text) = str::from_utf8(chunk.bytes) else {
        return false;
    };
    let Some(syntax) = SYNTAX.as_ref().filter(|syntax| syntax.is_match(text)) else {
        return false;
    };

    // A manifest can carry a skeleton or a script in a block scalar, or mention one in a comment.
    let Some(root) = chunk.parse() else {
        return true;
    };
    let outline = SpanIndex::new(&root);
    syntax.find_iter(text).any(|found| {
        let middle = found.start() + found.len() / 2;
        let style = outline.scalar_style_at(middle);
        style.is_some_and(|style| style != Style::Block)
    })
}

/// Returns the offset of the annotation that makes the next document a ytt overlay.
pub fn ytt_overlay(chunk: &Chunk) -> Option<usize> {
    // Unlike a line of a block scalar, it is not indented.
    let mut starts = memmem::find_iter(chunk.bytes, YTT_OVERLAY);
    starts.find(|&start| start == 0 || chunk.bytes[start - 1] == b'\n')
}
