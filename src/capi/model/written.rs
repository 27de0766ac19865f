//! An object as it is written, and what the schema of its kind makes of it.

use crate::capi::api::{Crd, Objection, Release, Version, conversion, kubeadm, tables};
use crate::input::Document;
use crate::schema::{Violation, ViolationKind};
use crate::text::Location;
use crate::value::{Path, Step, Value};

#[derive(Clone)]
pub struct Written {
    pub document: Document,
    /// `None` for a provider's kind.
    pub version: Option<Version>,
    pub crd: Option<Crd>,
    /// With the fields of v1beta2, and without those that the server drops.
    pub converted: Value,
    pub violations: Vec<Violation>,
    /// The fields that only the newest release has, unless a release is named.
    pub newer_fields: Vec<Path>,
}

impl Written {
    /// Where the `apiVersion` does not tell, a field that only v1beta1 has does.
    pub(super) fn version_of(document: &Document, old_field: &[&str]) -> Version {
        let guess = if document.root.at(old_field).is_some() {
            Version::V1beta1
        } else {
            Version::V1beta2
        };
        Version::of(document.api_version()).unwrap_or(guess)
    }

    pub fn of_cluster(document: &Document) -> Written {
        Written::of_own_kind(
            document,
            Written::version_of(document, &["spec", "topology", "class"]),
            None,
        )
    }

    pub(super) fn of_own_kind(
        document: &Document,
        version: Version,
        release: Option<Release>,
    ) -> Written {
        let api_version = if version == Version::V1beta1 {
            "cluster.x-k8s.io/v1beta1"
        } else {
            "cluster.x-k8s.io/v1beta2"
        };
        Written::new(
            document,
            Some(version),
            tables::of(api_version, document.kind(), release),
        )
    }

    pub(super) fn of_template(
        document: &Document,
        crd: Option<Crd>,
        release: Option<Release>,
    ) -> Written {
        let (api_version, kind) = (document.api_version(), document.kind());
        let mut written = Written::new(document, kubeadm::version_of(api_version, kind), crd);
        if release.is_none() && written.version.is_some() {
            written.newer_fields =
                tables::newer_fields(api_version, kind, &document.root.to_value());
        }
        written
    }

    fn new(document: &Document, version: Option<Version>, crd: Option<Crd>) -> Written {
        let mut object = document.root.to_value();
        let unknown = |path| Violation {
            path,
            message: String::new(),
            kind: ViolationKind::UnknownField,
        };
        let mut violations = Vec::new();
        if let Some(crd) = &crd {
            // The server keeps its own status, and SOPS takes its section out.
            for key in ["status", "sops"] {
                object.take_at(&[key]);
            }
            let mut metadata = object
                .take_at(&["metadata"])
                .unwrap_or_else(|| crate::value::Map::new().into());
            let (dropped, broken) = crd.admit(&mut object);
            violations.extend(dropped.into_iter().map(unknown).chain(broken));
            let mut of_metadata: Vec<Violation> = prune_metadata(&mut metadata)
                .into_iter()
                .map(unknown)
                .collect();
            of_metadata.extend(tables::metadata().validate(&metadata));
            for mut violation in of_metadata {
                violation.path.0.insert(0, Step::Key("metadata".into()));
                violations.push(violation);
            }
            object.set_at(&["metadata"], metadata);
        }
        let converted = conversion::as_v1beta2(
            document.kind(),
            &object,
            version.unwrap_or(Version::V1beta2),
        );
        Written {
            document: document.clone(),
            version,
            crd,
            converted,
            violations,
            newer_fields: Vec::new(),
        }
    }

    /// Where a field of the converted object is written.
    pub fn locate(&self, objection: &Objection) -> Location {
        let version = self.version.unwrap_or(Version::V1beta2);
        let path = conversion::written_path(
            self.document.kind(),
            version,
            &self.converted,
            &objection.path,
        );
        self.document.locate(self.document.root.span_of(&path))
    }
}

fn prune_metadata(metadata: &mut Value) -> Vec<Path> {
    // Pruning spares the header of a resource, which this is not.
    let header = ["apiVersion", "kind", "metadata"]
        .into_iter()
        .filter(|key| metadata.take_at(&[key]).is_some());
    let header: Vec<Path> = header.map(|key| Path::of_keys([key])).collect();
    [header, tables::metadata().schema().prune(metadata)].concat()
}
