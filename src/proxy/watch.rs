//! Notices that files have changed. It compares contents, because a kubelet replaces a mounted file by moving a link.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::input::{Input, files};

pub struct Watch {
    inputs: Vec<Input>,
    loaded: u64,
    seen: u64,
}

impl Watch {
    /// Make it before the files are first read, so that no change falls in between.
    pub fn new(inputs: Vec<Input>) -> Watch {
        let loaded = fingerprint(&inputs);
        Watch {
            inputs,
            loaded,
            seen: loaded,
        }
    }

    /// A change counts once it has stood for two looks, so that a file is not read half written.
    pub fn has_changed(&mut self) -> bool {
        let before = std::mem::replace(&mut self.seen, fingerprint(&self.inputs));
        before == self.seen && std::mem::replace(&mut self.loaded, before) != before
    }
}

fn fingerprint(inputs: &[Input]) -> u64 {
    let (found, mut hasher) = (files::find(inputs, &|_| false), DefaultHasher::new());
    for file in &found.files {
        (
            &file.name,
            std::fs::File::open(file.path())
                .and_then(files::read_limited)
                .ok(),
        )
            .hash(&mut hasher);
    }
    found.unreadable.hash(&mut hasher);
    hasher.finish()
}
