//! Recognizes the Clusters that `check --witnesses` wrote.
//!
//! Each of them is made to fail, so a later run skips it unless the user asks for it by name.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::file::File;
use super::files::Input;

/// The first line of every witness file.
pub const HEADING: &str = "# A Cluster that proves this finding of varscope:\n";

/// Returns the positions in `files` of the witnesses that the user did not ask for.
///
/// To ask for a witness, the user names its file, or a directory that has only witnesses.
pub fn unnamed(inputs: &[Input], files: &[File], is_witness: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut witnesses: Vec<usize> = (0..files.len()).filter(|&at| is_witness(at)).collect();
    if witnesses.is_empty() {
        return witnesses;
    }

    let mut named: FxHashSet<&Path> = FxHashSet::default();
    for input in inputs {
        if let Input::Path(path) = input {
            named.insert(path);
        }
    }
    let mut has_other_files: FxHashSet<&Path> = FxHashSet::default();
    for (position, file) in files.iter().enumerate() {
        if !is_witness(position) {
            has_other_files.extend(file.path().ancestors());
        }
    }

    witnesses.retain(|&position| {
        let file = &files[position];
        let is_directory_named = file
            .path()
            .parent()
            .is_some_and(|parent| named.contains(parent) && !has_other_files.contains(parent));
        file.is_on_disk() && !named.contains(file.path()) && !is_directory_named
    });
    witnesses
}
