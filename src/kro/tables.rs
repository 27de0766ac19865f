//! The schemas of `kinds.table`. Each is compiled when it is first needed.

use std::sync::{Arc, LazyLock};

use crate::schema::notation::Tables;
use crate::schema::{Schema, Validator};

static TABLES: LazyLock<Tables> = LazyLock::new(|| Tables::new(&[include_str!("kinds.table")]));

/// The validator for the `spec` of a definition.
pub static DEFINITION: LazyLock<Validator> =
    LazyLock::new(|| Validator::new(TABLES.schema("Definition")));

/// The schema of any object's `metadata`.
pub static METADATA: LazyLock<Arc<Schema>> = LazyLock::new(|| TABLES.schema("ObjectMeta"));

/// The schema of an object whose kind is not known.
pub static ANY_OBJECT: LazyLock<Arc<Schema>> = LazyLock::new(|| TABLES.schema("AnyObject"));
