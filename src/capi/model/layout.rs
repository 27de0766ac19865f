//! Reads the places of a class and their template references, in either API version.

use index_vec::IndexVec;

use super::catalog::Catalog;
use super::fields::{FieldReader, SpannedText};
use super::ids::PlaceId;
use super::place::{Place, PlaceKind, TemplateRef, TemplateRole};
use super::stored::StoredTemplate;
use crate::capi::api::Version;
use crate::capi::api::names::parse_naming_template;
use crate::input::Document;
use crate::lang::gotemplate::{self, Template};
use crate::yaml::Node;

/// The places of a class and their templates, which is all that selectors are matched against.
#[derive(Default)]
pub struct Layout {
    pub places: IndexVec<PlaceId, Place>,
    pub templates: Vec<TemplateRef>,
}

impl Layout {
    pub fn read(spec: &Node, version: Version, fields: &mut FieldReader) -> Layout {
        let mut reader = LayoutReader {
            layout: Layout::default(),
            version,
            fields,
        };

        // These two places always exist, and `Class` has constants for their ids.
        let infrastructure =
            reader.read_fixed_place(PlaceKind::InfrastructureCluster, spec, "infrastructure");
        if version == Version::V1beta1 {
            let strategy = spec.get("infrastructureNamingStrategy");
            reader.layout.places[infrastructure].naming = read_naming(strategy);
        }
        reader.read_fixed_place(PlaceKind::ControlPlane, spec, "controlPlane");

        if let Some(workers) = reader.fields.object(spec, "workers") {
            for kind in PlaceKind::WORKERS {
                for worker in reader.fields.objects(workers, kind.list_field()) {
                    reader.read_worker(kind, worker);
                }
            }
        }
        reader.layout
    }

    /// Looks up the template for each entry of `templates`.
    pub fn find_templates(
        &self,
        catalog: &Catalog,
        class: &Document,
    ) -> Vec<Option<StoredTemplate>> {
        self.templates
            .iter()
            .map(|reference| catalog.find_template(reference, class))
            .collect()
    }
}

struct LayoutReader<'a> {
    layout: Layout,
    version: Version,
    fields: &'a mut FieldReader,
}

impl LayoutReader<'_> {
    /// Reads the infrastructure cluster or the control plane, which is at `key` in the `spec`.
    fn read_fixed_place(&mut self, kind: PlaceKind, spec: &Node, key: &str) -> PlaceId {
        let node = self.fields.required_object(spec, key);
        let metadata = node.and_then(|node| node.get("metadata"));
        let place = self.add_place(kind, SpannedText::default(), node, metadata);

        if let Some(node) = node {
            self.read_template(place, TemplateRole::Main, node);
            if let Some(machines) = self.fields.object(node, "machineInfrastructure") {
                self.read_template(place, TemplateRole::Infrastructure, machines);
            }
        }
        place
    }

    fn read_worker(&mut self, kind: PlaceKind, worker: &Node) {
        let Some(class) = self.fields.required_text(worker, "class") else {
            return;
        };
        // v1beta1 nests the metadata and the references one level deeper.
        let body = match self.version {
            Version::V1beta1 => self.fields.required_object(worker, "template"),
            Version::V1beta2 => Some(worker),
        };
        let metadata = body.and_then(|body| body.get("metadata"));
        let place = self.add_place(kind, class, Some(worker), metadata);

        let Some(body) = body else {
            return;
        };
        if let Some(bootstrap) = self.fields.required_object(body, "bootstrap") {
            self.read_template(place, TemplateRole::Bootstrap, bootstrap);
        }
        if let Some(infrastructure) = self.fields.required_object(body, "infrastructure") {
            self.read_template(place, TemplateRole::Infrastructure, infrastructure);
        }
    }

    /// Adds a place that has no templates yet.
    fn add_place(
        &mut self,
        kind: PlaceKind,
        class: SpannedText,
        node: Option<&Node>,
        metadata: Option<&Node>,
    ) -> PlaceId {
        let name = if kind.is_worker() {
            format!("{}:{class}", kind.name())
        } else {
            kind.name().to_owned()
        };
        let naming_strategy =
            node.and_then(|node| node.get("naming").or(node.get("namingStrategy")));
        let first_template = self.layout.templates.len();

        self.layout.places.push(Place {
            kind,
            class,
            name,
            templates: first_template..first_template,
            metadata: metadata.map(Node::to_value).unwrap_or_default(),
            naming: read_naming(naming_strategy),
        })
    }

    /// Adds the template reference in `parent` to `place`, which is the place that was added last.
    fn read_template(&mut self, place: PlaceId, part: TemplateRole, parent: &Node) {
        let (key, other_version_key) = match self.version {
            Version::V1beta1 => ("ref", "templateRef"),
            Version::V1beta2 => ("templateRef", "ref"),
        };
        // A class that mixes up the versions is rejected, but its templates are still checked.
        let reference = self.fields.required_object(parent, key);
        let Some(reference) = reference.or_else(|| self.fields.object(parent, other_version_key))
        else {
            return;
        };

        let mut read = |key| {
            self.fields
                .required_text(reference, key)
                .unwrap_or_default()
        };
        let template = TemplateRef {
            place,
            role: part,
            api_version: read("apiVersion"),
            kind: read("kind"),
            name: read("name"),
            span: reference.span,
            stored: None,
        };
        self.layout.templates.push(template);
        self.layout.places[place].templates.end = self.layout.templates.len();
    }
}

fn read_naming(strategy: Option<&Node>) -> Option<(Node, Result<Template, gotemplate::Error>)> {
    let node = strategy?.get("template")?;
    let text = node.as_str().filter(|text| !text.is_empty())?;
    Some((node.clone(), parse_naming_template(text)))
}
