//! The view from the cursor: the word, the object and the symbols that are there.

use std::cmp::Reverse;
use std::ops;
use std::sync::Arc;

use gen_lsp_types::{Position, Range};

use super::buffer::Buffer;
use super::dot::{self, PROBE};
use super::lines::Point;
use super::occurrences;
use super::patch::PatchFile;
use super::recovery::recover_document;
use super::symbols::{self, Symbol};
use super::workspace::Workspace;
use crate::analysis::{Analysis, Settings};
use crate::capi::api::{Crd, tables};
use crate::capi::model::{Catalog, Class, Expression, ExpressionKind};
use crate::input::split::{self, Chunk};
use crate::input::{Document, Input};
use crate::text::{Location, Source};
use crate::value::{Path, Step};

/// A position in an open file.
pub struct Cursor {
    pub buffer: Arc<Buffer>,
    pub offset: usize,
    patch_file: Option<PatchFile>,
}

/// The symbols that the text at the cursor stands for. A selector can stand for several.
pub struct Target {
    pub symbols: Vec<Symbol>,
    pub range: Range,
}

impl Cursor {
    pub fn new(workspace: &Workspace, buffer: Arc<Buffer>, position: Position) -> Cursor {
        let lines = &buffer.lines;
        let after_byte_order_mark = lines.text.len() - lines.content().len();
        Cursor {
            offset: lines.offset(position).max(after_byte_order_mark),
            patch_file: PatchFile::new(workspace, &buffer),
            buffer,
        }
    }

    /// Whether the file is a kustomize patch, or a kustomization that may hold some.
    pub fn is_in_patch_file(&self) -> bool {
        self.patch_file.is_some()
    }

    /// Analyzes what a request at this cursor needs.
    pub fn analyze(&self, workspace: &Workspace) -> Analysis {
        let mut patched = None;
        if self.is_in_patch_file() {
            patched = self.object("", &workspace.settings);
        }
        workspace.analyze_for_requests(patched)
    }

    /// Returns the bytes of the word around the cursor.
    pub fn word(&self, is_word_character: fn(char) -> bool) -> ops::Range<usize> {
        let text = &self.buffer.lines.text;
        let (before, after) = text.split_at(self.offset);

        // In the `path` of a JSON patch, each segment is a word of its own.
        let word_start = &before[before.trim_end_matches(is_word_character).len()..];
        let is_pointer = self.is_in_patch_file() && word_start.starts_with('/');
        let is_in_word =
            |character| is_word_character(character) && !(is_pointer && character == '/');

        let start = before.trim_end_matches(is_in_word).len();
        let end = text.len() - after.trim_start_matches(is_in_word).len();
        start..end
    }

    /// Whether the cursor is on the text of a location. The end of the text does not count.
    pub fn is_within(&self, location: &Location) -> bool {
        let points = Point::start_of(location)..Point::end_of(location);
        location.file == self.buffer.name && points.contains(&self.point())
    }

    /// Returns the object around the cursor, as if `typed` had just been typed there. Half-typed
    /// lines are made to parse. In a patch, it is the object that the patch produces.
    pub fn object(&self, typed: &str, settings: &Settings) -> Option<Document> {
        let point = self.point();
        let chunk = self.document()?;
        let first_line = chunk.first_line;

        let start = self.buffer.lines.offset_of_point(Point {
            line: first_line,
            column: 1,
        });
        let written = str::from_utf8(chunk.bytes).ok()?;
        let (before, after) = written.split_at_checked(self.offset.checked_sub(start)?)?;
        let text = [before, typed, after].concat();
        let text = recover_document(&text, Some((point.line - first_line) as usize));

        if let Some(patch_file) = &self.patch_file {
            let source = Source::new(self.buffer.name.clone(), first_line, text.into_owned());
            return patch_file.patched_object(source, point.line);
        }

        // Empty lines in place of the earlier documents keep the positions.
        let padding = "\n".repeat(first_line as usize - 1);
        self.read_object(padding + &text, settings)
    }

    /// Returns the symbols at the cursor.
    pub fn target(&self, analysis: &Analysis) -> Option<Target> {
        self.analyzed_target(analysis)
            .or_else(|| self.half_typed_target(analysis))
    }

    fn point(&self) -> Point {
        self.buffer.lines.point(self.offset)
    }

