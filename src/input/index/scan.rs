//! The first pass over a file. It keeps the definitions, and notes what the second pass will find.

use std::io;

use rayon::iter::{IntoParallelIterator, ParallelBridge, ParallelIterator};

use super::reader::{Depth, ObjectReader};
use crate::input::comments::{self, Comment};
use crate::input::document::Document;
use crate::input::file::File;
use crate::input::listed_patches::ListedPatches;
use crate::input::load_error::LoadError;
use crate::input::split::{Batch, Batches, Chunk};
use crate::input::templated::{self, Templating};
use crate::input::unapplied::{markers, test_suites};
use crate::input::{deployers, progress, witnesses};
use crate::text::{Location, Span};

/// A file after the first pass.
pub struct ScannedFile {
    pub file: File,
    pub summary: FileSummary,
    /// Most files of a fleet have nothing to keep, and are spared the memory.
    pub kept: Option<Box<Kept>>,
}

/// What later steps need to know about a file, so that they can avoid reading it.
#[derive(Default)]
pub struct FileSummary {
    /// One bit for each streamed kind that the file has.
    pub streamed: u8,
    /// Whether the file is read in several batches.
    pub is_large: bool,
    pub is_witness: bool,
    /// Whether the file is a template or a patch, and so not a manifest.
    pub is_skipped: bool,
    /// The first lines of the documents that are skipped although the file is not, in order.
    pub skipped_lines: Vec<u32>,
    pub has_supported_kind: bool,
    /// Whether it has the fields of a whole class, Cluster or definition, unlike most patches.
    pub has_whole_object: bool,
    /// Whether it may have a Flux or Argo CD object.
    pub may_have_deployer: bool,
    /// Whether it may have a ConfigMap or a Secret.
    pub may_have_settings: bool,
    /// Whether it may have a test or a scaffolder's template, which says what other files are.
    pub may_describe_files: bool,
}

/// What the index keeps of a file.
#[derive(Default)]
pub struct Kept {
    pub documents: Vec<Document>,
    pub load_errors: Vec<LoadError>,
    pub comments: Vec<Comment>,
    /// The start of the file, if it is a kustomize patch that gets a note.
    pub skipped_patch: Option<Location>,
}

/// The result of scanning some of a file's documents.
#[derive(Default)]
struct Scan {
    summary: FileSummary,
    kept: Kept,
    /// The first use of a template's syntax.
    template: Option<TemplateUse>,
    /// How many objects are left unchecked if the file is skipped.
    checked_objects: usize,
    supported_objects: usize,
    ytt_overlays: usize,
}

struct TemplateUse {
    tool: Templating,
    location: Location,
}

/// Scans files on all threads.
pub fn scan_all(reader: ObjectReader, files: Vec<File>) -> Vec<ScannedFile> {
    progress::begin(files.len());
    let patches = ListedPatches::near(&files);

    let scan_one = |file: File| {
        let is_patch = patches.contains(&file);
        let mut scanned = scan_file(reader, file);
        if is_patch {
            scanned.skip_as_patch();
        }
        scanned
    };
    files.into_par_iter().map(scan_one).collect()
}

fn scan_file(reader: ObjectReader, file: File) -> ScannedFile {
    let mut scan = match Batches::open(&file) {
        Ok(batches) => scan_batches(reader, &file, batches),
        Err(error) => Scan::unreadable(&file, &error),
    };
    scan.skip_if_template();

    let Scan { summary, kept, .. } = scan;
    let is_empty =
        kept.documents.is_empty() && kept.load_errors.is_empty() && kept.comments.is_empty();
    ScannedFile {
        file,
        summary,
        kept: (!is_empty).then(|| Box::new(kept)),
    }
}

fn scan_batches(reader: ObjectReader, file: &File, mut batches: Batches) -> Scan {
    let file_length = batches.length;
    let scan_batch = |batch: io::Result<Batch>| {
        let batch = match batch {
            Ok(batch) => batch,
            Err(error) => return Scan::unreadable(file, &error),
        };
        let mut scan = Scan::default();
        for chunk in batch.chunks() {
            scan.add_chunk(reader, file, &chunk);
        }
        progress::advance(batch.size(), file_length);
        scan
    };
    if batches.is_single() {
        return batches.next().map(scan_batch).unwrap_or_default();
    }

    // Threads finish their batches in any order.
    let scans = batches.par_bridge().map(scan_batch);
    let mut scan = scans.reduce(Scan::default, Scan::merge);
    let documents = &mut scan.kept.documents;
    documents.sort_by_key(|document| (document.source.first_line, document.source.indent));
    scan.summary.skipped_lines.sort_unstable();
    scan.summary.is_large = true;
    scan
}

impl ScannedFile {
    /// Uses nothing of the file.
    pub fn skip(&mut self) {
        self.summary = FileSummary {
            is_skipped: true,
            ..FileSummary::default()
        };
        self.kept = None;
    }

    /// Uses nothing of the file, and leaves a note if it would have been checked.
    pub fn skip_as_patch(&mut self) {
        let needs_note = self.summary.has_supported_kind;
        self.skip();
        if needs_note {
            self.kept = Some(Box::new(Kept {
                skipped_patch: Some(self.file.start()),
                ..Kept::default()
            }));
        }
    }

    pub fn documents(&self) -> &[Document] {
        match &self.kept {
            Some(kept) => &kept.documents,
            None => &[],
        }
    }
}

