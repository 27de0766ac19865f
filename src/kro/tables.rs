//! The schemas of `kinds.table`. Each is compiled when it is first needed.

use std::sync::{Arc, LazyLock};

use super::resource::Resource;
use crate::schema::notation::Tables;
use crate::schema::{Schema, Validator};

static TABLES: LazyLock<Tables> = LazyLock::new(|| Tables::new(&[include_str!("kinds.table")]));

/// The validator for the `spec` of a definition.
pub static DEFINITION: LazyLock<Validator> =
    LazyLock::new(|| Validator::new(TABLES.schema("Definition")));

/// The schema of any object's `metadata`.
pub static METADATA: LazyLock<Arc<Schema>> = LazyLock::new(|| TABLES.schema("ObjectMeta"));

static CONFIG_MAP: LazyLock<Arc<Schema>> = LazyLock::new(|| TABLES.schema("ConfigMap"));
static SECRET: LazyLock<Arc<Schema>> = LazyLock::new(|| TABLES.schema("Secret"));
static ANY_OBJECT: LazyLock<Arc<Schema>> = LazyLock::new(|| TABLES.schema("AnyObject"));

/// Returns the schema for a resource whose kind none of the inputs declares.
pub fn built_in_schema(resource: &Resource) -> &'static Arc<Schema> {
    let api_version = resource.literal(&["apiVersion"]);
    let kind = resource.literal(&["kind"]);
    match (api_version, kind) {
        (Some("v1"), Some("ConfigMap")) => &CONFIG_MAP,
        (Some("v1"), Some("Secret")) => &SECRET,
        _ => &ANY_OBJECT,
    }
}
