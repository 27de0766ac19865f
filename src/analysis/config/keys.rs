//! Gives each key of the configuration its meaning.

use std::slice;

use super::annotation::annotation_key;
use super::error::ConfigError;
use super::reader::Reader;
use crate::analysis::baseline::Baseline;
use crate::analysis::excludes::Excludes;
use crate::analysis::levels::{Level, rule_named};
use crate::analysis::settings::Settings;
use crate::capi::api::Release;
use crate::capi::patcher::SavedVariables;
use crate::error::Result;
use crate::finding::{Rule, Severity};
use crate::input::build::{BuildTarget, Builds, CHART_FILE, KUSTOMIZATION_FILES};
use crate::yaml::{Entry, Node};

const KEYS: &[&str] = &[
    "annotationKey",
    "baseline",
    "builds",
    "exclude",
    "paths",
    "placeholders",
    "release",
    "rules",
    "variables",
];
const PATHS_KEYS: &[&str] = &["match", "rules"];
const BUILD_KEYS: &[&str] = &["path", "values", "releaseName", "namespace", "kubeVersion"];

pub fn read_settings(reader: &Reader, root: &Node) -> Result<Settings> {
    let mut settings = Settings::default();
    for entry in reader.entries(root, "the configuration")? {
        let value = &entry.value;
        match entry.key.as_str() {
            // A key is null when all of its entries are commented out.
            key if value.is_null() && KEYS.contains(&key) => {}
            "annotationKey" => {
                let key = annotation_key(reader.text(value, "`annotationKey`")?);
                settings.annotation_key = key.map_err(|error| reader.error(value.span, error))?;
            }
            "baseline" => read_baseline(reader, value, &mut settings)?,
            "builds" => settings.builds = read_builds(reader, value)?,
            "exclude" => settings.excludes = read_patterns(reader, value, "`exclude`")?,
            "paths" => read_paths(reader, value, &mut settings)?,
            "placeholders" => read_placeholders(reader, value, &mut settings)?,
            "release" => {
                let release = reader.text(value, "`release`")?.parse::<Release>();
                settings.release = Some(release.map_err(|error| reader.error(value.span, error))?);
            }
            "rules" => {
                for rule_entry in reader.entries(value, "`rules`")? {
                    let (rule, level) = read_level(reader, rule_entry)?;
                    settings.levels.set(rule, level);
                }
            }
            "variables" => settings.defined = read_variables(reader, value)?,
            _ => return Err(reader.unknown_key(entry, KEYS)),
        }
    }
    Ok(settings)
}

fn read_baseline(reader: &Reader, node: &Node, settings: &mut Settings) -> Result<()> {
    let name = reader.text(node, "`baseline`")?;
    // The file does not exist until `--write-baseline` has run.
    if reader.snapshot.exists(&reader.directory.join(name)) {
        let path = reader.real_path(node, name)?;
        settings.baseline = Some(Baseline::read(reader.snapshot, &path)?.into());
    }
    Ok(())
}

fn read_builds(reader: &Reader, list: &Node) -> Result<Builds> {
    let mut targets = Vec::new();
    for item in reader.items(list, "`builds`")? {
        targets.push(read_build_target(reader, item)?);
    }
    Ok(Builds::Only(targets))
}

