//! Finds the YAML comments that speak to varscope, and the lines that each is about.

use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;

use super::split::Chunk;
use crate::text::{Location, Span};
use crate::yaml::{self, SpanIndex};

const MARK: &str = "varscope:";

#[derive(Clone, Debug)]
pub struct Comment {
    /// What follows `varscope:` on the line.
    pub text: String,
    /// Of `text`.
    pub location: Location,
    /// The line that it ends or stands above, with the whole of each key or list item that starts there.
    pub subject: RangeInclusive<u32>,
    /// The lines of its document.
    pub document: RangeInclusive<u32>,
}

/// A document without the mark costs one search of its bytes. One that does not parse has no comments.
pub fn find(file: &Arc<str>, chunk: &Chunk) -> Vec<Comment> {
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(MARK));
    let Some(text) = FINDER
        .find(chunk.bytes)
        .and_then(|_| std::str::from_utf8(chunk.bytes).ok())
    else {
        return Vec::new();
    };
    let Ok(parsed) = yaml::parse_document(text) else {
        return Vec::new();
    };
    let outline = SpanIndex::new(&parsed.root);
    let source = chunk.source(file);
    let mut lines: Vec<Span> = Vec::new();
    for line in text.split_inclusive('\n') {
        let start = lines.last().map_or(0, |above| above.end as usize);
        lines.push(Span::new(start, start + line.len()));
    }
    let number = |index: usize| chunk.first_line + index as u32;
    let (mut comments, mut subject) = (Vec::new(), number(lines.len())..=number(lines.len()));
    // From the bottom, so that the line below a comment is known.
    for (index, line) in lines.iter().enumerate().rev() {
        let written = source.slice(*line).trim_end();
        if !written.is_empty() && !written.trim_start().starts_with('#') {
            let end = outline
                .end_of_children_starting_in(line.start..line.end)
                .unwrap_or(line.start);
            let last = lines
                .partition_point(|line| line.start < end)
                .saturating_sub(1);
            // A block scalar's span can take in the indentation of the line after it.
            let is_reached = !source
                .slice(Span {
                    start: lines[last].start,
                    end,
                })
                .trim()
                .is_empty();
            subject =
                number(index)..=number(last.saturating_sub(usize::from(!is_reached)).max(index));
        }
        let after_mark = written.match_indices(MARK).find_map(|(at, _)| {
            let before = written[..at]
                .trim_end_matches([' ', '\t'])
                .strip_suffix('#')?
                .trim_end_matches('#');
            let is_comment = before.is_empty() || before == "---" || before.ends_with([' ', '\t']);
            (is_comment && outline.scalar_style_at(line.start as usize + at).is_none())
                .then(|| written[at + MARK.len()..].trim_start())
        });
        comments.extend(after_mark.map(|words| {
            let end = line.start as usize + written.len();
            Comment {
                text: words.to_owned(),
                location: source.locate(Span::new(end - words.len(), end)),
                subject: subject.clone(),
                document: number(0)..=number(lines.len() - 1),
            }
        }));
    }
    comments
}