impl Scan {
    fn unreadable(file: &File, error: &io::Error) -> Scan {
        let mut scan = Scan::default();
        let load_error = LoadError::unreadable(file, error);
        scan.kept.load_errors.push(load_error);
        scan
    }

    fn merge(mut self, other: Scan) -> Scan {
        self.kept.documents.extend(other.kept.documents);
        self.kept.load_errors.extend(other.kept.load_errors);
        self.kept.comments.extend(other.kept.comments);

        self.summary.streamed |= other.summary.streamed;
        self.summary.is_witness |= other.summary.is_witness;
        self.summary.has_supported_kind |= other.summary.has_supported_kind;
        self.summary.has_whole_object |= other.summary.has_whole_object;
        self.summary.may_have_deployer |= other.summary.may_have_deployer;
        self.summary.may_have_settings |= other.summary.may_have_settings;
        self.summary.may_describe_files |= other.summary.may_describe_files;
        self.summary
            .skipped_lines
            .extend(other.summary.skipped_lines);
        self.checked_objects += other.checked_objects;
        self.supported_objects += other.supported_objects;
        self.ytt_overlays += other.ytt_overlays;

        let templates = self.template.into_iter().chain(other.template);
        self.template = templates.min_by_key(|template| template.location.line);
        self
    }

    /// One templated document makes the whole file a template.
    fn skip_if_template(&mut self) {
        let Some(TemplateUse { tool, location }) = self.template.take() else {
            return;
        };

        self.kept = Kept::default();
        // An overlay is only a part of an object, so skipping it loses nothing.
        if self.supported_objects > self.ytt_overlays {
            self.kept.load_errors.push(LoadError::Templated {
                tool,
                location,
                lost: self.checked_objects.saturating_sub(self.ytt_overlays),
            });
        }
        self.summary = FileSummary {
            is_skipped: true,
            may_have_deployer: self.summary.may_have_deployer,
            ..FileSummary::default()
        };
    }

    fn add_chunk(&mut self, reader: ObjectReader, file: &File, chunk: &Chunk) {
        let kinds = reader.kinds;
        if let Some(substitutions) = reader.substitutions {
            substitutions.record_uses(chunk.bytes);
        }
        let heading = witnesses::HEADING.trim_end().as_bytes();
        self.summary.is_witness |= chunk.first_line == 1 && chunk.bytes.starts_with(heading);
        // For a build, the comments that count are those in the files that go into it.
        if !file.is_built() {
            self.kept.comments.extend(comments::find(&file.name, chunk));
        }

        let kind = chunk.sniff_single_kind();
        if file.is_on_disk() {
            self.look_for_other_tools(file, chunk, kind);
            if markers::is_incomplete(chunk) {
                self.summary.skipped_lines.push(chunk.first_line);
                return;
            }
        }

        let streamed = kind.map_or(0, |kind| kinds.streamed_bit(kind));
        if let Some(kind) = kind
            && streamed == 0
            && !(kinds.kept)(kind)
            && !kinds.resembles_checked(kind)
        {
            return;
        }

        let supported = kinds.named_in(chunk);
        self.summary.streamed |= streamed;
        self.summary.has_supported_kind |= !supported.is_empty();
        self.summary.has_whole_object = self.summary.has_whole_object || kinds.has_mark_in(chunk);
        self.supported_objects += supported.len();
        self.checked_objects += kinds.count_checked(&supported);
        // A template often starts before its first `---`, where it has no kind.
        if !supported.is_empty() || !chunk.mentions("kind") {
            self.look_for_template(file, chunk);
        }

        if streamed != 0 || self.template.is_some() {
            return;
        }
        // An object that has lost its header may still be recognized by its fields.
        if chunk.mentions("kind") || kinds.has_mark_in(chunk) {
            self.add_objects(reader, file, chunk);
        }
    }

    fn look_for_other_tools(&mut self, file: &File, chunk: &Chunk, kind: Option<&str>) {
        let summary = &mut self.summary;
        summary.may_have_deployer |= deployers::may_be_deployer(chunk, kind);
        summary.may_have_settings |= deployers::may_hold_settings(chunk, kind);
        summary.may_describe_files |= test_suites::may_describe_files(chunk, kind);

        if let Some(offset) = markers::ytt_overlay(chunk) {
            self.ytt_overlays += 1;
            let span = Span::new(offset, offset + 2);
            self.template.get_or_insert_with(|| TemplateUse {
                tool: Templating::Ytt,
                location: chunk.source(&file.name).locate(span),
            });
        }
    }

    fn look_for_template(&mut self, file: &File, chunk: &Chunk) {
        if self.template.is_some() || file.is_built() {
            return;
        }
        if let Some(syntax) = templated::recognize(chunk.bytes, file) {
            let span = Span::new(syntax.offset, syntax.offset + 2);
            self.template = Some(TemplateUse {
                tool: syntax.tool,
                location: chunk.source(&file.name).locate(span),
            });
        }
    }

    fn add_objects(&mut self, reader: ObjectReader, file: &File, chunk: &Chunk) {
        for object in reader.objects(file, chunk, Depth::Whole, &mut self.kept.load_errors) {
            self.summary.streamed |= reader.kinds.streamed_bit(object.kind());
            if (reader.kinds.kept)(object.kind()) {
                self.kept.documents.push(object);
            }
        }
    }
}
