//! The fields of Cluster API's own kinds, as their CRDs have them. Each table is read when it is first needed.

#[cfg(test)]
mod tests;

use std::sync::{Arc, LazyLock, OnceLock};

use super::{Crd, Edition, Release, Version};
use crate::schema::Validator;
use crate::schema::notation::Tables;
use crate::value::{Path, Value};

const TEXTS: [&str; 3] = [
    include_str!("common.table"),
    include_str!("topology.table"),
    include_str!("kubeadm.table"),
];
static TABLES: LazyLock<Tables> = LazyLock::new(|| Tables::new(&TEXTS));

/// The kinds that have a table, each with its group.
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

/// The table of a kind in the release named, or else in the newest, which has every field of the others.
pub fn of(api_version: &str, kind: &str, release: Option<Release>) -> Option<Crd> {
    Crd::of(vec![
        edition(api_version, kind, release.unwrap_or(Release::NEWEST))?.clone(),
    ])
}

/// The fields of an object that the newest release has and the oldest lacks.
pub fn newer_fields(api_version: &str, kind: &str, object: &Value) -> Vec<Path> {
    static NEWER: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let marked = TEXTS.iter().flat_map(|table| table.split("@v1.").skip(1));
        marked
            .filter_map(|rest| rest.split_whitespace().nth(1))
            .collect()
    });
    // It runs for each Cluster, and hardly any object has such a name at all.
    if !object.any(&|value| {
        value
            .as_map()
            .is_some_and(|map| NEWER.iter().any(|name| map.contains(name)))
    }) {
        return Vec::new();
    }
    let [Some(newest), .., Some(oldest)] =
        Release::ALL.map(|release| edition(api_version, kind, release))
    else {
        return Vec::new();
    };
    let mut unknown = oldest.schema.prune(&mut object.clone());
    unknown.retain(|path| newest.schema.resolve(path).is_ok());
    unknown
}

fn edition(api_version: &str, kind: &str, release: Release) -> Option<&'static Arc<Edition>> {
    type ByRelease = [OnceLock<Arc<Edition>>; Release::ALL.len()];
    static READ: [[ByRelease; 2]; KINDS.len()] =
        [const { [const { [const { OnceLock::new() }; _] }; _] }; _];

    let (group, version) = api_version.split_once('/')?;
    let (position, version) = (
        KINDS.iter().position(|known| *known == (kind, group))?,
        Version::named(version)?,
    );
    let slot = &READ[position][version as usize][release as usize];
    Some(slot.get_or_init(|| Arc::new(read(KINDS[position].0, version, release))))
}

/// The table of the `metadata` of any object, which a CRD leaves out.
pub fn metadata() -> &'static Validator {
    static METADATA: LazyLock<Validator> =
        LazyLock::new(|| Validator::new(TABLES.schema("ObjectMeta")));
    &METADATA
}

fn read(kind: &'static str, version: Version, release: Release) -> Edition {
    let holds = |mark: &str| match Version::named(mark) {
        Some(marked) => Some(marked == version),
        None if mark == "+" => Some(version == Version::V1beta2),
        None => Some(release >= mark.parse().ok()?),
    };
    Edition::new(TABLES.schema_with(kind, &holds))
}
