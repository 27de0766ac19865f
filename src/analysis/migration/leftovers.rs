//! Finds the v1beta1 objects that `migrate` does not convert. Cluster API stops serving them too.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::PathBuf;

use crate::analysis::change_set::real_path;
use crate::capi::api::Version;
use crate::capi::rewrite::migrate::Obstacle;
use crate::input::{Document, Index};
use crate::text::Location;

/// Cluster API's own kinds that have a v1beta1, by group. Providers use the last two groups too,
/// and their versions are their own.
const KINDS: [(&str, &[&str]); 5] = [
    (
        "cluster.x-k8s.io",
        &[
            "Cluster",
            "ClusterClass",
            "Machine",
            "MachineDeployment",
            "MachineDrainRule",
            "MachineHealthCheck",
            "MachinePool",
            "MachineSet",
        ],
    ),
    (
        "addons.cluster.x-k8s.io",
        &["ClusterResourceSet", "ClusterResourceSetBinding"],
    ),
    ("ipam.cluster.x-k8s.io", &["IPAddress", "IPAddressClaim"]),
    (
        "bootstrap.cluster.x-k8s.io",
        &["KubeadmConfig", "KubeadmConfigTemplate"],
    ),
    (
        "controlplane.cluster.x-k8s.io",
        &["KubeadmControlPlane", "KubeadmControlPlaneTemplate"],
    ),
];

const CONVERTED_KINDS: [&str; 4] = [
    "Cluster",
    "ClusterClass",
    "KubeadmConfigTemplate",
    "KubeadmControlPlaneTemplate",
];

struct OldObject {
    kind: String,
    location: Location,
}

impl OldObject {
    fn file_and_kind(&self) -> (PathBuf, &str) {
        (real_path(&self.location.file), &self.kind)
    }

    fn obstacle(&self, cause: &str) -> Obstacle {
        Obstacle {
            location: self.location.clone(),
            message: format!("this {} stays on v1beta1, because {cause}", self.kind),
            advice: "convert it by hand".to_owned(),
        }
    }
}

/// `written` has the files as they are written, and `built` has the outputs of their builds.
pub fn find(written: &Index, built: &Index) -> Vec<Obstacle> {
    let in_files = old_objects(written);
    let mut obstacles = Vec::new();
    for object in &in_files {
        if !CONVERTED_KINDS.contains(&object.kind.as_str()) {
            obstacles.push(object.obstacle("`migrate` does not convert this kind"));
        }
    }
    if built.builds.is_empty() {
        return obstacles;
    }

    // The template of a chart is often not valid YAML until it is built.
    let known: BTreeSet<_> = in_files.iter().map(OldObject::file_and_kind).collect();
    for object in old_objects(built) {
        if !known.contains(&object.file_and_kind()) {
            obstacles.push(object.obstacle("only a build of the inputs produces it"));
        }
    }
    obstacles
}

fn old_objects(index: &Index) -> Vec<OldObject> {
    let kinds: Vec<&str> = KINDS
        .iter()
        .flat_map(|(_, kinds)| *kinds)
        .copied()
        .collect();
    let visit = |(): &mut (), document: Document| {
        let is_own_kind = |(group, kinds): &(&str, &[&str])| {
            *group == document.group() && kinds.contains(&document.kind())
        };
        let is_old = Version::from_api_version(document.api_version()) == Some(Version::V1beta1);
        (is_old && KINDS.iter().any(is_own_kind)).then(|| OldObject {
            kind: document.kind().to_owned(),
            location: document.location(),
        })
    };

    let mut objects = Vec::new();
    let keep = |object| {
        objects.push(object);
        ControlFlow::Continue(())
    };
    index.stream_any(&kinds, || (), visit, keep);
    objects
}
