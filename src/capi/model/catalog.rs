//! Finds the templates of a class, and the CRDs of those templates, among the inputs.

use std::sync::{Arc, OnceLock};

use super::place::TemplateRef;
use super::stored::StoredTemplate;
use super::written::ValidatedObject;
use crate::capi::api::{Crd, CrdSchema, Release, kubeadm, tables};
use crate::input::{Document, Lookup};
use crate::schema::Schema;
use crate::value::{Value, placeholder};
use crate::yaml::Node;

/// An index of the templates and CRDs among the inputs.
pub struct Catalog<'a> {
    /// The release of Cluster API that the user has chosen.
    pub release: Option<Release>,
    templates: Lookup<TemplateKey, TemplateEntry<'a>>,
    crds: Lookup<CrdKey, CrdVersion<'a>>,
}

/// Identifies a template. It has no version, because the server converts between versions.
#[derive(PartialEq, Eq, Hash)]
struct TemplateKey {
    group: String,
    kind: String,
    name: String,
}

impl TemplateKey {
    fn new(api_version: &str, kind: &str, name: &str) -> TemplateKey {
        let (group, _version) = api_version.split_once('/').unwrap_or_default();
        TemplateKey {
            group: placeholder::without_defaults(group),
            kind: kind.to_owned(),
            name: placeholder::without_defaults(name),
        }
    }
}

struct TemplateEntry<'a> {
    document: &'a Document,
    /// The position of the document among all documents.
    index: usize,
}

#[derive(PartialEq, Eq, Hash)]
struct CrdKey {
    api_version: String,
    kind: String,
}

/// One entry of a CRD's `versions`.
struct CrdVersion<'a> {
    schema: &'a Node,
    /// Schemas are large and most are never needed, so each is compiled on first use.
    compiled: OnceLock<Arc<CrdSchema>>,
}

impl CrdVersion<'_> {
    fn compile(&self) -> Arc<CrdSchema> {
        self.compiled
            .get_or_init(|| Arc::new(CrdSchema::new(Schema::from_node(self.schema))))
            .clone()
    }
}

impl<'a> Catalog<'a> {
    pub fn new(documents: &'a [Document], release: Option<Release>) -> Catalog<'a> {
        Catalog {
            release,
            templates: index_templates(documents),
            crds: index_crds(documents),
        }
    }

    /// Returns the CRD among the inputs that is nearest to `template`, or else the built-in one.
    fn crd(&self, api_version: &str, kind: &str, template: &Document) -> Option<Crd> {
        let key = CrdKey {
            api_version: api_version.to_owned(),
            kind: kind.to_owned(),
        };
        let nearest = self.crds.find(&key, None, template);
        let candidates = nearest.into_iter().map(CrdVersion::compile).collect();
        Crd::new(candidates).or_else(|| tables::builtin_crd(api_version, kind, self.release))
    }

    /// Validates a template against its CRD, if that is known.
    pub fn validate_template(&self, template: &Document) -> ValidatedObject {
        let crd = self.crd(template.api_version(), template.kind(), template);
        ValidatedObject::of_template(template, crd, self.release)
    }

    /// Returns the template that a reference in `class` points to.
    ///
    /// Returns `None` if the template is absent, or if several differ and are equally near.
    pub fn find_template(
        &self,
        reference: &TemplateRef,
        class: &Document,
    ) -> Option<StoredTemplate> {
        let key = TemplateKey::new(&reference.api_version, &reference.kind, &reference.name);
        // The server drops the namespace of a reference, so only that of the class counts.
        let [entry] = self.templates.find(&key, class.namespace(), class)[..] else {
            return None;
        };
        let document = entry.document;
        let kind = document.kind();
        let written = self.validate_template(document);

        let mut object = document.root.to_value();
        keep_user_metadata(&mut object);
        if let Some(crd) = &written.crd {
            crd.prune(&mut object);
            crd.apply_defaults(&mut object);
        }

        // The controller reads a template in the version that the class names. The conversion is
        // known only for the kubeadm kinds.
        let mut api_version = document.api_version();
        let mut kubeadm_version = None;
        if let Some(written_version) = written.version
            && let Some(read_version) = kubeadm::version_of(&reference.api_version, kind)
        {
            api_version = &reference.api_version;
            kubeadm_version = Some(read_version);
            object = kubeadm::after_storage(kind, &object, written_version, read_version);
            object.set_at(&["apiVersion"], api_version.into());
        }

        Some(StoredTemplate {
            validated: written,
            document_index: entry.index,
            kubeadm_version: kubeadm_version,
            object,
            crd: self.crd(api_version, kind, document),
            instance_crd: self.crd(api_version, kind.trim_end_matches("Template"), document),
            has_unknown_conversion: !placeholder::may_equal(api_version, &reference.api_version),
        })
    }
}

fn index_templates(documents: &[Document]) -> Lookup<TemplateKey, TemplateEntry<'_>> {
    let mut templates = Vec::new();
    for (index, document) in documents.iter().enumerate() {
        if document.kind().ends_with("Template") {
            let key = TemplateKey::new(document.api_version(), document.kind(), document.name());
            templates.push((key, document, TemplateEntry { document, index }));
        }
    }

    Lookup::new(templates, |entry| {
        Value::list([
            entry.document.part("apiVersion"),
            entry.document.part("spec"),
        ])
    })
}

fn index_crds(documents: &[Document]) -> Lookup<CrdKey, CrdVersion<'_>> {
    let mut versions = Vec::new();
    for document in documents {
        if document.kind() != "CustomResourceDefinition" {
            continue;
        }
        let crd = &document.root;
        let group = crd.str_at(&["spec", "group"]).unwrap_or_default();
        let kind = crd.str_at(&["spec", "names", "kind"]).unwrap_or_default();

        for version in crd.items_at(&["spec", "versions"]) {
            if let Some(name) = version.str_at(&["name"])
                && let Some(schema) = version.at(&["schema", "openAPIV3Schema"])
            {
                let key = CrdKey {
                    api_version: format!("{group}/{name}"),
                    kind: kind.to_owned(),
                };
                let compiled = OnceLock::new();
                versions.push((key, document, CrdVersion { schema, compiled }));
            }
        }
    }

    Lookup::new(versions, |version| version.schema.to_value())
}

/// Removes metadata such as `uid` and `managedFields`, which an export from a cluster includes.
fn keep_user_metadata(object: &mut Value) {
    if let Some(map) = object.as_map_mut()
        && let Some(metadata) = map.get_mut("metadata").and_then(Value::as_map_mut)
    {
        metadata.retain(|key, _| {
            matches!(
                key.as_str(),
                "name" | "namespace" | "labels" | "annotations"
            )
        });
    }
}
