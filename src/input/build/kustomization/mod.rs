//! Reads one kustomization, and rewrites it for the stage.
//!
//! In the stage, a kustomization has a directory of its own that holds everything it names, under
//! names that we choose. The staged kustomization is written from what was parsed. So kustomize
//! runs with its usual load restrictions, and sees no path, URL or key that we did not.

mod fields;
mod generated;
mod names;

use std::path::Path;
use std::sync::Arc;

use super::deployment::KustomizeEdits;
use super::error::BuildError;
use super::helm_charts::InflatedChart;
use super::part::{Part, Role};
use super::repository::Directory;
use crate::input::snapshot::EntryKind;
use crate::input::split;
use crate::value::{Map, Value};
use crate::yaml;
pub use fields::PATCH_FIELDS;
use fields::{Content, Fields};
pub use names::KUSTOMIZATION_FILES;
use names::StagedNames;

pub struct Kustomization {
    pub directory: Directory,
    /// What its directory in the stage holds, by name, in the order of the kustomization.
    pub inputs: Vec<(String, Input)>,
    /// Files that are staged in a rewritten form: the kustomization, and plugin configurations.
    pub rewritten: Vec<Part>,
    /// A component is never built alone.
    pub is_component: bool,
    /// Whether it only lists resources, and changes none.
    pub is_plain: bool,
    /// The first reason why it cannot be built.
    pub error: Option<BuildError>,
    names: StagedNames,
}

/// Something that a kustomization uses.
pub enum Input {
    File(Part),
    /// A text that we wrote.
    Text(Arc<[u8]>),
    /// Another kustomization.
    Base(Directory),
    Chart(InflatedChart),
}

impl Kustomization {
    /// Reads the kustomization in a directory, with the `edits` of a deployment if it has one.
    pub fn read(directory: Directory, edits: Option<&KustomizeEdits>) -> Kustomization {
        let mut kustomization = Kustomization {
            directory,
            inputs: Vec::new(),
            rewritten: Vec::new(),
            is_component: false,
            is_plain: false,
            error: None,
            names: StagedNames::default(),
        };
        if let Err(error) = kustomization.rewrite(edits) {
            kustomization.fail(error);
        }

        let snapshot = &kustomization.directory.repository.snapshot;
        snapshot.prepare_to_read(kustomization.parts().map(Part::real_path));
        kustomization
    }

