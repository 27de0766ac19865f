//! The findings for a Cluster whose class cannot be identified.
//!
//! The rule has no hook: `reconcile` calls these functions while it chooses the class.

use super::not_checked::SET_PLACEHOLDER;
use crate::capi::Classes;
use crate::capi::model::{Class, Cluster};
use crate::capi::rules::check::Check;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};

pub static RULE: Rule = Rule {
    id: "class-missing",
    on_by_default: true,
    summary: "A Cluster's class is not in the inputs, or several classes match.",
    explanation: "
Without the class, varscope cannot check a Cluster's values and overrides. The class is matched by
name and namespace. If several classes match, the nearest one is used: first one in the same file,
then in the same directory, then the one with the longest common path.

If that is a tie, the Cluster is checked against the class that it fits best, so any error applies
to all of them. If a placeholder names all the classes and only one of them admits the Cluster, that
class is used.

This is a warning, or a note if a name is a placeholder.
",
    example: "
 ---
 topology:
-  classRef: {name: dmeo}
+  classRef: {name: demo}
",
};

pub const CHECK: Check = Check::new(&RULE);

/// With more class names than this, searching for a similar name would dominate the run time.
const MAX_NAMES_TO_SEARCH: usize = 100;

/// How many of the other candidates an ambiguity points to.
const MAX_CANDIDATE_LABELS: usize = 3;

/// The finding for a Cluster whose class is not in the inputs.
pub fn missing(cluster: &Cluster, classes: &Classes) -> Diagnostic {
    let location = cluster.document.locate(cluster.class_span);
    let name = cluster.class_name;
    if cluster.text_mode().has_placeholder(name) {
        let message =
            "this Cluster's values are not checked, because a placeholder names its class";
        return RULE.note(location, message).with_help(SET_PLACEHOLDER);
    }

    let message = format!("class `{name}` was not found, so this Cluster's values are not checked");
    let finding = RULE.warning(location, message).into_gap();

    if let Some(same_name) = classes.named(name).next()
        && let Some(actual) = same_name.class.document.namespace()
        && let Some(wanted) = cluster.class_namespace
    {
        return finding.with_help(format!(
            "the class is in namespace `{actual}`, but the Cluster refers to `{wanted}`"
        ));
    }

    let finding = finding.with_help("add the file that defines the class to the inputs");
    if classes.names.len() > MAX_NAMES_TO_SEARCH {
        return finding;
    }
    finding.with_nearest(name, classes.names.iter().map(String::as_str))
}

/// The finding for a Cluster that several classes match equally well.
///
/// `chosen` is the class that the Cluster is checked against, or `None` if there are too many.
pub fn ambiguous(
    cluster: &Cluster,
    candidates: &[&AnalyzedClass],
    chosen: Option<&AnalyzedClass>,
) -> Diagnostic {
    let message = format!(
        "the class is ambiguous: {} different classes named `{}` are equally near",
        candidates.len(),
        cluster.class_name
    );
    let location = cluster.document.locate(cluster.class_span);
    // A placeholder is there to be filled in with the name of the class that is meant.
    let mut finding = if cluster.text_mode().has_placeholder(cluster.class_name) {
        RULE.note(location, message)
    } else {
        RULE.warning(location, message).into_gap()
    };

    if let Some(chosen) = chosen {
        let label = "checked against this class, which fits best";
        finding = finding.with_label(chosen.class.document.location(), label);
    }
    let chosen_id = chosen.map(|chosen| chosen.id);
    let others = candidates
        .iter()
        .filter(|other| Some(other.id) != chosen_id);
    for other in others.take(MAX_CANDIDATE_LABELS) {
        finding = finding.with_label(
            other.class.document.location(),
            "another class with this name",
        );
    }
    finding.with_help("pass only one of the classes, or put them in different namespaces")
}

/// The note for a Cluster that has this class only for some values of a placeholder.
pub fn guessed(cluster: &Cluster, class: &Class) -> Diagnostic {
    let message = format!(
        "a placeholder makes class `{}` only a guess, so errors are reported as warnings",
        class.name()
    );
    RULE.note(cluster.document.locate(cluster.class_span), message)
        .with_label(class.document.location(), "checked against this class")
        .with_help(SET_PLACEHOLDER)
}
