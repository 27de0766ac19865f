//! Finds the templates of a class, and the CRDs of those templates, among the inputs.

use super::crd_index::CrdIndex;
use super::place::TemplateRef;
use super::stored::StoredTemplate;
use super::written::ValidatedObject;
use crate::capi::api::{Release, kubeadm, tables};
use crate::input::{Document, Lookup};
use crate::schema::{Violation, ViolationKind};
use crate::text::wording;
use crate::value::{Path, Value, placeholder};

/// An index of the templates and CRDs among the inputs.
pub struct Catalog<'a> {
    /// The release of Cluster API that the user has chosen.
    pub release: Option<Release>,
    templates: Lookup<TemplateKey, TemplateEntry<'a>>,
    crds: CrdIndex<'a>,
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

impl<'a> Catalog<'a> {
    pub fn new(documents: &'a [Document], release: Option<Release>) -> Catalog<'a> {
        Catalog {
            release,
            templates: index_templates(documents),
            crds: CrdIndex::new(documents, release),
        }
    }

    /// Validates a template against its CRD, if that is known.
    pub fn validate_template(&self, template: &Document) -> ValidatedObject {
        let api_version = template.api_version();
        let kind = template.kind();
        let crd = if template.text_mode().has_placeholder(api_version) {
            tables::crd_of_any_version(api_version, kind, self.release)
        } else {
            self.crds.find(api_version, kind, template)
        };

        let mut validated = ValidatedObject::of_template(template, crd, self.release);
        // Cluster API's own kinds are judged by its releases, whichever CRDs the inputs have.
        if validated.version.is_none()
            && let Some(served) = self.crds.other_versions(template)
        {
            let message = format!(
                "is not served by the CRD among the inputs, which has only {}",
                wording::list(served)
            );
            let path = Path::from_keys(["apiVersion"]);
            let violation = Violation::at(path, ViolationKind::Constraint, message);
            validated.violations.push(violation);
        }
        validated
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
        // A provider's table may be older than the user's release, so it changes nothing here.
        if let Some(crd) = &written.crd
            && crd.builtin_source().is_none()
        {
            crd.prune(&mut object, document.text_mode());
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

        let crd = self.crds.find(api_version, kind, document);
        let created_kind = kind.trim_end_matches("Template");
        Some(StoredTemplate {
            validated: written,
            document_index: entry.index,
            kubeadm_version,
            object,
            needed_defaults: Vec::new(),
            has_unknown_kind: crd.is_none() && !self.crds.serves(api_version, kind),
            crd,
            instance_crd: self.crds.find(api_version, created_kind, document),
            has_unknown_conversion: !document
                .text_mode()
                .may_equal(api_version, &reference.api_version),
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
