//! Tells from the text of its files whether a build can produce a kind that we check. Most charts
//! and kustomizations of a repository cannot, and are never built.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use rayon::iter::{IntoParallelIterator, ParallelIterator};

use crate::input::build::{Part, Role};
use crate::input::file::File;
use crate::input::kinds::Kinds;
use crate::input::reading::{decoded, read_limited};
use crate::input::snapshot::is_manifest;
use crate::input::split::{self, Chunk};
use crate::limits;

/// How deep archives within archives are opened.
const MAX_ARCHIVE_DEPTH: usize = 4;
/// A chart can read any of its files, but a larger one is not searched unless it is a manifest.
const MAX_DATA_BYTES: u64 = 1 << 20;

/// What the parts of the planned builds hold, by their real paths.
pub struct Relevance(HashMap<PathBuf, Mentions>);

/// What the text of one part mentions.
#[derive(Default)]
struct Mentions {
    has_supported_kind: bool,
    /// How many of its objects would count as checked.
    objects: usize,
    /// The text of a template that reads other files of its chart.
    file_reader: Option<String>,
}

impl Relevance {
    pub fn scan(kinds: &Kinds, mut parts: Vec<&Part>) -> Relevance {
        parts.sort_by_key(|part| (part.real_path(), part.role == Role::Data));
        parts.dedup_by_key(|part| part.real_path());
        let (data, others): (Vec<&Part>, Vec<&Part>) =
            parts.into_iter().partition(|part| part.role == Role::Data);

        let scan_all = |parts: Vec<&Part>| -> Vec<(PathBuf, Mentions)> {
            let scan = |part: &Part| (part.real_path().to_owned(), Mentions::of(kinds, part));
            parts.into_par_iter().map(scan).collect()
        };
        let mut scanned: HashMap<PathBuf, Mentions> = scan_all(others).into_iter().collect();
        if scanned
            .values()
            .any(|mentions| mentions.file_reader.is_some())
        {
            scanned.extend(scan_all(data));
        }
        Relevance(scanned)
    }

    pub fn has_supported_kind(&self, part: &Part) -> bool {
        let mentions = self.0.get(part.real_path());
        mentions.is_some_and(|mentions| mentions.has_supported_kind)
    }

    pub fn is_relevant(&self, parts: &[&Part]) -> bool {
        let is_source = |part: &&Part| part.role != Role::Data && self.has_supported_kind(part);
        parts.iter().any(is_source) || !self.read_by_templates(parts).is_empty()
    }

    /// How many objects are not checked if a build of these parts fails.
    pub fn count_objects(&self, parts: &[Part]) -> usize {
        let mut whole_objects = 0;
        let mut has_trace = false;
        for part in parts {
            let objects = self.0.get(part.real_path()).map_or(0, |own| own.objects);
            match part.role {
                Role::Resource | Role::Template | Role::Archive => whole_objects += objects,
                // A patch of a Cluster shows that there is one, perhaps in a remote base.
                Role::Patch | Role::Configuration | Role::Data => has_trace |= objects > 0,
            }
        }
        whole_objects.max(usize::from(has_trace))
    }

