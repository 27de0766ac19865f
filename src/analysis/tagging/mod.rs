//! Adds scope tags to classes, for `tag`, `probe --write` and the editor.

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::change_set::{Change, ChangeSet, Requirements, real_path};
use crate::capi::model::{Tag, Variable};
use crate::capi::rewrite::tag::{self, BuiltVariable, ExistingTags, Plan, PlannedTag};
use crate::capi::rewrite::tag::{Remark, TagRequest};
use crate::capi::usage::AnalyzedClass;
use crate::error::Result;
use crate::text::Location;

/// What `apply` has done.
pub struct Tagged {
    /// How many variables got tags.
    pub count: usize,
    /// In the order of files and lines.
    pub remarks: Vec<Remark>,
}

/// Plans the inferred tags for the variables that `is_chosen` picks.
///
/// `classes` are as their files have them. A tag goes into that text, and has to cover
/// the reads in every build of the class.
pub fn plan(
    change_set: &mut ChangeSet,
    classes: &[AnalyzedClass],
    is_chosen: impl Fn(&Variable) -> bool,
    existing: ExistingTags,
) -> Result<Plan> {
    let files = classes
        .iter()
        .map(|analyzed| &*analyzed.class.document.source.file);
    change_set.include_builds_using(files)?;
    let builds = BuiltVariables::find(change_set);

    let mut plan = Plan::default();
    for analyzed in classes {
        let mut requests = Vec::new();
        for (id, variable) in analyzed.class.variables.iter_enumerated() {
            if is_chosen(variable) {
                let tags = builds.inferred(BuiltVariable { analyzed, id });
                requests.push(TagRequest {
                    variable: id,
                    tags: tags.map(|tags| tags.iter().map(Tag::to_string).collect()),
                });
            }
        }
        plan.add_class(analyzed, requests, existing);
    }
    Ok(plan)
}

/// Says which tags to add by hand to the classes that exist only in the output of a build, such as
/// those in Helm templates. `written` are the classes that are in files as they are.
pub fn remarks_on_generated_classes(
    change_set: &ChangeSet,
    written: &[AnalyzedClass],
    is_chosen: impl Fn(&Variable) -> bool,
) -> Vec<Remark> {
    let file_of = |analyzed: &AnalyzedClass| real_path(&analyzed.class.document.location().file);
    let written_files: BTreeSet<PathBuf> = written.iter().map(file_of).collect();
    let builds = BuiltVariables::find(change_set);

    let mut remarks = Vec::new();
    let mut seen = FxHashSet::default();
    for analyzed in &change_set.checked().analysis.classes.all {
        if written_files.contains(&file_of(analyzed)) {
            continue;
        }
        let class = &analyzed.class;
        for (id, variable) in class.variables.iter_enumerated() {
            let location = class.locate(variable.name.span);
            let is_new = seen.insert(Declaration::new(variable, &location));
            if is_new
                && is_chosen(variable)
                && variable.scope_declarations.is_empty()
                && let Some(tags) = builds.inferred(BuiltVariable { analyzed, id })
                && !tags.is_empty()
            {
                remarks.push(Remark {
                    location,
                    message: tag::manual_instruction(class, variable, &tags),
                    is_refusal: true,
                });
            }
        }
    }
    remarks
}

pub fn change(tag: &PlannedTag) -> Change {
    Change {
        edits: tag.edits.clone(),
        subjects: vec![tag.location.clone()],
        resolves: None,
    }
}

/// Commits the tags that add no error or warning to the change set.
pub fn apply(change_set: &mut ChangeSet, plan: Plan) -> Result<Tagged> {
    let changes: Vec<Change> = plan.tags.iter().map(change).collect();
    let dropped = change_set.verify(&changes, Requirements::default())?;
    change_set.commit();

    let mut remarks = plan.remarks;
    for (position, tag) in plan.tags.into_iter().enumerate() {
        let PlannedTag {
            variable, scope, ..
        } = &tag;
        let message = match (dropped.get(&position), &tag.advice) {
            (Some(reason), _) => format!("`{variable}` is not tagged `{scope}`, because {reason}"),
            (None, Some(advice)) => format!("`{variable}` gets `{scope}`: {advice}"),
            (None, None) => continue,
        };
        remarks.push(Remark {
            location: tag.location,
            message,
            is_refusal: dropped.contains_key(&position),
        });
    }

    remarks.sort_by(|left, right| left.location.compare_position(&right.location));
    Ok(Tagged {
        count: changes.len() - dropped.len(),
        remarks,
    })
}

/// The variables in the outputs of builds, by the declaration that they come from.
struct BuiltVariables<'a> {
    by_declaration: FxHashMap<Declaration, Vec<BuiltVariable<'a>>>,
    /// The files that the command checks only through builds.
    built_from: &'a BTreeSet<PathBuf>,
}

#[derive(PartialEq, Eq, Hash)]
struct Declaration {
    file: PathBuf,
    line: u32,
    name: String,
}

impl Declaration {
    fn new(variable: &Variable, location: &Location) -> Declaration {
        Declaration {
            file: real_path(&location.file),
            line: location.line,
            name: variable.name.to_string(),
        }
    }
}

impl<'a> BuiltVariables<'a> {
    fn find(change_set: &'a ChangeSet) -> BuiltVariables<'a> {
        let classes = change_set
            .analyses()
            .flat_map(|analysis| &analysis.classes.all);
        let is_built =
            |analyzed: &&AnalyzedClass| analyzed.class.document.location().build.is_some();

        let mut by_declaration: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for analyzed in classes.filter(is_built) {
            for (id, variable) in analyzed.class.variables.iter_enumerated() {
                let location = analyzed.class.locate(variable.name.span);
                let builds = by_declaration.entry(Declaration::new(variable, &location));
                builds.or_default().push(BuiltVariable { analyzed, id });
            }
        }
        BuiltVariables {
            by_declaration,
            built_from: &change_set.checked().analysis.index.built_from,
        }
    }

    /// The tags for a variable of a class as it is written.
    fn inferred(&self, written: BuiltVariable<'a>) -> Option<Vec<Tag>> {
        if self.by_declaration.is_empty() {
            return tag::inferred_in_all(&[written]);
        }

        let class = &written.analyzed.class;
        let variable = &class.variables[written.id];
        let declaration = Declaration::new(variable, &class.locate(variable.name.span));
        let mut builds = self
            .by_declaration
            .get(&declaration)
            .cloned()
            .unwrap_or_default();
        // A base counts by itself only if it is deployed as it is too.
        if builds.is_empty() || !self.built_from.contains(&declaration.file) {
            builds.insert(0, written);
        }
        tag::inferred_in_all(&builds)
    }
}
