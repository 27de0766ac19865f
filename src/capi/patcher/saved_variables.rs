//! Reads the variables of an extension from a file, for when the extension cannot be called.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::Error;
use crate::input::{Snapshot, split};
use crate::schema::Schema;
use crate::text::{Source, Span};
use crate::value::Value;
use crate::yaml::{self, Node};

/// The saved variables of one DiscoverVariables handler.
#[derive(Clone, Debug)]
pub struct SavedVariables {
    /// The handler, as a patch names it in `discoverVariablesExtension`.
    pub handler: String,
    variables: Vec<Value>,
    /// Whether any patch names the handler. Clones of the settings share this flag.
    is_used: Arc<AtomicBool>,
}

/// The reason why a document defines no variables.
#[derive(Debug, thiserror::Error)]
enum DefinitionError {
    #[error("this document is not a CRD with a `spec` schema")]
    NotACrd(Span),
    #[error("this document has no list of `variables`; for a CRD, write FILE#VARIABLE")]
    NoVariables(Span),
    #[error("this variable has no `name`")]
    UnnamedVariable(Span),
}

impl DefinitionError {
    fn span(&self) -> Span {
        match self {
            Self::NotACrd(span) | Self::NoVariables(span) | Self::UnnamedVariable(span) => *span,
        }
    }
}

impl SavedVariables {
    /// Splits `FILE` or `FILE#VARIABLE` into the file and the variable.
    pub fn split_argument(argument: &str) -> (&str, Option<&str>) {
        match argument.rsplit_once('#') {
            Some((file, variable)) => (file, Some(variable)),
            None => (argument, None),
        }
    }

    /// Reads a saved answer of DiscoverVariables. With `variable`, it reads a CRD instead, whose
    /// `spec` is the schema of that variable.
    pub fn read(
        snapshot: &Snapshot,
        handler: &str,
        path: &Path,
        variable: Option<&str>,
    ) -> Result<SavedVariables, Error> {
        let text = snapshot.read_text(path)?;
        SavedVariables::parse(handler, &path.to_string_lossy(), &text, variable)
    }

    /// Does the same as [`SavedVariables::read`] for text in memory. `file` names the text in
    /// errors.
    pub fn parse(
        handler: &str,
        file: &str,
        text: &str,
        variable: Option<&str>,
    ) -> Result<SavedVariables, Error> {
        let Some(source) = first_document(file, text) else {
            return Err(Error::input(format!("{file} is empty")));
        };
        let error_at =
            |span, message: &str| Error::input(format!("{}: {message}", source.locate(span)));

        let parsed = yaml::parse_document(&source.text)
            .map_err(|error| error_at(error.span, &error.message))?;
        let variables = match variable {
            Some(name) => variable_from_crd(name, &parsed.root).map(|variable| vec![variable]),
            None => variables_from_answer(&parsed.root),
        };

        Ok(SavedVariables {
            handler: handler.to_owned(),
            variables: variables.map_err(|error| error_at(error.span(), &error.to_string()))?,
            is_used: Arc::default(),
        })
    }

    /// Returns the variables if they belong to `handler`, and then counts the file as used.
    pub(super) fn variables_for(&self, handler: &str) -> Option<&[Value]> {
        if self.handler != handler {
            return None;
        }
        self.is_used.store(true, Ordering::Relaxed);
        Some(&self.variables)
    }

    pub fn is_used(&self) -> bool {
        self.is_used.load(Ordering::Relaxed)
    }
}

/// Finds the first YAML document that is not empty. A licence header before `---` is an empty one.
fn first_document(file: &str, text: &str) -> Option<Source> {
    let file = Arc::from(file);
    for chunk in split::chunks(text.as_bytes(), 1) {
        let source = chunk.source(&file);
        let is_empty = yaml::parse_document(&source.text).is_ok_and(|parsed| parsed.root.is_null());
        if !is_empty {
            return Some(source);
        }
    }
    None
}

/// Defines an optional variable whose schema is the `spec` of the CRD's storage version.
fn variable_from_crd(name: &str, crd: &Node) -> Result<Value, DefinitionError> {
    let versions = crd.items_at(&["spec", "versions"]);
    let spec = versions
        .iter()
        .find(|version| version.get("storage").and_then(Node::as_bool) == Some(true))
        .or(versions.first())
        .and_then(|version| version.at(&["schema", "openAPIV3Schema", "properties", "spec"]))
        .ok_or(DefinitionError::NotACrd(crd.span))?;

    let schema = Schema::of_variable(spec).keywords;
    Ok(Value::map([
        ("name", name.into()),
        ("required", Value::Bool(false)),
        ("schema", Value::map([("openAPIV3Schema", schema)])),
    ]))
}

fn variables_from_answer(answer: &Node) -> Result<Vec<Value>, DefinitionError> {
    let list = match answer.get("variables") {
        Some(list) if list.is_list() => list,
        _ => return Err(DefinitionError::NoVariables(answer.span)),
    };

    let mut variables = Vec::new();
    for variable in list.items() {
        if variable.str_at(&["name"]).is_none_or(str::is_empty) {
            return Err(DefinitionError::UnnamedVariable(variable.span));
        }
        variables.push(variable.to_value());
    }
    Ok(variables)
}
