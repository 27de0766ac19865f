//! Builds kustomizations and Helm charts with the real programs, so that objects are judged as they are deployed.

mod chart;
mod kustomization;
mod landmarks;
mod program;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::files::{File, Origin};
use super::git;
use crate::text::{Location, Source, Span};
pub use kustomization::NAMES;
pub use landmarks::Landmarks;

/// What the user wants built.
#[derive(Clone, Debug, Default)]
pub enum Builds {
    /// Each chart, and each kustomization that no other includes.
    #[default]
    All,
    Only(Vec<Wish>),
    Off,
}

/// Both with real paths.
#[derive(Clone, Debug)]
pub struct Wish {
    pub folder: PathBuf,
    pub values: Vec<PathBuf>,
}

/// One run of a program.
pub struct Recipe {
    /// The kustomization, or the `Chart.yaml`.
    pub head: File,
    is_chart: bool,
    values: Vec<PathBuf>,
    /// The manifests that go into it, the bases first.
    pub parts: Vec<File>,
    /// Whether it only lists files, so that they can be read as they are.
    is_plain: bool,
    /// Why it must not be run.
    refusal: Option<String>,
}

/// The output of a recipe, which takes the place of its parts.
pub struct Built {
    name: Arc<str>,
    pub bytes: Arc<[u8]>,
    pub landmarks: Landmarks,
}

impl std::fmt::Debug for Built {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.name)
    }
}

pub fn is_head(path: &Path) -> bool {
    kustomization::is_one(path) || path.file_name().is_some_and(|name| name == "Chart.yaml")
}

/// The recipes among some files, and the real paths of the files that are also deployed as they are.
pub fn recipes(files: &[File], builds: &Builds) -> (Vec<Recipe>, BTreeSet<PathBuf>) {
    let heads: Vec<&File> = files
        .iter()
        .filter(|file| is_head(file.path()) && file.has_path())
        .collect();
    if matches!(builds, Builds::Off) {
        return Default::default();
    }
    let read = |head: &&File| {
        if kustomization::is_one(head.path()) {
            kustomization::read(head)
        } else {
            chart::read(head)
        }
    };
    let all: Vec<Recipe> = heads.par_iter().filter_map(read).collect();
    let nested = all.iter().flat_map(|recipe| {
        recipe
            .parts
            .iter()
            .filter(|part| part.name != recipe.head.name)
    });
    let nested: BTreeSet<PathBuf> = nested
        .filter(|part| is_head(part.path()))
        .map(|part| real(part.path()))
        .collect();
    let (mut recipes, mut plain) = (Vec::new(), BTreeSet::new());
    for mut recipe in all {
        let head = real(recipe.head.path());
        let is_meant = |wish: &&Wish| Some(&*wish.folder) == recipe.head.home_of(&head).parent();
        let wishes: Vec<&Wish> = if let Builds::Only(wishes) = builds {
            wishes.iter().filter(is_meant).collect()
        } else {
            Vec::new()
        };
        if wishes.is_empty() && nested.contains(&head) {
            continue;
        } else if recipe.is_plain && recipe.refusal.is_none() {
            plain.extend(recipe.parts.iter().map(|part| real(part.path())));
        } else if wishes.is_empty() {
            if matches!(builds, Builds::Only(_)) {
                recipe.refusal = Some(NOT_LISTED.to_owned());
            }
            recipes.push(recipe);
        } else {
            for wish in wishes {
                let values = wish
                    .values
                    .iter()
                    .map(|path| recipe.head.beside(path))
                    .collect();
                recipes.push(Recipe {
                    head: recipe.head.clone(),
                    values,
                    parts: recipe.parts.clone(),
                    refusal: recipe.refusal.clone(),
                    ..recipe
                });
            }
        }
    }
    (recipes, plain)
}

pub const NOT_LISTED: &str = "`builds` in varscope.yaml does not list it";

impl Recipe {
    /// The folder, with the values files if there are any.
    pub fn name(&self) -> String {
        let folder = Path::new(&*self.head.name)
            .parent()
            .filter(|it| !it.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        let values = self
            .values
            .iter()
            .filter_map(|path| path.file_name())
            .map(|name| format!(" + {}", name.display()));
        format!(
            "{}{}",
            folder
                .strip_prefix(".")
                .ok()
                .filter(|it| !it.as_os_str().is_empty())
                .unwrap_or(folder)
                .display(),
            values.collect::<String>()
        )
    }

    pub fn is_chart(&self) -> bool {
        self.is_chart
    }

    pub fn location(&self) -> Location {
        let text = super::files::read_text(self.head.path()).unwrap_or_default();
        Source::new(self.head.name.clone(), 1, text).locate(Span::default())
    }

    /// A file that holds the output, or else the cause of the failure.
    pub fn run(&self) -> Result<File, String> {
        self.refusal.clone().map_or(Ok(()), Err)?;
        let folder = real(self.head.path())
            .parent()
            .map(Path::to_owned)
            .unwrap_or_default();
        let parts = self
            .parts
            .iter()
            .map(File::path)
            .chain(self.values.iter().map(PathBuf::as_path));
        let bytes = if self.is_chart {
            program::helm(&folder, &self.values, parts)
        } else {
            program::kustomize(&folder, parts)
        }?;
        let name: Arc<str> = self.name().into();
        // Namesakes are looked up by the names of their files, so each build needs one of its own in its folder.
        let file = if self.values.is_empty() {
            self.head.name.clone()
        } else {
            format!("{} ({})", self.head.name, name.replace('/', " ")).into()
        };
        let landmarks = Landmarks::new(
            name.clone(),
            self.location(),
            self.parts.clone(),
            self.is_chart,
        );
        Ok(File {
            name: file,
            origin: Origin::Built(Arc::new(Built {
                name,
                bytes,
                landmarks,
            })),
        })
    }
}

pub fn real(path: &Path) -> PathBuf {
    std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// What a build may read: its repository, or outside of one the current folder or the one above its own.
fn boundary(head: &File) -> PathBuf {
    let path = real(head.path());
    let current = std::env::current_dir()
        .ok()
        .filter(|current| path.starts_with(current) && current.parent().is_some());
    let above = || {
        path.ancestors()
            .nth(2)
            .filter(|it| it.parent().is_some())
            .or(path.parent())
            .map(Path::to_owned)
    };
    head.root()
        .map(real)
        .or_else(|| git::top_of(path.parent()?))
        .or(current)
        .or_else(above)
        .unwrap_or_default()
}
