//! Asks git about a repository.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// git as it may be run in a stranger's checkout: the repository's settings start no program and fetch nothing.
pub fn command(folder: &Path) -> Command {
    let mut command = Command::new("git");
    // In a container of CI the checkout often belongs to another user, and git would refuse it.
    for setting in [
        "core.fsmonitor=false",
        "protocol.allow=never",
        "safe.bareRepository=explicit",
        "safe.directory=*",
    ] {
        command.args(["-c", setting]);
    }
    command
        .current_dir(folder)
        .env("GIT_NO_LAZY_FETCH", "1")
        .env("GIT_OPTIONAL_LOCKS", "0")
        .stdin(Stdio::null());
    // A hook sets these for its own repository, which need not be the one at `folder`.
    command
        .env_remove("GIT_DIR")
        .env_remove("GIT_WORK_TREE")
        .env_remove("GIT_INDEX_FILE");
    command
}

/// What git prints, or else the first line of its complaint.
pub fn output(command: &mut Command) -> Result<Vec<u8>, String> {
    let output = command
        .output()
        .map_err(|error| format!("cannot run git: {error}"))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    Err(String::from_utf8_lossy(&output.stderr)
        .lines()
        .next()
        .unwrap_or("git failed")
        .to_owned())
}

/// The top of the repository that a folder is in.
pub fn top_of(folder: &Path) -> Option<PathBuf> {
    let real = std::fs::canonicalize(folder).ok()?;
    real.ancestors()
        .find(|above| above.join(".git").exists())
        .map(Path::to_owned)
}

/// The files below a folder that git tracks although a `.gitignore` names them.
pub fn tracked_but_ignored(folder: &Path) -> Result<Vec<PathBuf>, String> {
    let arguments = [
        "ls-files",
        "-z",
        "--cached",
        "--ignored",
        "--exclude-per-directory=.gitignore",
    ];
    let listed = output(command(folder).args(arguments))?;
    let names = listed
        .split(|byte| *byte == 0)
        .filter(|name| !name.is_empty());
    Ok(names
        .map(|name| folder.join(&*String::from_utf8_lossy(name)))
        .collect())
}
