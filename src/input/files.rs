//! Finds the files that a command line names, and turns their bytes into text.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::folder;
use crate::limits;

/// Something to read.
#[derive(Clone, Debug)]
pub enum Input {
    /// A file, a folder, or `-` for standard input.
    Path(PathBuf),
    /// A file or a folder below `root`, whose files are named as from there. `home` is the work tree that `root` is, or
    /// is a copy of.
    Within {
        root: PathBuf,
        path: PathBuf,
        home: PathBuf,
    },
    Text {
        name: Arc<str>,
        text: Arc<str>,
    },
}

#[derive(Clone, Debug)]
pub struct File {
    /// The path as it was given.
    pub name: Arc<str>,
    pub origin: Origin,
}

/// Where the bytes of a file come from.
#[derive(Clone, Debug)]
pub enum Origin {
    /// With the path, if that differs from the name.
    Disk(Option<Box<Path>>),
    /// On disk below `root`, from where its name starts. `home` is the work tree that `root` is, or is a copy of.
    Within {
        path: Box<Path>,
        root: Arc<Path>,
        home: Arc<Path>,
    },
    Built(Arc<super::build::Built>),
    /// Standard input or another pipe, which can be read only once.
    Pipe(Arc<[u8]>),
    /// An editor's buffer, or a text from a user of the library.
    Text(Arc<[u8]>),
}

#[derive(Default)]
pub struct Found {
    pub files: Vec<File>,
    pub unreadable: Vec<String>,
    pub remarks: Vec<String>,
}

impl File {
    fn on_disk(path: &Path) -> File {
        File {
            name: path.to_string_lossy().into(),
            origin: Origin::Disk(path.to_str().is_none().then(|| path.into())),
        }
    }

    pub fn path(&self) -> &Path {
        if let Origin::Disk(Some(path)) | Origin::Within { path, .. } = &self.origin {
            path
        } else {
            Path::new(&*self.name)
        }
    }

    pub fn is_on_disk(&self) -> bool {
        matches!(self.origin, Origin::Disk(_) | Origin::Within { .. })
    }

    /// An editor's buffer has the full path of its file for a name. Other texts have none.
    pub fn has_path(&self) -> bool {
        self.is_on_disk() || (matches!(self.origin, Origin::Text(_)) && self.path().is_absolute())
    }

    /// The file at a path that starts from this one's folder.
    pub fn sibling(&self, relative: &str) -> File {
        let mut name = PathBuf::new();
        for part in Path::new(&*self.name).with_file_name(relative).components() {
            match part {
                Component::ParentDir if name.file_name().is_some() => drop(name.pop()),
                _ => name.push(part),
            }
        }
        let path = self.path().with_file_name(relative).into();
        let origin = match &self.origin {
            Origin::Within { root, home, .. } => Origin::Within {
                path,
                root: root.clone(),
                home: home.clone(),
            },
            _ => Origin::Disk(Some(path)),
        };
        File {
            name: name.to_string_lossy().into(),
            origin,
        }
    }

    pub fn root(&self) -> Option<&Path> {
        if let Origin::Within { root, .. } = &self.origin {
            Some(root)
        } else {
            None
        }
    }

    /// Where a real path beside this file is in the work tree, if this file is in a copy of that.
    pub fn home_of(&self, real: &Path) -> PathBuf {
        let Origin::Within { root, home, .. } = &self.origin else {
            return real.to_owned();
        };
        home.join(real.strip_prefix(super::build::real(root)).unwrap_or(real))
    }

    /// The other way.
    pub fn beside(&self, in_work_tree: &Path) -> PathBuf {
        let Origin::Within { root, home, .. } = &self.origin else {
            return in_work_tree.to_owned();
        };
        root.join(in_work_tree.strip_prefix(home).unwrap_or(in_work_tree))
    }

    fn bytes_in_memory(&self) -> Option<&[u8]> {
        match &self.origin {
            Origin::Pipe(bytes) | Origin::Text(bytes) => Some(bytes),
            Origin::Built(built) => Some(&built.bytes),
            Origin::Disk(_) | Origin::Within { .. } => None,
        }
    }

    /// Its bytes as they are.
    pub fn open(&self) -> io::Result<Box<dyn Read + Send + '_>> {
        Ok(match self.bytes_in_memory() {
            Some(bytes) => Box::new(bytes),
            None => Box::new(std::fs::File::open(self.path())?),
        })
    }

    pub fn length(&self) -> io::Result<u64> {
        self.bytes_in_memory().map_or_else(
            || Ok(self.path().metadata()?.len()),
            |bytes| Ok(bytes.len() as u64),
        )
    }
}

