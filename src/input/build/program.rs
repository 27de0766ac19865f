//! Runs kustomize and helm with nothing to reach for: no plugins, no credentials, and no other program on their path.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use crate::input::files;
use crate::interrupt::Shield;
use crate::limits;

type Output = Result<Arc<[u8]>, String>;

pub fn kustomize<'a>(folder: &Path, parts: impl Iterator<Item = &'a Path>) -> Output {
    let (program, verb) = match (on_path("kustomize"), on_path("kubectl")) {
        (Some(program), _) => (program, "build"),
        (_, Some(program)) => (program, "kustomize"),
        _ => return Err("neither `kustomize` nor `kubectl` is on the PATH".to_owned()),
    };
    // Each file that it names is known to be in the repository.
    remembered(
        program,
        vec![
            verb.into(),
            "--load-restrictor=LoadRestrictionsNone".into(),
            folder.into(),
        ],
        parts,
    )
}

pub fn helm<'a>(
    folder: &Path,
    values: &[PathBuf],
    parts: impl Iterator<Item = &'a Path>,
) -> Output {
    let program = on_path("helm").ok_or("`helm` is not on the PATH")?;
    // A chart's schema may refer to a URL, which helm would fetch.
    let mut arguments: Vec<OsString> = vec![
        "template".into(),
        "--skip-schema-validation".into(),
        folder.into(),
    ];
    arguments.extend(
        values
            .iter()
            .flat_map(|path| ["--values".into(), path.into()]),
    );
    remembered(program, arguments, parts)
}

/// A relative folder on the path would let the repository choose the program.
fn on_path(name: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    let name = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&folders)
        .map(|folder| folder.join(&name))
        .find(|path| path.is_absolute() && path.is_file())
}

/// An editor asks again on each change, and few of its builds have changed.
fn remembered<'a>(
    program: PathBuf,
    arguments: Vec<OsString>,
    parts: impl Iterator<Item = &'a Path>,
) -> Output {
    type Stamps = Vec<Option<SystemTime>>;
    static DONE: Mutex<BTreeMap<Vec<OsString>, (Stamps, Output)>> = Mutex::new(BTreeMap::new());
    let done = || DONE.lock().unwrap_or_else(PoisonError::into_inner);
    let stamps: Stamps = parts
        .map(|path| path.metadata().and_then(|it| it.modified()).ok())
        .collect();
    if let Some((_, output)) = done().get(&arguments).filter(|(known, _)| *known == stamps) {
        return output.clone();
    }
    let output = run(&program, &arguments).map_err(|error| error.to_string());
    done().insert(arguments, (stamps, output.clone()));
    output
}

fn run(program: &Path, arguments: &[OsString]) -> io::Result<Arc<[u8]>> {
    let (shield, home) = (Shield::raise()?, tempfile::tempdir()?);
    let (mut out, mut err) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let mut command = Command::new(program);
    command
        .args(arguments)
        .current_dir(home.path())
        .env_clear()
        .env("HOME", home.path())
        .env("PATH", home.path());
    let mut child = command
        .stdin(Stdio::null())
        .stdout(out.try_clone()?)
        .stderr(err.try_clone()?)
        .spawn()?;
    let (name, start) = (
        program.file_name().unwrap_or_default().display(),
        Instant::now(),
    );
    let status = loop {
        let ended = child.try_wait()?;
        let cause = match ended {
            _ if out.metadata()?.len() + err.metadata()?.len() > limits::BUILD_BYTES => {
                format!("writes more than {} MiB", limits::BUILD_BYTES >> 20)
            }
            Some(status) => break status,
            None if start.elapsed() > limits::BUILD_TIME || shield.is_interrupted() => {
                format!("takes more than {} seconds", limits::BUILD_TIME.as_secs())
            }
            None => {
                std::thread::sleep(Duration::from_millis(2));
                continue;
            }
        };
        let _ = child.kill().and_then(|()| child.wait());
        return Err(io::Error::other(format!("`{name}` {cause}")));
    };
    out.rewind().and(err.rewind())?;
    if status.success() {
        return Ok(files::read_limited(out)?.into());
    }
    let complaint = String::from_utf8_lossy(&files::read_limited(err)?).into_owned();
    let line = complaint
        .lines()
        .find(|line| line.to_lowercase().starts_with("error"))
        .or(complaint.lines().next())
        .unwrap_or_default();
    Err(io::Error::other(format!(
        "`{name}` fails: {}",
        &line[..line.floor_char_boundary(400)]
    )))
}
