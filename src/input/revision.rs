//! Copies files of a git revision into a temporary folder. Neither the work tree nor the repository is touched.

use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::path::{Component, Path, PathBuf};
use std::process::Stdio;

use super::{files, git};
use crate::error::{Error, Result};
use crate::interrupt::Shield;

/// Of a file that is no manifest, and that a build might read.
const LARGEST_OTHER_FILE: u64 = 1 << 20;

pub struct Checkout {
    pub folder: tempfile::TempDir,
    /// Dropped after the folder, so that Ctrl-C leaves nothing behind.
    _shield: Shield,
}

struct Blob {
    is_link: bool,
    id: String,
    size: u64,
    path: PathBuf,
}

/// `paths` start from `top`, the top of the repository.
pub fn check_out(top: &Path, revision: &str, paths: &[PathBuf]) -> Result<Checkout> {
    let run = |arguments: &[&str]| git::output(git::command(top).args(arguments));
    let Ok(commit) = run(&[
        "rev-parse",
        "--verify",
        "--quiet",
        "--end-of-options",
        &format!("{revision}^{{commit}}"),
    ]) else {
        let shallow = run(&["rev-parse", "--is-shallow-repository"]).map_err(Error::input)?;
        return Err(Error::input(match shallow.starts_with(b"true") {
            true => format!(
                "this shallow clone lacks the revision `{revision}`; fetch it, or check out with `fetch-depth: 0`"
            ),
            false => format!("git knows no revision `{revision}`"),
        }));
    };
    let failed = |cause: &dyn std::fmt::Display| {
        Error::input(format!("cannot read the revision `{revision}`: {cause}"))
    };
    let listing = run(&[
        "ls-tree",
        "-r",
        "-z",
        "--long",
        String::from_utf8_lossy(&commit).trim(),
    ])
    .map_err(|it| failed(&it))?;
    let mut blobs: Vec<Blob> = listing
        .split(|byte| *byte == 0)
        .filter_map(|line| blob(&String::from_utf8_lossy(line)))
        .collect();
    let is_named = |blob: &Blob| paths.iter().any(|path| blob.path.starts_with(path));
    // A build or a link may lead anywhere in the repository.
    let leads_away = blobs
        .iter()
        .any(|blob| is_named(blob) && (blob.is_link || super::build::is_head(&blob.path)));
    let is_wanted = |blob: &Blob| match files::is_manifest(&blob.path) {
        true => leads_away || is_named(blob),
        false => {
            leads_away && blob.size <= LARGEST_OTHER_FILE && !blob.path.ends_with(".gitignore")
        }
    };
    blobs.retain(is_wanted);
    // Links come last, so that no file is written through one.
    blobs.sort_by_key(|blob| blob.is_link);
    copy(top, &blobs).map_err(|error| failed(&error))
}

fn blob(line: &str) -> Option<Blob> {
    let (head, path) = line.split_once('\t')?;
    let [mode, "blob", id, size] = head.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    let is_plain = Path::new(path)
        .components()
        .all(|part| matches!(part, Component::Normal(name) if name != ".git"));
    is_plain.then(|| Blob {
        is_link: mode == "120000",
        id: id.to_owned(),
        size: size.parse().unwrap_or(0),
        path: path.into(),
    })
}

fn copy(top: &Path, blobs: &[Blob]) -> std::io::Result<Checkout> {
    let checkout = Checkout {
        _shield: Shield::raise()?,
        folder: tempfile::Builder::new().prefix("varscope-").tempdir()?,
    };
    let mut ids = tempfile::tempfile()?;
    ids.write_all(
        blobs
            .iter()
            .flat_map(|blob| [&blob.id, "\n"])
            .collect::<String>()
            .as_bytes(),
    )?;
    ids.rewind()?;
    let mut child = git::command(top)
        .args(["cat-file", "--batch"])
        .stdin(ids)
        .stdout(Stdio::piped())
        .spawn()?;
    let mut contents = BufReader::new(child.stdout.take().ok_or(std::io::ErrorKind::BrokenPipe)?);
    let copied = blobs.iter().try_for_each(|blob| {
        let mut head = String::new();
        contents.read_line(&mut head)?;
        if !head.contains(" blob ") {
            return Err(std::io::Error::other(format!(
                "this partial clone lacks {}",
                blob.path.display()
            )));
        }
        let (target, bytes) = (
            checkout.folder.path().join(&blob.path),
            files::read_limited((&mut contents).take(blob.size))?,
        );
        contents.read_line(&mut head)?;
        let is_behind_link = target
            .ancestors()
            .take(blob.path.components().count())
            .any(Path::is_symlink);
        if !is_behind_link {
            std::fs::create_dir_all(target.parent().unwrap_or(&target))?;
            if blob.is_link {
                link(&String::from_utf8_lossy(&bytes), &target)
            } else {
                std::fs::write(target, bytes)
            }?;
        }
        Ok(())
    });
    drop(contents);
    child.wait()?;
    copied.map(|()| checkout)
}

#[cfg(unix)]
fn link(to: &str, at: &Path) -> std::io::Result<()> {
    std::os::unix::fs::symlink(to, at)
}

#[cfg(not(unix))]
fn link(_: &str, _: &Path) -> std::io::Result<()> {
    Ok(())
}
