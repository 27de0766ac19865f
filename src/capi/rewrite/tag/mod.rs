//! Turns inferred scopes into edits of a class's text. It reads and writes no file.
//!
//! Every edit is proved before it is offered: the edited text must parse to the old data with exactly the intended
//! changes. So a layout that the editor misjudges costs a tag, never the file.

mod changes;
mod layout;
mod proof;
#[cfg(test)]
mod tests;

use crate::capi::model::{Scope, ScopeSyntax, Tag, Variable, VariableId};
use crate::capi::usage::AnalyzedClass;
use crate::graph::NodeKind;
use crate::text::Location;
use crate::text::edit::Edit;
use crate::value::placeholder;
use changes::Wish;

/// What tagging one class comes to.
#[derive(Debug, Default)]
pub struct Plan {
    /// In the order of the file, and without overlaps.
    pub edits: Vec<Edit>,
    /// The names of the variables that the edits tag.
    pub tagged: Vec<String>,
    /// The new scope of each.
    pub scopes: Vec<(VariableId, Scope)>,
    pub remarks: Vec<Remark>,
}

/// Something to tell the author about one variable.
#[derive(Debug)]
pub struct Remark {
    pub location: Location,
    pub message: String,
    /// Whether the variable should have been edited, and could not be.
    pub is_refusal: bool,
}

/// The edits that tag every variable of a class, or `only` one. A tag that is there stays, unless `overwrite` is set.
pub fn plan(analyzed: &AnalyzedClass, only: Option<&str>, overwrite: bool) -> Plan {
    let is_chosen = |variable: VariableId| {
        only.is_none_or(|name| name == &*analyzed.class.variables[variable].name)
    };
    let inferred = |variable: VariableId| {
        Some(
            analyzed.usage.variables[variable]
                .inferred
                .as_ref()?
                .iter()
                .map(Tag::to_string)
                .collect(),
        )
    };
    plan_for(
        analyzed,
        analyzed
            .class
            .variables
            .indices()
            .filter(|it| is_chosen(*it))
            .map(|it| (it, inferred(it))),
        overwrite,
    )
}

/// The same for some variables, each with the tags that its reads call for, if those are known.
pub fn plan_for(
    analyzed: &AnalyzedClass,
    called_for: impl Iterator<Item = (VariableId, Option<Vec<String>>)>,
    overwrite: bool,
) -> Plan {
    let class = &analyzed.class;
    if let Some(lost) = class.lost_tags.first() {
        let message = format!(
            "class `{}` gets no tags until this is mended: {}",
            class.name(),
            lost.message
        );
        return Plan {
            remarks: vec![Remark {
                location: class.locate(lost.span),
                message,
                is_refusal: true,
            }],
            ..Plan::default()
        };
    }
    let remark = |variable: &Variable, is_refusal, words: &str| Remark {
        location: class.locate(variable.name.span),
        message: format!("`{}` {words}", variable.name),
        is_refusal,
    };
    let (mut plan, mut wishes) = (Plan::default(), Vec::new());
    for (index, tags) in called_for {
        let variable = &class.variables[index];
        match wish(index, variable, tags, overwrite) {
            Ok(wish) => wishes.extend(wish),
            Err(reason) => plan.remarks.push(remark(variable, false, reason)),
        }
    }
    let proved = proof::edits_for(class, wishes);
    for (wish, reason) in &proved.refused {
        plan.remarks.push(remark(
            &class.variables[wish.variable],
            true,
            &format!("is left alone: {reason}"),
        ));
    }
    for wish in &proved.granted {
        let variable = &class.variables[wish.variable];
        plan.tagged.push(variable.name.to_string());
        let tags = wish
            .tags
            .iter()
            .filter_map(|tag| Some((Tag::parse(tag)?, Default::default())));
        if wish.is_inferred {
            plan.scopes.push((
                wish.variable,
                Scope {
                    tags: tags.collect(),
                },
            ));
        }
        if let NodeKind::Input(input) = &analyzed
            .usage
            .graph
            .node(analyzed.usage.variables[wish.variable].node)
            .kind
            && let Some(words) = input.remark.as_ref().filter(|_| wish.is_inferred)
        {
            plan.remarks.push(remark(
                variable,
                false,
                &format!("gets `{}`: {words}", wish.tags.join(", ")),
            ));
        }
    }
    plan.edits = proved
        .splices
        .into_iter()
        .map(|splice| splice.located(&class.document.source))
        .collect();
    plan.remarks
        .sort_by(|a, b| a.location.compare_position(&b.location));
    plan
}

/// The tag that a variable should get, nothing if it is fine as it is, or else why it gets none.
fn wish(
    index: VariableId,
    variable: &Variable,
    inferred: Option<Vec<String>>,
    overwrite: bool,
) -> Result<Option<Wish>, &'static str> {
    let declared = variable.scope.as_ref().map(|scope| scope.names());
    let has_field = variable
        .scope_declarations
        .iter()
        .any(|spelling| spelling.syntax == ScopeSyntax::Field);
    let is_declared = |tags: &[String]| {
        declared
            .as_ref()
            .is_some_and(|own| own.len() == tags.len() && tags.iter().all(|tag| own.contains(tag)))
    };
    let is_free = overwrite || variable.scope_declarations.is_empty();
    // The name of a worker class may hold what a tag gives another meaning.
    let is_unfit =
        |tag: &String| tag.contains([',', '*']) || tag.trim() != tag || placeholder::occurs_in(tag);
    match (inferred, &declared) {
        (Some(tags), None) if is_free && tags.iter().any(is_unfit) => {
            Err("gets no tag: a tag cannot name the worker class that reads it")
        }
        (Some(tags), _) if is_free && !tags.is_empty() && !is_declared(&tags) => Ok(Some(Wish {
            variable: index,
            tags,
            is_inferred: true,
        })),
        (_, Some(tags)) => Ok(has_field.then(|| Wish {
            variable: index,
            tags: tags.clone(),
            is_inferred: false,
        })),
        _ if !variable.scope_declarations.is_empty() => {
            Err("keeps its tag, which is faulty or behind a placeholder")
        }
        (Some(_), _) => Err("gets no tag: nothing reads it"),
        (None, _) => Err(
            "gets no tag: an external patch, a placeholder or a fault in the class may hide a read",
        ),
    }
}
