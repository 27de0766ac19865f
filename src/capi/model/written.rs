//! An object as it is written in its file, validated against the CRD of its kind.

use crate::capi::api::{Crd, Field, FieldError, Release, Version, conversion, kubeadm, tables};
use crate::input::Document;
use crate::schema::{Violation, ViolationKind};
use crate::text::Location;
use crate::value::{Map, Path, Step, TextMode, Value};

/// A Cluster, a ClusterClass or a template, with the result of its schema validation.
#[derive(Clone)]
pub struct ValidatedObject {
    pub document: Document,
    /// `None` for a kind of an infrastructure provider, or of any other provider than kubeadm.
    pub version: Option<Version>,
    pub crd: Option<Crd>,
    /// The object in its v1beta2 form, without the fields that the server drops.
    pub v1beta2: Value,
    /// Their paths refer to the object as it is written.
    pub violations: Vec<Violation>,
    /// The fields that only the newest release has. Empty if the user has chosen a release.
    pub newer_fields: Vec<Path>,
}

impl ValidatedObject {
    /// Returns the API version of a document. If its `apiVersion` does not say, the answer depends
    /// on whether it has `v1beta1_field`, which v1beta2 lacks.
    pub(super) fn version_of(document: &Document, v1beta1_field: &[&str]) -> Version {
        match Version::from_api_version(document.api_version()) {
            Some(version) => version,
            None if document.root.at(v1beta1_field).is_some() => Version::V1beta1,
            None => Version::V1beta2,
        }
    }

    /// Validates a Cluster against the CRD of a release, or else of the newest one.
    pub fn of_cluster(document: &Document, release: Option<Release>) -> ValidatedObject {
        let version = ValidatedObject::version_of(document, &["spec", "topology", "class"]);
        let mut cluster = ValidatedObject::of_core_kind(document, version, release);
        cluster
            .violations
            .retain(|violation| !is_missing_variable_value(violation));
        cluster
    }

    /// Validates a Cluster or a ClusterClass against its built-in CRD.
    pub(super) fn of_core_kind(
        document: &Document,
        version: Version,
        release: Option<Release>,
    ) -> ValidatedObject {
        let api_version = match version {
            Version::V1beta1 => "cluster.x-k8s.io/v1beta1",
            Version::V1beta2 => "cluster.x-k8s.io/v1beta2",
        };
        let crd = tables::builtin_crd(api_version, document.kind(), release);
        ValidatedObject::new(document, Some(version), crd)
    }

    pub(super) fn of_template(
        document: &Document,
        crd: Option<Crd>,
        release: Option<Release>,
    ) -> ValidatedObject {
        let api_version = document.api_version();
        let kind = document.kind();
        let version = kubeadm::version_of(api_version, kind);

        let mut written = ValidatedObject::new(document, version, crd);
        if release.is_none() && version.is_some() {
            let object = document.root.to_value();
            written.newer_fields =
                tables::newer_fields(api_version, kind, &object, document.text_mode());
        }
        written
    }

    fn new(document: &Document, version: Option<Version>, crd: Option<Crd>) -> ValidatedObject {
        let mut object = document.root.to_value();
        let violations = match &crd {
            Some(crd) => admit(crd, &mut object, document.text_mode()),
            None => Vec::new(),
        };
        if version == Some(Version::V1beta1) {
            conversion::convert(document.kind(), &mut object, Version::V1beta2);
        }

        ValidatedObject {
            document: document.clone(),
            version,
            crd,
            v1beta2: object,
            violations,
            newer_fields: Vec::new(),
        }
    }

    /// Returns the v1beta2 form as a field that tracks paths.
    pub fn root(&self) -> Field<'_> {
        Field::root(&self.v1beta2, self.document.text_mode())
    }

    /// Runs `check` on the v1beta2 form. See [`Field::run_check`].
    pub fn run_check<'a, T>(&'a self, check: impl Fn(Field<'a>) -> Vec<T>) -> Vec<T> {
        Field::run_check(&self.v1beta2, self.document.text_mode(), check)
    }

    /// Returns the location in the file of an error that was found in `converted`.
    pub fn locate(&self, error: &FieldError) -> Location {
        let kind = self.document.kind();
        let version = self.version.unwrap_or(Version::V1beta2);
        let path = conversion::written_path(kind, version, &self.v1beta2, &error.path);
        self.document.locate(self.document.root.span_of(&path))
    }
}

/// Prunes, defaults and validates an object as the API server does.
fn admit(crd: &Crd, object: &mut Value, text_mode: TextMode) -> Vec<Violation> {
    // The server keeps its own status, and SOPS removes its section when it decrypts a file.
    object.take_at(&["status"]);
    object.take_at(&["sops"]);

    // A CRD does not describe `metadata`, which has a schema of its own.
    let mut metadata = object
        .take_at(&["metadata"])
        .unwrap_or_else(|| Map::new().into());

    // It may still require `metadata`, and its rules can read the name.
    if crd.schemas().any(|schema| schema.requires("metadata")) {
        let name = metadata.get("name").map(|name| ("name", name.clone()));
        object.set_at(&["metadata"], Value::map(name));
    }

    let admission = crd.admit(object, text_mode);
    let mut violations: Vec<Violation> = admission.pruned.into_iter().map(unknown_field).collect();
    violations.extend(admission.violations);

    for mut violation in admit_metadata(&mut metadata, text_mode) {
        violation.path.0.insert(0, Step::Key("metadata".into()));
        violations.push(violation);
    }
    object.set_at(&["metadata"], metadata);
    violations
}

fn admit_metadata(metadata: &mut Value, text_mode: TextMode) -> Vec<Violation> {
    let validator = tables::metadata_validator();
    let mut violations = Vec::new();

    // Pruning keeps these keys at the root of a resource, but `metadata` is not a resource.
    for key in ["apiVersion", "kind", "metadata"] {
        if metadata.take_at(&[key]).is_some() {
            violations.push(unknown_field(Path::from_keys([key])));
        }
    }

    let pruned = validator.schema().prune(metadata, text_mode);
    violations.extend(pruned.into_iter().map(unknown_field));
    violations.extend(validator.validate(metadata, text_mode));
    violations
}

/// Whether an entry of `variables` or `overrides` lacks `value`. The defaulting webhook writes the
/// variable's default there, or else null, before the API server checks that the field is present.
fn is_missing_variable_value(violation: &Violation) -> bool {
    let [.., list, Step::Index(_)] = &violation.path[..] else {
        return false;
    };
    violation.missing_field.as_deref() == Some("value")
        && matches!(list.key(), Some("variables" | "overrides"))
}

fn unknown_field(path: Path) -> Violation {
    Violation::at(path, ViolationKind::UnknownField, "")
}