    /// The parts that must not be read by themselves, because the build takes their place.
    pub fn replaced_parts<'a>(&self, parts: &'a [Part], output: Option<&File>) -> Vec<&'a Part> {
        let all: Vec<&Part> = parts.iter().collect();
        let mut replaced = self.read_by_templates(&all);
        if !replaced.is_empty() {
            // A chart may deploy such a file, or only copy its text into a ConfigMap.
            let output = output.and_then(|file| file.read_text().ok());
            let output = output.unwrap_or_default();
            replaced.retain(|part| is_deployed(part, &output));
        }
        replaced.extend(parts.iter().filter(|part| part.role != Role::Data));
        replaced
    }

    /// The data files with a supported kind that a template may read through `.Files`.
    fn read_by_templates<'a>(&self, parts: &[&'a Part]) -> Vec<&'a Part> {
        let readers: Vec<&str> = parts
            .iter()
            .filter_map(|part| self.0.get(part.real_path())?.file_reader.as_deref())
            .collect();
        let is_named = |part: &Part| {
            // A glob or a computed path still names a directory on the way to the file.
            let names = Path::new(&*part.file.name).iter().rev().take(3);
            names.map(|name| name.to_string_lossy()).any(|name| {
                let spellings = [
                    format!("{name}\""),
                    format!("\"{name}/"),
                    format!("/{name}/"),
                ];
                let is_in = |reader: &&str| spellings.iter().any(|text| reader.contains(text));
                readers.iter().any(is_in)
            })
        };

        let mut read = parts.to_vec();
        read.retain(|part| {
            part.role == Role::Data && self.has_supported_kind(part) && is_named(part)
        });
        read
    }
}

/// Whether the output of a build has an object of a file as a document of its own.
fn is_deployed(part: &Part, output: &str) -> bool {
    let text = part.file.read_text().unwrap_or_default();
    let built: Vec<Chunk> = split::chunks(output.as_bytes(), 1).collect();
    split::chunks(text.as_bytes(), 1).any(|written| {
        let name = written.words_after("name").next().unwrap_or_default();
        let is_same = |built: &Chunk| {
            let has_name = name.contains('{') || built.mentions(name);
            built.sniff("kind") == written.sniff("kind") && has_name
        };
        written.sniff("kind").is_some() && built.iter().any(is_same)
    })
}

impl Mentions {
    fn of(kinds: &Kinds, part: &Part) -> Mentions {
        let mut mentions = Mentions::default();
        let is_large = part.file.length().is_ok_and(|bytes| bytes > MAX_DATA_BYTES);
        if part.role == Role::Data && is_large && !is_manifest(part.real_path()) {
            return mentions;
        }
        // A file that cannot be read fails its build, if anything else makes that relevant.
        let Ok(mut reader) = part.file.open() else {
            return mentions;
        };
        if part.role == Role::Archive {
            let mut bytes_left = limits::FILE_BYTES;
            mentions.add_archive(kinds, &mut reader, 0, &mut bytes_left);
            return mentions;
        }

        let bytes = read_limited(decoded(reader)).unwrap_or_default();
        mentions.add_text(kinds, &bytes);
        if part.role == Role::Template && memchr::memmem::find(&bytes, b".Files").is_some() {
            mentions.file_reader = Some(String::from_utf8_lossy(&bytes).into_owned());
        }
        mentions
    }

    fn add_text(&mut self, kinds: &Kinds, bytes: &[u8]) {
        for chunk in split::chunks(bytes, 1) {
            let named = kinds.named_in(&chunk);
            self.has_supported_kind |= !named.is_empty();
            self.objects += kinds.count_checked(&named);
        }
    }

    /// `bytes_left` bounds what is unpacked, since a small archive can hold a huge file.
    fn add_archive(
        &mut self,
        kinds: &Kinds,
        reader: &mut dyn Read,
        depth: usize,
        bytes_left: &mut u64,
    ) {
        let mut archive = tar::Archive::new(GzDecoder::new(reader).take(*bytes_left));
        let Ok(entries) = archive.entries() else {
            return;
        };
        for mut entry in entries.map_while(Result::ok) {
            let Some(left) = bytes_left.checked_sub(entry.size()) else {
                return;
            };
            *bytes_left = left;

            let path = entry.path_bytes().into_owned();
            if path.ends_with(b".tgz") {
                if depth < MAX_ARCHIVE_DEPTH {
                    self.add_archive(kinds, &mut entry, depth + 1, bytes_left);
                }
            } else if !path.ends_with(b".md") {
                self.add_text(kinds, &read_limited(entry).unwrap_or_default());
            }
        }
    }
}
