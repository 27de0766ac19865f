//! The Cluster that proves a fault.

use super::candidate::{Candidate, Candidates};
use super::settings;
use crate::capi::model::{Class, PlaceId, PlaceKind};
use crate::capi::topology::{Fault, Problem};
use crate::text::wording;
use crate::value::{Map, Path, Value};

pub struct Witness {
    /// The values that matter, such as "`proxy` unset". Empty when the minimal Cluster is enough.
    pub conditions: String,
    pub cluster: Value,
}

impl Witness {
    pub(super) fn new(
        class: &Class,
        candidates: &Candidates,
        candidate: &Candidate,
        problem: &Problem,
        template: usize,
    ) -> Witness {
        let absent = if let Fault::Absent {
            cause: Some((_, path)),
            ..
        } = &problem.fault
        {
            Some(path)
        } else {
            None
        };
        let place = class.templates[template].place;
        let workers: Vec<PlaceId> = class.places[place]
            .kind
            .is_worker()
            .then_some(place)
            .into_iter()
            .collect();
        Witness::of(class, candidates, candidate, absent, &workers)
    }

    pub(super) fn of(
        class: &Class,
        candidates: &Candidates,
        candidate: &Candidate,
        absent: Option<&Path>,
        workers: &[PlaceId],
    ) -> Witness {
        let mut conditions = Vec::new();
        for (&variable, value) in &candidate.values {
            let name = &class.variables[variable].name;
            if absent.is_none_or(|path| path.root() != Some(name)) {
                let is_telling = value.to_string().len() <= 40 && value.as_str() != Some("example");
                conditions.push(if is_telling {
                    format!("`{name}` = {value}")
                } else {
                    format!("`{name}` set")
                });
            }
        }
        conditions.extend(
            candidate
                .settings
                .iter()
                .map(|(path, value)| format!("`{path}` = {value}")),
        );
        conditions.extend(
            absent
                .or(candidate.omitted.as_ref())
                .map(|path| format!("`{path}` unset")),
        );
        let mut cluster = skeleton(class, workers, candidate);
        let settings = class
            .variables
            .iter_enumerated()
            .filter_map(|(index, variable)| {
                let value = candidate
                    .values
                    .get(&index)
                    .or(candidates.required[index].as_ref())?;
                Some(Value::map([
                    ("name", (*variable.name).into()),
                    ("value", value.clone()),
                ]))
            });
        let settings = Value::list(settings);
        let topology = cluster.as_map_mut().and_then(|it| {
            it.get_mut("spec")?
                .as_map_mut()?
                .get_mut("topology")?
                .as_map_mut()
        });
        if let Some(topology) = topology.filter(|_| settings.is_truthy()) {
            topology.insert("variables", settings);
        }
        Witness {
            conditions: if conditions.is_empty() {
                String::new()
            } else {
                wording::join(conditions)
            },
            cluster,
        }
    }
}

/// A Cluster of the class with no variables and one group on each of `workers`. It gives `builtin` every part
/// that depends on the Cluster.
pub fn cluster_skeleton(class: &Class, workers: &[PlaceId]) -> Value {
    skeleton(class, workers, &Candidate::default())
}

/// The same with what a candidate changes of `builtin`.
pub(super) fn skeleton(class: &Class, workers: &[PlaceId], candidate: &Candidate) -> Value {
    let omitted = candidate.omitted.as_ref();
    // A Cluster has each setting where `builtin` has it, apart from the name of a group and the version.
    let chosen = |part: &str, mut holder: Value| {
        for (path, value) in &candidate.settings {
            match path
                .iter()
                .filter_map(|step| step.key())
                .collect::<Vec<_>>()[1..]
            {
                [own, ..] if own != part => {}
                [_, "topology", "version"] => {
                    holder.set_at(&["spec", "topology", "version"], value.clone())
                }
                [_, "topologyName"] => holder.set_at(&["name"], value.clone()),
                [_, key @ ("name" | "namespace")] => {
                    holder.set_at(&["metadata", key], value.clone())
                }
                [_, ref keys @ ..] => holder.set_at(keys, value.clone()),
                [] => {}
            }
        }
        holder
    };
    let keeps = |keys: &[&str]| {
        omitted.is_none_or(|omitted| {
            !Path::of_keys([&["builtin"], keys].concat()).starts_with(omitted)
        })
    };
    let object = |entries: Vec<(&str, Option<Value>)>| {
        Value::map(
            entries
                .into_iter()
                .filter_map(|(key, value)| Some((key, value?))),
        )
    };
    let replicas = |kind: PlaceKind| {
        (
            "replicas",
            keeps(&[kind.name(), "replicas"]).then_some(Value::Int(1)),
        )
    };
    let blocks = |block: &str| Value::map([("cidrBlocks", Value::list([block.into()]))]);
    let network = [
        ("pods", blocks("192.168.0.0/16")),
        ("services", blocks("10.96.0.0/12")),
        ("serviceDomain", "cluster.local".into()),
    ];
    let network = Value::map(
        network
            .into_iter()
            .filter(|(key, _)| keeps(&["cluster", "network", key])),
    );

    let mut groups = Map::new();
    for kind in PlaceKind::WORKERS {
        let of_kind = workers
            .iter()
            .filter(|&&place| class.places[place].kind == kind)
            .map(|&place| {
                let name = format!("workers-{}", place.index() - Class::CONTROL_PLANE.index());
                let class = (*class.places[place].class).into();
                chosen(
                    kind.name(),
                    object(vec![
                        ("class", Some(class)),
                        ("name", Some(name.into())),
                        replicas(kind),
                    ]),
                )
            });
        groups.insert(kind.list_field(), Value::list(of_kind));
    }
    groups.retain(|_, list| list.is_truthy());
    let is_v1beta1 = class.document.api_version().ends_with("v1beta1");
    let topology = object(vec![
        ("class", is_v1beta1.then(|| class.name().into())),
        (
            "classRef",
            (!is_v1beta1).then(|| Value::map([("name", class.name().into())])),
        ),
        (
            "controlPlane",
            Some(chosen(
                "controlPlane",
                object(vec![replicas(PlaceKind::ControlPlane)]),
            ))
            .filter(Value::is_truthy),
        ),
        ("version", settings::usual(class, &settings::version_path())),
        (
            "workers",
            Some(Value::from(groups)).filter(Value::is_truthy),
        ),
    ]);
    let cluster = Value::map([
        ("apiVersion", class.document.api_version().into()),
        ("kind", "Cluster".into()),
        (
            "metadata",
            object(vec![
                ("name", Some("example".into())),
                ("namespace", class.document.namespace().map(Value::from)),
            ]),
        ),
        (
            "spec",
            object(vec![
                ("clusterNetwork", Some(network).filter(Value::is_truthy)),
                ("topology", Some(topology)),
            ]),
        ),
    ]);
    chosen("cluster", cluster)
}
