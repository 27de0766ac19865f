//! Reads all inputs in two passes. The first keeps the few definitions; the second streams the many instances.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::comments::{self, Comment};
use super::files::{self, File, Input};
use super::split::{Batch, Batches, Chunk};
use super::templated::{self, Templating};
use super::{Content, Node, Source, Substitutions, kustomize, progress, yaml};
use crate::diagnostic::Location;
use crate::span::Span;

/// One Kubernetes object.
#[derive(Clone, Debug)]
pub struct Document {
    pub source: Arc<Source>,
    pub root: Node,
}

impl Document {
    pub fn kind(&self) -> &str {
        self.root.str_at(&["kind"]).unwrap_or_default()
    }

    pub fn api_version(&self) -> &str {
        self.root.str_at(&["apiVersion"]).unwrap_or_default()
    }

    pub fn group(&self) -> &str {
        self.api_version().split_once('/').map_or("", |(group, _)| group)
    }

    pub fn name(&self) -> &str {
        self.root.str_at(&["metadata", "name"]).unwrap_or_default()
    }

    pub fn namespace(&self) -> Option<&str> {
        self.root.str_at(&["metadata", "namespace"]).filter(|namespace| !namespace.is_empty())
    }

    pub fn locate(&self, span: Span) -> Location {
        self.source.locate(span)
    }

    /// The object's name, or failing that its kind.
    pub fn location(&self) -> Location {
        self.locate(self.root.at(&["metadata", "name"]).or(self.root.get("kind")).unwrap_or(&self.root).span)
    }
}

/// Which kinds matter. All others are passed over.
#[derive(Clone, Copy)]
pub struct Kinds {
    /// Held in memory for the whole run.
    pub kept: fn(kind: &str) -> bool,
    /// Read on demand, one at a time. At most eight.
    pub streamed: &'static [&'static str],
    /// Whether a broken document with this kind and `apiVersion` is ours to report.
    pub reported: fn(kind: &str, api_version: &str) -> bool,
    /// Those in which `${...}` is not a placeholder.
    pub verbatim: &'static [&'static str],
}

pub struct Loading<'a> {
    pub kinds: Kinds,
    pub substitutions: Option<Substitutions>,
    /// Files of a folder to leave out.
    pub skip: &'a (dyn Fn(&Path) -> bool + Sync),
}

/// What stands between a file and its objects.
#[derive(Clone, Debug)]
pub enum Trouble {
    Broken {
        location: Location,
        message: String,
    },
    DuplicateKey {
        lost: Location,
        kept: Location,
    },
    Helm(Location),
    Ytt(Location),
    /// The first, and the others.
    KustomizePatches(Location, Vec<Location>),
    Unreadable(String),
}

pub struct Corpus {
    /// The kept objects, in the order of the inputs.
    pub documents: Vec<Document>,
    pub troubles: Vec<Trouble>,
    /// What was passed over without harm, for stderr.
    pub remarks: Vec<String>,
    /// The comments that start with `varscope:`, in kept and streamed documents alike.
    pub comments: Vec<Comment>,
    files: Vec<File>,
    /// For each file, a bit for each streamed kind that it holds.
    streamed: Vec<u8>,
    kinds: Kinds,
    substitutions: Option<Substitutions>,
}

/// What the first pass learns of one file.
#[derive(Default)]
struct Survey {
    documents: Vec<Document>,
    troubles: Vec<Trouble>,
    comments: Vec<Comment>,
    streamed: u8,
    /// The tool and position of the first sign of a template.
    templated: Option<(Templating, Location)>,
    holds_known_kind: bool,
}

impl Survey {
    /// Nothing of the file is used. It gets a note if it would have been checked.
    fn skipped(self, trouble: Trouble) -> Survey {
        Survey { troubles: self.holds_known_kind.then_some(trouble).into_iter().collect(), ..Survey::default() }
    }

    fn of_patch(self, file: &File) -> Survey {
        let start = Source::new(file.name.clone(), 1, String::new()).locate(Span::default());
        self.skipped(Trouble::KustomizePatches(start, Vec::new()))
    }
}

impl Corpus {
    pub fn load(inputs: &[Input], loading: Loading) -> Corpus {
        let found = files::find(inputs, loading.skip);
        let mut corpus = Corpus {
            documents: Vec::new(),
            troubles: found.unreadable.into_iter().map(Trouble::Unreadable).collect(),
            remarks: found.remarks,
            comments: Vec::new(),
            streamed: Vec::new(),
            files: found.files,
            kinds: loading.kinds,
            substitutions: loading.substitutions,
        };
        progress::begin(corpus.files.len());
        let patches = kustomize::Patches::near(&corpus.files);
        let surveys = corpus.files.par_iter().map(|file| {
            let survey = corpus.survey(file);
            let survey = if patches.include(file) { survey.of_patch(file) } else { survey };
            let is_empty = survey.documents.is_empty() && survey.troubles.is_empty() && survey.comments.is_empty();
            (survey.streamed, (!is_empty).then(|| Box::new(survey)))
        });
        let (streamed, surveys): (Vec<u8>, Vec<_>) = surveys.unzip();
        corpus.streamed = streamed;
        let mut skipped = Vec::new();
        for survey in surveys.into_iter().flatten() {
            corpus.documents.extend(survey.documents);
            corpus.comments.extend(survey.comments);
            for trouble in survey.troubles {
                match trouble {
                    Trouble::KustomizePatches(file, _) => skipped.push(file),
                    other => corpus.troubles.push(other),
                }
            }
        }
        corpus
            .troubles
            .extend(skipped.split_first().map(|(first, rest)| Trouble::KustomizePatches(first.clone(), rest.into())));
        corpus
    }

