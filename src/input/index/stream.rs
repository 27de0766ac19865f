//! The second pass: it reads the many instances, and holds only a few at a time.

use std::ops::ControlFlow;
use std::sync::Mutex;

use rustc_hash::FxHashSet;

use super::kinds::is_list;
use super::objects::Depth;
use super::{Index, LoadError, in_order, lock, unlock};
use crate::input::files::{self, File};
use crate::input::split::{Batch, Batches, Chunk};
use crate::input::{Document, UnparsedDocument, progress};

/// A thread gets this many small files at a time, or one batch of a large file.
const FILES_AT_ONCE: usize = 16;
/// To search a document for more kinds than this takes longer than to parse it.
const FEW_KINDS: usize = 16;

/// A small file, which its thread reads, or a part of a large one with the file's length.
enum Piece<'a> {
    Whole(&'a File),
    Part(&'a File, Batch, u64),
}

impl Index {
    /// Passes each object of a streamed kind to `visit`, on all threads. Each thread has a state of its own, and
    /// `visit` must not start parallel work. What it gives goes to `take`, in the order of the files.
    pub fn stream<S: Send, T: Send>(
        &self,
        kind: &str,
        new_state: impl Fn() -> S,
        visit: impl Fn(&mut S, Document) -> Option<T> + Sync,
        take: impl FnMut(T) -> ControlFlow<()>,
    ) -> (Vec<S>, Vec<LoadError>) {
        self.stream_any(&[kind], new_state, visit, take)
    }

    /// The same for several kinds. For one that the first pass has not looked for, it reads all files again.
    pub fn stream_any<S: Send, T: Send>(
        &self,
        kinds: &[&str],
        new_state: impl Fn() -> S,
        visit: impl Fn(&mut S, Document) -> Option<T> + Sync,
        take: impl FnMut(T) -> ControlFlow<()>,
    ) -> (Vec<S>, Vec<LoadError>) {
        self.pass((kinds, Depth::Whole), new_state, visit, take)
    }

    /// Each object of a streamed kind as text, with the key that `key` finds in its type and `metadata`. The rest is
    /// not parsed, so it may turn out to be broken.
    pub fn shelve<K: Send>(
        &self,
        kind: &str,
        key: impl Fn(&Document) -> Option<K> + Sync,
    ) -> (Vec<(K, UnparsedDocument)>, Vec<LoadError>) {
        let mut all = Vec::new();
        let keep = |shelved| {
            all.push(shelved);
            ControlFlow::Continue(())
        };
        let (_, load_errors) = self.pass(
            (&[kind], Depth::Head),
            || (),
            |(), head| Some((key(&head)?, UnparsedDocument::new(head))),
            keep,
        );
        (all, load_errors)
    }

    fn pass<S: Send, T: Send>(
        &self,
        (kinds, depth): (&[&str], Depth),
        new_state: impl Fn() -> S,
        visit: impl Fn(&mut S, Document) -> Option<T> + Sync,
        mut take: impl FnMut(T) -> ControlFlow<()>,
    ) -> (Vec<S>, Vec<LoadError>) {
        let kinds: FxHashSet<&str> = kinds.iter().copied().collect();
        let may_mention = |chunk: &Chunk| {
            kinds.len() > FEW_KINDS || kinds.iter().any(|kind| chunk.mentions(kind))
        };
        let threads = rayon::current_num_threads();
        let states: Vec<_> = (0..threads).map(|_| Mutex::new(new_state())).collect();
        let load_errors = Mutex::new(Vec::new());
        let unreadable = |file: &File, error| {
            lock(&load_errors).push(LoadError::Unreadable(files::cannot_read(
                &file.name, &error,
            )));
        };

        let visit_batch = |file: &File, batch: &Batch, length: u64, results: &mut Vec<T>| {
            let mut state = lock(&states[rayon::current_thread_index().unwrap_or(0) % threads]);
            let mut found = Vec::new();
            for chunk in batch.chunks() {
                let objects = match chunk.sniff("kind") {
                    Some(sniffed) if kinds.contains(sniffed) => {
                        self.objects(file, &chunk, depth, &mut found)
                    }
                    // The first pass has parsed it, and reported what is wrong.
                    sniffed if sniffed.is_none_or(is_list) && may_mention(&chunk) => {
                        self.objects(file, &chunk, Depth::Whole, &mut Vec::new())
                    }
                    _ => continue,
                };
                let wanted = objects
                    .into_iter()
                    .filter(|object| kinds.contains(object.kind()));
                results.extend(wanted.filter_map(|object| visit(&mut state, object)));
            }
            if !found.is_empty() {
                lock(&load_errors).extend(found);
            }
            progress::advance(batch.size(), length);
        };
        let visit_pieces = |pieces: Vec<Piece>| {
            let mut results = Vec::new();
            for piece in pieces {
                match piece {
                    Piece::Part(file, batch, length) => {
                        visit_batch(file, &batch, length, &mut results)
                    }
                    Piece::Whole(file) => {
                        let read = Batches::open(file).and_then(|mut batches| {
                            let length = batches.length;
                            batches.try_for_each(|batch| {
                                batch.map(|it| visit_batch(file, &it, length, &mut results))
                            })
                        });
                        read.unwrap_or_else(|error| unreadable(file, error));
                    }
                }
            }
            results
        };

        let bits: FxHashSet<u8> = kinds
            .iter()
            .map(|kind| self.kinds.streamed_bit(kind))
            .collect();
        let may_hold = |content: &super::Content| {
            bits.iter()
                .any(|bit| content.streamed & bit != 0 || (*bit == 0 && !content.is_skipped))
        };
        let holding = || {
            self.files
                .iter()
                .zip(&self.contents)
                .filter(|(_, content)| may_hold(content))
        };
        progress::begin(holding().count());
        let mut pieces =
            holding().flat_map(|(file, content)| pieces_of(file, content.is_large, &unreadable));
        let tasks = std::iter::from_fn(|| next_task(&mut pieces));
        in_order::map(tasks, visit_pieces, |results| {
            results.into_iter().try_for_each(&mut take)
        });
        drop(pieces);
        (
            states.into_iter().map(unlock).collect(),
            unlock(load_errors),
        )
    }

    /// All objects of a streamed kind that `wanted` picks, in the order of their files.
    pub fn collect(
        &self,
        kind: &str,
        wanted: impl Fn(&Document) -> bool + Sync,
    ) -> (Vec<Document>, Vec<LoadError>) {
        let mut documents = Vec::new();
        let keep = |document| {
            documents.push(document);
            ControlFlow::Continue(())
        };
        let (_, load_errors) = self.stream(
            kind,
            || (),
            |(), object| wanted(&object).then_some(object),
            keep,
        );
        (documents, load_errors)
    }
}

fn pieces_of<'a>(
    file: &'a File,
    is_large: bool,
    unreadable: &'a impl Fn(&File, std::io::Error),
) -> impl Iterator<Item = Piece<'a>> {
    let batches = is_large
        .then(|| {
            Batches::open(file)
                .map_err(|error| unreadable(file, error))
                .ok()
        })
        .flatten();
    let parts = batches.into_iter().flat_map(move |batches| {
        let length = batches.length;
        let read =
            batches.filter_map(move |batch| batch.map_err(|error| unreadable(file, error)).ok());
        read.map(move |batch| Piece::Part(file, batch, length))
    });
    parts.chain((!is_large).then_some(Piece::Whole(file)))
}

fn next_task<'a>(pieces: &mut impl Iterator<Item = Piece<'a>>) -> Option<Vec<Piece<'a>>> {
    let mut task = vec![pieces.next()?];
    while task.len() < FILES_AT_ONCE && matches!(task.last(), Some(Piece::Whole(_))) {
        let Some(piece) = pieces.next() else { break };
        task.push(piece);
    }
    Some(task)
}
