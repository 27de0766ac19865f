//! Keeps the output of builds, in memory and in the user's cache directory.
//!
//! The key is a digest of the staged files and of the programs, so an entry never goes stale. The
//! cache is only a shortcut: any failure to read or write it is ignored.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::BuildError;
use crate::input::split::{self, Chunk};
use crate::limits;
use crate::yaml;

pub type Key = [u8; 32];
pub type Outcome = Result<Arc<[u8]>, BuildError>;

/// Clones share their entries. The default keeps nothing on disk.
#[derive(Clone, Debug, Default)]
pub struct BuildCache(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    directory: Option<PathBuf>,
    /// A thread that asks for a build that is running waits for it.
    memory: Mutex<HashMap<Key, Arc<OnceLock<Outcome>>>>,
    bytes_in_memory: AtomicU64,
    has_grown_on_disk: AtomicBool,
}

impl BuildCache {
    /// A cache that also keeps outputs in the user's cache directory, if there is one.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn persistent() -> BuildCache {
        let configured = ["XDG_CACHE_HOME", "LOCALAPPDATA"]
            .into_iter()
            .filter_map(std::env::var_os)
            .map(PathBuf::from);
        let usual = std::env::home_dir().map(|home| home.join(".cache"));
        let base = configured.chain(usual).find(|path| path.is_absolute());
        BuildCache(Arc::new(Shared {
            directory: base.map(|base| base.join("varscope").join("builds")),
            ..Shared::default()
        }))
    }

    /// The output for a key, without its Secrets. `build` runs only if the output is not known.
    pub fn get_or_build(
        &self,
        key: Key,
        build: impl FnOnce() -> Result<Vec<u8>, BuildError>,
    ) -> Outcome {
        let slot = self.memory().entry(key).or_default().clone();
        let outcome = slot.get_or_init(|| {
            let output = self.read_or_build(key, build)?;
            self.0
                .bytes_in_memory
                .fetch_add(output.len() as u64, Relaxed);
            Ok(output.into())
        });

        // The next try may be luckier than a run that timed out.
        if matches!(outcome, Err(BuildError::Stopped { .. })) {
            self.memory().remove(&key);
        }
        outcome.clone()
    }

    fn memory(&self) -> std::sync::MutexGuard<'_, HashMap<Key, Arc<OnceLock<Outcome>>>> {
        self.0.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read_or_build(
        &self,
        key: Key,
        build: impl FnOnce() -> Result<Vec<u8>, BuildError>,
    ) -> Result<Vec<u8>, BuildError> {
        let Some(directory) = &self.0.directory else {
            return Ok(without_secrets(&build()?));
        };
        let path = directory.join(HEXLOWER.encode(&key));
        if let Some(output) = read_entry(&path) {
            return Ok(output);
        }

        let output = without_secrets(&build()?);
        let embeds_secret = split::chunks(&output, 1).any(|chunk| may_embed_secret(&chunk));
        if !embeds_secret && write_entry(directory, &path, &output).is_ok() {
            self.0.has_grown_on_disk.store(true, Relaxed);
        }
        Ok(output)
    }

    /// Brings the cache back within its size limit. Call it after a round of builds.
    pub fn trim(&self) {
        if self.0.bytes_in_memory.load(Relaxed) > limits::CACHE_BYTES {
            self.memory().clear();
            self.0.bytes_in_memory.store(0, Relaxed);
        }
        if let Some(directory) = &self.0.directory
            && self.0.has_grown_on_disk.swap(false, Relaxed)
        {
            remove_least_recently_used(directory, limits::CACHE_BYTES);
        }
    }
}

/// An entry starts with the checksum of the rest, so that a damaged one is built again.
fn read_entry(path: &Path) -> Option<Vec<u8>> {
    let bytes = std::fs::read(path).ok()?;
    let (checksum, output) = bytes.split_at_checked(Sha256::output_size())?;
    if *checksum != Sha256::digest(output)[..] {
        return None;
    }
    // The time of modification records the last use.
    let _ = std::fs::File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
    Some(output.to_vec())
}

/// The entry appears whole or not at all, so several runs can share the directory.
fn write_entry(directory: &Path, path: &Path, output: &[u8]) -> io::Result<()> {
    std::fs::create_dir_all(directory)?;
    let mut file = NamedTempFile::new_in(directory)?;
    file.write_all(&Sha256::digest(output))?;
    file.write_all(output)?;
    file.persist(path)?;
    Ok(())
}

