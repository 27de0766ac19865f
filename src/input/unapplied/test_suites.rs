//! Finds the files of Chainsaw and KUTTL tests that are assertions or patches, and the skeletons of
//! Backstage templates.
//!
//! A file with which a test creates its objects is a manifest like any other, and is checked.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};

use crate::input::file::{File, without_detours};
use crate::input::split::{self, Chunk};
use crate::yaml::Node;

const CHAINSAW: &str = "chainsaw.kyverno.io/";
const KUTTL: &str = "kuttl.dev/";
const BACKSTAGE: &str = "scaffolder.backstage.io/";

/// One of the inputs.
pub struct InputFile<'a> {
    pub file: &'a File,
    /// Whether [`may_describe_files`] is true for one of its documents.
    pub may_describe_files: bool,
    pub has_definition: bool,
}

/// Whether a document may say that other files are assertions, patches or skeletons. `kind` is its
/// kind, if that can be told without parsing.
pub fn may_describe_files(chunk: &Chunk, kind: Option<&str>) -> bool {
    let is_candidate = kind.is_none_or(|kind| {
        kind.starts_with("Test") || kind == "StepTemplate" || kind == "Template"
    });
    is_candidate
        && [CHAINSAW, KUTTL, BACKSTAGE]
            .iter()
            .any(|group| chunk.mentions(group))
}

/// Returns the positions of the files that are never applied as whole objects.
pub fn unapplied(inputs: &[InputFile]) -> BTreeSet<usize> {
    let is_of_interest = |input: &InputFile| input.may_describe_files || is_assertion(input.file);
    if !inputs.iter().any(is_of_interest) {
        return BTreeSet::new();
    }

    let mut search = Search {
        inputs,
        by_path: BTreeMap::new(),
        partial: BTreeSet::new(),
        created: HashSet::new(),
    };
    for (position, input) in inputs.iter().enumerate() {
        if input.file.is_on_disk() {
            let path = normalized(input.file.path());
            search.by_path.insert(path, position);
        }
    }

    for (position, input) in inputs.iter().enumerate() {
        if input.may_describe_files {
            search.read_descriptions(position);
        }
    }
    search.read_numbered_steps();

    // A test often asserts the very file that it has applied.
    let created = search.created;
    search.partial.retain(|file| !created.contains(file));
    search.partial
}

/// The state of the search. Files are known by their positions in `inputs`.
struct Search<'a> {
    inputs: &'a [InputFile<'a>],
    by_path: BTreeMap<PathBuf, usize>,
    partial: BTreeSet<usize>,
    /// The files with which some test creates objects.
    created: HashSet<usize>,
}

/// One test, while its steps are being followed.
struct Test {
    directory: PathBuf,
    /// The kind and name of each object that an earlier step has created.
    objects: HashSet<(String, String)>,
}

