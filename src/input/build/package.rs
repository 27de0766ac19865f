//! A package is a directory that a tool can build: a kustomization or a chart.

use std::path::PathBuf;

use super::chart::{Chart, Values};
use super::kustomization::{Input, KUSTOMIZATION_FILES, Kustomization};
use super::part::Part;
use super::repository::{CHART_FILE, Directory, Repository};
use crate::input::file::File;

pub enum Package {
    Kustomization(Kustomization),
    Chart(Chart),
}

/// The identity of a package. One directory can hold both a chart and a kustomization.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PackageKey {
    pub real_path: PathBuf,
    pub is_chart: bool,
}

impl PackageKey {
    pub fn of(directory: &Directory) -> PackageKey {
        PackageKey {
            real_path: directory.real_path.clone(),
            is_chart: directory.is_chart(),
        }
    }
}

impl Package {
    pub fn read(directory: Directory) -> Package {
        if directory.is_chart() {
            Package::Chart(Chart::read(directory))
        } else {
            Package::Kustomization(Kustomization::read(directory, None))
        }
    }

    pub fn directory(&self) -> &Directory {
        match self {
            Package::Kustomization(kustomization) => &kustomization.directory,
            Package::Chart(chart) => &chart.directory,
        }
    }

    /// The packages that it includes. A chart lists the files of its subcharts itself.
    pub fn included(&self) -> Vec<&Directory> {
        let Package::Kustomization(kustomization) = self else {
            return Vec::new();
        };
        let inputs = kustomization.inputs.iter();
        inputs
            .filter_map(|(_, input)| match input {
                Input::Base(directory) => Some(directory),
                Input::Chart(chart) => Some(&chart.directory),
                Input::File(_) | Input::Text(_) => None,
            })
            .collect()
    }

    /// Its own files, without those of the packages that it includes.
    pub fn parts(&self) -> Vec<&Part> {
        match self {
            Package::Chart(chart) => chart.files.iter().map(|file| &file.part).collect(),
            Package::Kustomization(kustomization) => {
                let mut parts = Vec::new();
                for (_, input) in &kustomization.inputs {
                    if let Input::Chart(chart) = input {
                        parts.extend(chart.options.values.iter().filter_map(Values::part));
                    }
                }
                parts.extend(kustomization.parts());
                parts
            }
        }
    }

    pub fn is_deployable(&self) -> bool {
        match self {
            Package::Kustomization(kustomization) => !kustomization.is_component,
            Package::Chart(chart) => !chart.is_library,
        }
    }

    pub fn needs_program(&self) -> bool {
        match self {
            Package::Kustomization(own) => !own.is_plain || own.error.is_some(),
            Package::Chart(_) => true,
        }
    }
}

/// The directory of a file that is a kustomization or a `Chart.yaml`.
pub fn directory_of(file: &File, searched: &[PathBuf]) -> Option<Directory> {
    let name = file.path().file_name()?;
    if name != CHART_FILE && !KUSTOMIZATION_FILES.iter().any(|known| name == *known) {
        return None;
    }
    let snapshot = file.snapshot()?;
    Some(Directory {
        repository: Repository::around(snapshot, file.path(), searched),
        real_path: snapshot.real_path(file.path().parent()?).ok()?,
        head: file.clone(),
    })
}
