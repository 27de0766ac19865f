//! Reads the `helmCharts` of a kustomization.
//!
//! kustomize would download these charts and start helm itself. Instead, each chart that is in the
//! repository is built like any other, and its output is given to kustomize as a resource.

use super::chart::{HelmOptions, Values};
use super::error::{BuildError, PathProblem};
use super::part::Role;
use super::repository::{CHART_FILE, Directory};
use crate::value::Value;

/// The fields that become an option of `helm template`.
const TEXT_FLAGS: [(&str, &str); 3] = [
    ("namespace", "--namespace"),
    ("kubeVersion", "--kube-version"),
    ("nameTemplate", "--name-template"),
];
const BOOLEAN_FLAGS: [(&str, &str); 3] = [
    ("includeCRDs", "--include-crds"),
    ("skipHooks", "--no-hooks"),
    ("skipTests", "--skip-tests"),
];

/// One entry of `helmCharts`.
pub struct InflatedChart {
    pub directory: Directory,
    pub options: HelmOptions,
}

impl InflatedChart {
    /// `globals` is the `helmGlobals` of the kustomization in `directory`.
    pub fn read(
        directory: &Directory,
        entry: &Value,
        globals: Option<&Value>,
    ) -> Result<InflatedChart, BuildError> {
        let mut options = HelmOptions {
            release_name: text_of(entry, "releaseName").map(str::to_owned),
            values: values_of(directory, entry)?,
            ..HelmOptions::default()
        };
        for (field, flag) in TEXT_FLAGS {
            if let Some(text) = text_of(entry, field) {
                options.flags.push(format!("{flag}={text}"));
            }
        }
        for (field, flag) in BOOLEAN_FLAGS {
            if entry.get(field) == Some(&Value::Bool(true)) {
                options.flags.push(flag.to_owned());
            }
        }
        for version in texts_of(entry, "apiVersions") {
            options.flags.push(format!("--api-versions={version}"));
        }

        Ok(InflatedChart {
            directory: find_chart(directory, entry, globals)?,
            options,
        })
    }
}

fn find_chart(
    directory: &Directory,
    entry: &Value,
    globals: Option<&Value>,
) -> Result<Directory, BuildError> {
    let home = globals.and_then(|globals| text_of(globals, "chartHome"));
    let home = home.unwrap_or("charts");
    let name = text_of(entry, "name").unwrap_or_default();
    let repository = text_of(entry, "repo");

    // kustomize keeps a chart that it has downloaded in a directory named after its version.
    let path = match text_of(entry, "version") {
        Some(version) if repository.is_some() => format!("{home}/{name}-{version}/{name}"),
        _ => format!("{home}/{name}"),
    };
    match (directory.neighbour(&path, &[CHART_FILE]), repository) {
        (Ok(chart), _) => Ok(chart),
        (Err(_), Some(repository)) => Err(directory.error(repository, PathProblem::Remote)),
        (Err(_), None) => Err(directory.error(&path, PathProblem::Missing)),
    }
}

/// The sources of values, from the weakest to the strongest.
fn values_of(directory: &Directory, entry: &Value) -> Result<Vec<Values>, BuildError> {
    let mut values = Vec::new();
    let merge = text_of(entry, "valuesMerge");
    let inline = entry
        .get("valuesInline")
        .filter(|inline| inline.is_truthy());

    if let Some(name) = text_of(entry, "valuesFile")
        && !(inline.is_some() && merge == Some("replace"))
    {
        values.push(Values::File(directory.part(name, Role::Configuration)?));
    }
    if let Some(inline) = inline {
        let inline = Values::Inline(inline.to_string().as_bytes().into());
        // With `merge`, the values file wins. By default the inline values do.
        let position = if merge == Some("merge") {
            0
        } else {
            values.len()
        };
        values.insert(position, inline);
    }
    for name in texts_of(entry, "additionalValuesFiles") {
        values.push(Values::File(directory.part(name, Role::Configuration)?));
    }
    Ok(values)
}

fn text_of<'a>(object: &'a Value, field: &str) -> Option<&'a str> {
    object.get(field)?.as_str().filter(|text| !text.is_empty())
}

fn texts_of<'a>(object: &'a Value, field: &str) -> impl Iterator<Item = &'a str> {
    let items = object.get(field).and_then(Value::as_list);
    items.unwrap_or_default().iter().filter_map(Value::as_str)
}
