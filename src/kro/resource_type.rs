//! The schema of a resource's kind, and how far it can be trusted.

use std::sync::Arc;

use super::catalog::{Catalog, DeclaredKind};
use super::resource::Resource;
use super::tables;
use crate::finding::Diagnostic;
use crate::front_end::is_obvious_typo;
use crate::input::{Document, is_test_fixture};
use crate::schema::Schema;
use crate::schema::builtin::{self, BuiltinKind};
use crate::value::Step;

/// What is known about the kind of one resource.
pub struct ResourceType<'a> {
    pub source: SchemaSource<'a>,
    /// The schema of one object.
    pub schema: Arc<Schema>,
    /// The schema of a list of such objects, if the resource's id stands for a list.
    pub list_schema: Option<Schema>,
}

/// Where the schema of a kind comes from.
#[derive(Clone, Copy)]
pub enum SchemaSource<'a> {
    /// A CRD or a definition among the inputs.
    Input(&'a DeclaredKind<'a>),
    /// A CRD that is kept for tests, and so is often older than the installed one.
    TestFixture(&'a DeclaredKind<'a>),
    /// A built-in table. The cluster may have a newer release of the kind.
    Table(&'static BuiltinKind),
    /// The built-in table of a ConfigMap or a Secret, which gain no fields between releases.
    StableTable,
    /// Only the metadata is known.
    Unknown,
}

impl<'a> ResourceType<'a> {
    /// Finds the schema for a resource of the definition `reader`.
    pub fn new(
        resource: &Resource<'a>,
        catalog: &'a Catalog<'a>,
        reader: &Document,
    ) -> ResourceType<'a> {
        let api_version = resource.literal(&["apiVersion"]).unwrap_or_default();
        let kind = resource.literal(&["kind"]).unwrap_or_default();
        let mut source = SchemaSource::Unknown;
        let mut schema = Arc::clone(&tables::ANY_OBJECT);

        if let Some(declared) = catalog.kind_of(resource, reader) {
            schema = declared.schema().clone();
            source = if is_test_fixture(declared.document, reader) {
                SchemaSource::TestFixture(declared)
            } else {
                SchemaSource::Input(declared)
            };
        } else if let Some(table) = builtin::find(api_version, kind) {
            schema = table.schema();
            source = match (api_version, kind) {
                ("v1", "ConfigMap" | "Secret") => SchemaSource::StableTable,
                _ => SchemaSource::Table(table),
            };
        }

        let list_schema = resource
            .is_list
            .then(|| Schema::list_of(Some(schema.clone())));
        ResourceType {
            source,
            schema,
            list_schema,
        }
    }

    /// Returns the declaration of the kind, if it is among the inputs.
    pub fn declared(&self) -> Option<&'a DeclaredKind<'a>> {
        match self.source {
            SchemaSource::Input(declared) | SchemaSource::TestFixture(declared) => Some(declared),
            _ => None,
        }
    }

    /// Returns whether the kind in the cluster surely lacks the field `name` too. `parent` is the
    /// schema that lacks it, at `parent_path` within the resource.
    pub fn surely_lacks(&self, parent_path: &[Step], parent: &Schema, name: &str) -> bool {
        match self.source {
            SchemaSource::TestFixture(_) => false,
            SchemaSource::Table(table) => {
                let section = parent_path.iter().find_map(Step::key);
                // A newer release adds fields, but changes no type and adds no typo.
                !parent.kind.may_be_object()
                    || section == Some("metadata")
                    || (table.is_kubernetes() && is_obvious_typo(name, parent.property_names()))
            }
            SchemaSource::Input(_) | SchemaSource::StableTable | SchemaSource::Unknown => true,
        }
    }

    /// Adds to a finding where the schema comes from.
    pub fn with_source(&self, finding: Diagnostic) -> Diagnostic {
        match self.source {
            SchemaSource::Input(declared) | SchemaSource::TestFixture(declared) => {
                finding.with_label(declared.document.location(), "the kind is declared here")
            }
            SchemaSource::Table(table) if finding.help().is_none() => {
                finding.with_help(format!("this is the schema of {}", table.source()))
            }
            _ => finding,
        }
    }
}
