//! The files and builds that one side of a change could not read.
//!
//! An object that is missing from one side may be in such an input, so it is reported as not
//! compared, and never as added or deleted.

use std::collections::{BTreeMap, HashMap};

use super::result::{Diff, Notice, Omission};
use super::sides::Sides;
use crate::finding::Diagnostic;
use crate::finding::fingerprint::{Tolerance, new_findings};
use crate::input::build::{BuildError, Part, Role};
use crate::input::files::{File, read_limited};
use crate::input::{Index, LoadError, Snapshot};
use crate::text::Location;

/// What is known about the inputs of one side.
#[derive(Clone, Copy)]
pub struct SideInputs<'a> {
    pub index: &'a Index,
    pub snapshot: &'a Snapshot,
    /// The prefix of this side's file names that those of the other side do not have.
    pub root: &'a str,
    pub load_errors: &'a [LoadError],
}

/// The inputs that could not be read, on both sides.
pub struct Unread<'a> {
    old: UnreadSide<'a>,
    new: UnreadSide<'a>,
}

/// The inputs that one side could not read.
struct UnreadSide<'a> {
    inputs: SideInputs<'a>,
    /// By the name of the file, the build's output or the submodule, without the side's root.
    unread: BTreeMap<&'a str, UnreadInput>,
    /// For each file that goes into a failed build, the key of that build in `unread`.
    build_of_part: HashMap<&'a str, &'a str>,
    /// The key of an input that is not unread on the other side. Any object may have moved there.
    only_here: Option<&'a str>,
}

/// One file, build or submodule that could not be read.
pub struct UnreadInput {
    name: String,
    /// A clause that says which side could not be read, and why.
    why: String,
    /// The main file of a build that would also fail when it is deployed.
    defective_build: Option<Location>,
    /// Whether the user chose not to build it.
    is_left_out: bool,
    /// Whether its files differ between the sides.
    has_changed: bool,
}

impl UnreadInput {
    /// The entry for an object, or for the input itself, under "not compared".
    pub(super) fn omission(&self, name: String) -> Omission {
        Omission {
            cluster: name,
            why: self.why.clone(),
            may_hide_change: self.has_changed,
        }
    }
}

impl<'a> Unread<'a> {
    pub fn new(inputs: Sides<SideInputs<'a>>) -> Unread<'a> {
        let mut old_side = UnreadSide::new(inputs.old, "old", inputs);
        let mut new_side = UnreadSide::new(inputs.new, "new", inputs);
        old_side.find_only_here(&new_side);
        new_side.find_only_here(&old_side);
        Unread {
            old: old_side,
            new: new_side,
        }
    }

    /// The unread input of the old side that may hold an object of this new file.
    pub(super) fn may_hide_old(&self, new_file: &str) -> Option<&UnreadInput> {
        self.old.may_hide(self.new.inputs.relative(new_file))
    }

    /// The unread input of the new side that may hold an object of this old file.
    pub(super) fn may_hide_new(&self, old_file: &str) -> Option<&UnreadInput> {
        self.new.may_hide(self.old.inputs.relative(old_file))
    }

    /// Lists what was not read, and what the change breaks. `errors` are the errors about
    /// files, as opposed to objects.
    pub fn report(&self, errors: Sides<Vec<Diagnostic>>, diff: &mut Diff) {
        let mut all: BTreeMap<&str, &UnreadInput> = BTreeMap::new();
        for (key, input) in self.old.unread.iter().chain(&self.new.unread) {
            if !input.is_left_out {
                all.insert(key, input);
            }
        }
        for input in all.into_values() {
            diff.not_compared.push(input.omission(input.name.clone()));
        }

        for (key, input) in &self.new.unread {
            let was_read = !self.old.unread.contains_key(key) && self.old.inputs.has(key);
            if was_read && let Some(location) = &input.defective_build {
                let notice = Notice::breaking(location.clone(), &input.why);
                diff.problems.push(notice);
            }
        }

        diff.problems.extend(self.new_file_errors(errors));
    }

    /// The errors that a file has gained by its change, if the old side could read it.
    fn new_file_errors(&self, errors: Sides<Vec<Diagnostic>>) -> Vec<Notice> {
        let old_by_file = self.old.inputs.by_file(errors.old);
        // Each file is compared by itself, so its name need not be part of the fingerprint.
        let tolerance = Tolerance {
            renamed_objects: true,
            moved_fields: true,
        };

        let mut notices = Vec::new();
        for (key, errors) in self.new.inputs.by_file(errors.new) {
            let was_unread = self.old.unread.contains_key(key.as_str());
            if was_unread || !has_changed(&key, self.old.inputs, self.new.inputs) {
                continue;
            }
            let known = old_by_file.get(&key).map_or(&[][..], Vec::as_slice);
            for error in new_findings(known, &errors, tolerance) {
                notices.push(Notice::of(error));
            }
        }
        notices
    }
}

impl<'a> UnreadSide<'a> {
    fn new(inputs: SideInputs<'a>, label: &str, both: Sides<SideInputs>) -> Self {
        let mut side = UnreadSide {
            inputs,
            unread: BTreeMap::new(),
            build_of_part: HashMap::new(),
            only_here: None,
        };
        for error in inputs.load_errors {
            side.add(error, label);
        }
        for (key, input) in &mut side.unread {
            input.has_changed = has_changed(key, both.old, both.new);
        }

        for submodule in inputs.snapshot.absent_submodules() {
            let name = submodule.path.clone();
            let input = UnreadInput {
                why: format!("the {label} commit of submodule `{name}` is not on this machine"),
                name,
                defective_build: None,
                is_left_out: !submodule.may_differ,
                has_changed: submodule.may_differ,
            };
            side.unread.insert(&submodule.path, input);
        }
        side
    }

