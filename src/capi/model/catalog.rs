//! Finds templates and their CRDs among the inputs.

use std::sync::{Arc, OnceLock};

use super::{TemplateRef, Written};
use crate::capi::api::{Crd, Edition, Release, Version, kubeadm, tables};
use crate::input::{Document, Lookup};
use crate::schema::Schema;
use crate::text::Location;
use crate::value::{Text, Value, placeholder};
use crate::yaml::Node;

pub struct Catalog<'a> {
    pub release: Option<Release>,
    /// By group, kind and name.
    templates: Lookup<(String, String, String), &'a Document>,
    /// By `apiVersion` and kind.
    crds: Lookup<(String, String), CrdVersion<'a>>,
}

/// Schemas are large, so each is read on first use.
struct CrdVersion<'a> {
    schema: &'a Node,
    read: OnceLock<Arc<Edition>>,
}

/// A template as the API server would hold it.
pub struct Stored {
    pub written: Written,
    /// Of a kubeadm kind: the version that the class names.
    pub kubeadm: Option<Version>,
    /// As the controller reads it: defaulted and pruned when its CRD is known.
    pub object: Value,
    pub crd: Option<Crd>,
    /// The CRD of the object that is made from the template.
    pub made_crd: Option<Crd>,
    /// Whether the file has another version than the reference, so that the server converts it to an unknown shape.
    pub converted: bool,
}

impl Stored {
    /// The key of the deepest part of a path that the template's file has.
    pub fn location_of(&self, path: &[Text]) -> Location {
        let (mut node, mut span) = (&self.written.document.root, None);
        for segment in path {
            let Some(entry) = node.entry(segment) else {
                break;
            };
            (node, span) = (&entry.value, Some(entry.key_span));
        }
        span.map_or_else(
            || self.written.document.location(),
            |span| self.written.document.locate(span),
        )
    }
}

impl<'a> Catalog<'a> {
    pub fn new(documents: &'a [Document], release: Option<Release>) -> Catalog<'a> {
        let templates = documents
            .iter()
            .filter(|document| document.kind().ends_with("Template"));
        let templates =
            templates.map(|it| (template_key(it.api_version(), it.kind(), it.name()), it, it));

        let mut crds = Vec::new();
        for crd in documents
            .iter()
            .filter(|document| document.kind() == "CustomResourceDefinition")
        {
            let text = |keys: &[&str]| crd.root.str_at(keys).unwrap_or_default();
            for version in crd.root.items_at(&["spec", "versions"]) {
                if let Some((name, schema)) = version
                    .str_at(&["name"])
                    .zip(version.at(&["schema", "openAPIV3Schema"]))
                {
                    let key = (
                        format!("{}/{name}", text(&["spec", "group"])),
                        text(&["spec", "names", "kind"]).to_owned(),
                    );
                    crds.push((
                        key,
                        crd,
                        CrdVersion {
                            schema,
                            read: OnceLock::new(),
                        },
                    ));
                }
            }
        }
        Catalog {
            release,
            templates: Lookup::new(templates, |template| {
                Value::list([template.part("apiVersion"), template.part("spec")])
            }),
            crds: Lookup::new(crds, |version| version.schema.to_value()),
        }
    }

    fn crd(&self, api_version: &str, kind: &str, template: &Document) -> Option<Crd> {
        let nearest = self
            .crds
            .find(&(api_version.to_owned(), kind.to_owned()), None, template);
        let read = |version: &CrdVersion| {
            version
                .read
                .get_or_init(|| Arc::new(Edition::new(Schema::from_node(version.schema))))
                .clone()
        };
        Crd::of(nearest.into_iter().map(read).collect())
            .or_else(|| tables::of(api_version, kind, self.release))
    }

    pub fn written(&self, template: &Document) -> Written {
        Written::of_template(
            template,
            self.crd(template.api_version(), template.kind(), template),
            self.release,
        )
    }

    /// `None` when the template is absent, or when several differ and are equally near. The server drops the namespace
    /// of a reference, so only that of the class counts.
    pub fn stored(&self, template: &TemplateRef, class: &Document) -> Option<Stored> {
        let key = template_key(&template.api_version, &template.kind, &template.name);
        let [&document] = self.templates.find(&key, class.namespace(), class)[..] else {
            return None;
        };
        let (written, kind) = (self.written(document), document.kind());
        let mut object = document.root.to_value();
        if let Some(metadata) = object
            .as_map_mut()
            .and_then(|map| map.get_mut("metadata")?.as_map_mut())
        {
            metadata.retain(|key, _| {
                ["name", "namespace", "labels", "annotations"].contains(&key.as_str())
            });
        }
        if let Some(crd) = &written.crd {
            crd.prune(&mut object);
            crd.apply_defaults(&mut object);
        }
        let mut api_version = document.api_version();
        let versions = written
            .version
            .zip(kubeadm::version_of(&template.api_version, kind));
        if let Some((own, named)) = versions {
            api_version = &template.api_version;
            object = kubeadm::stored(kind, &object, own, named);
            object.set_at(&["apiVersion"], api_version.into());
        }
        Some(Stored {
            object,
            kubeadm: versions.map(|(_, named)| named),
            crd: self.crd(api_version, kind, document),
            made_crd: self.crd(api_version, kind.trim_end_matches("Template"), document),
            converted: !placeholder::may_equal(api_version, &template.api_version),
            written,
        })
    }
}

fn template_key(api_version: &str, kind: &str, name: &str) -> (String, String, String) {
    let group = api_version.split_once('/').map_or("", |(group, _)| group);
    (
        placeholder::canonical(group),
        kind.to_owned(),
        placeholder::canonical(name),
    )
}
