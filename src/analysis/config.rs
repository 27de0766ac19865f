//! Finds and reads `varscope.yaml`. `schemas/config.json` describes it.
//!
//! The file comes with the repository that is checked, so no key may run a program, open a connection or name a
//! file outside its own folder.

use std::path::{Path, PathBuf};

use super::{Baseline, Excludes, Settings};
use crate::capi::patcher::SavedVariables;
use crate::error::{Error, Result};
use crate::finding::Severity;
use crate::input::build::{BuildTarget, Builds, CHART_FILE, KUSTOMIZATION_FILES};
use crate::input::{Snapshot, files, git, split};
use crate::text::{Source, Span, wording};
use crate::yaml::{self, Entry, Node, Style};

pub const FILE_NAME: &str = "varscope.yaml";
/// What users expect to work too.
const MISNAMED: [&str; 3] = ["varscope.yml", ".varscope.yaml", ".varscope.yml"];
const KEYS: [&str; 9] = [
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

/// The settings for a folder: those of the nearest configuration in it or above it, up to the top of its git
/// repository, or else the defaults.
pub fn discover(snapshot: &Snapshot, folder: &Path) -> Result<Settings> {
    let real = snapshot.real_path_of_new(folder);
    let mut shown = folder.strip_prefix(".").unwrap_or(folder).to_owned();
    let mut passed_over = Vec::new();
    for above in real.ancestors() {
        let path_of = |name: &str| {
            if folder.is_absolute() {
                above.join(name)
            } else {
                shown.join(name)
            }
        };
        let misnamed = MISNAMED
            .iter()
            .filter(|name| snapshot.is_file(&above.join(name)));
        passed_over.extend(misnamed.map(|name| path_of(name).display().to_string()));
        if snapshot.is_file(&above.join(FILE_NAME)) {
            return Ok(Settings {
                passed_over,
                ..load(snapshot, &path_of(FILE_NAME))?
            });
        }
        if git::is_top(above) {
            break;
        }
        shown.push("..");
    }
    Ok(Settings {
        passed_over,
        ..Settings::default()
    })
}

pub fn load(snapshot: &Snapshot, path: &Path) -> Result<Settings> {
    parse(snapshot, path, &snapshot.read_text(path)?)
}

/// An error starts with `path:line:column: `.
pub fn parse(snapshot: &Snapshot, path: &Path, text: &str) -> Result<Settings> {
    let mut settings = None;
    for chunk in split::chunks(text.as_bytes(), 1) {
        let text = String::from_utf8_lossy(chunk.bytes).into_owned();
        let reader = Reader {
            snapshot,
            path,
            source: Source::new(path.to_string_lossy().into(), chunk.first_line, text),
        };
        let parsed = yaml::parse_document(&reader.source.text)
            .map_err(|error| reader.fault(error.span, error.message))?;
        if let Some(&(_, again)) = parsed.duplicate_keys.first() {
            return Err(reader.fault(
                again,
                format!("the key `{}` is written twice", reader.source.slice(again)),
            ));
        }
        if !parsed.root.is_null() && settings.replace(reader.settings(&parsed.root)?).is_some() {
            return Err(reader.fault(parsed.root.span, "the configuration must be one document"));
        }
    }
    Ok(settings.unwrap_or_default())
}

/// The key, if Kubernetes takes it for an annotation, also with the `s` of the class annotation.
pub fn annotation_key(key: &str) -> std::result::Result<String, String> {
    let is_word = |word: &str, longest: usize, allowed: fn(char) -> bool| {
        let is_edge = |c: char| c.is_ascii_alphanumeric();
        word.len() <= longest
            && word.starts_with(is_edge)
            && word.ends_with(is_edge)
            && word.chars().all(allowed)
    };
    let (prefix, name) = key
        .split_once('/')
        .map_or((None, key), |(prefix, name)| (Some(prefix), name));
    let is_valid = prefix
        .is_none_or(|it| is_word(it, 253, |c| c.is_ascii_alphanumeric() || "-.".contains(c)))
        && is_word(name, 62, |c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    is_valid.then(|| key.to_owned()).ok_or(format!(
        "`{key}` is not an annotation key, such as `example.com/scope`"
    ))
}

struct Reader<'a> {
    snapshot: &'a Snapshot,
    path: &'a Path,
    source: Source,
}

impl Reader<'_> {
    fn fault(&self, span: Span, message: impl std::fmt::Display) -> Error {
        Error::input(format!("{}: {message}", self.source.locate(span)))
    }

    fn settings(&self, root: &Node) -> Result<Settings> {
        let mut settings = Settings::default();
        for Entry {
            key,
            key_span,
            value,
        } in self.entries(root, "the configuration")?
        {
            match key.as_str() {
                known if value.is_null() && KEYS.contains(&known) => {}
                "annotationKey" => {
                    let key = annotation_key(self.text(value, "`annotationKey`")?);
                    settings.annotation_key = key.map_err(|cause| self.fault(value.span, cause))?;
                }
                "baseline" => {
                    let path = self.file(value, self.text(value, "`baseline`")?);
                    // `--write-baseline` is what makes it.
                    if self
                        .snapshot
                        .exists(&self.folder().join(self.text(value, "`baseline`")?))
                    {
                        settings.baseline = Some(Baseline::read(self.snapshot, &path?)?.into());
                    }
                }
                "builds" => {
                    settings.builds = Builds::Only(
                        self.items(value, "`builds`")?
                            .iter()
                            .map(|it| self.build_target(it))
                            .collect::<Result<_>>()?,
                    )
                }
                "exclude" => settings.excludes = self.patterns(value, "`exclude`")?,
                "paths" => {
                    for entry in self.items(value, "`paths`")? {
                        let ((patterns, rules), mut own) =
                            (self.record(entry, ["match", "rules"])?, Settings::default());
                        let rules =
                            rules.map_or(Ok(&[][..]), |rules| self.entries(rules, "`rules`"))?;
                        rules.iter().try_for_each(|it| self.level(it, &mut own))?;
                        settings.levels.add_for_paths(
                            self.patterns(patterns, "`match`")?,
                            rules.iter().map(|it| &*it.key),
                            &own.levels,
                        );
                    }
                }
                "variables" => {
                    for entry in self.entries(value, "`variables`")? {
                        for node in if entry.value.is_list() {
                            entry.value.items()
                        } else {
                            std::slice::from_ref(&entry.value)
                        } {
                            let (file, variable) = SavedVariables::split_argument(
                                self.text(node, "the name of a file")?,
                            );
                            let defined = SavedVariables::read(
                                self.snapshot,
                                &entry.key,
                                &self.file(node, file)?,
                                variable,
                            );
                            settings
                                .defined
                                .push(defined.map_err(|error| self.fault(node.span, error))?);
                        }
                    }
                }
                "placeholders" => {
                    for entry in self.entries(value, "`placeholders`")? {
                        let text = self.text(&entry.value, "the value of a placeholder")?;
                        settings
                            .substitutions
                            .get_or_insert_default()
                            .set(entry.key.as_str(), text);
                    }
                }
                "release" => {
                    let release = self.text(value, "`release`")?.parse();
                    settings.release =
                        Some(release.map_err(|cause: String| self.fault(value.span, cause))?);
                }
                "rules" => self
                    .entries(value, "`rules`")?
                    .iter()
                    .try_for_each(|it| self.level(it, &mut settings))?,
                _ => {
                    let hint =
                        wording::nearest(key, KEYS).map(|near| format!("did you mean `{near}`?"));
                    let hint =
                        hint.unwrap_or_else(|| format!("the keys are {}", wording::list(KEYS)));
                    return Err(self.fault(*key_span, format!("there is no key `{key}`; {hint}")));
                }
            }
        }
        Ok(settings)
    }

    fn entries<'n>(&self, node: &'n Node, what: &str) -> Result<&'n [Entry]> {
        let fault = || {
            self.fault(
                node.span,
                format!("{what} must be a mapping, not {}", node.type_name()),
            )
        };
        node.is_map().then(|| node.entries()).ok_or_else(fault)
    }

    /// A scalar as it is written, so that `1.30` does not become a number.
    fn text<'n>(&'n self, node: &'n Node, what: &str) -> Result<&'n str> {
        let written = (node.style == Style::Plain).then(|| self.source.slice(node.span));
        let fault = || {
            self.fault(
                node.span,
                format!("{what} must be a string, not {}", node.type_name()),
            )
        };
        node.as_str().or(written).ok_or_else(fault)
    }

    fn level(
        &self,
        Entry {
            key: id,
            key_span,
            value,
        }: &Entry,
        settings: &mut Settings,
    ) -> Result<()> {
        let levels = &mut settings.levels;
        // YAML 1.1 reads a bare `on` or `off` as a boolean.
        let set = match value
            .as_bool()
            .map(|on| if on { "on" } else { "off" })
            .or(value.as_str())
        {
            Some("off") => levels.switch(id, false),
            Some("on") => levels.switch(id, true),
            Some("note") => levels.fix(id, Severity::Note),
            Some("warning") => levels.fix(id, Severity::Warning),
            Some("error") => levels.fix(id, Severity::Error),
            _ => {
                let message = format!(
                    "the level of `{id}` must be `off`, `on`, `note`, `warning` or `error`"
                );
                return Err(self.fault(
                    if value.is_null() {
                        *key_span
                    } else {
                        value.span
                    },
                    message,
                ));
            }
        };
        set.map_err(|error| self.fault(*key_span, error))
    }

    fn items<'n>(&self, list: &'n Node, what: &str) -> Result<&'n [Node]> {
        let fault = || {
            self.fault(
                list.span,
                format!("{what} must be a list, not {}", list.type_name()),
            )
        };
        list.is_list().then(|| list.items()).ok_or_else(fault)
    }

    fn folder(&self) -> &Path {
        self.path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."))
    }

    fn patterns(&self, list: &Node, what: &str) -> Result<Excludes> {
        let (items, mut set) = (self.items(list, what)?, Excludes::default());
        let patterns = items
            .iter()
            .map(|item| self.text(item, "a pattern"))
            .collect::<Result<Vec<_>>>()?;
        set.add(self.folder(), &patterns)
            .map_err(|(position, cause)| self.fault(items[position].span, cause))?;
        Ok(set)
    }

    /// The real path of a file or a folder, which must lie in the folder of the configuration.
    fn file(&self, node: &Node, name: &str) -> Result<PathBuf> {
        match self.snapshot.real_path(&self.folder().join(name)) {
            Ok(path) if path.starts_with(self.snapshot.real_path_of_new(self.folder())) => Ok(path),
            Ok(_) => Err(self.fault(
                node.span,
                format!("`{name}` is outside the folder of the configuration"),
            )),
            Err(error) => Err(self.fault(node.span, files::cannot_read(name, &error))),
        }
    }

    /// The values of an entry of a list that has just these keys, of which the first is required.
    fn record<'n>(&self, node: &'n Node, keys: [&str; 2]) -> Result<(&'n Node, Option<&'n Node>)> {
        if let Some(entry) = self
            .entries(node, "this entry")?
            .iter()
            .find(|entry| !keys.contains(&&*entry.key))
        {
            return Err(self.fault(
                entry.key_span,
                format!(
                    "there is no key `{}`; the keys are {}",
                    entry.key,
                    wording::list(keys)
                ),
            ));
        }
        Ok((
            node.get(keys[0])
                .ok_or_else(|| self.fault(node.span, format!("this entry needs `{}`", keys[0])))?,
            node.get(keys[1]),
        ))
    }

    fn build_target(&self, node: &Node) -> Result<BuildTarget> {
        let (path, values) = self.record(node, ["path", "values"])?;
        let folder = self.file(path, self.text(path, "`path`")?)?;
        let is_chart = self.snapshot.is_file(&folder.join(CHART_FILE));
        if !is_chart
            && (values.is_some()
                || !KUSTOMIZATION_FILES
                    .iter()
                    .any(|name| self.snapshot.is_file(&folder.join(name))))
        {
            return Err(self.fault(
                path.span,
                if values.is_some() {
                    "only a chart takes `values`"
                } else {
                    "this folder holds no chart and no kustomization"
                },
            ));
        }
        let values = values.map_or(Ok(&[][..]), |list| self.items(list, "`values`"))?;
        Ok(BuildTarget {
            directory: folder,
            values: values
                .iter()
                .map(|it| self.file(it, self.text(it, "a values file")?))
                .collect::<Result<_>>()?,
        })
    }
}