fn remove_least_recently_used(directory: &Path, max_bytes: u64) {
    let mut entries = Vec::new();
    for entry in std::fs::read_dir(directory).into_iter().flatten().flatten() {
        if let Ok(metadata) = entry.metadata() {
            entries.push((metadata.modified().ok(), metadata.len(), entry.path()));
        }
    }
    entries.sort_unstable();

    let mut newer_bytes = 0;
    for (_, length, path) in entries.into_iter().rev() {
        newer_bytes += length;
        if newer_bytes > max_bytes {
            let _ = std::fs::remove_file(path);
        }
    }
}

/// Removes the documents that are Secrets. No rule reads one.
fn without_secrets(output: &[u8]) -> Vec<u8> {
    let mut kept = Vec::with_capacity(output.len());
    for chunk in split::chunks(output, 1) {
        if kind_of(&chunk).as_deref() != Some("Secret") {
            kept.extend_from_slice(chunk.bytes);
        }
    }
    kept
}

/// Whether a Secret may be an item of a list, the text of a ConfigMap or a broken document.
fn may_embed_secret(chunk: &Chunk) -> bool {
    let is_container = match kind_of(chunk) {
        Some(kind) => kind == "ConfigMap" || kind.ends_with("List"),
        None => true,
    };
    is_container
        && chunk
            .words_after("kind")
            .any(|kind| kind.starts_with("Secret"))
}

fn kind_of(chunk: &Chunk) -> Option<String> {
    if let Some(kind) = chunk.sniff("kind") {
        return Some(kind.to_owned());
    }
    let parsed = yaml::parse_document(std::str::from_utf8(chunk.bytes).ok()?).ok()?;
    parsed.root.str_at(&["kind"]).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn cache_in(directory: &Path) -> BuildCache {
        BuildCache(Arc::new(Shared {
            directory: Some(directory.to_owned()),
            ..Shared::default()
        }))
    }

    fn get(directory: &Path, key: u8, fresh: &str) -> String {
        let output = cache_in(directory).get_or_build([key; 32], || Ok(fresh.into()));
        String::from_utf8(output.unwrap().to_vec()).unwrap()
    }

    #[test]
    fn a_later_run_reuses_an_entry_unless_it_is_damaged() {
        let scratch = tempfile::tempdir().unwrap();
        assert_eq!(get(scratch.path(), 0, "kind: A\n"), "kind: A\n");
        assert_eq!(get(scratch.path(), 0, "kind: B\n"), "kind: A\n");

        let entry = scratch.path().join("00".repeat(32));
        let bytes = std::fs::read(&entry).unwrap();
        std::fs::write(&entry, &bytes[..bytes.len() - 1]).unwrap();
        assert_eq!(get(scratch.path(), 0, "kind: C\n"), "kind: C\n");
    }

    #[test]
    fn no_secret_reaches_the_disk() {
        let scratch = tempfile::tempdir().unwrap();
        let outputs = [
            "kind: A\n---\nkind: Secret\nstringData: {a: hidden}\n",
            "{kind: Secret, stringData: {a: hidden}}\n",
            "kind: List\nitems:\n- kind: Secret\n  stringData: {a: hidden}\n",
            "kind: ConfigMap\ndata:\n  a: |\n    kind: Secret\n    stringData: {a: hidden}\n",
        ];
        for (key, output) in (0..).zip(outputs) {
            get(scratch.path(), key, output);
        }

        let entries: Vec<_> = std::fs::read_dir(scratch.path()).unwrap().collect();
        assert_eq!(entries.len(), 2);
        for entry in entries {
            let bytes = std::fs::read(entry.unwrap().path()).unwrap();
            assert!(!String::from_utf8_lossy(&bytes).contains("hidden"));
        }
    }

    #[test]
    fn the_oldest_entries_go_first() {
        let scratch = tempfile::tempdir().unwrap();
        for (name, age) in [("old", 30), ("new", 10), ("middle", 20)] {
            let mut file = std::fs::File::create(scratch.path().join(name)).unwrap();
            file.write_all(&[0; 100]).unwrap();
            let last_use = SystemTime::now() - Duration::from_secs(age);
            file.set_modified(last_use).unwrap();
        }

        remove_least_recently_used(scratch.path(), 250);
        let is_kept = ["old", "middle", "new"].map(|name| scratch.path().join(name).exists());
        assert_eq!(is_kept, [false, true, true]);
    }
}
