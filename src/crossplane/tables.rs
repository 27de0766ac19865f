//! The schemas of `kinds.table`, each read when it is first needed.

use std::sync::{Arc, LazyLock};

use super::model::Function;
use super::xrd::{Role, XrScope};
use crate::schema::notation::Tables;
use crate::schema::{Schema, Validator};

static TABLES: LazyLock<Tables> = LazyLock::new(|| Tables::new(&[include_str!("kinds.table")]));

/// The `spec` of a Composition.
pub static COMPOSITION: LazyLock<Validator> =
    LazyLock::new(|| Validator::new(TABLES.schema("Composition")));

/// The `spec` of an XRD.
pub static DEFINITION: LazyLock<Validator> =
    LazyLock::new(|| Validator::new(TABLES.schema("Definition")));

pub static METADATA: LazyLock<Arc<Schema>> = LazyLock::new(|| TABLES.schema("ObjectMeta"));

/// The fields that Crossplane adds.
pub struct Machinery {
    pub spec: Arc<Schema>,
    pub status: Arc<Schema>,
}

pub fn machinery(role: Role) -> &'static Machinery {
    static ALL: LazyLock<[Machinery; 4]> = LazyLock::new(|| {
        let parts = [
            ("NamespacedSpec", "Status"),
            ("ClusterSpec", "Status"),
            ("LegacySpec", "LegacyStatus"),
            ("ClaimSpec", "LegacyStatus"),
        ];
        parts.map(|(spec, status)| Machinery {
            spec: TABLES.schema(spec),
            status: TABLES.schema(status),
        })
    });
    match role {
        Role::Composite(XrScope::Namespaced) => &ALL[0],
        Role::Composite(XrScope::Cluster) => &ALL[1],
        Role::Composite(XrScope::LegacyCluster) => &ALL[2],
        Role::Claim => &ALL[3],
    }
}

pub fn input_of(function: Function) -> Option<&'static Validator> {
    static INPUTS: LazyLock<[Validator; 3]> = LazyLock::new(|| {
        ["Resources", "GoTemplate", "Input"].map(|name| Validator::new(TABLES.schema(name)))
    });
    match function {
        Function::PatchAndTransform => Some(&INPUTS[0]),
        Function::GoTemplating => Some(&INPUTS[1]),
        Function::EnvironmentConfigs => Some(&INPUTS[2]),
        Function::Native | Function::AutoReady | Function::Unknown => None,
    }
}
