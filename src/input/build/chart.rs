//! Lists the files of a Helm chart, and stages them for `helm template`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::error::{BuildError, PathProblem};
use super::part::{Part, Role};
use super::program::Tool;
use super::repository::{CHART_FILE, Directory};
use super::staging::{Entries, Entry, Job, Stage};
use super::written::WrittenNode;
use crate::input::snapshot::EntryKind;
use crate::limits;
use crate::value::placeholder;
use crate::yaml::{self, Node};

const DEFAULT_VALUES_FILE: &str = "values.yaml";
/// Helm rejects a longer name.
const MAX_RELEASE_NAME_LENGTH: usize = 53;
/// The directory of the stage that holds the chart. Values files are staged beside it.
const STAGED_CHART: &str = "chart";

pub struct Chart {
    pub directory: Directory,
    pub files: Vec<ChartFile>,
    /// The real paths of the charts that are deployed as part of this one.
    pub subcharts: Vec<PathBuf>,
    /// A library chart only defines templates for other charts.
    pub is_library: bool,
    /// The first reason why the chart cannot be built.
    pub error: Option<BuildError>,
}

pub struct ChartFile {
    /// Where helm sees the file, from the top of the chart.
    pub staged_path: PathBuf,
    pub part: Part,
}

/// What `helm template` is told beside the chart.
#[derive(Clone, Default)]
pub struct HelmOptions {
    /// Options in the form `--name=value`.
    pub flags: Vec<String>,
    pub release_name: Option<String>,
    /// A later source overrides an earlier one.
    pub values: Vec<Values>,
    /// Single values, which override all of `values`.
    pub parameters: Vec<Parameter>,
    /// Whether the chart's own `values.yaml` is left out.
    pub skip_default_values: bool,
}

/// One value for `helm template --set`.
#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    pub value: WrittenNode,
    /// Whether a text such as `true` stays a string.
    pub is_string: bool,
}

/// One source of values for a chart.
#[derive(Clone)]
pub enum Values {
    File(Part),
    /// YAML or JSON that is written in another file.
    Inline(Arc<[u8]>),
    /// A mapping in a Flux or Argo CD object, or a string that holds one.
    Written(WrittenNode),
}

impl HelmOptions {
    /// Adds `--name=value`, unless the value is absent or unknown.
    pub fn add_flag(&mut self, flag: &str, value: Option<&str>) {
        if let Some(value) = value
            && !value.is_empty()
            && !placeholder::occurs_in(value)
        {
            self.flags.push(format!("{flag}={value}"));
        }
    }

    /// Sets the name of the release, unless it is unknown.
    pub fn set_release_name(&mut self, name: &str) {
        if !name.is_empty() && !placeholder::occurs_in(name) {
            let length = name.floor_char_boundary(MAX_RELEASE_NAME_LENGTH);
            self.release_name = Some(name[..length].trim_end_matches(['-', '.']).to_owned());
        }
    }

    /// Whether a value that an object supplies is unknown. The chart may test it or convert it.
    pub fn has_placeholder(&self) -> bool {
        let is_unknown = |own: &WrittenNode| placeholder::occurs_within(&own.node.to_value());
        let in_values = |values: &Values| matches!(values, Values::Written(own) if is_unknown(own));
        let mut parameters = self.parameters.iter();
        self.values.iter().any(in_values) || parameters.any(|own| is_unknown(&own.value))
    }
}

impl Parameter {
    fn flag(&self) -> String {
        let flag = if self.is_string {
            "--set-string"
        } else {
            "--set"
        };
        // A comma would start another parameter, except in a list such as `{a,b}`.
        let mut value = self.value.text();
        if !(value.starts_with('{') && value.ends_with('}')) {
            value = value.replace("\\,", ",").replace(',', "\\,");
        }
        format!("{flag}={}={value}", self.name)
    }
}

impl Values {
    pub fn part(&self) -> Option<&Part> {
        match self {
            Values::File(part) => Some(part),
            Values::Inline(_) | Values::Written(_) => None,
        }
    }
}