    /// Its own files, without those of its bases and charts. The kustomization comes last.
    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        let copied = self.inputs.iter().filter_map(|(_, input)| match input {
            Input::File(part) => Some(part),
            _ => None,
        });
        copied.chain(self.rewritten.iter().rev())
    }

    fn fail(&mut self, error: BuildError) {
        self.error.get_or_insert(error);
    }

    fn read_head(&mut self) -> Result<Value, BuildError> {
        let head = self.directory.head_part()?;
        self.rewritten.push(head.clone());
        let text = text_of(&head)?;
        let documents = match parse(&head.file.name, &text) {
            Ok(documents) => documents,
            Err(error) => {
                self.guess_inputs(&text);
                return Err(error);
            }
        };

        // Like kustomize, this reads only the first document.
        Ok(documents.into_iter().next().unwrap_or(Map::new().into()))
    }

    fn rewrite(&mut self, edits: Option<&KustomizeEdits>) -> Result<(), BuildError> {
        let mut root = if edits.is_some_and(|edits| edits.is_generated) {
            let resources = generated::resources(&self.directory)?;
            Value::map([(
                "resources",
                Value::list(resources.into_iter().map(Value::from)),
            )])
        } else {
            self.read_head()?
        };
        // The edits come from the repository too, so they are rewritten like any other field.
        if let Some(edits) = edits
            && let Some(fields) = root.as_map_mut()
        {
            apply_edits(fields, &edits.fields);
        }

        let mut staged = self.rewrite_object(&root, fields::KUSTOMIZATION, "")?;
        self.is_component = staged.get("kind").and_then(Value::as_str) == Some("Component");
        self.is_plain = edits.is_none()
            && staged
                .keys()
                .all(|key| fields::PLAIN_FIELDS.contains(&&**key));
        self.replace_helm_charts(&mut staged);

        let content = Value::from(staged).to_string().as_bytes().into();
        let name = KUSTOMIZATION_FILES[0].to_owned();
        self.inputs.push((name, Input::Text(content)));
        Ok(())
    }

    /// Takes every word of a broken kustomization that names a file for one of its resources. The
    /// objects in them then count as not checked, instead of being checked without their patches.
    fn guess_inputs(&mut self, text: &str) {
        let is_separator = |c: char| c.is_whitespace() || "[]{},'\"".contains(c);
        for word in text.split(is_separator) {
            if word.contains(char::is_alphanumeric) {
                let _ = self.add_resource(word);
            }
        }
    }

    fn replace_helm_charts(&mut self, staged: &mut Map) {
        let globals = staged.remove("helmGlobals");
        let Some(charts) = staged.remove("helmCharts") else {
            return;
        };
        let resources = staged.get("resources").and_then(Value::as_list);
        let mut resources = resources.unwrap_or_default().to_vec();
        for entry in charts.as_list().unwrap_or_default() {
            match InflatedChart::read(&self.directory, entry, globals.as_ref()) {
                Ok(chart) => resources.push(self.add("chart.yaml", Input::Chart(chart))),
                Err(error) => self.fail(error),
            }
        }
        staged.insert("resources", Value::list(resources));
    }

    /// Copies an object, with known fields only and with staged names for its files. A field that
    /// cannot be copied is left out, so that the other inputs are still found.
    fn rewrite_object(
        &mut self,
        object: &Value,
        fields: Fields,
        name: &str,
    ) -> Result<Map, BuildError> {
        let object = object.as_map().ok_or_else(|| self.wrong_type(name))?;
        let mut staged = Map::new();
        for (key, value) in object.iter() {
            match fields::find(fields, key) {
                Some((name, content)) if !staged.contains(name) => {
                    staged.insert(name, self.rewrite_field(value, content, name));
                }
                _ => self.fail(BuildError::UnknownField {
                    file: self.directory.head.name.clone(),
                    field: key.to_string(),
                }),
            }
        }
        Ok(staged)
    }

    fn rewrite_field(&mut self, value: &Value, content: Content, field: &str) -> Value {
        let mut rewrite = |item: &Value| match self.rewrite_item(item, content, field) {
            Ok(staged) => staged,
            Err(error) => {
                self.fail(error);
                Value::Null
            }
        };
        match value.as_list() {
            Some(items) => Value::list(items.iter().map(rewrite)),
            None => rewrite(value),
        }
    }

    fn rewrite_item(
        &mut self,
        item: &Value,
        content: Content,
        field: &str,
    ) -> Result<Value, BuildError> {
        if item.is_null() || item.as_str() == Some("") {
            return Ok(item.clone());
        }
        let text = item.as_str().ok_or_else(|| self.wrong_type(field));
        match content {
            Content::Plain => Ok(item.clone()),
            Content::Object(fields) => Ok(self.rewrite_object(item, fields, field)?.into()),
            Content::File(role) => self.add_file(text?, role),
            Content::Resource => self.add_resource(text?),
            Content::PatchOrFile => self.add_patch(text?),
            Content::KeyedFile => self.add_keyed_file(text?),
            Content::Plugins => self.add_plugins(text?),
        }
    }

    fn wrong_type(&self, field: &str) -> BuildError {
        BuildError::WrongType {
            file: self.directory.head.name.clone(),
            field: if field.is_empty() { "." } else { field }.to_owned(),
        }
    }

    /// Adds an input, and returns the name by which the staged kustomization refers to it.
    fn add(&mut self, original_name: &str, input: Input) -> Value {
        let name = self.names.choose(original_name);
        let reference = format!("./{name}");
        self.inputs.push((name, input));
        reference.as_str().into()
    }

    fn add_file(&mut self, name: &str, role: Role) -> Result<Value, BuildError> {
        let part = self.directory.part(name, role)?;
        Ok(self.add(name, Input::File(part)))
    }

    fn add_resource(&mut self, name: &str) -> Result<Value, BuildError> {
        let (real, kind) = self.directory.resolve(name)?;
        if kind == EntryKind::Directory {
            let base = self.directory.neighbour(name, &KUSTOMIZATION_FILES)?;
            return Ok(self.add(name, Input::Base(base)));
        }
        let part = Part {
            file: self.directory.head.sibling(name).at_real_path(&real),
            role: Role::Resource,
        };
        Ok(self.add(name, Input::File(part)))
    }

    /// An inline patch becomes a file too, so that kustomize cannot take it for a path.
    fn add_patch(&mut self, text: &str) -> Result<Value, BuildError> {
        if is_inline(text) {
            return Ok(self.add("patch.yaml", Input::Text(text.as_bytes().into())));
        }
        self.add_file(text, Role::Patch)
    }

    fn add_keyed_file(&mut self, text: &str) -> Result<Value, BuildError> {
        let (key, name) = match text.split_once('=') {
            Some((key, name)) => (key.into(), name),
            None => {
                let file_name = Path::new(text).file_name().unwrap_or_default();
                (file_name.to_string_lossy(), text)
            }
        };
        let reference = self.add_file(name, Role::Data)?;
        let reference = reference.as_str().unwrap_or_default();
        Ok(format!("{key}={reference}").as_str().into())
    }

    fn add_plugins(&mut self, text: &str) -> Result<Value, BuildError> {
        let head_name = self.directory.head.name.clone();
        let configurations = if is_inline(text) {
            parse(&head_name, text)?
        } else if self.directory.resolve(text)?.1 == EntryKind::Directory {
            // kustomize would build the directory, and that could give any configuration.
            return Err(BuildError::Plugin { file: head_name });
        } else {
            let part = self.directory.part(text, Role::Configuration)?;
            self.rewritten.push(part.clone());
            parse(&part.file.name, &text_of(&part)?)?
        };

        let mut staged = String::new();
        for configuration in configurations {
            let object = self.rewrite_plugin(configuration)?;
            staged += &format!("---\n{}", yaml::emit::to_string(&object.into()));
        }
        Ok(self.add("plugins.yaml", Input::Text(staged.as_bytes().into())))
    }

    fn rewrite_plugin(&mut self, mut configuration: Value) -> Result<Map, BuildError> {
        let api_version = configuration.take_at(&["apiVersion"]).unwrap_or_default();
        let kind = configuration.take_at(&["kind"]).unwrap_or_default();
        let metadata = configuration.take_at(&["metadata"]).unwrap_or_default();

        let fields = kind.as_str().and_then(fields::of_plugin);
        let (Some("builtin"), Some(fields)) = (api_version.as_str(), fields) else {
            let file = self.directory.head.name.clone();
            return Err(BuildError::Plugin { file });
        };
        let mut staged = self.rewrite_object(&configuration, fields, "transformers")?;
        staged.insert("apiVersion", api_version);
        staged.insert("kind", kind);
        staged.insert("metadata", metadata);
        Ok(staged)
    }
}

