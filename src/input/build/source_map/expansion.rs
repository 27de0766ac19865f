//! Inserts the text of each included template after the line that includes it.
//!
//! The result has nearly the lines of Helm's output, so the two can be aligned. Each of its lines
//! can be traced to its own file, such as `_helpers.tpl`.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use crate::input::build::helm_actions::{self, Action};
use crate::text::{Location, Source, Span};

/// Templates can include each other in a way that grows exponentially.
const MAX_INSERTED_BYTES: usize = 4 << 20;
const MAX_DEPTH: usize = 16;

/// The named templates of a chart and its subcharts.
#[derive(Default)]
pub struct NamedTemplates(HashMap<String, Stretch>);

/// A range of a template file.
#[derive(Clone)]
struct Stretch {
    source: Arc<Source>,
    range: Range<usize>,
}

/// The text of a template file with the templates that it includes.
pub struct Expansion {
    pub text: String,
    /// Each stretch that was copied, with its offset in `text`, in order.
    copies: Vec<(usize, Stretch)>,
    inserted_bytes: usize,
}

impl NamedTemplates {
    pub fn add_file(&mut self, source: &Arc<Source>) {
        for definition in helm_actions::definitions(&source.text) {
            let body = Stretch {
                source: source.clone(),
                range: definition.body,
            };
            self.0.insert(definition.name.to_owned(), body);
        }
    }

    /// The template that an action includes as whole lines, and not as a part of its own line.
    fn included_by(&self, action: &Action, text: &str) -> Option<&Stretch> {
        let name = action.string_after("include");
        let body = self.0.get(name.or(action.string_after("template"))?)?;

        let before = text[..action.range.start].trim_end_matches([' ', '\t']);
        let starts_line = before.is_empty() || before.ends_with('\n');
        (starts_line || action.code.contains("indent")).then_some(body)
    }
}

impl Expansion {
    pub fn new(source: &Arc<Source>, named: &NamedTemplates) -> Expansion {
        let mut expansion = Expansion {
            text: String::new(),
            copies: Vec::new(),
            inserted_bytes: 0,
        };
        let whole = Stretch {
            source: source.clone(),
            range: 0..source.text.len(),
        };
        expansion.expand(&whole, named, 0);
        expansion
    }

    fn expand(&mut self, stretch: &Stretch, named: &NamedTemplates, depth: usize) {
        let text = &stretch.source.text[stretch.range.clone()];
        let mut copied = 0;
        for action in helm_actions::actions(text) {
            let Some(body) = named.included_by(&action, text) else {
                continue;
            };
            self.inserted_bytes += body.range.len() + 1;
            if depth >= MAX_DEPTH || self.inserted_bytes > MAX_INSERTED_BYTES {
                break;
            }

            if copied < action.range.end {
                let rest_of_line = text[action.range.end..].split_inclusive('\n').next();
                let line_end = action.range.end + rest_of_line.map_or(0, str::len);
                self.copy(stretch, copied..line_end);
                copied = line_end;
            }
            self.expand(body, named, depth + 1);
        }
        self.copy(stretch, copied..text.len());
    }

    /// Appends a range of a stretch, as whole lines.
    fn copy(&mut self, stretch: &Stretch, within: Range<usize>) {
        let start = stretch.range.start;
        let copy = Stretch {
            source: stretch.source.clone(),
            range: start + within.start..start + within.end,
        };
        if copy.range.is_empty() {
            return;
        }

        let offset = self.text.len();
        self.text.push_str(&copy.source.text[copy.range.clone()]);
        if !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        self.copies.push((offset, copy));
    }

    /// Converts a span within one line of `text` to a location in a template file.
    pub fn locate(&self, span: Span) -> Option<Location> {
        let range = span.range();
        let earlier = self.copies.partition_point(|(at, _)| *at <= range.start);
        let (offset, copy) = self.copies[..earlier].last()?;

        let start = copy.range.start + (range.start - offset);
        Some(copy.source.locate(Span::new(start, start + range.len())))
    }
}
