//! The first pass over a file: it keeps the definitions, and notes what the second pass will find.

use std::sync::Mutex;

use rayon::prelude::*;

use super::kinds::is_list;
use super::objects::Depth;
use super::{Index, LoadError, lock, unlock};
use crate::input::files::{self, File};
use crate::input::split::{Batch, Batches, Chunk};
use crate::input::templated::{self, Templating};
use crate::input::{Comment, Document, comments, progress, witnesses};
use crate::text::{Location, Source, Span};

/// What the first pass learns of one file.
#[derive(Default)]
pub(super) struct Survey {
    pub documents: Vec<Document>,
    pub load_errors: Vec<LoadError>,
    pub comments: Vec<Comment>,
    pub streamed: u8,
    /// The start of the file, if it is a kustomize patch that gets a note.
    pub patch: Option<Location>,
    /// The tool and position of the first sign of a template.
    templated: Option<(Templating, Location)>,
    holds_known_kind: bool,
    /// How many objects are not checked if the file is skipped.
    objects: usize,
    /// Whether it is read in several batches.
    pub is_large: bool,
    pub is_witness: bool,
    pub is_skipped: bool,
}

impl Survey {
    fn add(&mut self, part: Survey) {
        self.documents.extend(part.documents);
        self.load_errors.extend(part.load_errors);
        self.comments.extend(part.comments);
        self.streamed |= part.streamed;
        self.is_witness |= part.is_witness;
        self.holds_known_kind |= part.holds_known_kind;
        self.objects += part.objects;
        self.templated = self
            .templated
            .take()
            .into_iter()
            .chain(part.templated)
            .min_by_key(|(_, at)| at.line);
    }

    /// Nothing of the file is used. It gets a note if it would have been checked.
    pub fn of_patch(self, file: &File) -> Survey {
        Survey {
            patch: self.holds_known_kind.then(|| start_of(file)),
            is_skipped: true,
            ..Survey::default()
        }
    }
}

fn start_of(file: &File) -> Location {
    let head = Batches::open(file)
        .ok()
        .and_then(|mut batches| batches.next()?.ok());
    let text = head
        .and_then(|head| Some(String::from_utf8_lossy(head.chunks().next()?.bytes).into_owned()));
    Source::new(file.name.clone(), 1, text.unwrap_or_default()).locate(Span::default())
}

impl Index {
    pub(super) fn survey(&self, file: &File) -> Survey {
        let survey = Mutex::new(Survey::default());
        let read = Batches::open(file).and_then(|mut batches| {
            let length = batches.length;
            let visit = |batch: Batch| {
                let mut part = Survey::default();
                batch
                    .chunks()
                    .for_each(|chunk| self.survey_chunk(file, &chunk, &mut part));
                lock(&survey).add(part);
                progress::advance(batch.size(), length);
            };
            if batches.is_single() {
                return batches.try_for_each(|batch| batch.map(visit));
            }
            lock(&survey).is_large = true;
            batches.par_bridge().try_for_each(|batch| batch.map(visit))
        });
        let mut survey = unlock(survey);
        if let Some((tool, location)) = survey.templated.take() {
            let skipped = survey.holds_known_kind.then_some(LoadError::Templated {
                tool,
                location,
                lost: survey.objects,
            });

            return Survey {
                load_errors: skipped.into_iter().collect(),
                is_skipped: true,
                ..Survey::default()
            };
        }
        survey
            .documents
            .sort_by_key(|document| (document.source.first_line, document.source.indent));
        if let Err(error) = read {
            survey
                .load_errors
                .push(LoadError::Unreadable(files::cannot_read(
                    &file.name, &error,
                )));
        }
        survey
    }

    fn survey_chunk(&self, file: &File, chunk: &Chunk, survey: &mut Survey) {
        if let Some(substitutions) = &self.substitutions {
            substitutions.note_uses(chunk.bytes);
        }
        survey.is_witness |= chunk.first_line == 1
            && chunk
                .bytes
                .starts_with(witnesses::HEADING.trim_end().as_bytes());
        let sniffed = chunk.sniff("kind").filter(|kind| !is_list(kind));
        let streamed = sniffed.map_or(0, |kind| self.kinds.streamed_bit(kind));
        // What a build gives is no template, and the comments that count are those in its parts.
        let is_built = matches!(file.origin, files::Origin::Built(_));
        if !is_built {
            survey.comments.extend(comments::find(&file.name, chunk));
        }
        if streamed == 0
            && sniffed
                .is_some_and(|kind| !(self.kinds.kept)(kind) && !self.kinds.may_be_meant(kind))
        {
            return;
        }
        let kinds = self.kinds.named_in(chunk);
        survey.holds_known_kind |= !kinds.is_empty();
        survey.objects += self.kinds.count_checked(&kinds);
        // The head of a template often stands before its first `---`, where it has no kind.
        if survey.templated.is_none()
            && !is_built
            && (!kinds.is_empty() || !chunk.mentions("kind"))
            && let Some((tool, offset)) = templated::recognise(chunk.bytes, file)
        {
            survey.templated = Some((
                tool,
                chunk
                    .source(&file.name)
                    .locate(Span::new(offset, offset + 2)),
            ));
        }
        survey.streamed |= streamed;
        if streamed != 0 || survey.templated.is_some() || !self.kinds.may_be_in(chunk) {
            return;
        }
        for object in self.objects(file, chunk, Depth::Whole, &mut survey.load_errors) {
            survey.streamed |= self.kinds.streamed_bit(object.kind());
            if (self.kinds.kept)(object.kind()) {
                survey.documents.push(object);
            }
        }
    }
}