impl Search<'_> {
    fn read_descriptions(&mut self, position: usize) {
        let file = self.inputs[position].file;
        let mut test = Test {
            directory: normalized(file.path().parent().unwrap_or(Path::new(""))),
            objects: HashSet::new(),
        };

        for root in roots_of(file) {
            let api_version = root.str_at(&["apiVersion"]).unwrap_or_default();
            if api_version.starts_with(CHAINSAW) {
                self.follow_operations(&root, &mut test);
            } else if api_version.starts_with(BACKSTAGE) {
                self.add_skeletons(&root, &test.directory);
            } else if api_version.starts_with(KUTTL) {
                // The other documents beside a TestAssert are assertions.
                if root.str_at(&["kind"]) == Some("TestAssert") {
                    self.partial.insert(position);
                }
                let named = root.items_at(&["assert"]).iter();
                for name in named
                    .chain(root.items_at(&["error"]))
                    .filter_map(Node::as_str)
                {
                    self.add_partial(name, &test);
                }
            }
        }
    }

    /// Follows the operations of a Chainsaw test, such as `assert: {file: ready.yaml}`, in order.
    fn follow_operations(&mut self, node: &Node, test: &mut Test) {
        for item in node.items() {
            self.follow_operations(item, test);
        }
        for entry in node.entries() {
            let Some(name) = entry.value.str_at(&["file"]) else {
                self.follow_operations(&entry.value, test);
                continue;
            };
            match entry.key.as_str() {
                "assert" | "error" | "patch" => self.add_partial(name, test),
                "apply" | "create" | "update" => {
                    for position in self.files_at(&test.directory, name) {
                        self.apply(position, test);
                    }
                }
                _ => {}
            }
        }
    }

    fn add_partial(&mut self, name: &str, test: &Test) {
        for position in self.files_at(&test.directory, name) {
            // A test can assert that a real definition from elsewhere has been installed.
            let input = &self.inputs[position];
            let is_own = normalized(input.file.path()).starts_with(&test.directory);
            if is_own || !input.has_definition {
                self.partial.insert(position);
            }
        }
    }

    /// Both tools apply an object that exists already as a merge patch.
    fn apply(&mut self, position: usize, test: &mut Test) {
        let mut creates_object = false;
        for root in roots_of(self.inputs[position].file) {
            let text = |keys: &[&str]| root.str_at(keys).unwrap_or_default().to_owned();
            if !text(&["apiVersion"]).starts_with(KUTTL) {
                let identity = (text(&["kind"]), text(&["metadata", "name"]));
                creates_object |= test.objects.insert(identity);
            }
        }

        if creates_object {
            self.created.insert(position);
        } else {
            self.partial.insert(position);
        }
    }

    fn add_skeletons(&mut self, template: &Node, directory: &Path) {
        for step in template.items_at(&["spec", "steps"]) {
            let action = step.str_at(&["action"]).unwrap_or_default();
            if let Some(url) = step.str_at(&["input", "url"])
                && matches!(action, "fetch:template" | "fetch:cookiecutter")
            {
                // A template that copies its own surroundings does not make them a skeleton.
                let skeleton = normalized(&directory.join(url));
                if !directory.starts_with(&skeleton) {
                    self.partial.extend(self.files_below(&skeleton));
                }
            }
        }
    }

    /// Follows the tests that are only a directory of files such as `00-install.yaml` and
    /// `00-assert.yaml`. Both tools run such files in the order of their numbers.
    fn read_numbered_steps(&mut self) {
        let mut steps: BTreeMap<PathBuf, Vec<(u64, usize)>> = BTreeMap::new();
        for (path, &position) in &self.by_path {
            if let Some((number, _)) = step_of(path) {
                let directory = path.parent().unwrap_or(path).to_owned();
                steps.entry(directory).or_default().push((number, position));
            }
        }

        let inputs = self.inputs;
        let has_test_tool = inputs.iter().any(|input| input.may_describe_files);
        for (directory, mut files) in steps {
            let asserts = |&&(_, position): &&(u64, usize)| is_assertion(inputs[position].file);
            let assertions = files.iter().filter(asserts).count();
            if assertions == 0 || (assertions == files.len() && !has_test_tool) {
                continue;
            }

            files.sort_unstable();
            let mut test = Test {
                directory,
                objects: HashSet::new(),
            };
            for (_, position) in files {
                if is_assertion(inputs[position].file) {
                    self.partial.insert(position);
                } else if !self.partial.contains(&position) {
                    self.apply(position, &mut test);
                }
            }
        }
    }

    /// The inputs that a name in a test stands for. It can be a directory, or have one `*`.
    fn files_at(&self, directory: &Path, name: &str) -> Vec<usize> {
        let path = normalized(&directory.join(name));
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        let Some((prefix, suffix)) = file_name.split_once('*') else {
            return self.files_below(&path);
        };

        let mut files = self.files_below(path.parent().unwrap_or(&path));
        files.retain(|&position| {
            let own_path = normalized(self.inputs[position].file.path());
            let own_name = own_path.file_name().unwrap_or_default().to_string_lossy();
            own_path.parent() == path.parent()
                && own_name.starts_with(prefix)
                && own_name.ends_with(suffix)
        });
        files
    }

    fn files_below(&self, start: &Path) -> Vec<usize> {
        self.by_path
            .range(start.to_owned()..)
            .take_while(|(path, _)| path.starts_with(start))
            .map(|(_, position)| *position)
            .collect()
    }
}

/// Splits a name such as `01-assert.yaml` into the number and the rest.
fn step_of(path: &Path) -> Option<(u64, &str)> {
    let (number, rest) = path.file_stem()?.to_str()?.split_once('-')?;
    Some((number.parse().ok()?, rest))
}

fn is_assertion(file: &File) -> bool {
    let Some((_, name)) = step_of(file.path()) else {
        return false;
    };
    matches!(name.split('-').next(), Some("assert" | "error" | "errors"))
}

fn roots_of(file: &File) -> Vec<Node> {
    let text = file.read_text().unwrap_or_default();
    let roots = split::chunks(text.as_bytes(), 1).filter_map(|chunk| chunk.parse());
    roots.filter(Node::is_map).collect()
}

/// A path without `.` and `..`. Only inputs are looked up by it, so it never reaches the disk.
fn normalized(path: &Path) -> PathBuf {
    let direct = without_detours(path);
    let components = direct.components();
    components
        .filter(|part| *part != Component::CurDir)
        .collect()
}
