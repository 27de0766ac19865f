//! Works out the two sides of `diff --base`: a git revision and the work tree.

use std::path::{Path, PathBuf};

use super::Console;
use crate::error::{Error, Result};
use crate::input::{Input, Snapshot, git};

/// The two snapshots. Both name their files from the top of the repository.
pub struct Comparison {
    pub revision: Snapshot,
    pub work_tree: Snapshot,
    /// What to compare, from the top of the repository.
    paths: Vec<PathBuf>,
}

impl Comparison {
    pub fn new(revision: &str, paths: &[PathBuf], console: &mut Console) -> Result<Comparison> {
        let here = [PathBuf::from(".")];
        let paths = if paths.is_empty() { &here } else { paths };
        // A path that has been deleted still has a directory around it.
        let disk = Snapshot::work_tree();
        let real_paths: Vec<PathBuf> = paths
            .iter()
            .map(|path| disk.real_path_of_new(path))
            .collect();

        let first = &real_paths[0];
        let top = first.ancestors().find_map(git::top_of);
        let top = top.ok_or_else(|| not_in_repository(first))?;
        let commit = merge_base(&top, revision, console)?;
        let mut comparison = Comparison {
            revision: Snapshot::revision(&top, &commit).map_err(|cause| {
                Error::input(format!("cannot read the revision `{revision}`: {cause}"))
            })?,
            work_tree: Snapshot::work_tree_in(&top),
            paths: Vec::new(),
        };

        for real in &real_paths {
            let path = real
                .strip_prefix(&top)
                .map_err(|_| not_in_repository(real))?;
            if !comparison.revision.exists(path) && !comparison.work_tree.exists(path) {
                return Err(Error::input(format!(
                    "{} is neither in the work tree nor in `{revision}`",
                    path.display()
                )));
            }
            comparison.paths.push(path.to_owned());
        }
        Ok(comparison)
    }

    /// The paths that one of the two snapshots has.
    pub fn inputs_in(&self, snapshot: &Snapshot) -> Vec<Input> {
        let present = self.paths.iter().filter(|path| snapshot.exists(path));
        present.cloned().map(Input::Path).collect()
    }
}

fn not_in_repository(path: &Path) -> Error {
    Error::input(format!(
        "`--base` needs a git repository, but {} is outside it",
        path.display()
    ))
}

/// The commit at which `HEAD` branched off a revision. What that branch has gained since then is
/// not part of the change.
fn merge_base(top: &Path, revision: &str, console: &mut Console) -> Result<String> {
    let name = format!("{revision}^{{commit}}");
    let arguments = [
        "rev-parse",
        "--verify",
        "--quiet",
        "--end-of-options",
        &name,
    ];
    let Ok(commit) = git::ask(top, &arguments) else {
        return Err(unknown_revision(top, revision));
    };

    if let Ok(merge_base) = git::ask(top, &["merge-base", &commit, "HEAD"]) {
        return Ok(merge_base);
    }
    console.note_once(&format!(
        "this clone has no common ancestor of `{revision}` and `HEAD`, so the work tree is \
         compared with `{revision}` itself"
    ));
    Ok(commit)
}

fn unknown_revision(top: &Path, revision: &str) -> Error {
    let message = match git::ask(top, &["rev-parse", "--is-shallow-repository"]) {
        Ok(answer) if answer == "true" => format!(
            "this shallow clone lacks the revision `{revision}`; fetch it, or check out with \
             `fetch-depth: 0`"
        ),
        Ok(_) => format!("git revision `{revision}` was not found"),
        Err(error) => error.to_string(),
    };
    Error::input(message)
}
