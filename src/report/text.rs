//! Prints findings for people, with their source lines, in the style of the Rust compiler.

use std::io::{self, Write};

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};

use crate::finding::{Diagnostic, Severity};
use crate::text::Location;
use crate::text::wording::{self, needs_escape, printable};

/// How many related lines one finding shows.
const MAX_LABELS: usize = 5;
/// How many findings are formatted in parallel before they are written. This bounds the memory.
const BATCH_SIZE: usize = 2048;

/// An underlined range. The finding's own range has no label.
struct Underline<'a> {
    location: &'a Location,
    label: Option<&'a str>,
}

/// One source line, with everything that is underlined in it.
struct SourceLine<'a> {
    /// The location of the first underline, which supplies the text of the line.
    location: &'a Location,
    underlines: Vec<Underline<'a>>,
}

pub fn write(out: &mut dyn Write, diagnostics: &[Diagnostic], color: bool) -> io::Result<()> {
    let renderer = if color {
        Renderer::styled()
    } else {
        Renderer::plain()
    };

    for batch in diagnostics.chunks(BATCH_SIZE) {
        let texts: Vec<String> = batch
            .par_iter()
            .map(|diagnostic| renderer.render(&[to_group(diagnostic)]))
            .collect();
        for text in texts {
            writeln!(out, "{text}\n")?;
        }
    }
    Ok(())
}

/// Converts a finding to the form that annotate-snippets renders.
fn to_group(diagnostic: &Diagnostic) -> Group<'_> {
    let level = match diagnostic.severity() {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let title = level.primary_title(printable(diagnostic.message()));
    let mut group = Group::with_title(title.id(diagnostic.rule()));

    for line in source_lines(diagnostic) {
        group = add_source_line(group, &line);
    }

    let hidden_labels = diagnostic.detail.labels.len().saturating_sub(MAX_LABELS);
    if hidden_labels > 0 {
        let note = format!("and {}", wording::count(hidden_labels, "more line"));
        group = group.element(Level::NOTE.message(note));
    }
    if let Some(help) = diagnostic.help() {
        group = group.element(Level::HELP.message(printable(help)));
    }
    group
}

/// Groups a finding's own range and its labels by source line, starting with the finding's line.
fn source_lines(diagnostic: &Diagnostic) -> Vec<SourceLine<'_>> {
    let mut lines = vec![SourceLine::new(Underline {
        location: &diagnostic.location,
        label: None,
    })];

    for label in diagnostic.detail.labels.iter().take(MAX_LABELS) {
        let underline = Underline {
            location: &label.location,
            label: Some(&label.message),
        };
        match lines.iter_mut().find(|line| line.shows(&label.location)) {
            Some(line) => line.underlines.push(underline),
            None => lines.push(SourceLine::new(underline)),
        }
    }
    lines
}

fn add_source_line<'a>(group: Group<'a>, line: &SourceLine<'a>) -> Group<'a> {
    let location = line.location;
    let file = printable(&location.file);
    let snippet = Snippet::source(hide_control_characters(&location.excerpt))
        .line_start(location.line as usize)
        .annotations(line.underlines.iter().map(Underline::to_annotation));
    if location.characters_before_excerpt == 0 {
        return group.element(snippet.path(file));
    }

    // The renderer counts columns from the start of the excerpt. If that is only a part of a long
    // line, the real position has to be given separately.
    let origin = Origin::path(file)
        .line(location.line as usize)
        .char_column(location.column as usize);
    group.element(origin).element(snippet)
}

impl<'a> SourceLine<'a> {
    fn new(underline: Underline<'a>) -> SourceLine<'a> {
        SourceLine {
            location: underline.location,
            underlines: vec![underline],
        }
    }

    /// Whether another location has the same excerpt of the same line.
    fn shows(&self, other: &Location) -> bool {
        self.location.file == other.file
            && self.location.line == other.line
            && self.location.characters_before_excerpt == other.characters_before_excerpt
    }
}

impl<'a> Underline<'a> {
    fn to_annotation(&self) -> Annotation<'a> {
        let range = self.location.underline_range();
        match self.label {
            Some(label) => AnnotationKind::Context.span(range).label(printable(label)),
            None => AnnotationKind::Primary.span(range),
        }
    }
}

/// Replaces each control character with a mark of the same byte length, so that underlines stay
/// in place.
fn hide_control_characters(line: &str) -> String {
    let mut visible = String::with_capacity(line.len());
    for character in line.chars() {
        if character == '\t' || !needs_escape(character) {
            visible.push(character);
            continue;
        }
        visible.push(match character.len_utf8() {
            1 => '?',
            2 => '¿',
            _ => char::REPLACEMENT_CHARACTER,
        });
    }
    visible
}
