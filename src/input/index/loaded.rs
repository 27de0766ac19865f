//! What is known about the inputs after the first pass.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::building::BuildRecord;
use super::reader::ObjectReader;
use super::scan::FileSummary;
use crate::finding::Secrets;
use crate::input::comments::Comment;
use crate::input::document::Document;
use crate::input::file::File;
use crate::input::kinds::Kinds;
use crate::input::load_error::LoadError;
use crate::input::substitute::Substitutions;
use crate::value::TextMode;

/// The inputs of one run: the definitions among them, and the means to stream the other objects.
pub struct Index {
    /// The objects of the kept kinds, in the order of their files' names.
    pub documents: Vec<Document>,
    pub load_errors: Vec<LoadError>,
    /// Sentences for stderr about what was skipped without harm.
    pub remarks: Vec<String>,
    /// The comments that start with `varscope:`, in documents of any kind.
    pub comments: Vec<Comment>,
    /// The real paths of the files that are read only through a build.
    pub built_from: BTreeSet<PathBuf>,
    pub builds: Vec<BuildRecord>,
    /// The real paths of the directories among the inputs.
    pub directories: Vec<PathBuf>,
    /// The secret values in these inputs. It grows as objects are read and rendered.
    pub secrets: Secrets,
    /// The files of `varscope test`, which have no objects.
    pub test_files: Vec<File>,
    pub(super) files: Vec<File>,
    /// One summary for each of `files`.
    pub(super) summaries: Vec<FileSummary>,
    pub(super) kinds: Kinds,
    pub(super) substitutions: Option<Substitutions>,
    pub(super) text_mode: TextMode,
    pub(super) has_addresses: bool,
}

impl Index {
    /// Returns the files and the outputs of builds, in the order of their names.
    pub fn files(&self) -> &[File] {
        &self.files
    }

    pub fn file(&self, name: &str) -> Option<&File> {
        let position = self.files.binary_search_by(|file| (*file.name).cmp(name));
        self.files.get(position.ok()?)
    }

    /// Whether any file has an object of a streamed kind.
    pub fn streams(&self, kind: &str) -> bool {
        let bit = self.kinds.streamed_bit(kind);
        let mut summaries = self.summaries.iter();
        summaries.any(|summary| summary.streamed & bit != 0)
    }

    pub(super) fn reader(&self) -> ObjectReader<'_> {
        ObjectReader {
            kinds: &self.kinds,
            substitutions: self.substitutions.as_ref(),
            text_mode: self.text_mode,
            secrets: &self.secrets,
            has_addresses: self.has_addresses,
        }
    }
}
