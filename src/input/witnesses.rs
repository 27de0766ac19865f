//! Passes over the Clusters that `check --witnesses` wrote. Each is made to fail, so a later run would report it.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::Input;
use super::files::File;

/// The first line of each.
pub const HEADING: &str = "# A Cluster that proves this finding of varscope:\n";

/// The positions of the witnesses that are not named, either one by one or as a folder that holds nothing else.
pub fn unnamed(inputs: &[Input], files: &[File], is_witness: impl Fn(usize) -> bool) -> Vec<usize> {
    let (witnesses, others): (Vec<usize>, Vec<usize>) =
        (0..files.len()).partition(|&position| is_witness(position));
    if witnesses.is_empty() {
        return witnesses;
    }
    let named: FxHashSet<&Path> = inputs
        .iter()
        .filter_map(|it| {
            if let Input::Path(path) = it {
                Some(&**path)
            } else {
                None
            }
        })
        .collect();
    let mixed: FxHashSet<&Path> = others
        .iter()
        .flat_map(|&position| files[position].path().ancestors())
        .collect();
    let is_named = |file: &File| {
        let folder = file
            .path()
            .parent()
            .filter(|folder| !mixed.contains(folder));
        !file.is_on_disk()
            || named.contains(file.path())
            || folder.is_some_and(|folder| named.contains(folder))
    };
    witnesses
        .into_iter()
        .filter(|&position| !is_named(&files[position]))
        .collect()
}
