//! Asks git about a repository. Nothing here changes the repository or its work tree.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use crate::limits;
use crate::process::{self, Limits, ProcessError};

/// These settings make git safe to run in a stranger's checkout: it starts no program and fetches
/// nothing. In a CI container the checkout often belongs to another user, which git would refuse
/// without `safe.directory`.
const SETTINGS: [&str; 4] = [
    "core.fsmonitor=false",
    "protocol.allow=never",
    "safe.bareRepository=explicit",
    "safe.directory=*",
];

/// A hook sets these for its own repository, which need not be the one that is asked about.
const HOOK_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("git is not on the PATH")]
    NotInstalled,
    #[error("git {0}")]
    Process(#[from] ProcessError),
    #[error("{first_line}")]
    Failed { first_line: String },
}

/// Runs git in a directory, and returns what it prints.
pub fn run(directory: &Path, arguments: &[&str], input: Vec<u8>) -> Result<Vec<u8>, GitError> {
    let mut command = Command::new(process::find("git").ok_or(GitError::NotInstalled)?);
    for setting in SETTINGS {
        command.args(["-c", setting]);
    }
    for variable in HOOK_VARIABLES {
        command.env_remove(variable);
    }
    command
        .args(arguments)
        .current_dir(directory)
        .env("GIT_NO_LAZY_FETCH", "1")
        .env("GIT_OPTIONAL_LOCKS", "0");

    let limits = Limits {
        deadline: Instant::now() + limits::GIT_TIME,
        output_bytes: limits::GIT_BYTES,
        memory_bytes: None,
    };
    let output = process::run(command, input, limits)?;
    if !output.status.success() {
        let first_line = output.stderr.lines().next().unwrap_or("git failed");
        return Err(GitError::Failed {
            first_line: first_line.to_owned(),
        });
    }
    Ok(output.stdout)
}

/// Runs a git command that prints one line.
pub fn ask(directory: &Path, arguments: &[&str]) -> Result<String, GitError> {
    let output = run(directory, arguments, Vec::new())?;
    Ok(String::from_utf8_lossy(&output).trim().to_owned())
}

/// Whether a directory is the top of a repository or of a submodule.
pub fn is_top(directory: &Path) -> bool {
    directory.join(".git").exists()
}

/// The top of the repository that holds a directory.
pub fn top_of(directory: &Path) -> Option<PathBuf> {
    let real = std::fs::canonicalize(directory).ok()?;
    real.ancestors()
        .find(|above| is_top(above))
        .map(Path::to_owned)
}

/// The files below a directory that git tracks although a `.gitignore` names them.
pub fn tracked_but_ignored(directory: &Path) -> Result<Vec<PathBuf>, GitError> {
    let arguments = [
        "ls-files",
        "-z",
        "--cached",
        "--ignored",
        "--exclude-per-directory=.gitignore",
    ];
    let listing = run(directory, &arguments, Vec::new())?;
    Ok(String::from_utf8_lossy(&listing)
        .split_terminator('\0')
        .map(|name| directory.join(name))
        .collect())
}
