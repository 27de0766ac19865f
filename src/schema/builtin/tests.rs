//! Checks the generated tables against the notation, the manual, and the CRDs that they come from.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{KINDS, find};
use crate::schema::{Schema, SchemaType};
use crate::value::Value;
use crate::yaml::{self, Node};

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[test]
fn every_listed_kind_has_a_schema() {
    assert!(KINDS.len() > 200, "{}", KINDS.len());
    for kind in KINDS.iter() {
        assert!(
            kind.schema().property("metadata").is_some(),
            "the table of {} {} does not parse",
            kind.api_version,
            kind.name
        );
    }
}

#[test]
fn a_kind_is_found_by_its_group_and_version() {
    let has_field = |api_version: &str, field: &str| {
        let schema = find(api_version, "VSphereMachine").unwrap().schema();
        schema.property("spec").unwrap().property(field).is_some()
    };
    assert!(has_field(
        "infrastructure.cluster.x-k8s.io/v1beta1",
        "numCPUs"
    ));
    assert!(!has_field(
        "vmware.infrastructure.cluster.x-k8s.io/v1beta1",
        "numCPUs"
    ));
    assert!(find("infrastructure.cluster.x-k8s.io/v9", "VSphereMachine").is_none());
    assert!(find("apps/v1", "Deployment").unwrap().is_kubernetes());
}

#[test]
fn the_manual_lists_every_provider_with_its_newest_release() {
    let page = fs::read_to_string(in_repository("docs/providers.md")).unwrap();
    for table in super::TABLES {
        let header = |label: &str| table.lines().find_map(|line| line.strip_prefix(label));
        let provider = header("# provider: ").unwrap();
        let newest = header("# releases: ").unwrap().split(' ').next().unwrap();
        let row = format!("| {provider} | {newest} |");
        assert!(page.contains(&row), "docs/providers.md lacks {row}");
    }
}

/// The CRDs are not part of the repository, so this test passes where they are absent.
#[test]
fn tables_accept_all_that_the_crds_accept() {
    let Ok(providers) = fs::read_dir(in_repository("../shared/providers")) else {
        return;
    };

    let mut compared = 0;
    for provider in providers {
        let Ok(files) = fs::read_dir(provider.unwrap().path()) else {
            continue;
        };
        for file in files {
            let path = file.unwrap().path();
            if path.to_string_lossy().ends_with(".yaml.gz") {
                let output = Command::new("gzip").arg("-dc").arg(&path).output().unwrap();
                let text = String::from_utf8(output.stdout).unwrap();
                let crd = yaml::parse(&text).unwrap();
                compared += compare_versions(&crd.root);
            }
        }
    }
    assert!(compared > 150, "{compared}");
}

/// Compares each served version of a CRD with its table, and returns how many there are.
fn compare_versions(crd: &Node) -> usize {
    let group = crd.str_at(&["spec", "group"]).unwrap();
    let kind = crd.str_at(&["spec", "names", "kind"]).unwrap();

    let mut compared = 0;
    for version in crd.items_at(&["spec", "versions"]) {
        if version.get("served").and_then(Node::scalar) != Some(&Value::Bool(true)) {
            continue;
        }
        let api_version = format!("{group}/{}", version.str_at(&["name"]).unwrap());
        let name = format!("{api_version} {kind}");
        let builtin = find(&api_version, kind).unwrap_or_else(|| panic!("no table has {name}"));

        let original = Schema::from_node(version.at(&["schema", "openAPIV3Schema"]).unwrap());
        if let Some(spec) = original.property("spec") {
            assert_covers(builtin.schema().property("spec").unwrap(), spec, &name);
        }
        compared += 1;
    }
    compared
}

/// A table merges several releases, so it may accept more than one CRD does, but never less.
fn assert_covers(table: &Schema, crd: &Schema, path: &str) {
    if table.kind == SchemaType::Unknown {
        return;
    }
    assert_eq!(table.kind, crd.kind, "{path}");
    assert!(table.required.is_subset(&crd.required), "{path}");
    // A map has no unknown fields, whatever its CRD says about them.
    let accepts_any_key = table.keeps_unknown_fields || table.additional_properties.is_some();
    assert!(accepts_any_key || !crd.keeps_unknown_fields, "{path}");

    if !table.enum_values().is_empty() {
        assert!(!crd.enum_values().is_empty(), "{path}");
        for choice in crd.enum_values() {
            assert!(table.enum_values().contains(choice), "{path}: {choice}");
        }
    }
    for (low, high) in [
        ("minimum", "maximum"),
        ("minLength", "maxLength"),
        ("minItems", "maxItems"),
    ] {
        let bound = |schema: &Schema, keyword| schema.keyword(keyword).and_then(Value::as_f64);
        assert!(bound(table, low) <= bound(crd, low), "{path}: {low}");
        let upper_bound = |schema| bound(schema, high).unwrap_or(f64::INFINITY);
        assert!(upper_bound(table) >= upper_bound(crd), "{path}: {high}");
    }

    for (name, field) in &crd.properties {
        let path = format!("{path}.{name}");
        let in_table = table.property(name);
        assert_covers(in_table.unwrap_or_else(|| panic!("{path}")), field, &path);
    }
    if let Some(items) = &crd.items {
        assert_covers(table.items.as_ref().unwrap(), items, path);
    }
    if let Some(values) = &crd.additional_properties {
        assert_covers(table.additional_properties.as_ref().unwrap(), values, path);
    }
}
