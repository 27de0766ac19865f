//! Calls DiscoverVariables, and records the answers in a class's status as the controller does.

use super::protocol::{Failure, Hook, list_in};
use super::{Defined, Registry};
use crate::capi::model::{Catalog, Class, GROUP, Patch};
use crate::error::{Error, Result};
use crate::input::Document;
use crate::text::Span;
use crate::value::Value;
use crate::yaml::{Content, Node, Style};

impl Registry {
    /// Gives each class among the documents the variables that its patchers define.
    pub fn discover(&self, documents: &mut [Document]) -> Result<()> {
        let classes = documents
            .iter_mut()
            .filter(|it| it.kind() == "ClusterClass" && it.group() == GROUP);
        classes
            .filter(|_| !self.0.is_empty())
            .try_for_each(|document| self.discover_for(document))
    }

    fn discover_for(&self, document: &mut Document) -> Result<()> {
        let class = Class::read(document, "unused", &Catalog::new(&[], None));
        let mut answers = Vec::new();
        for patch in &class.patches {
            let extension = patch
                .external
                .as_ref()
                .and_then(|it| Hook::DiscoverVariables.extension(it));
            let (Some(patcher), Some(extension)) = (self.get(&patch.name), extension) else {
                continue;
            };
            let failed = |failure: Failure| {
                Error::input(format!(
                    "{}: the patcher of `{}` {failure}",
                    class.locate(extension.span),
                    patch.name
                ))
            };
            let settings = patch
                .external
                .as_ref()
                .map(|it| it.settings.clone())
                .unwrap_or_default();
            let request = Hook::DiscoverVariables
                .request(&settings, Vec::new())
                .to_string();
            let answer = patcher
                .call(patch, Hook::DiscoverVariables, request)
                .map_err(failed)?;
            let variables = list_in(&answer, "variables").map_err(failed)?;
            answers.push((
                patch,
                variables
                    .iter()
                    .map(|it| status_entry(patch, it).map_err(failed))
                    .collect::<Result<_>>()?,
            ));
        }
        record(document, &class, answers);
        Ok(())
    }
}

/// Gives each class among the documents the variables that are on file for its extensions.
pub fn attach(defined: &[Defined], documents: &mut [Document]) {
    for document in documents
        .iter_mut()
        .filter(|it| !defined.is_empty() && it.kind() == "ClusterClass" && it.group() == GROUP)
    {
        let class = Class::read(document, "unused", &Catalog::new(&[], None));
        let answers = class.patches.iter().filter_map(|patch| {
            let handler = patch.external.as_ref()?.discover.as_ref()?;
            let own: Vec<&[Value]> = defined
                .iter()
                .filter_map(|it| it.variables_of(handler))
                .collect();
            (!own.is_empty()).then(|| {
                (
                    patch,
                    own.concat()
                        .iter()
                        .filter_map(|it| status_entry(patch, it).ok())
                        .collect(),
                )
            })
        });
        record(document, &class, answers.collect());
    }
}

fn record(document: &mut Document, class: &Class, answers: Vec<(&Patch, Vec<Value>)>) {
    if answers.is_empty() {
        return;
    }
    let answered: Vec<&str> = answers.iter().map(|(patch, _)| &*patch.name).collect();
    // Findings on these variables point at the extension, since the class's file does not hold them.
    let span = |patch: &Patch| {
        patch
            .external
            .as_ref()
            .and_then(|it| it.discover.as_ref())
            .unwrap_or(&patch.name)
            .span
    };
    let entries = answers.iter().flat_map(|(patch, entries)| {
        entries
            .iter()
            .map(|entry| Node::of_value(entry, span(patch)))
    });
    let mut variables = document.root.items_at(&["status", "variables"]).to_vec();
    let is_current = |definition: &Node| {
        !definition
            .str_at(&["from"])
            .is_some_and(|it| answered.contains(&it))
    };
    for variable in &mut variables {
        let current = variable
            .items_at(&["definitions"])
            .iter()
            .filter(|it| is_current(it))
            .cloned();
        variable.set("definitions", list(current, variable.span));
    }
    variables.extend(entries);
    let waiting = class
        .undiscovered
        .iter()
        .filter(|name| !answered.contains(&name.as_str()));
    let mut status = Node::of_value(
        &Value::map([(
            Class::UNDISCOVERED,
            Value::list(waiting.cloned().map(Value::Str)),
        )]),
        document.root.span,
    );
    status.set("variables", list(variables, status.span));
    document.root.set("status", status);
}

fn status_entry(patch: &Patch, variable: &Value) -> std::result::Result<Value, Failure> {
    let name = variable
        .get("name")
        .filter(|name| name.as_str().is_some_and(|name| !name.is_empty()));
    let (Some(name), Some(mut definition)) = (name, variable.as_map().cloned()) else {
        return Err(Failure::Broken(
            "defines a variable without a `name`".to_owned(),
        ));
    };
    definition.insert("from", Value::Str(patch.name.text.clone()));
    Ok(Value::map([
        ("name", name.clone()),
        ("definitions", Value::list([definition.into()])),
    ]))
}

fn list(items: impl IntoIterator<Item = Node>, span: Span) -> Node {
    Node::new(
        span,
        Style::Block,
        Content::List(items.into_iter().collect()),
    )
}
