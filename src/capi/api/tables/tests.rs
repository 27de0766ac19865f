use super::*;
use crate::schema::Schema;
use crate::schema::notation::DECODES;
use crate::value::Map;

fn spec_of(api_version: &str, kind: &str, release: Option<Release>) -> Schema {
    of(api_version, kind, release)
        .unwrap()
        .schemas()
        .next()
        .unwrap()
        .property("spec")
        .unwrap()
        .clone()
}

#[test]
fn every_table_can_be_read() {
    for (kind, group) in KINDS {
        for version in [Version::V1beta1, Version::V1beta2] {
            for release in Release::ALL {
                let spec = spec_of(&format!("{group}/{}", version.name()), kind, Some(release));
                assert!(!spec.properties.is_empty(), "{kind} {version:?} {release}");
            }
        }
    }
    assert!(metadata().schema().property("labels").is_some());
}

#[test]
fn other_kinds_groups_and_versions_have_none() {
    assert!(of("cluster.x-k8s.io/v1alpha4", "Cluster", None).is_none());
    assert!(of("postgresql.cnpg.io/v1beta1", "Cluster", None).is_none());
    assert!(of("cluster.x-k8s.io/v1beta2", "Machine", None).is_none());
}

#[test]
fn each_release_has_its_own_fields() {
    let (api_version, kind) = ("bootstrap.cluster.x-k8s.io/v1beta2", "KubeadmConfig");
    let has_format = |release| {
        let files = spec_of(api_version, kind, release)
            .property("files")
            .unwrap()
            .clone();
        files
            .items
            .as_ref()
            .unwrap()
            .property("contentFormat")
            .is_some()
    };
    assert_eq!(
        [None, Some(Release::V1_14), Some(Release::V1_13)].map(has_format),
        [true, true, false]
    );
}

/// Every keyword that decides what the server admits, as `path keyword: value`.
fn facts(schema: &Value, path: &str, found: &mut Vec<String>) {
    let mut keywords: Map = schema.as_map().unwrap().clone();
    if keywords.remove(DECODES).is_some() {
        keywords.remove("pattern");
    }
    if keywords.contains("x-kubernetes-int-or-string") {
        keywords.remove("anyOf");
    }
    // A rule that names are unique is written as the key of the list.
    if keywords
        .get("x-kubernetes-validations")
        .is_some_and(|rules| rules.to_string().contains("x.name == y.name"))
    {
        keywords.remove("x-kubernetes-validations");
        keywords.insert("x-kubernetes-list-map-keys", Value::list(["name".into()]));
    }
    for (keyword, value) in keywords.iter() {
        match (keyword.as_str(), value) {
            ("description" | "x-kubernetes-map-type" | crate::schema::PATTERN_NOUN, _) => {}
            ("minItems", Value::Int(0)) => {}
            (_, Value::Str(text)) if text == "atomic" => {}
            ("properties", Value::Map(fields)) => {
                fields
                    .iter()
                    .for_each(|(name, field)| facts(field, &format!("{path}.{name}"), found));
            }
            ("items" | "additionalProperties", _) => facts(value, &format!("{path}[]"), found),
            ("required" | "enum", Value::List(items)) => {
                found.extend(items.iter().map(|item| format!("{path} {keyword}: {item}")));
            }
            // The rules are in our own words, and the fixtures try them.
            ("x-kubernetes-validations", Value::List(rules)) => {
                found.push(format!("{path} rules: {}", rules.len()))
            }
            ("pattern", _) => found.push(format!("{path} pattern: {}", pattern_of(value))),
            _ => found.push(format!("{path} {keyword}: {value}")),
        }
    }
}

/// The CRDs spell one pattern in two ways, which differ in their groups and in `\/`.
fn pattern_of(value: &Value) -> String {
    value
        .as_str()
        .unwrap()
        .replace("\\/", "/")
        .replace("(([A-Z", "([A-Z")
        .replace("0-9])$", "0-9]$")
}

fn facts_of_resource(schema: &Value) -> Vec<String> {
    let mut found = Vec::new();
    facts(schema, "", &mut found);
    found.push(format!(
        "has a status: {}",
        schema.at(&["properties", "status"]).is_some()
    ));
    let is_left_out = |fact: &String| {
        [
            ".status",
            ".apiVersion",
            ".kind",
            ".metadata",
            " x-kubernetes-embedded",
        ]
        .iter()
        .any(|it| fact.starts_with(it))
    };
    found.retain(|fact| !is_left_out(fact));
    found
}

/// Runs where Cluster API's CRDs lie beside the project, in one folder for each release.
#[test]
fn tables_agree_with_the_crds() {
    let crds = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/crds");
    if !crds.exists() {
        return;
    }
    for release in Release::ALL {
        for (kind, group) in KINDS {
            let plural = format!("{}s", kind.to_lowercase()).replace("sss", "sses");
            let text =
                std::fs::read_to_string(crds.join(format!("{release}/{group}_{plural}.yaml")))
                    .unwrap();
            let crd = crate::yaml::parse_output(&text).unwrap();
            for version in crd.at(&["spec", "versions"]).unwrap().as_list().unwrap() {
                let api_version =
                    format!("{group}/{}", version.get("name").unwrap().as_str().unwrap());
                let theirs = facts_of_resource(version.at(&["schema", "openAPIV3Schema"]).unwrap());
                let ours = facts_of_resource(
                    &of(&api_version, kind, Some(release))
                        .unwrap()
                        .schemas()
                        .next()
                        .unwrap()
                        .keywords,
                );
                let missing: Vec<_> = theirs.iter().filter(|fact| !ours.contains(fact)).collect();
                let extra: Vec<_> = ours.iter().filter(|fact| !theirs.contains(fact)).collect();
                assert_eq!(
                    (missing, extra),
                    (vec![], vec![]),
                    "{kind} {api_version} in {release}"
                );
            }
        }
    }
}
