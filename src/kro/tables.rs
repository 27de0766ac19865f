//! The schemas of `kinds.table`, each read when it is first needed.

use std::sync::{Arc, LazyLock};

use super::model::Resource;
use crate::schema::notation::Tables;
use crate::schema::{Schema, Validator};

static TABLES: LazyLock<Tables> = LazyLock::new(|| Tables::new(&[include_str!("kinds.table")]));

/// The `spec` of a definition.
pub static DEFINITION: LazyLock<Validator> =
    LazyLock::new(|| Validator::new(TABLES.schema("Definition")));

pub static METADATA: LazyLock<Arc<Schema>> = LazyLock::new(|| TABLES.schema("ObjectMeta"));

/// What is known of a resource whose kind no input declares.
pub fn without_crd(resource: &Resource) -> &'static Arc<Schema> {
    static KINDS: LazyLock<[Arc<Schema>; 3]> =
        LazyLock::new(|| ["ConfigMap", "Secret", "AnyObject"].map(|name| TABLES.schema(name)));
    match (
        resource.literal(&["apiVersion"]),
        resource.literal(&["kind"]),
    ) {
        (Some("v1"), Some("ConfigMap")) => &KINDS[0],
        (Some("v1"), Some("Secret")) => &KINDS[1],
        _ => &KINDS[2],
    }
}