/// Changes the fields of a kustomization as `kustomize edit` would.
fn apply_edits(root: &mut Map, edits: &Map) {
    for (field, value) in edits.iter() {
        let edited = match (root.remove(field), value) {
            (Some(Value::List(own)), Value::List(more)) => {
                Value::list(own.iter().chain(more.iter()).cloned())
            }
            (Some(Value::Map(own)), Value::Map(more)) => {
                let mut merged = Map::clone(&own);
                for (key, value) in more.iter() {
                    merged.insert(key.clone(), value.clone());
                }
                merged.into()
            }
            _ => value.clone(),
        };
        root.insert(field.clone(), edited);
    }
}

/// Whether an entry is a YAML object instead of the name of a file.
fn is_inline(text: &str) -> bool {
    text.contains('\n') || yaml::parse(text).is_ok_and(|parsed| parsed.root.is_map())
}

fn text_of(part: &Part) -> Result<String, BuildError> {
    part.file
        .read_text()
        .map_err(|error| BuildError::Unreadable {
            file: part.file.name.clone(),
            cause: error.to_string(),
        })
}

/// The documents of a text, without the empty ones.
fn parse(file: &Arc<str>, text: &str) -> Result<Vec<Value>, BuildError> {
    let mut documents = Vec::new();
    for chunk in split::chunks(text.as_bytes(), 1) {
        let source = chunk.source(file);
        let parsed =
            yaml::parse_document(&source.text).map_err(|error| BuildError::InvalidYaml {
                file: file.clone(),
                line: source.locate(error.span).line,
                cause: error.message,
            })?;
        if !parsed.root.is_null() {
            documents.push(parsed.root.to_value());
        }
    }
    Ok(documents)
}