    fn add(&mut self, error: &'a LoadError, label: &str) {
        let (location, cause) = match error {
            LoadError::Broken { location, .. }
            | LoadError::Merged {
                second: location, ..
            } => (location, "is not valid YAML"),
            LoadError::NearMiss { location, .. } => {
                (location, "has a wrong `apiVersion` or `kind`")
            }
            LoadError::Templated { location, .. } => (location, "is a template that is not built"),
            LoadError::Unexpanded {
                location, cause, ..
            } if cause.hides_objects() => (location, "deploys objects that are not known"),
            LoadError::Unbuilt {
                location,
                name,
                output_name,
                error,
                ..
            } => {
                let key = self.inputs.relative(output_name);
                for part in self.inputs.parts_of(key).unwrap_or_default() {
                    self.build_of_part
                        .insert(self.inputs.relative(&part.file.name), key);
                }
                let input = UnreadInput {
                    name: name.clone(),
                    why: format!("`{name}` cannot be built on the {label} side: {error}"),
                    defective_build: error.is_defect().then(|| location.clone()),
                    is_left_out: *error == BuildError::NotListed,
                    has_changed: true,
                };
                self.unread.insert(key, input);
                return;
            }
            _ => return,
        };
        let input = UnreadInput {
            name: location.file.to_string(),
            why: format!("`{}` {cause} on the {label} side", location.file),
            defective_build: None,
            is_left_out: false,
            has_changed: true,
        };
        let key = self.inputs.relative(&location.file);
        self.unread.entry(key).or_insert(input);
    }

    fn find_only_here(&mut self, other: &UnreadSide) {
        let mut changed = self.unread.iter().filter(|(_, input)| input.has_changed);
        let found = changed.find(|(key, _)| !other.unread.contains_key(*key));
        self.only_here = found.map(|(key, _)| *key);
    }

    fn may_hide(&self, file: &str) -> Option<&UnreadInput> {
        let keys = [
            Some(file),
            self.build_of_part.get(file).copied(),
            self.only_here,
        ];
        keys.into_iter()
            .flatten()
            .find_map(|key| self.unread.get(key))
    }
}

impl<'a> SideInputs<'a> {
    /// The name of a file without the side's root.
    fn relative<'f>(&self, file: &'f str) -> &'f str {
        file.strip_prefix(self.root).unwrap_or(file)
    }

    fn by_file(&self, findings: Vec<Diagnostic>) -> BTreeMap<String, Vec<Diagnostic>> {
        let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for finding in findings {
            let key = self.relative(finding.file()).to_owned();
            by_file.entry(key).or_default().push(finding);
        }
        by_file
    }

    fn file(&self, key: &str) -> Option<&'a File> {
        let own = self.index.file(&format!("{}{key}", self.root));
        own.or_else(|| self.index.file(key))
    }

    fn has(&self, key: &str) -> bool {
        self.file(key).is_some()
    }

    fn parts_of(&self, key: &str) -> Option<&'a [Part]> {
        let mut builds = self.index.builds.iter();
        let build = builds.find(|build| self.relative(&build.output_name) == key)?;
        Some(&build.parts)
    }

    /// A file that is read as it is, or that goes into a build.
    fn file_or_part(&self, key: &str) -> Option<&'a File> {
        self.file(key).or_else(|| {
            let parts = self.index.builds.iter().flat_map(|build| &build.parts);
            let mut files = parts.map(|part| &part.file);
            files.find(|file| self.relative(&file.name) == key)
        })
    }
}

/// Whether a file, or the files of a build, differ between the sides.
fn has_changed(key: &str, old: SideInputs, new: SideInputs) -> bool {
    let (Some(old_parts), Some(new_parts)) = (old.parts_of(key), new.parts_of(key)) else {
        return match (old.file_or_part(key), new.file_or_part(key)) {
            (Some(old_file), Some(new_file)) => !have_same_content(old_file, new_file),
            _ => true,
        };
    };

    let mut old_files: HashMap<&str, &File> = HashMap::new();
    for part in old_parts {
        old_files.insert(old.relative(&part.file.name), &part.file);
    }
    let mut unmatched = old_files.clone();
    for part in new_parts {
        let name = new.relative(&part.file.name);
        unmatched.remove(name);
        let is_same = match old_files.get(name) {
            Some(old_file) => have_same_content(old_file, &part.file),
            // git usually ignores the dependencies that helm downloads. `Chart.yaml` and
            // `Chart.lock` decide what they are, and are compared like any other file.
            None => part.role == Role::Archive && old.snapshot.is_revision(),
        };
        if !is_same {
            return true;
        }
    }
    !unmatched.is_empty()
}

fn have_same_content(left: &File, right: &File) -> bool {
    let read = |file: &File| file.open().and_then(read_limited).ok();
    read(left).is_some_and(|content| Some(content) == read(right))
}