/// The files of `inputs`, each once and in the order of their names. `skip` leaves out what a folder holds.
pub fn find(inputs: &[Input], skip: &dyn Fn(&Path) -> bool) -> Found {
    let mut found = Found::default();
    let mut may_repeat = inputs.len() > 1 && overlap(inputs);
    for input in inputs {
        match input {
            Input::Text { name, text } => {
                found.files.push(File {
                    name: name.clone(),
                    origin: Origin::Text(text.clone().into()),
                });
            }
            Input::Within { root, path, home } => {
                let inside = |path: &'_ Path| path.strip_prefix(root).unwrap_or(path).to_owned();
                let own = find(&[Input::Path(root.join(path))], &|path| {
                    skip(&home.join(inside(path)))
                });
                let shared: (Arc<Path>, Arc<Path>) = (root.as_path().into(), home.as_path().into());
                let renamed = |file: &File| File {
                    name: inside(file.path()).to_string_lossy().into(),
                    origin: Origin::Within {
                        path: file.path().into(),
                        root: shared.0.clone(),
                        home: shared.1.clone(),
                    },
                };
                found.files.extend(own.files.iter().map(renamed));
                found.unreadable.extend(own.unreadable);
                found.remarks.extend(own.remarks);
                may_repeat |= inputs.len() > 1;
            }
            Input::Path(path) if path == Path::new("-") => {
                found.hold("<stdin>", Ok(io::stdin().lock()))
            }
            Input::Path(path) => match std::fs::metadata(path) {
                Ok(metadata) if metadata.is_dir() => {
                    let listing = folder::list(path);
                    may_repeat |= listing.has_link;
                    found.files.extend(
                        listing
                            .paths
                            .iter()
                            .filter(|path| !skip(path))
                            .map(|path| File::on_disk(path)),
                    );
                    found.remarks.extend(listing.remarks);
                    found.unreadable.extend(listing.unreadable);
                }
                Ok(metadata) if metadata.is_file() => found.files.push(File::on_disk(path)),
                Ok(_) => found.hold(&path.to_string_lossy(), std::fs::File::open(path)),
                Err(error) => found
                    .unreadable
                    .push(cannot_read(&path.to_string_lossy(), &error)),
            },
        }
    }
    found.files.sort_by(|a, b| a.name.cmp(&b.name));
    if may_repeat {
        drop_repeats(&mut found.files);
    }
    found
}

impl Found {
    fn hold(&mut self, name: &str, reader: io::Result<impl Read>) {
        match reader.and_then(read_limited) {
            Ok(bytes) => self.files.push(File {
                name: name.into(),
                origin: Origin::Pipe(bytes.into()),
            }),
            Err(error) => self.unreadable.push(cannot_read(name, &error)),
        }
    }
}

pub fn is_manifest(path: &Path) -> bool {
    let is_known = |found: &str| {
        ["yaml", "yml", "json"]
            .iter()
            .any(|known| found.eq_ignore_ascii_case(known))
    };
    path.extension()
        .and_then(|found| found.to_str())
        .is_some_and(is_known)
        || path.ends_with("Kustomization")
}

/// Whether one path is, or lies within, another.
fn overlap(inputs: &[Input]) -> bool {
    let paths = inputs.iter().filter_map(|input| {
        if let Input::Path(path) = input {
            Some(path)
        } else {
            None
        }
    });
    let mut real: Vec<PathBuf> = paths
        .filter_map(|path| std::fs::canonicalize(path).ok())
        .collect();
    real.sort_unstable();
    real.windows(2).any(|pair| pair[1].starts_with(&pair[0]))
}

fn drop_repeats(files: &mut Vec<File>) {
    let mut seen = HashSet::new();
    files.retain(|file| {
        !file.is_on_disk()
            || std::fs::canonicalize(file.path()).map_or(true, |real| seen.insert(real))
    });
}

pub fn cannot_read(name: &str, error: &io::Error) -> String {
    format!("cannot read {name}: {error}")
}

pub fn too_large() -> io::Error {
    io::Error::other(format!(
        "it is larger than the limit of {} MiB",
        limits::FILE_BYTES >> 20
    ))
}

pub fn read_limited(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader
        .take(limits::FILE_BYTES + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limits::FILE_BYTES {
        Err(too_large())
    } else {
        Ok(bytes)
    }
}

/// The same as text, without a second copy of it.
pub fn read_decoded(reader: impl Read) -> io::Result<String> {
    let (mut text, mut reader) = (String::new(), reader.take(limits::FILE_BYTES + 1));
    let read = decoded(&mut reader).read_to_string(&mut text);
    if reader.limit() == 0 {
        Err(too_large())
    } else {
        read.map(|_| text)
    }
}

/// Reads a small file that is not a manifest, in any of the encodings that manifests may have.
pub fn read_text(path: &Path) -> crate::error::Result<String> {
    let text = std::fs::File::open(path).and_then(read_decoded);
    text.map_err(|error| crate::error::Error::input(cannot_read(&path.to_string_lossy(), &error)))
}

/// UTF-8 without a byte order mark, from UTF-8 or from UTF-16 with a mark. Bytes that are not UTF-8 pass as they are,
/// so that the finding on them can name their line.
pub fn decoded(reader: impl Read) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(reader)
}

pub fn decode(bytes: Vec<u8>) -> io::Result<String> {
    let mut text = String::with_capacity(bytes.len());
    decoded(&bytes[..]).read_to_string(&mut text).map(|_| text)
}