    pub fn files(&self) -> &[File] {
        &self.files
    }

    /// Passes each object of a streamed kind to `visit`, on all threads and in no set order. Each thread has a
    /// state of its own. `visit` must not start parallel work.
    pub fn stream<S: Send>(
        &self,
        kind: &str,
        new_state: impl Fn() -> S,
        visit: impl Fn(&mut S, Document) + Sync,
    ) -> (Vec<S>, Vec<Trouble>) {
        let states: Vec<_> = (0..rayon::current_num_threads()).map(|_| Mutex::new(new_state())).collect();
        let troubles = Mutex::new(Vec::new());
        let bit = self.streamed_bit(kind);
        progress::begin(self.streamed.iter().filter(|kinds| **kinds & bit != 0).count());
        let holding = self.files.par_iter().zip(&self.streamed).filter(|(_, kinds)| **kinds & bit != 0);
        holding.for_each(|(file, _)| {
            let read = each_batch(file, |batch| {
                let mut state = lock(&states[rayon::current_thread_index().unwrap_or(0) % states.len()]);
                let mut found = Vec::new();
                for chunk in batch.chunks() {
                    let objects = match chunk.sniff("kind") {
                        Some(sniffed) if sniffed == kind => self.objects(file, &chunk, &mut found),
                        // The first pass has parsed it, and reported its troubles.
                        sniffed if sniffed.is_none_or(is_list) => self.objects(file, &chunk, &mut Vec::new()),
                        _ => continue,
                    };
                    objects.into_iter().filter(|object| object.kind() == kind).for_each(|it| visit(&mut state, it));
                }
                if !found.is_empty() {
                    lock(&troubles).extend(found);
                }
            });
            if let Err(trouble) = read {
                lock(&troubles).push(trouble);
            }
        });
        (states.into_iter().map(unlock).collect(), unlock(troubles))
    }

    /// All objects of a streamed kind that `wanted` picks, in the order of their files' names.
    pub fn collect(&self, kind: &str, wanted: impl Fn(&Document) -> bool + Sync) -> (Vec<Document>, Vec<Trouble>) {
        let (parts, troubles) = self.stream(kind, Vec::new, |kept, object| kept.extend(Some(object).filter(&wanted)));
        let mut documents: Vec<Document> = parts.into_iter().flatten().collect();
        documents.sort_by_key(|it| (it.source.file.clone(), it.source.first_line, it.root.span));
        (documents, troubles)
    }

    fn streamed_bit(&self, kind: &str) -> u8 {
        self.kinds.streamed.iter().position(|streamed| *streamed == kind).map_or(0, |index| 1 << index)
    }

    fn survey(&self, file: &File) -> Survey {
        let survey = Mutex::new(Survey::default());
        let read = each_batch(file, |batch| {
            let mut part = Survey::default();
            batch.chunks().for_each(|chunk| self.survey_chunk(file, &chunk, &mut part));
            let mut survey = lock(&survey);
            survey.documents.extend(part.documents);
            survey.troubles.extend(part.troubles);
            survey.comments.extend(part.comments);
            survey.streamed |= part.streamed;
            survey.holds_known_kind |= part.holds_known_kind;
            survey.templated = survey.templated.take().into_iter().chain(part.templated).min_by_key(|(_, at)| at.line);
        });
        let mut survey = unlock(survey);
        if let Some((tool, location)) = survey.templated.take() {
            return survey.skipped(if tool == Templating::Helm {
                Trouble::Helm(location)
            } else {
                Trouble::Ytt(location)
            });
        }
        survey.documents.sort_by_key(|document| document.source.first_line);
        survey.troubles.extend(read.err());
        survey
    }

    fn survey_chunk(&self, file: &File, chunk: &Chunk, survey: &mut Survey) {
        let sniffed = chunk.sniff("kind").filter(|kind| !is_list(kind));
        let streamed = sniffed.map_or(0, |kind| self.streamed_bit(kind));
        if streamed == 0 && sniffed.is_some_and(|kind| !(self.kinds.kept)(kind)) {
            return;
        }
        survey.comments.extend(comments::find(&file.name, chunk));
        let ours = self.is_ours(chunk);
        survey.holds_known_kind |= ours;
        // The head of a template often stands before its first `---`, where it has no kind.
        if survey.templated.is_none()
            && (ours || !chunk.mentions_kind())
            && let Some((tool, offset)) = templated::recognise(chunk.bytes, file.path())
        {
            let source = Source::new(file.name.clone(), chunk.first_line, String::from_utf8_lossy(chunk.bytes).into());
            survey.templated = Some((tool, source.locate(Span::new(offset, offset + 2))));
        }
        survey.streamed |= streamed;
        if streamed != 0 || survey.templated.is_some() {
            return;
        }
        for object in self.objects(file, chunk, &mut survey.troubles) {
            survey.streamed |= self.streamed_bit(object.kind());
            if (self.kinds.kept)(object.kind()) {
                survey.documents.push(object);
            }
        }
    }

