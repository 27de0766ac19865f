use std::fs;
use std::path::Path;

use super::KINDS;
use crate::capi::api::{Release, Version, tables};
use crate::schema::notation::DECODES;
use crate::schema::{PATTERN_NOUN, Schema};
use crate::value::{Map, Value};
use crate::yaml;

fn builtin_schema(api_version: &str, kind: &str, release: Option<Release>) -> Schema {
    let crd = tables::builtin_crd(api_version, kind, release).unwrap();
    crd.schemas().next().unwrap().clone()
}

#[test]
fn every_table_can_be_read() {
    for (kind, group) in KINDS {
        for version in [Version::V1beta1, Version::V1beta2] {
            for release in Release::ALL {
                let api_version = format!("{group}/{}", version.name());
                let schema = builtin_schema(&api_version, kind, Some(release));
                let spec = schema.property("spec").unwrap();
                assert!(!spec.properties.is_empty(), "{kind} {version:?} {release}");
            }
        }
    }
    assert!(
        tables::metadata_validator()
            .schema()
            .property("labels")
            .is_some()
    );
}

#[test]
fn other_kinds_groups_and_versions_have_no_table() {
    assert!(tables::builtin_crd("cluster.x-k8s.io/v1alpha4", "Cluster", None).is_none());
    assert!(tables::builtin_crd("postgresql.cnpg.io/v1beta1", "Cluster", None).is_none());
    assert!(tables::builtin_crd("cluster.x-k8s.io/v1beta2", "Machine", None).is_none());
}

#[test]
fn each_release_has_its_own_fields() {
    let has_content_format = |release| {
        let schema = builtin_schema(
            "bootstrap.cluster.x-k8s.io/v1beta2",
            "KubeadmConfig",
            release,
        );
        let files = schema.property("spec").unwrap().property("files").unwrap();
        let file = files.items.as_ref().unwrap();
        file.property("contentFormat").is_some()
    };

    assert!(has_content_format(None));
    assert!(has_content_format(Some(Release::V1_14)));
    assert!(!has_content_format(Some(Release::V1_13)));
}

/// Returns the keywords of a schema, without the ways in which tables and CRDs differ by design.
fn comparable_keywords(schema: &Value) -> Map {
    let mut keywords = schema.as_map().unwrap().clone();
    if keywords.remove(DECODES).is_some() {
        keywords.remove("pattern");
    }
    if keywords.contains("x-kubernetes-int-or-string") {
        keywords.remove("anyOf");
    }

    // Where a CRD has a rule that names are unique, a table makes the name the key of the list.
    if let Some(rules) = keywords.get("x-kubernetes-validations")
        && rules.to_string().contains("x.name == y.name")
    {
        keywords.remove("x-kubernetes-validations");
        keywords.insert("x-kubernetes-list-map-keys", Value::list(["name".into()]));
    }
    keywords
}

/// Collects every keyword that decides what the server admits, as `path keyword: value`.
fn collect_constraints(schema: &Value, path: &str, constraints: &mut Vec<String>) {
    for (keyword, value) in comparable_keywords(schema).iter() {
        match (keyword.as_str(), value) {
            ("description" | "x-kubernetes-map-type" | PATTERN_NOUN, _) => {}
            ("minItems", Value::Int(0)) => {}
            (_, Value::Str(text)) if text == "atomic" => {}
            ("properties", Value::Map(fields)) => {
                for (name, field) in fields.iter() {
                    collect_constraints(field, &format!("{path}.{name}"), constraints);
                }
            }
            ("items" | "additionalProperties", _) => {
                collect_constraints(value, &format!("{path}[]"), constraints);
            }
            ("required" | "enum", Value::List(items)) => {
                constraints.extend(items.iter().map(|item| format!("{path} {keyword}: {item}")));
            }
            // The tables spell the rules differently, and the fixtures test what they do.
            ("x-kubernetes-validations", Value::List(rules)) => {
                constraints.push(format!("{path} rules: {}", rules.len()));
            }
            ("pattern", Value::Str(pattern)) => {
                constraints.push(format!("{path} pattern: {}", normalize_pattern(pattern)));
            }
            _ => constraints.push(format!("{path} {keyword}: {value}")),
        }
    }
}

/// The CRDs spell one pattern in two ways, which differ in their groups and in `\/`.
fn normalize_pattern(pattern: &str) -> String {
    pattern
        .replace("\\/", "/")
        .replace("(([A-Z", "([A-Z")
        .replace("0-9])$", "0-9]$")
}

fn constraints_of_resource(schema: &Value) -> Vec<String> {
    const NOT_IN_TABLES: [&str; 5] = [
        ".status",
        ".apiVersion",
        ".kind",
        ".metadata",
        " x-kubernetes-embedded",
    ];

    let mut constraints = Vec::new();
    collect_constraints(schema, "", &mut constraints);
    constraints.retain(|line| !NOT_IN_TABLES.iter().any(|start| line.starts_with(start)));

    let has_status = schema.at(&["properties", "status"]).is_some();
    constraints.push(format!("has a status: {has_status}"));
    constraints
}

/// Returns the lines of `lines` that `others` lacks.
fn difference<'a>(lines: &'a [String], others: &[String]) -> Vec<&'a String> {
    lines.iter().filter(|line| !others.contains(line)).collect()
}

/// Runs only where Cluster API's CRDs are next to the project, in one directory for each release.
#[test]
fn tables_agree_with_the_crds() {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/crds");
    if !directory.exists() {
        return;
    }

    for release in Release::SUPPORTED {
        for (kind, group) in KINDS {
            let ending = if kind.ends_with('s') { "es" } else { "s" };
            let file = format!("{release}/{group}_{}{ending}.yaml", kind.to_lowercase());
            let text = fs::read_to_string(directory.join(file)).unwrap();
            let crd = yaml::parse_output(&text).unwrap();

            for version in crd.at(&["spec", "versions"]).unwrap().as_list().unwrap() {
                let name = version.get("name").unwrap().as_str().unwrap();
                let api_version = format!("{group}/{name}");
                let crd_schema = version.at(&["schema", "openAPIV3Schema"]).unwrap();
                let table_schema = builtin_schema(&api_version, kind, Some(release));

                let in_crd = constraints_of_resource(crd_schema);
                let in_table = constraints_of_resource(&table_schema.keywords);
                let missing = difference(&in_crd, &in_table);
                let extra = difference(&in_table, &in_crd);
                assert!(
                    missing.is_empty() && extra.is_empty(),
                    "{kind} {api_version} in {release}: missing {missing:?}, extra {extra:?}"
                );
            }
        }
    }
}
