//! Checks a Cluster's topology against its class, apart from the values of its variables.

use crate::capi::api::{Release, names, webhooks};
use crate::capi::model::{Class, Cluster, ValidatedObject};
use crate::capi::rules::check::Check;
use crate::capi::rules::cluster_context::ClusterContext;
use crate::finding::{Diagnostic, Rule};
use crate::text::wording;
use crate::value::has_duplicates;
use crate::yaml::Node;

pub static RULE: Rule = Rule {
    id: "topology-invalid",
    on_by_default: true,
    summary: "A Cluster has an unknown worker class, a duplicate name or an invalid version.",
    explanation: "
Cluster API rejects the Cluster. This is always an error.
",
    example: "
 ---
 topology:
   workers:
     machineDeployments:
-    - {name: web, class: genral}
+    - {name: web, class: general}
",
};

pub const CHECK: Check = Check::new(&RULE)
    .blocks_admission()
    .on_cluster(check_cluster)
    .on_written(check_version_syntax);

fn check_cluster(context: &ClusterContext, findings: &mut Vec<Diagnostic>) {
    check_worker_classes(context, findings);
    check_duplicate_names(context.cluster, findings);
    findings.extend(check_version_is_listed(context.class, context.cluster));
    findings.extend(check_version_is_strict(context.class, context.cluster));
}

fn check_worker_classes(context: &ClusterContext, findings: &mut Vec<Diagnostic>) {
    let ClusterContext {
        class,
        cluster,
        values,
        ..
    } = context;
    if class.is_incomplete {
        return;
    }

    for (group, group_values) in cluster.groups.iter().zip(&values.groups) {
        if group_values.place.is_some() || group.class.is_empty() {
            continue;
        }
        let class_names = class
            .places
            .iter()
            .filter(|place| place.kind == group.kind)
            .map(|place| &*place.class);
        if class_names
            .clone()
            .any(|name| cluster.text_mode().may_equal(name, group.class))
        {
            continue;
        }

        let message = format!(
            "class `{}` has no {} class `{}`",
            class.name(),
            group.kind.title(),
            group.class
        );
        let finding = RULE.error(cluster.document.locate(group.span_of("class")), message);
        findings.push(finding.with_nearest(group.class, class_names));
    }
}

fn check_duplicate_names(cluster: &Cluster, findings: &mut Vec<Diagnostic>) {
    let locate = |span| cluster.document.locate(span);

    // Nearly every Cluster has no duplicates, so a cheap test comes before the sort.
    if has_duplicates(&cluster.groups, |group| group.name) {
        for (earlier, group) in duplicates(&cluster.groups, |group| (group.name, group.kind)) {
            if group.name.is_empty() {
                continue;
            }
            let message = format!("there is already a {}", group.title());
            let finding = RULE.error(locate(group.span_of("name")), message);
            findings
                .push(finding.with_label(locate(earlier.span_of("name")), "first defined here"));
        }
    }

    for list in cluster.value_lists() {
        if !has_duplicates(list, |value| value.name) {
            continue;
        }
        for (earlier, value) in duplicates(list, |value| value.name) {
            let message = format!("`{}` is set twice in this list", value.name);
            let finding = RULE.error(locate(value.name_span), message);
            findings.push(finding.with_label(locate(earlier.name_span), "first set here"));
        }
    }
}

/// The pairs of an earlier and a later item that have the same key.
fn duplicates<'a, T, K: Ord>(items: &'a [T], key: impl Fn(&'a T) -> K) -> Vec<(&'a T, &'a T)> {
    let mut sorted: Vec<&T> = items.iter().collect();
    sorted.sort_by_key(|item| key(item));
    sorted
        .windows(2)
        .filter(|pair| key(pair[0]) == key(pair[1]))
        .map(|pair| (pair[0], pair[1]))
        .collect()
}

/// Checks the Cluster's version against `spec.kubernetesVersions`, if the class has that list.
fn check_version_is_listed(class: &Class, cluster: &Cluster) -> Option<Diagnostic> {
    let node = cluster.topology.get("version")?;
    let version = node.as_str()?;
    // A malformed version is reported by `check_version_syntax`.
    if node.is_unknown() || names::parse_kubernetes_version(version).is_none() {
        return None;
    }

    let items = class
        .document
        .root
        .items_at(&["spec", "kubernetesVersions"]);
    let listed: Vec<&str> = items.iter().filter_map(Node::as_str).collect();
    let is_listed = listed.iter().any(|other| {
        cluster.text_mode().may_equal(
            other.trim_start_matches('v'),
            version.trim_start_matches('v'),
        )
    });
    if listed.is_empty() || is_listed {
        return None;
    }

    let message = format!("class `{}` does not list version `{version}`", class.name());
    let finding = RULE.error(cluster.document.locate(node.span), message);
    Some(finding.with_help(format!("the class lists {}", wording::list(listed))))
}

/// From v1.14 the webhook parses the version as strict semver.
fn check_version_is_strict(class: &Class, cluster: &Cluster) -> Option<Diagnostic> {
    let node = cluster.topology.get("version")?;
    let version = node.as_str()?;
    if names::has_strict_suffixes(version)
        || names::parse_kubernetes_version(version).is_none()
        || class
            .release
            .is_some_and(|release| release < Release::V1_14)
    {
        return None;
    }

    let message =
        format!("from v1.14, Cluster API rejects `{version}`, which is not strict semver");
    let location = cluster.document.locate(node.span);
    let finding = RULE.error_if(class.release.is_some(), location, message);
    Some(finding.with_help("use at most one `+`, and no number with a leading zero before it"))
}

fn check_version_syntax(written: &ValidatedObject, findings: &mut Vec<Diagnostic>) {
    let errors = written.run_check(|root| {
        let version = root.at("spec.topology.version");
        match version.known_text() {
            Some(text) if names::parse_kubernetes_version(text).is_none() => {
                vec![version.error(webhooks::invalid_version_message(text))]
            }
            _ => Vec::new(),
        }
    });
    for error in errors {
        findings.push(RULE.error(written.locate(&error), error.message));
    }
}
