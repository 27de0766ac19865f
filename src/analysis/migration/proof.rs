//! Proves with the plan of `diff` that a migration breaks nothing and rolls no machine.

use super::samples;
use crate::analysis::change_set::Rejection;
use crate::analysis::{Analysis, DiffInput, plan};
use crate::capi::diff::{self, Diff, DiffSide, Effect, Field, Sides};
use crate::capi::usage::AnalyzedClass;

/// How many Clusters a proof has compared.
#[derive(Clone, Copy, Default)]
pub struct ComparedClusters {
    /// Those among the inputs.
    pub given: usize,
    /// Those that were generated from the schemas of the classes.
    pub generated: usize,
}

/// Compares the inputs before and after a migration.
pub fn prove(old: &Analysis, new: &Analysis) -> Result<ComparedClusters, Vec<Rejection>> {
    let input = |analysis| DiffInput {
        analysis,
        patchers: None,
        root: "",
    };
    let old_suppressions = old.suppressions();
    let new_suppressions = new.suppressions();
    let sides = Sides {
        old: input(old).side(&old_suppressions),
        new: input(new).side(&new_suppressions),
    };

    let mut generated = 0;
    let mut rejections = Vec::new();
    for pair in diff::pairs(sides) {
        let (Some(before), Some(after)) = pair else {
            continue;
        };
        match compare_generated(sides, before, after) {
            Ok(count) => generated += count,
            Err(message) => rejections.push(Rejection {
                message,
                object: Some(before.class.document.location()),
            }),
        }
    }
    if !rejections.is_empty() {
        return Err(rejections);
    }

    let (diff, _) = plan(input(old), input(new), false);
    match first_problem(&diff) {
        // Either the Cluster or its class may be to blame.
        Some(problem) => Err(vec![Rejection {
            message: format!("in v1beta2 {problem}"),
            object: None,
        }]),
        None => Ok(ComparedClusters {
            given: diff.compared,
            generated,
        }),
    }
}

/// Compares two versions of a class on generated Clusters. Returns their number, or else what is
/// wrong.
fn compare_generated(
    sides: Sides<DiffSide>,
    before: &AnalyzedClass,
    after: &AnalyzedClass,
) -> Result<usize, String> {
    let mut count = 0;
    for trial in samples::trials(sides, before, after) {
        let compared = &trial.compared;
        if trial.stops {
            let cause = compared.omissions.last();
            let cause = cause.map_or("a Cluster would fail", String::as_str);
            return Err(format!("in v1beta2 {cause}"));
        }

        let mut edits = compared.edits.iter();
        let harm = edits.find_map(|edit| describe_harm(&edit.template, edit.effect, &edit.fields));
        if let Some(harm) = harm {
            return Err(format!("in v1beta2 {harm}"));
        }
        count += usize::from(compared.is_compared);
    }
    Ok(count)
}

fn first_problem(diff: &Diff) -> Option<String> {
    let mut notices = diff.classes.iter().chain(&diff.problems);
    if let Some(notice) = notices.find(|notice| notice.breaking) {
        return Some(notice.message.clone());
    }
    let mut changes = diff.changes.iter();
    changes.find_map(|change| describe_harm(&change.template, change.effect, &change.fields))
}

/// Says what changes in an object, unless the change is harmless.
fn describe_harm(template: &str, effect: Effect, fields: &[Field]) -> Option<String> {
    // Any change to the control plane can roll it, depending on its provider.
    let is_in_place = effect == Effect::InPlace && template != "controlPlane";
    // An empty kubeadm template gets the default format, which the controllers treat as no change.
    let is_default_format = |field: &Field| field.old.is_none() && field.path.ends_with("/format");
    if is_in_place || fields.iter().all(is_default_format) {
        return None;
    }
    Some(format!(
        "`{template}` would change at `{}`",
        fields.first()?.path
    ))
}