fn read_build_target(reader: &Reader, item: &Node) -> Result<BuildTarget> {
    reader.require_known_keys(item, BUILD_KEYS)?;
    let path = reader.required(item, "path")?;
    let directory = reader.real_path(path, reader.text(path, "`path`")?)?;

    let has_file = |name: &str| reader.snapshot.is_file(&directory.join(name));
    if !has_file(CHART_FILE) {
        let is_helm_option = |entry: &&Entry| entry.key != "path" && !entry.value.is_null();
        if let Some(entry) = item.entries().iter().find(is_helm_option) {
            let key = entry.key.to_string();
            return Err(reader.error(path.span, ConfigError::NotAChart { key }));
        }
        if !KUSTOMIZATION_FILES.into_iter().any(has_file) {
            return Err(reader.error(path.span, ConfigError::NothingToBuild));
        }
    }

    let mut values = Vec::new();
    if let Some(list) = item.get("values") {
        for file in reader.items(list, "`values`")? {
            values.push(reader.real_path(file, reader.text(file, "a values file")?)?);
        }
    }
    let optional_text = |key, subject| match item.get(key) {
        Some(node) => reader.text(node, subject).map(|text| Some(text.to_owned())),
        None => Ok(None),
    };
    Ok(BuildTarget {
        directory,
        values,
        release_name: optional_text("releaseName", "`releaseName`")?,
        namespace: optional_text("namespace", "`namespace`")?,
        kube_version: optional_text("kubeVersion", "`kubeVersion`")?,
    })
}

fn read_patterns(reader: &Reader, list: &Node, subject: &'static str) -> Result<Excludes> {
    let items = reader.items(list, subject)?;
    let mut patterns = Vec::new();
    for item in items {
        patterns.push(reader.text(item, "a pattern")?);
    }

    let mut files = Excludes::default();
    if let Err((position, error)) = files.add(reader.directory, &patterns) {
        return Err(reader.error(items.get(position).unwrap_or(list).span, error));
    }
    Ok(files)
}

fn read_paths(reader: &Reader, list: &Node, settings: &mut Settings) -> Result<()> {
    for item in reader.items(list, "`paths`")? {
        reader.require_known_keys(item, PATHS_KEYS)?;
        let files = read_patterns(reader, reader.required(item, "match")?, "`match`")?;
        let Some(rules) = item.get("rules") else {
            continue;
        };
        for entry in reader.entries(rules, "`rules`")? {
            let (rule, level) = read_level(reader, entry)?;
            settings.levels.set_for_files(files.clone(), rule, level);
        }
    }
    Ok(())
}

fn read_level(reader: &Reader, entry: &Entry) -> Result<(&'static Rule, Level)> {
    let value = &entry.value;
    // YAML 1.1 reads an unquoted `on` or `off` as a boolean.
    let level = match (value.as_bool(), value.as_str()) {
        (Some(false), _) | (_, Some("off")) => Level::Off,
        (Some(true), _) | (_, Some("on")) => Level::On,
        (_, Some("note")) => Level::Fixed(Severity::Note),
        (_, Some("warning")) => Level::Fixed(Severity::Warning),
        (_, Some("error")) => Level::Fixed(Severity::Error),
        _ => {
            let span = if value.is_null() {
                entry.key_span
            } else {
                value.span
            };
            let rule = entry.key.to_string();
            return Err(reader.error(span, ConfigError::InvalidLevel { rule }));
        }
    };

    let rule = rule_named(&entry.key).map_err(|error| reader.error(entry.key_span, error))?;
    Ok((rule, level))
}

fn read_placeholders(reader: &Reader, mapping: &Node, settings: &mut Settings) -> Result<()> {
    for entry in reader.entries(mapping, "`placeholders`")? {
        let text = reader.text(&entry.value, "the value of a placeholder")?;
        let substitutions = settings.substitutions.get_or_insert_default();
        substitutions.set(entry.key.as_str(), text);
    }
    Ok(())
}

fn read_variables(reader: &Reader, mapping: &Node) -> Result<Vec<SavedVariables>> {
    let mut all = Vec::new();
    for entry in reader.entries(mapping, "`variables`")? {
        let sources = if entry.value.is_list() {
            entry.value.items()
        } else {
            slice::from_ref(&entry.value)
        };
        for source in sources {
            let argument = reader.text(source, "the name of a file")?;
            let (file, variable) = SavedVariables::split_argument(argument);
            let path = reader.real_path(source, file)?;
            let saved = SavedVariables::read(reader.snapshot, &entry.key, &path, variable);
            all.push(saved.map_err(|error| reader.error(source.span, error))?);
        }
    }
    Ok(all)
}
