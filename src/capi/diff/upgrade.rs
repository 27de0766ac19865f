//! Finds why a Cluster cannot go from one Kubernetes version to another.
//!
//! The webhook of Cluster rejects some steps. An annotation turns that check off, but the topology
//! controller then finds no upgrade plan (`exp/topology/desiredstate/upgrade_plan.go`).

use super::group::has_annotation;
use super::result::Notice;
use super::sides::Sides;
use crate::capi::model::{Class, Cluster};
use crate::lang::semver::Version;
use crate::value::{Value, placeholder};

const SKIP_VERSION_CHECK: &str = "unsafe.topology.cluster.x-k8s.io/disable-update-version-check";

/// `class` is the class under which the new Cluster is applied, if it is known.
pub fn error(clusters: Sides<&Cluster>, class: Option<&Class>) -> Option<Notice> {
    let node = clusters.new.topology.get("version")?;
    let from = clusters.old.topology.str_at(&["version"])?;
    let to = node.as_str()?;
    if from == to {
        return None;
    }
    let old = Version::parse_lenient(from)?;
    let new = Version::parse_lenient(to)?;

    let mut message = if new.compare(&old).is_lt() {
        format!("the version cannot be decreased from `{from}` to `{to}`")
    } else {
        // A class that is not in the inputs may plan the steps.
        let minor = skipped_minor(Sides { old, new }, class?)?;
        format!(
            "the upgrade from `{from}` to `{to}` cannot skip a minor version, and the class has \
             no v{}.{minor} in `kubernetesVersions`",
            old.numbers[0]
        )
    };
    if has_annotation(clusters.new.document, SKIP_VERSION_CHECK) {
        message += "; the annotation gets it past the webhook, but the controller then fails";
    }
    let location = clusters.new.document.locate(node.span);
    Some(Notice::breaking(location, message))
}

/// The entries of `kubernetesVersions`. Returns `None` if a placeholder may stand for others.
pub fn listed_versions(class: &Class) -> Option<&[Value]> {
    match class.validated.v1beta2.at(&["spec", "kubernetesVersions"]) {
        Some(versions) if placeholder::occurs_within(versions) => None,
        Some(versions) => versions.as_list(),
        None => Some(&[]),
    }
}

/// The first minor version between two versions for which the class offers no step.
fn skipped_minor(versions: Sides<Version>, class: &Class) -> Option<u64> {
    let extension = class.validated.v1beta2.at(&["spec", "upgrade"]);
    if extension.is_some_and(Value::is_truthy) {
        return None;
    }

    let mut listed = Vec::new();
    for text in listed_versions(class)?.iter().filter_map(Value::as_str) {
        listed.extend(Version::parse_lenient(text).map(|version| version.numbers[1]));
    }
    let minors = versions.map(|version| version.numbers[1]);
    let mut between = minors.old.saturating_add(1)..minors.new;
    between.find(|minor| !listed.contains(minor))
}
