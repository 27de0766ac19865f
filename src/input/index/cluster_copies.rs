//! Makes one Cluster of a Cluster that several builds produce.
//!
//! Two Clusters are copies if they are equal, and if so are their classes and templates. Overlays
//! that change only the class of a Cluster still give several Clusters to check.

use std::collections::HashSet;

use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use sha2::{Digest, Sha256};

use super::reader::{Depth, ObjectReader};
use super::real_paths::RealPaths;
use super::scan::ScannedFile;
use crate::input::document::Document;
use crate::input::lookup::Lookup;
use crate::input::split;

type Fingerprint = [u8; 32];

/// The fingerprints of the classes, by their names.
type Classes = Lookup<String, Fingerprint>;

/// Marks each copy as skipped. `also_plain` has the files that go into a build and are also
/// deployed as they are.
pub fn skip_copies(reader: ObjectReader, files: &mut [ScannedFile], also_plain: &RealPaths) {
    let bit = reader.kinds.streamed_bit(reader.kinds.classes.instance);
    let mut positions = Vec::new();
    for (position, ScannedFile { file, summary, .. }) in files.iter().enumerate() {
        if summary.streamed & bit != 0 && (file.is_built() || also_plain.contains(file)) {
            positions.push(position);
        }
    }
    if positions.len() < 2 {
        return;
    }
    // A file wins over an output, because its findings can be fixed in place.
    positions.sort_by_key(|&at| (files[at].file.is_built(), files[at].file.name.clone()));

    let classes = class_fingerprints(reader, files);
    let clusters: Vec<Vec<(u32, Fingerprint)>> = positions
        .par_iter()
        .map(|&position| clusters_of(reader, &files[position], &classes))
        .collect();

    let mut seen: HashSet<Fingerprint> = HashSet::new();
    for (position, in_file) in positions.into_iter().zip(clusters) {
        let skipped_lines = &mut files[position].summary.skipped_lines;
        for (line, fingerprint) in &in_file {
            if seen.contains(fingerprint) {
                skipped_lines.push(*line);
            }
        }
        skipped_lines.sort_unstable();
        seen.extend(in_file.into_iter().map(|(_, fingerprint)| fingerprint));
    }
}

fn class_fingerprints(reader: ObjectReader, files: &[ScannedFile]) -> Classes {
    let mut entries = Vec::new();
    for file in files {
        let is_class = |document: &&Document| document.kind() == reader.kinds.classes.class;
        if !file.documents().iter().any(|document| is_class(&document)) {
            continue;
        }

        // A build puts a class and its templates into one file.
        let mut hasher = Sha256::new();
        for document in file.documents() {
            hasher.update(document.root.to_value().to_string());
        }
        let fingerprint: Fingerprint = hasher.finalize().into();
        for class in file.documents().iter().filter(is_class) {
            entries.push((class.name().to_owned(), class, fingerprint));
        }
    }
    Lookup::new(entries, |own| data_encoding::HEXLOWER.encode(own).into())
}

/// The first line and the fingerprint of each Cluster that is a document of its own.
fn clusters_of(
    reader: ObjectReader,
    scanned: &ScannedFile,
    classes: &Classes,
) -> Vec<(u32, Fingerprint)> {
    let kinds = &reader.kinds.classes;
    let text = scanned.file.read_text().unwrap_or_default();
    let mut clusters = Vec::new();
    for chunk in split::chunks(text.as_bytes(), 1) {
        if chunk.sniff("kind") != Some(kinds.instance) {
            continue;
        }
        for cluster in reader.objects(&scanned.file, &chunk, Depth::Whole, &mut Vec::new()) {
            let mut hasher = Sha256::new();
            hasher.update(cluster.root.to_value().to_string());
            let class_name = (kinds.class_name_of)(&cluster).unwrap_or_default();
            for class in classes.find(class_name, None, &cluster) {
                hasher.update(class);
            }
            clusters.push((chunk.first_line, hasher.finalize().into()));
        }
    }
    clusters
}
