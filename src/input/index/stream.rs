//! The second pass. It reads the many Clusters and instances, and holds only a few at a time.

use std::iter;
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashSet;

use super::in_order;
use super::loaded::Index;
use super::reader::{Depth, ObjectReader};
use super::scan::FileSummary;
use crate::input::document::{Document, UnparsedDocument};
use crate::input::file::File;
use crate::input::kinds::is_list;
use crate::input::load_error::LoadError;
use crate::input::progress;
use crate::input::split::{Batch, Batches, Chunk};

/// A task has this many small files, or one batch of a large file.
const FILES_PER_TASK: usize = 16;
/// Searching a document for more kinds than this takes longer than parsing it.
const MAX_KINDS_TO_SEARCH: usize = 16;

/// A file of the index.
#[derive(Clone, Copy)]
struct Listed<'a> {
    file: &'a File,
    summary: &'a FileSummary,
}

/// A part of a thread's task.
enum Piece<'a> {
    /// A small file, which the thread opens and reads itself.
    File(Listed<'a>),
    /// A batch of a large file, which has been read already.
    Batch {
        listed: Listed<'a>,
        batch: Batch,
        file_length: u64,
    },
    Unreadable(Box<LoadError>),
}

/// One pass over the objects of some kinds.
struct Pass<'a> {
    reader: ObjectReader<'a>,
    kinds: FxHashSet<&'a str>,
    depth: Depth,
}

/// What one task has produced.
struct TaskOutput<T> {
    results: Vec<T>,
    load_errors: Vec<LoadError>,
}

impl Index {
    /// Calls `visit` with each object of a streamed kind, on all threads, and passes its results to
    /// `take` in the order of the files.
    ///
    /// Each thread has its own state, and all states are returned. `visit` must not start parallel
    /// work, because its thread holds the lock on that state.
    pub fn stream<S: Send, T: Send>(
        &self,
        kind: &str,
        new_state: impl Fn() -> S,
        visit: impl Fn(&mut S, Document) -> Option<T> + Sync,
        take: impl FnMut(T) -> ControlFlow<()>,
    ) -> (Vec<S>, Vec<LoadError>) {
        self.stream_any(&[kind], new_state, visit, take)
    }

    /// Like [`Index::stream`], for several kinds. If one of them is not a streamed kind, the first
    /// pass has not looked for it, and all files are read again.
    pub fn stream_any<S: Send, T: Send>(
        &self,
        kinds: &[&str],
        new_state: impl Fn() -> S,
        visit: impl Fn(&mut S, Document) -> Option<T> + Sync,
        take: impl FnMut(T) -> ControlFlow<()>,
    ) -> (Vec<S>, Vec<LoadError>) {
        self.run(&self.pass(kinds, Depth::Whole), new_state, visit, take)
    }

    /// Returns each object of a streamed kind as text, with the key that `key` finds in its
    /// `apiVersion`, `kind` and `metadata`. The rest is not parsed, and may be broken.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn shelve<K: Send>(
        &self,
        kind: &str,
        key: impl Fn(&Document) -> Option<K> + Sync,
    ) -> (Vec<(K, UnparsedDocument)>, Vec<LoadError>) {
        let with_key = |head: Document| Some((key(&head)?, UnparsedDocument::new(head)));
        self.gather(&self.pass(&[kind], Depth::Head), with_key)
    }

    /// Returns the objects of a streamed kind that `wanted` accepts, in the order of their files.
    pub fn collect(
        &self,
        kind: &str,
        wanted: impl Fn(&Document) -> bool + Sync,
    ) -> (Vec<Document>, Vec<LoadError>) {
        let if_wanted = |object: Document| wanted(&object).then_some(object);
        self.gather(&self.pass(&[kind], Depth::Whole), if_wanted)
    }

    fn pass<'a>(&'a self, kinds: &[&'a str], depth: Depth) -> Pass<'a> {
        Pass {
            reader: self.reader(),
            kinds: kinds.iter().copied().collect(),
            depth,
        }
    }

    /// Runs a pass that needs no state, and keeps all of its results.
    fn gather<T: Send>(
        &self,
        pass: &Pass,
        visit: impl Fn(Document) -> Option<T> + Sync,
    ) -> (Vec<T>, Vec<LoadError>) {
        let mut results = Vec::new();
        let keep = |result| {
            results.push(result);
            ControlFlow::Continue(())
        };
        let (_, load_errors) = self.run(pass, || (), |(), object| visit(object), keep);
        (results, load_errors)
    }

    fn run<S: Send, T: Send>(
        &self,
        pass: &Pass,
        new_state: impl Fn() -> S,
        visit: impl Fn(&mut S, Document) -> Option<T> + Sync,
        mut take: impl FnMut(T) -> ControlFlow<()>,
    ) -> (Vec<S>, Vec<LoadError>) {
        let threads = rayon::current_num_threads();
        let states: Vec<Mutex<S>> = (0..threads).map(|_| Mutex::new(new_state())).collect();
        let run_task = |pieces: Vec<Piece>| {
            let own_state = &states[rayon::current_thread_index().unwrap_or(0) % threads];
            let mut state = own_state.lock().unwrap_or_else(PoisonError::into_inner);
            pass.run_task(pieces, |object| visit(&mut state, object))
        };

        let files = self.files.iter().zip(&self.summaries);
        let may_have_kind = pass.file_filter();
        let files = files.filter(|(_, summary)| may_have_kind(summary));
        progress::begin(files.clone().count());
        let mut pieces = files.flat_map(|(file, summary)| pieces_of(Listed { file, summary }));

        let mut load_errors = Vec::new();
        let take_output = |output: TaskOutput<T>| {
            load_errors.extend(output.load_errors);
            output.results.into_iter().try_for_each(&mut take)
        };
        let tasks = iter::from_fn(|| next_task(&mut pieces));
        in_order::map(tasks, run_task, take_output);

        let unlock = |state: Mutex<S>| state.into_inner().unwrap_or_else(PoisonError::into_inner);
        (states.into_iter().map(unlock).collect(), load_errors)
    }
}