    /// Whether a document, which may not parse, holds a kind that is ours to report.
    fn is_ours(&self, chunk: &Chunk) -> bool {
        if let (Some(kind), Some(api_version)) = (chunk.sniff("kind"), chunk.sniff("apiVersion"))
            && !is_list(kind)
        {
            return (self.kinds.reported)(kind, api_version);
        }
        let values_of = |key: &'static str| {
            memchr::memmem::find_iter(chunk.bytes, key).filter_map(move |start| {
                let rest = &chunk.bytes[start + key.len()..];
                let mut words = rest.split(|byte| b"\"' \t:,}\r\n".contains(byte)).take(8);
                words.find(|word| !word.is_empty()).and_then(|word| std::str::from_utf8(word).ok())
            })
        };
        let mut versions: Vec<&str> = values_of("apiVersion").collect();
        versions.sort_unstable();
        versions.dedup();
        versions.truncate(64);
        values_of("kind").any(|kind| versions.iter().any(|version| (self.kinds.reported)(kind, version)))
    }

    /// The objects of one document: itself, or the items of a list.
    fn objects(&self, file: &File, chunk: &Chunk, troubles: &mut Vec<Trouble>) -> Vec<Document> {
        if !chunk.mentions_kind() {
            return Vec::new();
        }
        let (text, invalid) = match std::str::from_utf8(chunk.bytes) {
            Ok(text) => (text.to_owned(), None),
            Err(error) => (String::from_utf8_lossy(chunk.bytes).into_owned(), Some(error.valid_up_to())),
        };
        let verbatim = || chunk.sniff("kind").is_some_and(|kind| self.kinds.verbatim.contains(&kind));
        let source = Arc::new(match self.substitutions.as_ref().filter(|_| invalid.is_none() && !verbatim()) {
            None => Source::new(file.name.clone(), chunk.first_line, text),
            Some(substitutions) => {
                let (text, rewrite) = substitutions.apply(text);
                Source::new(file.name.clone(), chunk.first_line, text).rewritten(rewrite)
            }
        });
        let unfit = invalid.map(|offset| (offset, "this byte is not UTF-8; save the file as UTF-8")).or_else(|| {
            // kubectl, too, sees only the first document of such a file.
            let mut returns = memchr::memchr_iter(b'\r', source.text.as_bytes());
            let offset = returns.find(|offset| source.text[offset + 1..].starts_with("---"))?;
            Some((offset, "a line ends in CR alone; save the file with LF or CRLF"))
        });
        let parsed = match unfit {
            None => yaml::parse(&source.text),
            Some((offset, cause)) => {
                Err(yaml::SyntaxError { span: Span::new(offset, offset + 3), message: cause.to_owned() })
            }
        };
        let mut objects = Vec::new();
        match parsed {
            Ok(parsed) => {
                if !parsed.duplicates.is_empty() && self.is_ours(chunk) {
                    troubles.extend(parsed.duplicates.iter().map(|&(lost, kept)| Trouble::DuplicateKey {
                        lost: source.locate(lost),
                        kept: source.locate(kept),
                    }));
                }
                unpack(parsed.root, &mut |root| objects.push(Document { source: source.clone(), root }));
            }
            Err(error) if self.is_ours(chunk) => {
                troubles.push(Trouble::Broken { location: source.locate(error.span), message: error.message });
            }
            Err(_) => {}
        }
        objects
    }
}

fn is_list(kind: &str) -> bool {
    kind.ends_with("List")
}

fn unpack(node: Node, found: &mut dyn FnMut(Node)) {
    let holds_items = node.str_at(&["kind"]).is_some_and(is_list);
    match node.content {
        Content::List(items) => items.into_iter().for_each(|item| unpack(item, found)),
        Content::Map(entries) if holds_items => {
            entries.into_iter().filter(|entry| entry.key == "items").for_each(|entry| unpack(entry.value, found));
        }
        Content::Map(_) => found(node),
        Content::Scalar(_) => {}
    }
}

fn each_batch(file: &File, visit: impl Fn(Batch) + Sync) -> Result<(), Trouble> {
    let visited = Batches::open(file).and_then(|mut batches| {
        let length = batches.length;
        let counted = |batch: Batch| {
            let size = batch.size();
            visit(batch);
            progress::advance(size, length);
        };
        match batches.is_single() {
            true => batches.try_for_each(|batch| batch.map(counted)),
            false => batches.par_bridge().try_for_each(|batch| batch.map(counted)),
        }
    });
    visited.map_err(|error| Trouble::Unreadable(files::cannot_read(&file.name, &error)))
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn unlock<T>(mutex: Mutex<T>) -> T {
    mutex.into_inner().unwrap_or_else(PoisonError::into_inner)
}
