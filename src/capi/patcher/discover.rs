//! Adds the variables that extensions define to the documents of their classes.
//!
//! The ClusterClass controller calls DiscoverVariables and records the answers in
//! `status.variables`. This module does the same before the classes are analyzed, so the rest of
//! varscope reads such a class like one from `kubectl get`.

#[cfg(feature = "cli")]
use super::protocol::{Failure, list_field, settings_of};
use super::protocol::{Hook, non_empty_string};
#[cfg(feature = "cli")]
use super::registry::{Patcher, PatcherRegistry};
use super::saved_variables::SavedVariables;
use crate::capi::model::{API_GROUP, Catalog, Class, Patch};
#[cfg(feature = "cli")]
use crate::error::Error;
use crate::input::Document;
use crate::text::Span;
use crate::value::Value;
use crate::yaml::{Content, Node, Style};

/// The variables that the extension of one patch defines.
struct Discovery<'a> {
    patch_name: &'a str,
    /// The patch's `discoverVariablesExtension`. Findings on the variables point there, because
    /// the variables themselves are not in the class's file.
    span: Span,
    /// Entries for `status.variables`.
    entries: Vec<Value>,
}

#[cfg(feature = "cli")]
impl PatcherRegistry {
    /// Calls the patchers of each class among the documents, and adds their variables to it.
    pub fn discover(&self, documents: &mut [Document]) -> Result<(), Error> {
        if self.is_empty() {
            return Ok(());
        }
        for document in documents {
            if let Some(class) = read_class(document) {
                record(document, &class, &self.discover_for(&class)?);
            }
        }
        Ok(())
    }

    fn discover_for<'a>(&self, class: &'a Class) -> Result<Vec<Discovery<'a>>, Error> {
        let mut discoveries = Vec::new();
        for patch in &class.patches {
            let Some(patcher) = self.get(&patch.name) else {
                continue;
            };
            let Some(extension) = Hook::DiscoverVariables.extension(patch) else {
                continue;
            };

            let entries = call_patcher(patcher, patch).map_err(|failure| {
                let location = class.locate(extension.span);
                let name = &patch.name;
                Error::input(format!("{location}: the patcher of `{name}` {failure}"))
            })?;
            discoveries.push(Discovery {
                patch_name: &patch.name,
                span: extension.span,
                entries,
            });
        }
        Ok(discoveries)
    }
}

/// Calls DiscoverVariables, and returns an entry of `status.variables` for each variable.
#[cfg(feature = "cli")]
fn call_patcher(patcher: &Patcher, patch: &Patch) -> Result<Vec<Value>, Failure> {
    let hook = Hook::DiscoverVariables;
    let request = hook.request(settings_of(patch));
    let answer = patcher.call(patch, hook, request.to_string())?;

    let mut entries = Vec::new();
    for variable in list_field(&answer, "variables")? {
        entries.push(status_entry(patch, variable).ok_or(Failure::UnnamedVariable)?);
    }
    Ok(entries)
}

/// Adds saved variables to each class among the documents that names their handler.
pub fn attach_saved_variables(saved: &[SavedVariables], documents: &mut [Document]) {
    if saved.is_empty() {
        return;
    }
    for document in documents {
        let Some(class) = read_class(document) else {
            continue;
        };
        let discoveries: Vec<Discovery> = class
            .patches
            .iter()
            .filter_map(|patch| saved_discovery(saved, patch))
            .collect();
        record(document, &class, &discoveries);
    }
}

/// Returns `None` if nothing is saved for the patch. Several files can add to one handler.
fn saved_discovery<'a>(saved: &[SavedVariables], patch: &'a Patch) -> Option<Discovery<'a>> {
    let extension = Hook::DiscoverVariables.extension(patch)?;
    let lists: Vec<&[Value]> = saved
        .iter()
        .filter_map(|file| file.variables_for(extension))
        .collect();
    if lists.is_empty() {
        return None;
    }

    let variables = lists.into_iter().flatten();
    Some(Discovery {
        patch_name: &patch.name,
        span: extension.span,
        entries: variables
            .filter_map(|variable| status_entry(patch, variable))
            .collect(),
    })
}

/// Reads a class only for its patches, so neither its scope tags nor its templates matter.
fn read_class(document: &Document) -> Option<Class> {
    if document.kind() != "ClusterClass" || document.group() != API_GROUP {
        return None;
    }
    Some(Class::read(document, "unused", &Catalog::new(&[], None)))
}

/// Converts a variable of an answer to an entry of `status.variables`, if it has a name.
fn status_entry(patch: &Patch, variable: &Value) -> Option<Value> {
    let name = non_empty_string(variable, "name")?;
    let mut definition = variable.as_map()?.clone();
    definition.insert("from", Value::Str(patch.name.text.clone()));

    Some(Value::map([
        ("name", name.into()),
        ("definitions", Value::list([definition.into()])),
    ]))
}

/// Writes the discovered variables into the status of the class's document.
fn record(document: &mut Document, class: &Class, discoveries: &[Discovery]) {
    if discoveries.is_empty() {
        return;
    }
    let is_discovered = |patch_name: &str| {
        discoveries
            .iter()
            .any(|discovery| discovery.patch_name == patch_name)
    };

    // An answer replaces the definitions that the status already has from the same patch.
    let mut variables = document.root.items_at(&["status", "variables"]).to_vec();
    for variable in &mut variables {
        let mut definitions = variable.items_at(&["definitions"]).to_vec();
        definitions.retain(|definition| !definition.str_at(&["from"]).is_some_and(is_discovered));
        variable.set("definitions", list_node(definitions, variable.span));
    }
    for discovery in discoveries {
        for entry in &discovery.entries {
            variables.push(Node::from_value(entry, discovery.span));
        }
    }

    // A status normally covers every extension, so the ones that were not asked must be listed.
    let mut undiscovered = Vec::new();
    for patch_name in &class.undiscovered_patches {
        if !is_discovered(patch_name) {
            undiscovered.push(Value::Str(patch_name.clone()));
        }
    }

    let status = Value::map([(Class::UNDISCOVERED, Value::list(undiscovered))]);
    let mut status = Node::from_value(&status, document.root.span);
    status.set("variables", list_node(variables, status.span));
    document.root.set("status", status);
}

fn list_node(items: Vec<Node>, span: Span) -> Node {
    let content = Content::List(items.into_iter().collect());
    Node::new(span, Style::Block, content)
}