impl Chart {
    pub fn read(directory: Directory) -> Chart {
        let metadata = metadata_of(&directory);
        let mut chart = Chart {
            directory: directory.clone(),
            files: Vec::new(),
            subcharts: Vec::new(),
            is_library: metadata.is_some_and(|root| root.str_at(&["type"]) == Some("library")),
            error: None,
        };
        let mut search = Search {
            chart: &mut chart,
            open: Vec::new(),
            entries_seen: 0,
        };
        search.add_chart(&directory, Path::new(""));

        let snapshot = &directory.repository.snapshot;
        snapshot.prepare_to_read(chart.files.iter().map(|file| file.part.real_path()));
        chart
    }

    /// The run of helm that builds this chart.
    pub fn job(&self, options: &HelmOptions) -> Result<Job, BuildError> {
        if let Some(error) = &self.error {
            return Err(error.clone());
        }
        let mut entries = Entries::new();
        let mut bytes = 0;
        for file in &self.files {
            if options.skip_default_values && file.staged_path == Path::new(DEFAULT_VALUES_FILE) {
                continue;
            }
            let content = file.part.read()?;
            bytes += content.len() as u64;
            if bytes > limits::FILE_BYTES {
                return Err(BuildError::TooLarge);
            }
            let path = Path::new(STAGED_CHART).join(&file.staged_path);
            entries.insert(path, Entry::File(content));
        }

        // A chart's schema may refer to a URL, which helm would fetch.
        let mut arguments = vec!["--skip-schema-validation".to_owned()];
        arguments.extend(options.flags.iter().cloned());
        arguments.extend(options.parameters.iter().map(Parameter::flag));
        for (position, values) in options.values.iter().enumerate() {
            let content = match values {
                Values::File(part) => part.read()?,
                Values::Inline(content) => content.clone(),
                Values::Written(written) => written.text().as_bytes().into(),
            };
            let name = format!("values-{}.yaml", position + 1);
            arguments.push(format!("--values={name}"));
            entries.insert(name.into(), Entry::File(content));
        }

        // After `--`, a release name cannot pass for an option.
        arguments.push("--".to_owned());
        arguments.extend(options.release_name.clone());
        arguments.push(format!("./{STAGED_CHART}"));
        Ok(Job {
            tool: Tool::Helm,
            arguments,
            stage: Stage::new(entries)?,
        })
    }
}

/// A walk over a chart and its dependencies.
struct Search<'a> {
    chart: &'a mut Chart,
    /// The real paths of the directories that the walk is in, to notice a link that loops.
    open: Vec<PathBuf>,
    entries_seen: usize,
}

/// The chart or local dependency whose files are being listed.
struct Origin<'a> {
    directory: &'a Directory,
    /// Where it is staged, from the top of the outermost chart.
    staged_path: &'a Path,
    ignored: Gitignore,
}

