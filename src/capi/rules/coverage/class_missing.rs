use crate::capi::Classes;
use crate::capi::model::Cluster;
use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "class-missing",
    on_by_default: true,
    summary: "A Cluster's class is not among the inputs, or several are.",
    explanation: "
Without its class, a Cluster's values and overrides are not checked. A Cluster finds its class by name and
namespace. Among namesakes the nearest wins: the same file, the same folder, then the longest shared path. On a tie
the Cluster is checked against the one that it fits best, so an error holds under each of them. Where a placeholder
names them all and only one admits the Cluster, that one is its class. A warning, or a note when a name is a placeholder.
",
    example: "
 ---
 topology:
-  classRef: {name: dmeo}
+  classRef: {name: demo}
",
};

pub const CHECK: Check = Check::of(&RULE);

/// Beyond this many names, the search for a similar one would cost more than all else.
const MAX_NAMES: usize = 100;

pub fn missing(cluster: &Cluster, classes: &Classes) -> Diagnostic {
    let (location, name) = (
        cluster.document.locate(cluster.class_span),
        cluster.class_name,
    );
    if placeholder::occurs_in(name) {
        let finding = RULE.note(
            location,
            "this Cluster's values are not checked, because a placeholder names its class",
        );
        return finding.with_help("fill it in with `--set NAME=VALUE`");
    }
    let message =
        format!("class `{name}` is not among the inputs, so this Cluster's values are not checked");
    let finding = RULE.warning(location, message).into_gap();
    let elsewhere = classes
        .named(name)
        .next()
        .and_then(|analyzed| analyzed.class.document.namespace());
    if let Some((theirs, wanted)) = elsewhere.zip(cluster.class_namespace) {
        return finding.with_help(format!(
            "there is one in namespace `{theirs}`, but the Cluster looks in `{wanted}`"
        ));
    }
    let finding = finding.with_help("pass the file that holds it too");
    if classes.names.len() > MAX_NAMES {
        return finding;
    }
    finding.with_nearest(name, classes.names.iter().map(String::as_str))
}

/// `chosen` is the one that the Cluster is checked against, unless there are too many to try.
pub fn ambiguous(
    cluster: &Cluster,
    candidates: &[&AnalyzedClass],
    chosen: Option<&AnalyzedClass>,
) -> Diagnostic {
    let message = format!(
        "{} classes named `{}` differ and are equally near, so it is ambiguous which one is meant",
        candidates.len(),
        cluster.class_name
    );
    let mut finding = RULE
        .warning(cluster.document.locate(cluster.class_span), message)
        .into_gap();
    if let Some(chosen) = chosen {
        finding = finding.with_label(
            chosen.class.document.location(),
            "checked against this one, which fits best",
        );
    }
    for other in candidates
        .iter()
        .filter(|other| chosen.is_none_or(|chosen| chosen.id != other.id))
        .take(3)
    {
        finding = finding.with_label(other.class.document.location(), "one of them");
    }
    finding.with_help("pass only one of them, or give them namespaces")
}

pub fn guessed(cluster: &Cluster, class: &Class) -> Diagnostic {
    let message = format!(
        "a placeholder hides whether this is class `{}`, so its faults are only warnings",
        class.name()
    );
    RULE.note(cluster.document.locate(cluster.class_span), message)
        .with_label(class.document.location(), "checked against this class")
        .with_help("fill it in with `--set NAME=VALUE`")
}
