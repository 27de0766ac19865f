//! Which flags and feature gates exist in which minor versions of Kubernetes, from `flags.table`.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// A range of Kubernetes minor versions: `27..=34` is v1.27 to v1.34.
type MinorVersions = RangeInclusive<u64>;

/// The names under one heading of the table.
pub struct Section {
    /// The versions for which the list is complete.
    covered: MinorVersions,
    names: FxHashMap<&'static str, MinorVersions>,
}

/// Why a version lacks a flag or a feature gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absence {
    /// This minor version removed it.
    RemovedIn(u64),
    /// This later minor version adds it.
    AddedIn(u64),
    /// No known version has it.
    Never,
}

impl Section {
    /// Returns the section with a heading such as `kubelet` or `gates`.
    pub fn named(heading: &str) -> Option<&'static Section> {
        static SECTIONS: LazyLock<FxHashMap<&str, Section>> =
            LazyLock::new(|| parse(include_str!("flags.table")));
        SECTIONS.get(heading)
    }

    pub fn has_in_any_version(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    /// Whether the table covers v1.`minor`, and lists a name for it.
    pub fn surely_has(&self, name: &str, minor: u64) -> bool {
        let versions = self.names.get(name);
        self.covered.contains(&minor) && versions.is_some_and(|versions| versions.contains(&minor))
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.names.keys().copied()
    }

    /// Returns why v1.`minor` lacks a name. `None` if it has the name, or if that is not known.
    pub fn absence(&self, name: &str, minor: u64) -> Option<Absence> {
        let is_covered = self.covered.contains(&minor);
        let Some(versions) = self.names.get(name) else {
            // A version that is newer than the table may have added the name.
            return is_covered.then_some(Absence::Never);
        };

        if minor > *versions.end() {
            Some(Absence::RemovedIn(versions.end() + 1))
        } else if minor < *versions.start() && is_covered {
            Some(Absence::AddedIn(*versions.start()))
        } else {
            None
        }
    }
}

/// Parses words of two forms: `heading@A..B:` starts a section, and `name@A..B` adds to it.
fn parse(text: &'static str) -> FxHashMap<&'static str, Section> {
    let mut sections = FxHashMap::default();
    let mut heading = "";

    let lines = text.lines().filter(|line| !line.starts_with('#'));
    for word in lines.flat_map(str::split_whitespace) {
        let entry = word.trim_end_matches(':');
        let (name, range) = entry.split_once('@').unwrap_or((entry, ""));
        let versions = parse_range(range);

        if word.ends_with(':') {
            heading = name;
            let section = Section {
                covered: versions,
                names: FxHashMap::default(),
            };
            sections.insert(heading, section);
        } else if let Some(section) = sections.get_mut(heading) {
            section.names.insert(name, versions);
        }
    }
    sections
}

/// Parses `A..B`, in which either end may be left out.
fn parse_range(text: &str) -> MinorVersions {
    let (first, last) = text.split_once("..").unwrap_or_default();
    first.parse().unwrap_or(0)..=last.parse().unwrap_or(u64::MAX)
}
