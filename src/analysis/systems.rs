//! The front ends: which kinds they take, their rules, and how those beside Cluster API are run.

use super::input_rules;
use crate::capi;
use crate::crossplane::Crossplane;
use crate::finding::Rule;
use crate::front_end::FrontEnd;
use crate::input::{Kinds, Known};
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

const CHECKED: &[Known] = &[
    Known {
        group: capi::model::GROUP,
        kind: "Cluster",
        marks: &[&["topology", "class"], &["topology", "classRef"]],
    },
    Known {
        group: capi::model::GROUP,
        kind: "ClusterClass",
        marks: &[
            &["infrastructure", "ref"],
            &["infrastructure", "templateRef"],
        ],
    },
    Known {
        group: "kro.run",
        kind: "ResourceGraphDefinition",
        marks: &[&["schema", "kind"]],
    },
    Known {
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
            "Cluster" => group == capi::model::GROUP,
            "Composition" | "EnvironmentConfig" => group.ends_with("crossplane.io"),
            _ => {
                DEFINITIONS.contains(&kind)
                    || (kind.ends_with("Template") && group.contains(capi::model::GROUP))
            }
        }
    },
    verbatim: &[
        "ResourceGraphDefinition",
        "Composition",
        "CompositeResourceDefinition",
        "EnvironmentConfig",
    ],
};