impl Pass<'_> {
    /// Returns a test for whether a file may have one of the wanted kinds.
    fn file_filter(&self) -> impl Fn(&FileSummary) -> bool + use<> {
        let mut wanted_bits = 0;
        let mut wants_other_kind = false;
        for kind in &self.kinds {
            let bit = self.reader.kinds.streamed_bit(kind);
            wanted_bits |= bit;
            wants_other_kind |= bit == 0;
        }
        move |summary: &FileSummary| {
            summary.streamed & wanted_bits != 0 || (wants_other_kind && !summary.is_skipped)
        }
    }

    fn run_task<T>(
        &self,
        pieces: Vec<Piece>,
        mut visit: impl FnMut(Document) -> Option<T>,
    ) -> TaskOutput<T> {
        let mut output = TaskOutput {
            results: Vec::new(),
            load_errors: Vec::new(),
        };
        for piece in pieces {
            self.read_piece(piece, &mut visit, &mut output);
        }
        output
    }

    fn read_piece<T>(
        &self,
        piece: Piece,
        visit: &mut impl FnMut(Document) -> Option<T>,
        output: &mut TaskOutput<T>,
    ) {
        match piece {
            Piece::File(listed) => {
                for batch in batches_of(listed) {
                    self.read_piece(batch, visit, output);
                }
            }
            Piece::Batch {
                listed,
                batch,
                file_length,
            } => {
                for chunk in batch.chunks() {
                    let skipped_lines = &listed.summary.skipped_lines;
                    if skipped_lines.binary_search(&chunk.first_line).is_ok() {
                        continue;
                    }
                    for object in self.objects(listed.file, &chunk, &mut output.load_errors) {
                        if self.kinds.contains(object.kind()) {
                            output.results.extend(visit(object));
                        }
                    }
                }
                progress::advance(batch.size(), file_length);
            }
            Piece::Unreadable(error) => output.load_errors.push(*error),
        }
    }

    /// Returns the objects of a document, unless its text shows that none is wanted.
    fn objects(&self, file: &File, chunk: &Chunk, errors: &mut Vec<LoadError>) -> Vec<Document> {
        let kind = chunk.sniff("kind");
        if kind.is_some_and(|kind| self.kinds.contains(kind)) {
            return self.reader.objects(file, chunk, self.depth, errors);
        }

        // The first pass has parsed such a document, and has reported its errors.
        if kind.is_none_or(is_list) && self.may_be_mentioned_in(chunk) {
            let mut ignored = Vec::new();
            return self.reader.objects(file, chunk, Depth::Whole, &mut ignored);
        }
        Vec::new()
    }

    fn may_be_mentioned_in(&self, chunk: &Chunk) -> bool {
        self.kinds.len() > MAX_KINDS_TO_SEARCH || self.kinds.iter().any(|kind| chunk.mentions(kind))
    }
}

/// A large file is read here, so that several threads can share its batches.
fn pieces_of(listed: Listed<'_>) -> impl Iterator<Item = Piece<'_>> {
    let mut batches = None;
    let mut whole = None;
    if listed.summary.is_large {
        batches = Some(batches_of(listed));
    } else {
        whole = Some(Piece::File(listed));
    }
    batches.into_iter().flatten().chain(whole)
}

/// Opens a file, and reads each batch when it is asked for.
fn batches_of(listed: Listed<'_>) -> impl Iterator<Item = Piece<'_>> {
    let file = listed.file;
    let unreadable = move |error| Piece::Unreadable(Box::new(LoadError::unreadable(file, &error)));
    let mut opened = Some(Batches::open(file));
    iter::from_fn(move || {
        let Ok(batches) = opened.as_mut()? else {
            return opened.take()?.err().map(unreadable);
        };
        Some(match batches.next()? {
            Ok(batch) => Piece::Batch {
                listed,
                batch,
                file_length: batches.length,
            },
            Err(error) => unreadable(error),
        })
    })
}

fn next_task<'a>(pieces: &mut impl Iterator<Item = Piece<'a>>) -> Option<Vec<Piece<'a>>> {
    let mut task = vec![pieces.next()?];
    while task.len() < FILES_PER_TASK
        && matches!(task.last(), Some(Piece::File(_)))
        && let Some(piece) = pieces.next()
    {
        task.push(piece);
    }
    Some(task)
}
