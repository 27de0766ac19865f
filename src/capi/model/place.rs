//! Where patches land, and the templates that a class has there.

use index_vec::IndexVec;

use super::fields::{Fields, Word};
use super::{PlaceId, Stored};
use crate::capi::api::Crd;
use crate::lang::gotemplate::{self, Template};
use crate::text::Span;
use crate::value::{Value, placeholder};
use crate::yaml::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum PlaceKind {
    InfrastructureCluster,
    ControlPlane,
    MachineDeployment,
    MachinePool,
}

impl PlaceKind {
    pub const WORKERS: [PlaceKind; 2] = [PlaceKind::MachineDeployment, PlaceKind::MachinePool];

    /// Its name in places, tags and `builtin`.
    pub fn name(self) -> &'static str {
        match self {
            PlaceKind::InfrastructureCluster => "infrastructureCluster",
            PlaceKind::ControlPlane => "controlPlane",
            PlaceKind::MachineDeployment => "machineDeployment",
            PlaceKind::MachinePool => "machinePool",
        }
    }

    /// For messages.
    pub fn title(self) -> &'static str {
        match self {
            PlaceKind::InfrastructureCluster => "infrastructure cluster",
            PlaceKind::ControlPlane => "control plane",
            PlaceKind::MachineDeployment => "MachineDeployment",
            PlaceKind::MachinePool => "MachinePool",
        }
    }

    /// The field of `workers` that lists this kind.
    pub fn list_field(self) -> &'static str {
        if self == PlaceKind::MachinePool {
            "machinePools"
        } else {
            "machineDeployments"
        }
    }

    pub fn is_worker(self) -> bool {
        PlaceKind::WORKERS.contains(&self)
    }
}

pub struct Place {
    pub kind: PlaceKind,
    /// The worker class, or empty.
    pub class: Word,
    /// `controlPlane`, `machineDeployment:gpu`.
    pub name: String,
    /// Indices into the class's templates.
    pub templates: std::ops::Range<usize>,
    /// The labels and annotations that the class gives to its objects here.
    pub metadata: Value,
    pub naming: Option<(Node, Result<Template, gotemplate::Error>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The infrastructure cluster or the control plane itself.
    Own,
    Bootstrap,
    Infrastructure,
}

/// A reference to a template.
pub struct TemplateRef {
    pub place: PlaceId,
    pub part: Part,
    pub api_version: Word,
    pub kind: Word,
    pub name: Word,

    pub span: Span,
    /// The template, when it is among the inputs.
    pub stored: Option<Stored>,
}

impl TemplateRef {
    pub fn crd(&self) -> Option<&Crd> {
        self.stored.as_ref()?.crd.as_ref()
    }

    pub fn made_crd(&self) -> Option<&Crd> {
        self.stored.as_ref()?.made_crd.as_ref()
    }
}

/// Whether a worker class matches a name with an optional `*` at either end.
pub fn matches_pattern(pattern: &str, class: &str) -> bool {
    if placeholder::occurs_in(pattern) {
        return matches_as_written(
            &placeholder::canonical(pattern),
            &placeholder::canonical(class),
        );
    }
    matches_as_written(pattern, class)
}

fn matches_as_written(pattern: &str, class: &str) -> bool {
    pattern == class
        || pattern
            .strip_prefix('*')
            .is_some_and(|end| class.ends_with(end))
        || pattern
            .strip_suffix('*')
            .is_some_and(|start| class.starts_with(start))
}

#[derive(Default)]
pub(super) struct Layout {
    pub places: IndexVec<PlaceId, Place>,
    pub templates: Vec<TemplateRef>,
}

impl Layout {
    pub fn read(spec: &Node, is_v1beta1: bool, fields: &mut Fields) -> Layout {
        let mut layout = Layout::default();
        let reference = if is_v1beta1 { "ref" } else { "templateRef" };
        for (kind, field) in [
            (PlaceKind::InfrastructureCluster, "infrastructure"),
            (PlaceKind::ControlPlane, "controlPlane"),
        ] {
            fields.require(spec, field);
            let node = fields.object(spec, field);
            layout.add_place(kind, Word::default(), node, node);
            if kind == PlaceKind::InfrastructureCluster && is_v1beta1 {
                layout.places.raw[0].naming = naming(spec.get("infrastructureNamingStrategy"));
            }
            layout.add_template(Part::Own, node, reference, fields);
            let machines = node.and_then(|node| fields.object(node, "machineInfrastructure"));
            layout.add_template(Part::Infrastructure, machines, reference, fields);
        }
        let Some(workers) = fields.object(spec, "workers") else {
            return layout;
        };
        for kind in PlaceKind::WORKERS {
            for worker in fields.objects(workers, kind.list_field()) {
                let Some(class) = fields.required_word(worker, "class") else {
                    continue;
                };
                if is_v1beta1 {
                    fields.require(worker, "template");
                }
                let templates = if is_v1beta1 {
                    fields.object(worker, "template")
                } else {
                    Some(worker)
                };
                layout.add_place(kind, class, Some(worker), templates);
                for (part, field) in [
                    (Part::Bootstrap, "bootstrap"),
                    (Part::Infrastructure, "infrastructure"),
                ] {
                    let Some(templates) = templates else { break };
                    fields.require(templates, field);
                    let holder = fields.object(templates, field);
                    layout.add_template(part, holder, reference, fields);
                }
            }
        }
        layout
    }

    fn add_place(
        &mut self,
        kind: PlaceKind,
        class: Word,
        node: Option<&Node>,
        described: Option<&Node>,
    ) {
        let naming =
            naming(node.and_then(|node| node.get("naming").or(node.get("namingStrategy"))));
        self.places.push(Place {
            name: if kind.is_worker() {
                format!("{}:{class}", kind.name())
            } else {
                kind.name().to_owned()
            },
            kind,
            class,
            templates: self.templates.len()..self.templates.len(),
            metadata: described
                .and_then(|node| node.get("metadata"))
                .map(Node::to_value)
                .unwrap_or_default(),
            naming,
        });
    }

    /// Adds a template reference to the last place.
    fn add_template(
        &mut self,
        part: Part,
        holder: Option<&Node>,
        field: &'static str,
        fields: &mut Fields,
    ) {
        let Some(holder) = holder else { return };
        fields.require(holder, field);
        let Some(reference) = fields.object(holder, field) else {
            return;
        };
        let mut word = |field| fields.required_word(reference, field).unwrap_or_default();
        let (api_version, kind, name) = (word("apiVersion"), word("kind"), word("name"));
        let place = self.places.last_idx();
        self.templates.push(TemplateRef {
            place,
            part,
            api_version,
            kind,
            name,
            span: reference.span,
            stored: None,
        });
        self.places[place].templates.end = self.templates.len();
    }
}

fn naming(strategy: Option<&Node>) -> Option<(Node, Result<Template, gotemplate::Error>)> {
    let node = strategy?.get("template")?;
    let text = node.as_str().filter(|text| !text.is_empty())?;
    Some((
        node.clone(),
        gotemplate::parse(
            text,
            &gotemplate::Options {
                without_sprig: true,
                ..Default::default()
            },
        ),
    ))
}
