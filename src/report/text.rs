//! Findings for a person, with their source lines.

use std::io::{self, Write};

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use rayon::prelude::*;

use crate::finding::{Diagnostic, Severity};
use crate::text::Location;
use crate::text::wording::{self, printable};

const MAX_LABELS: usize = 5;
/// How many findings are drawn side by side before they are written.
const BATCH: usize = 2048;

pub fn write(out: &mut dyn Write, diagnostics: &[Diagnostic], color: bool) -> io::Result<()> {
    let renderer = if color {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    for batch in diagnostics.chunks(BATCH) {
        let texts: Vec<String> = batch
            .par_iter()
            .map(|diagnostic| renderer.render(&[group(diagnostic)]))
            .collect();
        texts
            .iter()
            .try_for_each(|text| writeln!(out, "{text}\n"))?;
    }
    Ok(())
}

fn group(diagnostic: &Diagnostic) -> Group<'_> {
    let level = match diagnostic.severity() {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut group = Group::with_title(
        level
            .primary_title(printable(diagnostic.message()))
            .id(diagnostic.rule()),
    );
    let labels = &diagnostic.detail.labels;
    let shown = labels
        .iter()
        .take(MAX_LABELS)
        .map(|label| (&label.location, Some(label.message.as_str())));
    let mut lines: Vec<Vec<(&Location, Option<&str>)>> = Vec::new();
    for mark in std::iter::once((&diagnostic.location, None)).chain(shown) {
        let is_same_line = |own: &Location| {
            (&own.file, own.line, own.skipped) == (&mark.0.file, mark.0.line, mark.0.skipped)
        };
        match lines.iter_mut().find(|marks| is_same_line(marks[0].0)) {
            Some(marks) => marks.push(mark),
            None => lines.push(vec![mark]),
        }
    }
    for marks in lines {
        let first = marks[0].0;
        let snippet = Snippet::source(visible(&first.excerpt)).line_start(first.line as usize);
        let snippet = snippet.annotations(
            marks
                .iter()
                .map(|&(location, label)| annotation(location, label)),
        );
        // The renderer counts the column within the excerpt, which is wrong for a window on a long line.
        group = match first.skipped {
            0 => group.element(snippet.path(printable(&first.file))),
            _ => group
                .element(
                    Origin::path(printable(&first.file))
                        .line(first.line as usize)
                        .char_column(first.column as usize),
                )
                .element(snippet),
        };
    }
    if labels.len() > MAX_LABELS {
        group = group.element(Level::NOTE.message(format!(
            "and {}",
            wording::count(labels.len() - MAX_LABELS, "more line")
        )));
    }
    group.elements(
        diagnostic
            .help()
            .map(|help| Level::HELP.message(printable(help))),
    )
}

fn annotation<'a>(location: &Location, label: Option<&'a str>) -> Annotation<'a> {
    match label {
        Some(label) => AnnotationKind::Context
            .span(location.underline())
            .label(printable(label)),
        None => AnnotationKind::Primary.span(location.underline()),
    }
}

/// Hides control characters without moving any byte, so that underlines stay in place.
fn visible(line: &str) -> String {
    let is_hidden = |c: char| {
        c != '\t'
            && matches!(
                printable(c.encode_utf8(&mut [0; 4])),
                std::borrow::Cow::Owned(_)
            )
    };
    line.chars()
        .map(|c| {
            if is_hidden(c) {
                ['?', '¿', '\u{fffd}'][c.len_utf8().min(3) - 1]
            } else {
                c
            }
        })
        .collect()
}
