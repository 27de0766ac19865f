//! What is at the cursor.

use std::sync::Arc;

use gen_lsp_types::{Position, Range};

use super::buffer::{Buffer, Point};
use super::dot::{self, PROBE};
use super::mend;
use super::symbols::{self, Symbol};
use crate::analysis::{Analysis, Settings};
use crate::capi::model::{Catalog, Class, Expression, ExpressionKind};
use crate::input::{Document, Input};
use crate::text::Location;
use crate::value::{Path, Step};

pub struct Cursor {
    pub buffer: Arc<Buffer>,
    pub offset: usize,
}

/// The symbols that one piece of text stands for. A selector can stand for several.
pub struct Target {
    pub symbols: Vec<Symbol>,
    pub range: Range,
}

impl Cursor {
    pub fn new(buffer: Arc<Buffer>, position: Position) -> Cursor {
        let mark = buffer.lines.text.len() - buffer.lines.content().len();
        Cursor {
            offset: buffer.lines.offset(position).max(mark),
            buffer,
        }
    }

    fn point(&self) -> Point {
        self.buffer.lines.point(self.offset)
    }

    /// Where the run of such characters around the cursor starts and ends.
    pub fn word(&self, belongs: fn(char) -> bool) -> std::ops::Range<usize> {
        let text = &self.buffer.lines.text;
        let (before, after) = text.split_at(self.offset);
        before.trim_end_matches(belongs).len()..text.len() - after.trim_start_matches(belongs).len()
    }

    /// The first line and the text of the document at the cursor, and whether it is a class.
    fn document(&self) -> Option<(u32, &str, bool)> {
        let (line, _) = self.point();
        mend::documents(self.buffer.lines.content(), "ClusterClass")
            .take_while(|(first_line, ..)| *first_line <= line)
            .last()
    }

    /// The object around the cursor, made to parse, as if `typed` had just been typed.
    pub fn object(&self, typed: &str, settings: &Settings) -> Option<Document> {
        let (lines, (line, column)) = (&self.buffer.lines, self.point());
        let (first_line, text, _) = self.document()?;
        let (before, after) =
            text.split_at_checked(self.offset - lines.offset_of_point((first_line, 1)))?;
        let text = [before, typed, after].concat();
        // Empty lines in place of the earlier documents keep the positions.
        let padding = "\n".repeat(first_line as usize - 1);
        let text = padding + &mend::document(&text, Some((line - first_line) as usize));
        let index = Analysis::read(
            &[Input::Text {
                name: self.buffer.name.clone(),
                text: text.into(),
            }],
            settings,
        );
        let (clusters, _) = index.collect("Cluster", |_| true);
        let mut objects: Vec<Document> = clusters.into_iter().chain(index.documents).collect();
        objects.sort_by_key(|object| object.root.span.start);
        let started = objects
            .partition_point(|object| start(&object.locate(object.root.span)) <= (line, column));
        objects.into_iter().nth(started.checked_sub(1)?)
    }

    pub fn target(&self, analysis: &Analysis) -> Option<Target> {
        self.written_target(analysis)
            .or_else(|| self.half_typed_target(analysis))
    }

    fn written_target(&self, analysis: &Analysis) -> Option<Target> {
        let (point, file) = (self.point(), &self.buffer.name);
        let mut occurrences = symbols::in_definitions(analysis);
        let may_be_cluster = self.document().is_some_and(|(.., is_class)| !is_class);
        if may_be_cluster && let Some(object) = self.object("", &analysis.settings) {
            occurrences.extend(symbols::in_cluster(analysis, &object));
        }
        let in_file = occurrences
            .into_iter()
            .filter(|it| it.spot.source.file == *file);
        let located = in_file.map(|it| (it.spot.location(), it.symbol));
        let around: Vec<_> = located
            .filter(|(at, _)| start(at) <= point && point <= end(at))
            .collect();
        // The innermost. Between two words, the one that starts at the cursor.
        let (innermost, _) = around
            .iter()
            .max_by_key(|(at, _)| (start(at), std::cmp::Reverse(end(at))))?;
        let mut symbols: Vec<Symbol> = Vec::new();
        for (_, symbol) in around.iter().filter(|(at, _)| at == innermost) {
            symbols.retain(|known| !known.leads_to(symbol));
            if !symbols.iter().any(|known| symbol.leads_to(known)) {
                symbols.push(symbol.clone());
            }
        }
        Some(Target {
            symbols,
            range: self.buffer.lines.range_of(innermost),
        })
    }

    /// A template that does not parse has no reads in the graph.
    fn half_typed_target(&self, analysis: &Analysis) -> Option<Target> {
        let word = self.word(dot::is_name_character);
        let name = Some(&self.buffer.lines.text[word.clone()]).filter(|name| !name.is_empty())?;
        let object = self.object(PROBE, &analysis.settings)?;
        let class = read_class(&object, &analysis.settings)?;
        let (_, parent) = probed_path(&class)?;
        let mut classes = analysis
            .classes
            .all
            .iter()
            .map(|analyzed| &analyzed.class.document);
        let index = classes
            .position(|it| it.source.file == self.buffer.name && it.name() == class.name())?;
        let symbol = symbols::of_path(analysis, index, &parent.child(Step::Key(name.into())))?;
        Some(Target {
            symbols: vec![symbol],
            range: self.buffer.lines.range(word),
        })
    }
}

pub fn read_class(object: &Document, settings: &Settings) -> Option<Class> {
    (object.kind() == "ClusterClass")
        .then(|| Class::read(object, &settings.annotation_key, &Catalog::new(&[], None)))
}

/// The expression that holds the probe, and the path of the value whose field the probe is.
pub fn probed_path(class: &Class) -> Option<(&Expression, Path)> {
    let expression = class
        .expressions
        .iter()
        .find(|expression| expression.text().contains(PROBE))?;
    let parent = match &expression.kind {
        ExpressionKind::Variable(path) => path.prefix(
            path.iter()
                .position(|it| it.key().is_some_and(|key| key.contains(PROBE)))?,
        ),
        _ => expression
            .text()
            .split_once(PROBE)
            .and_then(|(before, after)| dot::parent(before, after))?,
    };
    Some((expression, parent))
}

fn start(location: &Location) -> Point {
    (location.line, location.column)
}

fn end(location: &Location) -> Point {
    (location.end_line, location.end_column)
}

pub fn table_of(object: &Document, settings: &Settings) -> Option<crate::capi::api::Crd> {
    crate::capi::api::tables::builtin_crd(object.api_version(), object.kind(), settings.release)
}
