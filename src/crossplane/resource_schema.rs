//! The schema of a composed resource's kind, and how far it can be trusted.

use std::sync::Arc;

use super::catalog::Catalog;
use super::kinds::{self, ENVIRONMENT_CONFIG, GROUP, NAMESPACED_CONFIG_GROUP};
use super::model::ResourceKind;
use super::tables;
use crate::finding::Diagnostic;
use crate::input::{Document, is_test_fixture};
use crate::schema::Schema;
use crate::schema::builtin::{self, BuiltinKind};

/// What is known about the fields of one composed resource.
pub struct ResourceSchema<'a> {
    /// The schema of a whole object. Even for an unknown kind, it has that of `metadata`.
    pub schema: Schema,
    pub source: SchemaSource<'a>,
}

/// Where the schema of a kind comes from.
#[derive(Clone, Copy)]
pub enum SchemaSource<'a> {
    /// A CRD or an XRD among the inputs.
    Input(&'a Document),
    /// A CRD or an XRD that is kept for tests, and so is often older than the installed one.
    TestFixture(&'a Document),
    /// A built-in table. The cluster may have a newer release of the kind.
    Table(&'static BuiltinKind),
    /// The kind is an EnvironmentConfig, whose `data` may hold anything.
    EnvironmentConfig,
    Unknown,
}

impl<'a> ResourceSchema<'a> {
    /// Finds the schema of a kind that the Composition `reader` composes.
    pub fn find(
        kind: Option<&ResourceKind>,
        catalog: &Catalog<'a>,
        reader: &Document,
    ) -> ResourceSchema<'a> {
        let Some(kind) = kind else {
            return ResourceSchema::new(&Schema::default(), SchemaSource::Unknown);
        };

        if let Ok(declared) = catalog.find(&kind.api_version, &kind.name, reader)
            && declared.has_schema()
        {
            let source = if is_test_fixture(declared.document, reader) {
                SchemaSource::TestFixture(declared.document)
            } else {
                SchemaSource::Input(declared.document)
            };
            return ResourceSchema::new(declared.schema(), source);
        }
        if let Some(table) = builtin::find(&kind.api_version, &kind.name) {
            return ResourceSchema::new(&table.schema(), SchemaSource::Table(table));
        }

        let group = kinds::group_of(&kind.api_version);
        if kind.name == ENVIRONMENT_CONFIG && matches!(group, GROUP | NAMESPACED_CONFIG_GROUP) {
            let schema = &tables::ENVIRONMENT_CONFIG;
            return ResourceSchema::new(schema, SchemaSource::EnvironmentConfig);
        }
        ResourceSchema::new(&Schema::default(), SchemaSource::Unknown)
    }

    /// Adds the fields that every object has, and of which a CRD says little or nothing.
    fn new(declared: &Schema, source: SchemaSource<'a>) -> ResourceSchema<'a> {
        let mut schema = declared.clone();
        for name in ["apiVersion", "kind"] {
            schema.properties.insert(name.into(), Arc::default());
        }
        let metadata = Arc::clone(&tables::METADATA);
        schema.properties.insert("metadata".into(), metadata);
        // A webhook, or the server's defaults, may add a whole `spec`.
        schema.required.clear();
        ResourceSchema { schema, source }
    }

    /// Returns whether the schema is likely to be the one in the cluster.
    pub fn is_exact(&self) -> bool {
        matches!(self.source, SchemaSource::Input(_))
    }

    /// Returns whether a value of the wrong type is sure to be rejected.
    pub fn has_exact_types(&self) -> bool {
        !matches!(self.source, SchemaSource::TestFixture(_))
    }

    /// Adds to a finding where the schema comes from.
    pub fn with_source(&self, finding: Diagnostic) -> Diagnostic {
        match self.source {
            SchemaSource::Input(document) | SchemaSource::TestFixture(document) => {
                finding.with_label(document.location(), "the kind is declared here")
            }
            SchemaSource::Table(table) if finding.help().is_none() => {
                finding.with_help(format!("this is the schema of {}", table.source()))
            }
            _ => finding,
        }
    }
}
