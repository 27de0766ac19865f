//! Built-in schemas for Cluster API's own kinds, so that their CRDs need not be among the inputs.
//!
//! The `.table` files list the fields of the CRDs, in the notation of `schema::notation`. Each
//! schema is built when it is first needed.

#[cfg(test)]
mod tests;

use std::sync::{Arc, LazyLock, OnceLock};

use super::crd::{Crd, CrdSchema};
use super::providers;
use super::release::{Release, Version};
use crate::schema::Validator;
use crate::schema::notation::Tables;
use crate::value::{Path, TextMode, Value, placeholder};

const TABLE_FILES: [&str; 3] = [
    include_str!("common.table"),
    include_str!("topology.table"),
    include_str!("kubeadm.table"),
];

static TABLES: LazyLock<Tables> = LazyLock::new(|| Tables::new(&TABLE_FILES));

/// The kinds that have a table, each with its API group.
pub const KINDS: [(&str, &str); 6] = [
    ("Cluster", "cluster.x-k8s.io"),
    ("ClusterClass", "cluster.x-k8s.io"),
    ("KubeadmConfig", "bootstrap.cluster.x-k8s.io"),
    ("KubeadmConfigTemplate", "bootstrap.cluster.x-k8s.io"),
    ("KubeadmControlPlane", "controlplane.cluster.x-k8s.io"),
    (
        "KubeadmControlPlaneTemplate",
        "controlplane.cluster.x-k8s.io",
    ),
];

/// Returns the built-in CRD of one of Cluster API's own kinds, or of a provider's kind.
///
/// Without a `release` it is the CRD of the newest one, which has every field of the others.
pub fn builtin_crd(api_version: &str, kind: &str, release: Option<Release>) -> Option<Crd> {
    let known_release = release.unwrap_or(Release::NEWEST).min(Release::NEWEST);
    let Some(schema) = find_schema(api_version, kind, known_release) else {
        return providers::builtin_crd(api_version, kind);
    };

    let mut crd = Crd::new(vec![schema.clone()])?;
    crd.is_outdated = release == Some(Release::Newer);
    Some(crd)
}

/// For one of Cluster API's own kinds whose `apiVersion` has a placeholder, returns a CRD that
/// rejects only what all of the possible versions reject.
pub fn crd_of_any_version(api_version: &str, kind: &str, release: Option<Release>) -> Option<Crd> {
    let (_, group) = KINDS.iter().find(|(name, _)| *name == kind)?;
    let mut crds = Vec::new();
    for version in [Version::V1beta1, Version::V1beta2] {
        let possible = format!("{group}/{}", version.name());
        if placeholder::may_equal(api_version, &possible) {
            crds.extend(builtin_crd(&possible, kind, release));
        }
    }
    Crd::any_of(crds)
}

/// Returns the fields of an object that the newest release has and the oldest supported one lacks.
pub fn newer_fields(
    api_version: &str,
    kind: &str,
    object: &Value,
    text_mode: TextMode,
) -> Vec<Path> {
    // This runs for each Cluster, and hardly any object uses one of the names at all.
    if !object.any(&has_newer_field_name) {
        return Vec::new();
    }

    let schemas = Release::SUPPORTED.map(|release| find_schema(api_version, kind, release));
    let [Some(newest), .., Some(oldest)] = schemas else {
        return Vec::new();
    };
    let mut unknown_to_oldest = oldest.schema.prune(&mut object.clone(), text_mode);
    unknown_to_oldest.retain(|path| newest.schema.resolve(path).is_ok());
    unknown_to_oldest
}

/// Whether a value is an object with a key that the tables mark with the newest release.
fn has_newer_field_name(value: &Value) -> bool {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let mark = format!("@{}", Release::NEWEST);
        TABLE_FILES
            .iter()
            .flat_map(|table| table.split(&mark).skip(1))
            .filter_map(|after_mark| after_mark.split_whitespace().next())
            .collect()
    });

    match value.as_map() {
        Some(map) => NAMES.iter().any(|name| map.contains(name)),
        None => false,
    }
}

/// Returns the validator for the `metadata` of any object, which a CRD does not describe.
pub fn metadata_validator() -> &'static Validator {
    static METADATA: LazyLock<Validator> =
        LazyLock::new(|| Validator::new(TABLES.schema("ObjectMeta")));
    &METADATA
}

fn find_schema(api_version: &str, kind: &str, release: Release) -> Option<&'static Arc<CrdSchema>> {
    type ByRelease = [OnceLock<Arc<CrdSchema>>; Release::ALL.len()];
    type ByVersion = [ByRelease; 2];
    static BY_KIND: [ByVersion; KINDS.len()] =
        [const { [const { [const { OnceLock::new() }; _] }; _] }; _];

    let (group, version) = api_version.split_once('/')?;
    let version = Version::from_name(version)?;
    let position = KINDS.iter().position(|known| *known == (kind, group))?;
    let (kind, _group) = KINDS[position];

    let slot = &BY_KIND[position][version as usize][release as usize];
    Some(slot.get_or_init(|| Arc::new(build_schema(kind, version, release))))
}

fn build_schema(kind: &'static str, version: Version, release: Release) -> CrdSchema {
    // A mark limits a part of a table to one API version, or to a release and those after it.
    let mark_applies = |mark: &str| {
        if let Some(marked_version) = Version::from_name(mark) {
            return Some(marked_version == version);
        }
        if mark == "+" {
            return Some(version == Version::V1beta2);
        }
        let first_release: Release = mark.parse().ok()?;
        Some(release >= first_release)
    };
    CrdSchema::new(TABLES.schema_with(kind, &mark_applies))
}
