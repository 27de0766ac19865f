//! The systems that varscope checks: their kinds, their rules, and the front ends that run those
//! other than Cluster API.

use std::collections::BTreeSet;

use super::{input_rules, instances};
use crate::capi;
use crate::capi::model::API_GROUP;
use crate::crossplane::Crossplane;
use crate::finding::Rule;
use crate::front_end::FrontEnd;
use crate::input::{ClassKinds, DefinedKind, Document, KindSignature, Kinds};
use crate::kro::Kro;

pub const FRONT_ENDS: &[&dyn FrontEnd] = &[&Kro, &Crossplane];

/// Returns every rule, grouped under the titles of the rule reference.
pub fn rules() -> Vec<(&'static str, Vec<&'static Rule>)> {
    let mut categories = vec![("Files", input_rules::RULES.to_vec())];
    for (title, checks) in capi::rules::GROUPS {
        categories.push((title, checks.iter().map(|check| check.rule).collect()));
    }
    for front_end in FRONT_ENDS {
        categories.push((front_end.title(), front_end.rules()));
    }
    categories.push(("kro and Crossplane: instances", vec![&instances::RULE]));
    categories
}

/// What the loading of inputs needs to know about the kinds of all systems.
pub const KINDS: Kinds = Kinds {
    checked: CHECKED,
    kept: is_kept,
    streamed: &["Cluster", "ConfigMap"],
    reported: is_reported,
    // In these kinds, `${...}` is a CEL expression or a part of a script.
    verbatim: &[
        "ResourceGraphDefinition",
        "Composition",
        "CompositeResourceDefinition",
        "EnvironmentConfig",
    ],
    classes: ClassKinds {
        class: "ClusterClass",
        instance: "Cluster",
        class_name_of,
    },
    defined_by: kinds_defined_by,
    defined: BTreeSet::new(),
};

const DEFINITIONS: [&str; 5] = [
    "ClusterClass",
    "ResourceGraphDefinition",
    "Composition",
    "CompositeResourceDefinition",
    "EnvironmentConfig",
];

/// The kinds that tell how the API server treats other objects.
const SERVER_SETTINGS: [&str; 2] = ["CustomResourceDefinition", "MutatingWebhookConfiguration"];

/// The first of each pair of marks is the field of v1beta1, and the second that of v1beta2.
const CHECKED: &[KindSignature] = &[
    KindSignature {
        group: API_GROUP,
        kind: "Cluster",
        marks: &[&["topology", "class"], &["topology", "classRef"]],
    },
    KindSignature {
        group: API_GROUP,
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

fn is_kept(kind: &str) -> bool {
    DEFINITIONS.contains(&kind) || SERVER_SETTINGS.contains(&kind) || kind.ends_with("Template")
}

fn is_reported(kind: &str, api_version: &str) -> bool {
    let group = api_version.split('/').next().unwrap_or_default();
    match kind {
        // Other projects have kinds with these names.
        "Cluster" => group == API_GROUP,
        "Composition" | "EnvironmentConfig" => group.ends_with("crossplane.io"),
        _ if kind.ends_with("Template") => group.contains(API_GROUP),
        _ => DEFINITIONS.contains(&kind),
    }
}

fn class_name_of(cluster: &Document) -> Option<&str> {
    let topology = cluster.root.at(&["spec", "topology"])?;
    let v1beta2 = topology.str_at(&["classRef", "name"]);
    v1beta2.or(topology.str_at(&["class"]))
}

/// The kinds whose instances a kro definition or a Crossplane XRD describes.
fn kinds_defined_by(definition: &Document) -> Vec<DefinedKind> {
    let text = |keys: &[&str]| definition.root.str_at(keys);
    let group;
    let mut kinds = Vec::new();
    match definition.kind() {
        "ResourceGraphDefinition" => {
            group = text(&["spec", "schema", "group"]).unwrap_or("kro.run");
            kinds.extend(text(&["spec", "schema", "kind"]));
        }
        "CompositeResourceDefinition" => {
            group = text(&["spec", "group"]).unwrap_or_default();
            kinds.extend(text(&["spec", "names", "kind"]));
            kinds.extend(text(&["spec", "claimNames", "kind"]));
        }
        _ => return Vec::new(),
    }

    let defined = |kind: &str| DefinedKind {
        kind: kind.to_owned(),
        group: group.to_owned(),
    };
    kinds.into_iter().map(defined).collect()
}
