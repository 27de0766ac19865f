//! The checks of the ClusterClass webhook (`internal/webhooks/clusterclass.go`).

use super::group::{
    HEALTH_CHECK_NEEDS_MACHINES, check_group, defines_health_check, machine_groups,
};
use crate::capi::api::names::{check_metadata, check_object, parse_kubernetes_version};
use crate::capi::api::{Field, FieldError};

/// Where a template reference can be, relative to the `spec` or to a machine group.
const TEMPLATE_REFERENCES: [&str; 4] = [
    "templateRef",
    "machineInfrastructure.templateRef",
    "bootstrap.templateRef",
    "infrastructure.templateRef",
];

/// Returns the errors that the webhook reports for a ClusterClass.
pub fn validate_class(class: Field) -> Vec<FieldError> {
    let mut errors = Vec::new();
    let spec = class.at("spec");
    let groups = machine_groups(&spec);

    check_object(&class, &mut errors);
    for group in &groups {
        check_group(group, &mut errors);
    }

    // Only the CRD of v1beta2 requires these fields, so the schema does not cover v1beta1.
    for group in &groups {
        check_template_references(group, &mut errors);
    }
    check_template_references(&spec, &mut errors);
    check_required_templates(&spec, &mut errors);

    let health_check = spec.at("controlPlane.healthCheck");
    let has_machines = spec.at("controlPlane.machineInfrastructure").is_set();
    if defines_health_check(health_check.value) && !has_machines {
        errors.push(health_check.error(HEALTH_CHECK_NEEDS_MACHINES));
    }

    check_kubernetes_versions(&spec.at("kubernetesVersions"), &mut errors);
    for variable in spec.at("variables").items() {
        check_metadata(&variable.at("deprecatedV1Beta1Metadata"), &mut errors);
        check_schema_metadata(&variable.at("schema.openAPIV3Schema"), &mut errors);
    }
    errors
}

fn check_template_references(parent: &Field, errors: &mut Vec<FieldError>) {
    for path in TEMPLATE_REFERENCES {
        let reference = parent.at(path);
        if reference.value.as_map().is_none() {
            continue;
        }

        let required_keys = ["apiVersion", "kind", "name"];
        if let Some(key) = required_keys.iter().find(|key| !reference.at(key).is_set()) {
            errors.push(reference.error(format!("a template reference must set `{key}`")));
        }
    }
}

fn check_required_templates(spec: &Field, errors: &mut Vec<FieldError>) {
    for section in ["infrastructure", "controlPlane"] {
        let has_template = spec.at(section).at("templateRef").is_set();
        // A placeholder may stand for the missing part.
        if !has_template && !spec.text_mode.contains_placeholder(spec.value) {
            errors.push(spec.error(format!(
                "a class must refer to a template under `{section}`"
            )));
        }
    }
}

/// An entry of `kubernetesVersions` that is a valid version.
struct ListedVersion<'a> {
    text: &'a str,
    numbers: [u64; 3],
}

impl ListedVersion<'_> {
    fn minor(&self) -> u64 {
        self.numbers[1]
    }
}

/// Checks that the versions ascend and skip no minor version.
fn check_kubernetes_versions(versions: &Field, errors: &mut Vec<FieldError>) {
    let mut previous: Option<ListedVersion> = None;
    for entry in versions.items() {
        // After an entry that is unknown or invalid, there is nothing to compare with.
        let earlier = previous.take();
        let Some(text) = entry.known_text() else {
            continue;
        };
        let Some(numbers) = parse_kubernetes_version(text) else {
            errors.push(entry.error(invalid_version_message(text)));
            continue;
        };

        let version = ListedVersion { text, numbers };
        if let Some(earlier) = earlier {
            let before = earlier.text;
            if numbers < earlier.numbers || text == before {
                errors.push(entry.error(format!(
                    "versions must be listed oldest first without duplicates, but `{text}` follows \
                     `{before}`"
                )));
            } else if version.minor() > earlier.minor().saturating_add(1) {
                errors.push(entry.error(format!(
                    "a minor version is missing between `{before}` and `{text}`"
                )));
            }
        }
        previous = Some(version);
    }
}

/// Returns the message for a string that is not a Kubernetes version.
pub fn invalid_version_message(text: &str) -> String {
    format!("`{text}` is not a version such as `v1.34.0`")
}

/// Checks the `x-metadata` of a variable's schema, and of every schema inside it.
fn check_schema_metadata(schema: &Field, errors: &mut Vec<FieldError>) {
    if !schema.is_set() {
        return;
    }

    check_metadata(&schema.at("x-metadata"), errors);
    for (_name, property) in schema.at("properties").entries() {
        check_schema_metadata(&property, errors);
    }
    check_schema_metadata(&schema.at("items"), errors);
    check_schema_metadata(&schema.at("additionalProperties"), errors);
}