impl Search<'_> {
    fn fail(&mut self, error: BuildError) {
        self.chart.error.get_or_insert(error);
    }

    fn add_chart(&mut self, directory: &Directory, staged_path: &Path) {
        if self.open.contains(&directory.real_path) {
            let file = directory.head.name.clone();
            return self.fail(BuildError::Cycle { file });
        }
        let origin = Origin {
            directory,
            staged_path,
            ignored: helm_ignore(directory),
        };
        self.add_directory(&origin, &directory.real_path, Path::new(""));

        self.open.push(directory.real_path.clone());
        self.add_dependencies(directory, staged_path);
        self.open.pop();
    }

    /// Adds the files of the directory at `real`, which is at `inside` within its chart.
    fn add_directory(&mut self, origin: &Origin, real: &Path, inside: &Path) {
        if self.open.iter().any(|open| open == real) {
            return;
        }
        let repository = &origin.directory.repository;
        self.open.push(real.to_owned());

        for name in repository.snapshot.children(real).unwrap_or_default() {
            self.entries_seen += 1;
            if self.entries_seen > limits::BUILD_FILES || self.open.len() > limits::DEPTH {
                self.fail(BuildError::TooLarge);
                break;
            }
            if name == ".git" {
                continue;
            }

            let path = inside.join(&name);
            let resolved = repository.resolve(&real.join(&name));
            let is_directory = matches!(resolved, Ok((_, EntryKind::Directory)));
            if origin.ignored.matched(&path, is_directory).is_ignore() {
                continue;
            }
            match resolved {
                Ok((real, EntryKind::Directory)) => self.add_directory(origin, &real, &path),
                Ok((real, _)) => self.add_file(origin, &real, &path),
                Err(problem) => self.fail(origin.directory.error(&path.to_string_lossy(), problem)),
            }
        }
        self.open.pop();
    }

    fn add_file(&mut self, origin: &Origin, real: &Path, inside: &Path) {
        let staged_path = origin.staged_path.join(inside);
        let role = role_of(&staged_path);
        if role == Role::Configuration
            && staged_path.starts_with("charts")
            && inside.ends_with(CHART_FILE)
        {
            self.chart
                .subcharts
                .extend(real.parent().map(Path::to_owned));
        }

        let file = origin.directory.head.sibling(inside).at_real_path(real);
        self.chart.files.push(ChartFile {
            staged_path,
            part: Part { file, role },
        });
    }

    /// Stages each dependency that is elsewhere in the repository and not in `charts` yet, as
    /// `helm dependency build` would.
    fn add_dependencies(&mut self, directory: &Directory, staged_path: &Path) {
        let Some(metadata) = metadata_of(directory) else {
            return;
        };
        let snapshot = &directory.repository.snapshot;
        let mut present = snapshot
            .children(&directory.real_path.join("charts"))
            .unwrap_or_default();
        present.retain(|name| !name.as_encoded_bytes().starts_with(b"."));

        // One chart may be listed several times, under different aliases.
        let dependencies: BTreeSet<(&str, &str)> = metadata
            .items_at(&["dependencies"])
            .iter()
            .filter_map(|entry| {
                let repository = entry.str_at(&["repository"]).unwrap_or_default();
                Some((entry.str_at(&["name"])?, repository))
            })
            .collect();
        // A directory in `charts` need not be named after its chart, so only helm can tell.
        if present.len() >= dependencies.len() {
            return;
        }

        for (position, (name, repository)) in dependencies.into_iter().enumerate() {
            if present
                .iter()
                .any(|entry| is_named(&entry.to_string_lossy(), name))
            {
                continue;
            }
            let Some(path) = repository.strip_prefix("file://") else {
                let name = name.to_owned();
                self.fail(BuildError::DependencyMissing { name });
                continue;
            };
            match directory.neighbour(path, &[CHART_FILE]) {
                Ok(dependency) => {
                    let plain_name = name.replace(|c: char| !c.is_alphanumeric() && c != '-', "");
                    let target = format!("charts/{plain_name}.{position}");
                    self.add_chart(&dependency, &staged_path.join(target));
                }
                Err(_) => self.fail(directory.error(repository, PathProblem::Missing)),
            }
        }
    }
}

/// Whether an entry of `charts` is `NAME`, or `NAME-VERSION.tgz`.
fn is_named(entry: &str, chart: &str) -> bool {
    let Some(rest) = entry.strip_prefix(chart) else {
        return false;
    };
    let version = rest.trim_start_matches(['-', 'v']);
    rest.is_empty() || version.starts_with(|c: char| c.is_ascii_digit())
}

fn metadata_of(directory: &Directory) -> Option<Node> {
    let text = directory.head_part().ok()?.file.read_text().ok()?;
    Some(yaml::parse(&text).ok()?.root)
}

/// The patterns of `.helmignore`, which spare copying files that helm would skip. The file is
/// staged too, so helm has the last word.
fn helm_ignore(directory: &Directory) -> Gitignore {
    let text = match directory.part(".helmignore", Role::Data) {
        Ok(part) => part.file.read_text().unwrap_or_default(),
        Err(_) => String::new(),
    };
    let mut builder = GitignoreBuilder::new("");
    for line in text.lines().map(str::trim) {
        // helm gives `!` another meaning than git does.
        if line.starts_with('!') || builder.add_line(None, line).is_err() {
            return Gitignore::empty();
        }
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

/// The role of a file, by its path from the top of a chart.
fn role_of(path: &Path) -> Role {
    let names: Vec<_> = path.iter().map(|name| name.to_string_lossy()).collect();
    let names: Vec<&str> = names.iter().map(|name| &**name).collect();

    let mut rest = &names[..];
    loop {
        return match rest {
            ["charts", archive] if archive.ends_with(".tgz") => Role::Archive,
            ["charts", _subchart, inside @ ..] => {
                rest = inside;
                continue;
            }
            ["templates", _, ..] => Role::Template,
            [CHART_FILE | DEFAULT_VALUES_FILE] => Role::Configuration,
            _ => Role::Data,
        };
    }
}
