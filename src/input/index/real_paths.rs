//! Tests whether a file is one of a set, without asking the file system about every file.

use std::ffi::OsStr;
use std::path::Path;

use rustc_hash::FxHashSet;

use crate::input::build::Part;
use crate::input::file::File;

/// A set of files, by their real paths.
#[derive(Default)]
pub struct RealPaths<'a> {
    paths: FxHashSet<&'a Path>,
    /// Finding the real path of every file is slow for a fleet, so names are compared first.
    names: FxHashSet<&'a OsStr>,
}

impl<'a> RealPaths<'a> {
    pub fn of_parts(parts: impl Iterator<Item = &'a Part>) -> RealPaths<'a> {
        let mut set = RealPaths::default();
        for part in parts {
            set.paths.insert(part.real_path());
            set.names.extend(part.real_path().file_name());
            // A build may name the file through a link, which the inputs then have too.
            set.names.extend(Path::new(&*part.file.name).file_name());
        }
        set
    }

    pub fn contains(&self, file: &File) -> bool {
        let name = file.path().file_name();
        if !name.is_some_and(|name| self.names.contains(name)) {
            return false;
        }
        let real_path = file.real_path();
        real_path.is_some_and(|real| self.paths.contains(real.as_path()))
    }
}
