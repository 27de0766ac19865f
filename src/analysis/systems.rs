//! The front ends: which kinds they take, their rules, and how those beside Cluster API are run.

use std::collections::BTreeSet;

use super::input_rules;
use crate::capi;
use crate::crossplane::Crossplane;
use crate::finding::Rule;
use crate::front_end::FrontEnd;
use crate::input::{DefinedKind, Document, KindSignature, Kinds};
use crate::kro::Kro;

pub const FRONT_ENDS: &[&dyn FrontEnd] = &[&Kro, &Crossplane];

/// Every rule, under the title of its part of the reference.
pub fn rules() -> Vec<(&'static str, Vec<&'static Rule>)> {
    let mut parts = vec![("Files", input_rules::RULES.to_vec())];
    for (title, checks) in capi::rules::GROUPS {
        parts.push((title, checks.iter().map(|check| check.rule).collect()));
    }
    parts.extend(
        FRONT_ENDS
            .iter()
            .map(|front_end| (front_end.title(), front_end.rules().to_vec())),
    );
    parts.push((
        "kro and Crossplane: instances",
        vec![&super::instances::RULE],
    ));
    parts
}

const DEFINITIONS: [&str; 5] = [
    "ClusterClass",
    "ResourceGraphDefinition",
    "Composition",
    "CompositeResourceDefinition",
    "EnvironmentConfig",
];

const CHECKED: &[KindSignature] = &[
    KindSignature {
        group: capi::model::API_GROUP,
        kind: "Cluster",
        marks: &[&["topology", "class"], &["topology", "classRef"]],
    },
    KindSignature {
        group: capi::model::API_GROUP,
        kind: "ClusterClass",
        marks: &[
            &["infrastructure", "ref"],
            &["infrastructure", "templateRef"],
        ],
    },
    KindSignature {
        group: "kro.run",
        kind: "ResourceGraphDefinition",
        marks: &[&["schema", "kind"]],
    },
    KindSignature {
        group: "apiextensions.crossplane.io",
        kind: "Composition",
        marks: &[&["compositeTypeRef"]],
    },
];

pub const KINDS: Kinds = Kinds {
    checked: CHECKED,
    kept: |kind| {
        DEFINITIONS.contains(&kind)
            || kind == "CustomResourceDefinition"
            || kind.ends_with("Template")
    },
    streamed: &["Cluster", "ConfigMap"],
    reported: |kind, api_version| {
        let group = api_version.split('/').next().unwrap_or_default();
        match kind {
            "Cluster" => group == capi::model::API_GROUP,
            "Composition" | "EnvironmentConfig" => group.ends_with("crossplane.io"),
            _ => {
                DEFINITIONS.contains(&kind)
                    || (kind.ends_with("Template") && group.contains(capi::model::API_GROUP))
            }
        }
    },
    verbatim: &[
        "ResourceGraphDefinition",
        "Composition",
        "CompositeResourceDefinition",
        "EnvironmentConfig",
    ],
    defined_by: kinds_defined_by,
    defined: BTreeSet::new(),
};

/// The kinds whose instances a kro definition or a Crossplane XRD describes.
fn kinds_defined_by(definition: &Document) -> Vec<DefinedKind> {
    let text = |keys: &[&str]| definition.root.str_at(keys);
    let (group, kinds) = match definition.kind() {
        "ResourceGraphDefinition" => (
            text(&["spec", "schema", "group"]).unwrap_or("kro.run"),
            vec![text(&["spec", "schema", "kind"])],
        ),
        "CompositeResourceDefinition" => (
            text(&["spec", "group"]).unwrap_or_default(),
            vec![
                text(&["spec", "names", "kind"]),
                text(&["spec", "claimNames", "kind"]),
            ],
        ),
        _ => return Vec::new(),
    };
    let defined = |kind: &str| DefinedKind {
        kind: kind.to_owned(),
        group: group.to_owned(),
    };
    kinds.into_iter().flatten().map(defined).collect()
}