    /// Returns the YAML document that contains the cursor.
    fn document(&self) -> Option<Chunk<'_>> {
        let line = self.point().line;
        let documents = split::chunks(self.buffer.lines.content().as_bytes(), 1);
        documents
            .take_while(|chunk| chunk.first_line <= line)
            .last()
    }

    /// Reads a document. If it is a list, returns the last item that starts before the cursor.
    fn read_object(&self, text: String, settings: &Settings) -> Option<Document> {
        let input = Input::Text {
            name: self.buffer.name.clone(),
            text: text.into(),
        };
        let index = Analysis::read(&[input], settings);
        let (mut objects, _) = index.collect("Cluster", |_| true);
        objects.extend(index.documents);

        let point = self.point();
        objects.retain(|object| Point::start_of(&object.locate(object.root.span)) <= point);
        let started = objects.into_iter();
        started.max_by_key(|object| object.root.span.start)
    }

    /// Finds the cursor among the occurrences that the analysis knows.
    fn analyzed_target(&self, analysis: &Analysis) -> Option<Target> {
        let mut candidates = occurrences::in_definitions(analysis);
        // The analysis has the classes already, and parsing a large one again would be slow.
        if self.document()?.sniff("kind") != Some("ClusterClass")
            && let Some(object) = self.object("", &analysis.settings)
        {
            candidates.extend(occurrences::in_cluster(analysis, &object));
        }

        let mut around = Vec::new();
        for occurrence in candidates {
            if occurrence.spot.source.file != self.buffer.name {
                continue;
            }
            let location = occurrence.spot.location();
            if self.touches(&location) {
                around.push((location, occurrence.symbol));
            }
        }

        // The innermost wins. Between two words, that is the one that starts at the cursor.
        let locations = around.iter().map(|(location, _)| location);
        let innermost = locations
            .max_by_key(|location| (Point::start_of(location), Reverse(Point::end_of(location))))?;

        // Where a variable and its field share their text, only the field is kept.
        let mut symbols: Vec<Symbol> = Vec::new();
        for (location, symbol) in &around {
            if location != innermost {
                continue;
            }
            symbols.retain(|kept| !kept.contains(symbol));
            if !symbols.iter().any(|kept| symbol.contains(kept)) {
                symbols.push(symbol.clone());
            }
        }
        let range = self.buffer.lines.range_of(innermost);
        Some(Target { symbols, range })
    }

    /// Whether the cursor is on the text of a location, or right after it.
    fn touches(&self, location: &Location) -> bool {
        let points = Point::start_of(location)..=Point::end_of(location);
        location.file == self.buffer.name && points.contains(&self.point())
    }

    /// Finds the symbol in a template that does not parse, and so has no reads in the graph.
    fn half_typed_target(&self, analysis: &Analysis) -> Option<Target> {
        let word = self.word(dot::is_name_character);
        let name = &self.buffer.lines.text[word.clone()];
        if name.is_empty() {
            return None;
        }

        let object = self.object(PROBE, &analysis.settings)?;
        let class = read_class(&object, &analysis.settings)?;
        let (_, parent) = probed_path(&class)?;
        // A patched class comes last, after any built class that has the same file and name.
        let class_index = analysis.classes.all.iter().rposition(|analyzed| {
            let document = &analyzed.class.document;
            document.source.file == self.buffer.name && document.name() == class.name()
        })?;

        let path = parent.child(Step::Key(name.into()));
        Some(Target {
            symbols: vec![symbols::at_path(analysis, class_index, &path)?],
            range: self.buffer.lines.range(word),
        })
    }
}

/// Reads an object as a class, without its templates. Returns `None` for any other kind.
pub fn read_class(object: &Document, settings: &Settings) -> Option<Class> {
    if object.kind() != "ClusterClass" {
        return None;
    }
    let no_templates = Catalog::new(&[], None);
    Some(Class::read(object, &settings.annotation_key, &no_templates))
}

/// Returns the expression that contains the probe, and the path of the value whose field it is.
pub fn probed_path(class: &Class) -> Option<(&Expression, Path)> {
    let mut expressions = class.expressions.iter();
    let expression = expressions.find(|expression| expression.text().contains(PROBE))?;

    let parent = if let ExpressionKind::Variable(path) = &expression.kind {
        let is_probed = |step: &Step| step.key().is_some_and(|key| key.contains(PROBE));
        path.prefix(path.iter().position(is_probed)?)
    } else {
        let (before, after) = expression.text().split_once(PROBE)?;
        dot::parent(before, after)?
    };
    Some((expression, parent))
}

/// Returns the built-in schema of an object's kind.
pub fn table_of(object: &Document, settings: &Settings) -> Option<Crd> {
    tables::builtin_crd(object.api_version(), object.kind(), settings.release)
}
