//! Reports flags and feature gates on which a Kubernetes component exits.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::class_flags::{self, FlagSite, KubernetesVersion};
use crate::capi::api::nodes::{self, NodeProblem, RejectedFlag};
use crate::capi::api::{Field, Release, names};
use crate::capi::model::Class;
use crate::capi::rules::check::Check;
use crate::capi::rules::finding_groups::FindingGroups;
use crate::capi::rules::render_failure::RenderFailure;
use crate::capi::topology::ProblemKind;
use crate::finding::{Diagnostic, Rule};
use crate::text::{Location, Span};

pub static RULE: Rule = Rule {
    id: "flag-unknown",
    on_by_default: true,
    summary: "A Kubernetes component is given a flag, a feature gate or a cloud provider that its \
        version does not have.",
    explanation: "
kube-apiserver, kube-controller-manager, kube-scheduler and the kubelet exit on a flag or feature
gate that they do not know, on a change to a locked gate, and on a cloud provider other than
`external`. The node then never comes up. The usual cause is an upgrade past the version that
removed the flag. Remove the flag, or move it to a patch whose `enabledIf` compares the version.

Flags are checked against the versions of the class's Clusters. If no Cluster has a concrete
version, they are checked against the class's `kubernetesVersions`, or else against every version
that Cluster API supports. A removed flag stays removed in all later versions.

This covers the templates of kubeadm, RKE2, k3s and Kamaji, with the flags of v1.27 to v1.37 and the
feature gates of v1.29 to v1.36. It is a warning, because distributions differ.
",
    example: "
 workers:
   machineDeployments:
   - class: general
     infrastructure: *machine
     bootstrap:
       templateRef:
         apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
         kind: KubeadmConfigTemplate
         name: demo
 ---
 apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
 kind: KubeadmConfigTemplate
 metadata: {name: demo}
 spec:
   template:
     spec:
       joinConfiguration:
         nodeRegistration:
           kubeletExtraArgs:
-          - {name: container-runtime, value: remote}
           - {name: max-pods, value: '60'}
",
};

pub const CHECK: Check = Check::new(&RULE).on_failure(describe).on_fleet(check_class);

/// A class is checked against at most this many minor versions.
const MAX_VERSIONS: usize = 16;

/// Describes a flag that a given Cluster ends up with.
fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let ProblemKind::Node(NodeProblem::UnknownFlag(rejected), _) = &failure.problem.kind else {
        return None;
    };
    let site = FlagSite {
        rejected: (**rejected).clone(),
        template: failure.template,
        operation: failure.problem.operation,
    };
    Some(to_finding(class, &site, &failure.prefix))
}

/// Adds the flags that rendering has not found. `cluster_versions` are those of the Clusters.
fn check_class(
    class: &Class,
    cluster_versions: &BTreeSet<KubernetesVersion>,
    findings: &mut Vec<Diagnostic>,
) {
    let mut versions = one_for_each_minor(cluster_versions.iter().copied());
    if versions.is_empty() {
        versions = one_for_each_minor(listed_versions(class));
    }
    let allows_any_version = versions.is_empty();
    if allows_any_version {
        let minors = Release::kubernetes_minors(class.release);
        versions = minors.map(|minor| [1, minor, 0]).collect();
    }

    let mut reported = FxHashSet::default();
    for finding in findings.iter().filter(|finding| finding.rule() == RULE.id) {
        reported.extend(finding.locations().cloned());
    }

    let mut groups = FindingGroups::new();
    for site in class_flags::find(class, &versions) {
        // A class that uses a new flag is plainly meant for the versions that have it.
        if allows_any_version && site.rejected.is_too_new() {
            continue;
        }
        let finding = to_finding(class, &site, "");
        if !reported.contains(&finding.location) {
            groups.add((site.rejected.list.component, site.rejected.word), finding);
        }
    }
    groups.report(findings);
}

fn listed_versions(class: &Class) -> impl Iterator<Item = KubernetesVersion> {
    let root = &class.document.root;
    root.items_at(&["spec", "kubernetesVersions"])
        .iter()
        .filter_map(|item| names::parse_kubernetes_version(item.as_str()?))
}

/// Keeps the last patch version of each minor version, since flags change only with the minor.
fn one_for_each_minor(versions: impl Iterator<Item = KubernetesVersion>) -> Vec<KubernetesVersion> {
    let mut by_minor = BTreeMap::new();
    for version @ [major, minor, _patch] in versions {
        if major == 1 {
            by_minor.insert(minor, version);
        }
    }
    by_minor.into_values().rev().take(MAX_VERSIONS).collect()
}

fn to_finding(class: &Class, site: &FlagSite, prefix: &str) -> Diagnostic {
    let message = format!("{prefix}{}", site.rejected.message());
    RULE.warning(locate(class, site), message)
        .with_help(help(&site.rejected))
}

fn help(rejected: &RejectedFlag) -> String {
    if let Some(owner) = rejected.owner() {
        format!("it is a flag of {}", owner.name())
    } else if let Some(similar) = rejected.nearest() {
        format!("did you mean `{similar}`?")
    } else if rejected.depends_on_version() {
        "remove it, or set it in a patch whose `enabledIf` tests the version with `semverCompare`"
            .to_owned()
    } else {
        "remove it".to_owned()
    }
}

/// The location of the word to change, in the operation or else in the template's manifest.
fn locate(class: &Class, site: &FlagSite) -> Location {
    let rejected = &site.rejected;
    if let Some(operation) = site.operation {
        let operation = &class.operations[operation];
        let text = class.document.source.slice(operation.node.span);
        // The word is elsewhere if it comes from a variable.
        let Some(offset) = class_flags::find_word(text, &rejected.word) else {
            return class.locate(operation.path.span);
        };
        let start = operation.node.span.start as usize + offset;
        return class.locate(Span::new(start, start + rejected.word.len()));
    }

    let template = &class.templates[site.template];
    if let Some(stored) = &template.stored {
        // The flag is found by its name, because conversion and patches change its position.
        let document = &stored.validated.document;
        let written = document.root.to_value();
        for flag in nodes::flags_in(&template.kind, &Field::root(&written, document.text_mode())) {
            if flag.list == rejected.list && rejected.flag == flag.name {
                let path = rejected.field_in(&flag).error("").path;
                return document.locate(document.root.span_of(&path));
            }
        }
    }
    // An external patch has added the flag.
    class.locate(template.kind.span)
}
