//! The variables of an extension, from a file instead of a call.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::error::{Error, Result};
use crate::input::{files, split};
use crate::schema::Schema;
use crate::text::Source;
use crate::value::Value;
use crate::yaml::{self, Node};

#[derive(Clone, Debug)]
pub struct Defined {
    /// As a patch has it in `discoverVariablesExtension`.
    pub handler: String,
    variables: Vec<Value>,
    /// Copies share it.
    is_used: Arc<AtomicBool>,
}

impl Defined {
    /// `FILE`, or `FILE#VARIABLE` for a CRD.
    pub fn split(argument: &str) -> (&str, Option<&str>) {
        argument
            .rsplit_once('#')
            .map_or((argument, None), |(file, variable)| (file, Some(variable)))
    }

    /// Reads an answer of DiscoverVariables, or with `variable` a CRD whose `spec` is that variable's schema.
    pub fn read(handler: &str, path: &Path, variable: Option<&str>) -> Result<Defined> {
        let text = files::read_text(path)?;
        let mut chunks = split::chunks(text.as_bytes(), 1)
            .map(|chunk| chunk.source(&path.to_string_lossy().into()));
        let is_content = |source: &Source| {
            !yaml::parse_document(&source.text).is_ok_and(|parsed| parsed.root.is_null())
        };
        let source = chunks
            .find(is_content)
            .ok_or_else(|| Error::input(format!("{} is empty", path.display())))?;
        let fault = |span, cause: &str| Error::input(format!("{}: {cause}", source.locate(span)));
        let root = yaml::parse_document(&source.text)
            .map_err(|error| fault(error.span, &error.message))?
            .root;
        let variables = match (
            variable,
            root.get("variables").filter(|list| list.is_list()),
        ) {
            (Some(name), _) => {
                let versions = root.items_at(&["spec", "versions"]);
                let stored = versions
                    .iter()
                    .find(|it| it.get("storage").and_then(Node::as_bool) == Some(true))
                    .or(versions.first());
                let schema = stored
                    .and_then(|it| it.at(&["schema", "openAPIV3Schema", "properties", "spec"]));
                let schema = Schema::of_variable(
                    schema.ok_or_else(|| fault(root.span, "this is no CRD with a `spec`"))?,
                )
                .keywords;
                vec![Value::map([
                    ("name", name.into()),
                    ("required", Value::Bool(false)),
                    ("schema", Value::map([("openAPIV3Schema", schema)])),
                ])]
            }
            (None, Some(list)) => {
                match list
                    .items()
                    .iter()
                    .find(|item| item.str_at(&["name"]).is_none_or(str::is_empty))
                {
                    Some(item) => return Err(fault(item.span, "this variable has no `name`")),
                    None => list.items().iter().map(Node::to_value).collect(),
                }
            }
            (None, None) => {
                return Err(fault(
                    root.span,
                    "this has no list of `variables`; for a CRD, write FILE#VARIABLE",
                ));
            }
        };
        Ok(Defined {
            handler: handler.to_owned(),
            variables,
            is_used: Arc::default(),
        })
    }

    pub(super) fn variables_of(&self, handler: &str) -> Option<&[Value]> {
        self.is_used.fetch_or(self.handler == handler, Relaxed);
        (self.handler == handler).then_some(&self.variables)
    }

    pub fn is_used(&self) -> bool {
        self.is_used.load(Relaxed)
    }
}
