//! The schemas of `kinds.table`. Each is compiled when it is first needed.

use std::sync::{Arc, LazyLock};

use super::model::{Function, InstructionKind};
use super::scope::{Role, XrScope};
use crate::schema::notation::Tables;
use crate::schema::{Schema, Validator};

static TABLES: LazyLock<Tables> = LazyLock::new(|| Tables::new(&[include_str!("kinds.table")]));

/// The validator for the `spec` of a Composition.
pub static COMPOSITION: LazyLock<Validator> = LazyLock::new(|| validator("Composition"));

/// The validator for the `spec` of an XRD.
pub static XRD: LazyLock<Validator> = LazyLock::new(|| validator("Definition"));

/// The schema of any object's `metadata`.
pub static METADATA: LazyLock<Arc<Schema>> = LazyLock::new(|| TABLES.schema("ObjectMeta"));

/// The schema of both kinds of EnvironmentConfig.
pub static ENVIRONMENT_CONFIG: LazyLock<Arc<Schema>> =
    LazyLock::new(|| TABLES.schema("EnvironmentConfig"));

fn validator(name: &'static str) -> Validator {
    Validator::new(TABLES.schema(name))
}

/// The fields that Crossplane adds to the schema of an XR or a claim.
pub struct Machinery {
    pub spec: Arc<Schema>,
    pub status: Arc<Schema>,
}

impl Machinery {
    fn new(spec: &'static str, status: &'static str) -> Machinery {
        Machinery {
            spec: TABLES.schema(spec),
            status: TABLES.schema(status),
        }
    }

    /// Returns whether Crossplane adds the field `name` to a top-level section of the object.
    pub fn has_field(&self, section: &str, name: &str) -> bool {
        match section {
            "spec" => self.spec.property(name).is_some(),
            "status" => self.status.property(name).is_some(),
            _ => false,
        }
    }
}

pub fn machinery(role: Role) -> &'static Machinery {
    static NAMESPACED: LazyLock<Machinery> =
        LazyLock::new(|| Machinery::new("NamespacedSpec", "Status"));
    static CLUSTER: LazyLock<Machinery> = LazyLock::new(|| Machinery::new("ClusterSpec", "Status"));
    static LEGACY: LazyLock<Machinery> =
        LazyLock::new(|| Machinery::new("LegacySpec", "LegacyStatus"));
    static CLAIM: LazyLock<Machinery> =
        LazyLock::new(|| Machinery::new("ClaimSpec", "LegacyStatus"));

    match role {
        Role::Composite(XrScope::Namespaced) => &NAMESPACED,
        Role::Composite(XrScope::Cluster) => &CLUSTER,
        Role::Composite(XrScope::LegacyCluster) => &LEGACY,
        Role::Claim => &CLAIM,
    }
}

/// Returns the validator for the `input` of a step, if we know the function's input.
pub fn input_validator(function: Function) -> Option<&'static Validator> {
    static PATCH_AND_TRANSFORM: LazyLock<Validator> = LazyLock::new(|| validator("Resources"));
    static GO_TEMPLATING: LazyLock<Validator> = LazyLock::new(|| validator("GoTemplate"));
    static ENVIRONMENT_CONFIGS: LazyLock<Validator> = LazyLock::new(|| validator("Input"));

    match function {
        Function::PatchAndTransform => Some(&PATCH_AND_TRANSFORM),
        Function::GoTemplating => Some(&GO_TEMPLATING),
        Function::EnvironmentConfigs => Some(&ENVIRONMENT_CONFIGS),
        Function::Native | Function::AutoReady | Function::Unknown => None,
    }
}

/// Returns the schema of an instruction of a template, if the function rejects any of that kind.
pub fn instruction_schema(kind: InstructionKind) -> Option<&'static Schema> {
    static CONDITIONS: LazyLock<Arc<Schema>> = LazyLock::new(|| TABLES.schema("ClaimConditions"));
    static CONTEXT: LazyLock<Arc<Schema>> = LazyLock::new(|| TABLES.schema("Context"));
    static EXTRA: LazyLock<Arc<Schema>> = LazyLock::new(|| TABLES.schema("ExtraResources"));

    match kind {
        InstructionKind::ClaimConditions => Some(&CONDITIONS),
        InstructionKind::Context => Some(&CONTEXT),
        InstructionKind::ExtraResources => Some(&EXTRA),
        InstructionKind::CompositeConnectionDetails => None,
    }
}
