//! The objects that the controller makes for a Cluster, as the server stores them. It follows
//! `exp/topology/desiredstate/desired_state.go`, and the defaulting webhooks of the kinds.

use super::builtin::{present, with_random_end};
use super::{Builtins, Item, Topology};
use crate::capi::api::{Release, Version, conversion, kubeadm, webhooks};
use crate::capi::model::{Class, Part, PlaceId, PlaceKind, TemplateRef};
use crate::value::{Map, Value};

const OWN_VERSION: &str = "cluster.x-k8s.io/v1beta2";
const OWNED: &str = "topology.cluster.x-k8s.io/owned";
const CLUSTER_NAME: &str = "cluster.x-k8s.io/cluster-name";
const TIMEOUTS: [&str; 3] = [
    "nodeDrainTimeoutSeconds",
    "nodeVolumeDetachTimeoutSeconds",
    "nodeDeletionTimeoutSeconds",
];

pub struct Object {
    pub target: String,
    /// An index into the Cluster's groups. `None` for the infrastructure cluster.
    pub group: Option<usize>,
    /// The item of the rendering that it is made from, unless it is of one of Cluster API's own kinds.
    pub item: Option<usize>,
    pub value: Value,
}

/// An object is left out when its template is not among the inputs.
pub fn build(topology: Topology, items: &[Item]) -> Vec<Object> {
    build_some(topology, items, None)
}

/// With `only`, just those that are made from the items at these positions.
pub fn build_some(topology: Topology, items: &[Item], only: Option<&[usize]>) -> Vec<Object> {
    let Topology {
        class,
        cluster,
        values,
    } = topology;
    let maker = Maker {
        topology,
        builtins: Builtins::new(class, cluster),
    };
    let (settings, mut objects) = (cluster.group_settings(), Vec::new());
    let mut rest = items.iter().enumerate().peekable();
    let groups = values
        .groups
        .iter()
        .enumerate()
        .filter_map(|(group, values)| Some((values.place?, Some(group))));
    for (place, index) in [(Class::INFRASTRUCTURE, None)].into_iter().chain(groups) {
        let own_items: Vec<_> =
            std::iter::from_fn(|| rest.next_if(|(_, item)| item.group == index)).collect();
        let is_wanted =
            |position: &usize| only.is_none_or(|only| only.binary_search(position).is_ok());
        if only.is_some() && !own_items.iter().any(|(position, _)| is_wanted(position)) {
            continue;
        }
        let is_needed = |key: &str| match key {
            // That of a worker goes only into its MachineDeployment or MachinePool.
            "metadata" => only.is_none() || place == Class::CONTROL_PLANE,
            _ => matches!(key, "name" | "infrastructureRef"),
        };
        let group = Group {
            place,
            own: index
                .and_then(|index| settings.get(index))
                .map_or(&Value::Null, |field| field.value),
            in_class: class.settings_of(place),
            builtin: index
                .map(|it| maker.builtins.part_of_group(place, it, is_needed))
                .unwrap_or_default(),
        };
        let (kind, target) = (
            class.places[place].kind,
            index
                .map(|index| cluster.groups[index].target())
                .unwrap_or_default(),
        );
        if kind.is_worker() && only.is_none() {
            objects.push(Object {
                target: target.clone(),
                group: index,
                item: None,
                value: maker.workers(&group),
            });
        }
        for (position, item) in own_items
            .into_iter()
            .filter(|(position, _)| is_wanted(position))
        {
            let value = maker.made_from(item, &group);
            objects.push(Object {
                target: item.target(class, cluster),
                group: index,
                item: Some(position),
                value,
            });
        }
        if only.is_none()
            && let Some(value) = maker.health_check(&group)
        {
            objects.push(Object {
                target: target + "/healthCheck",
                group: index,
                item: None,
                value,
            });
        }
    }
    objects
}

struct Maker<'a> {
    topology: Topology<'a>,
    builtins: Builtins<'a>,
}

struct Group<'a> {
    place: PlaceId,
    /// What the Cluster and its class say of it, with the fields of v1beta2.
    own: &'a Value,
    in_class: &'a Value,
    /// Of its builtins, those that objects are made from.
    builtin: Value,
}

impl Group<'_> {
    fn setting(&self, keys: &[&str]) -> Option<Value> {
        let is_set = |value: &&Value| value.is_truthy() || value.as_f64().is_some();
        self.own
            .at(keys)
            .filter(is_set)
            .or(self.in_class.at(keys).filter(is_set))
            .cloned()
    }
}

impl Maker<'_> {
    fn object(
        &self,
        (api_version, kind): (&str, &str),
        name: Option<&Value>,
        mut metadata: Value,
        spec: Value,
    ) -> Value {
        metadata.set_at(&["name"], name.cloned().unwrap_or_default());
        metadata.set_at(
            &["namespace"],
            self.topology
                .cluster
                .document
                .namespace()
                .unwrap_or("default")
                .into(),
        );
        let spec = Some(spec).filter(|spec| !spec.is_null());
        present([
            ("apiVersion", Some(api_version.into())),
            ("kind", Some(kind.into())),
            ("metadata", Some(metadata)),
            ("spec", spec),
        ])
    }

    fn made_from(&self, item: &Item, group: &Group) -> Value {
        let Topology { class, cluster, .. } = self.topology;
        let (template, patched) = (
            &class.templates[item.template],
            item.object.as_ref().unwrap_or(&Value::Null),
        );
        let original = template
            .stored
            .as_ref()
            .map_or(&Value::Null, |stored| &stored.object);
        let described = if class.release == Some(Release::V1_14) {
            patched
        } else {
            original
        };
        let (inner, inner_metadata) = (
            patched.at(&["spec", "template", "spec"]),
            described.at(&["spec", "template", "metadata"]),
        );
        let place = &class.places[group.place];
        let generated = || Value::from(with_random_end(&format!("{}-", cluster.name())));
        let name = match (place.kind, template.part) {
            (PlaceKind::InfrastructureCluster, _) => Some(
                self.builtins
                    .named_by_template(place, "")
                    .unwrap_or_else(generated),
            ),
            (_, Part::Own) => group.builtin.get("name").cloned(),
            (PlaceKind::ControlPlane, _) => Some(generated()),
            _ => group.builtin.at(&["infrastructureRef", "name"]).cloned(),
        };
        let group_kind = format!(
            "{}.{}",
            template.kind,
            template.api_version.split('/').next().unwrap_or_default()
        );
        let origin = [
            ("cluster.x-k8s.io/cloned-from-groupkind", &*group_kind),
            ("cluster.x-k8s.io/cloned-from-name", &*template.name),
        ];
        let labels = Vec::from_iter(group_label(place.kind, group));
        let mut kind = &*template.kind;
        let (mut metadata, mut spec);
        if class.is_instantiated(template) {
            kind = kind.trim_end_matches("Template");
            (metadata, spec) = (
                self.builtins
                    .metadata(&[inner_metadata.cloned()], &labels, &origin),
                inner.cloned().unwrap_or_default(),
            );
        } else {
            metadata =
                self.builtins
                    .metadata(&[original.get("metadata").cloned()], &labels, &origin);
            spec = original.get("spec").cloned().unwrap_or_default();
            for (key, value) in [("spec", inner), ("metadata", inner_metadata)] {
                value
                    .into_iter()
                    .for_each(|value| spec.set_at(&["template", key], value.clone()));
            }
        }
        let version = template.stored.as_ref().and_then(|stored| stored.kubeadm);
        if place.kind == PlaceKind::ControlPlane && template.part == Part::Own {
            metadata = group.builtin.get("metadata").cloned().unwrap_or(metadata);
            self.complete_control_plane(&mut spec, group, version);
        }
        // An endpoint that is left empty is the provider's to fill in.
        for keys in [
            ["controlPlaneEndpoint", "host"],
            ["controlPlaneEndpoint", "port"],
        ] {
            let is_empty = spec.at(&keys).is_some_and(|value| !value.is_truthy());
            if is_empty && place.kind == PlaceKind::InfrastructureCluster {
                spec.take_at(&keys);
            }
        }
        let mut object = self.object((&template.api_version, kind), name.as_ref(), metadata, spec);
        if let Some(crd) = template
            .made_crd()
            .filter(|_| class.is_instantiated(template))
        {
            crd.apply_defaults(&mut object);
        }
        let Some(version) = version else {
            return object;
        };
        // Conversion keeps only the group of a reference, and reading it back looks up the rest.
        let keys = ["spec", "machineTemplate", "infrastructureRef"];
        let reference = object.at(&keys).cloned();
        object = kubeadm::stored(kind, &object, version, version);
        reference
            .into_iter()
            .for_each(|reference| object.set_at(&keys, reference));
        object
    }

    fn complete_control_plane(&self, spec: &mut Value, group: &Group, kubeadm: Option<Version>) {
        let Topology { class, cluster, .. } = self.topology;
        for (keys, mut value) in owned_fields(class, group.own) {
            match keys[keys.len() - 1] {
                "version" => value = self.builtins.version.clone(),
                "metadata" => {
                    let layers = [
                        value,
                        class.places[group.place].metadata.clone(),
                        group.own.get("metadata").cloned().unwrap_or_default(),
                    ];
                    value = self.builtins.metadata(&layers.map(Some), &[], &[]);
                }
                "infrastructureRef" => {
                    value.set_at(
                        &["name"],
                        with_random_end(&format!("{}-", cluster.name())).into(),
                    );
                    if value.get("apiVersion").is_some() {
                        value.set_at(
                            &["namespace"],
                            cluster.document.namespace().unwrap_or("default").into(),
                        );
                    }
                }
                _ => {}
            }
            spec.set_at(&keys, value);
        }
        if let Some(version) = kubeadm {
            kubeadm::default_control_plane(spec, version);
            spec.set_at(
                &["replicas"],
                spec.get("replicas").cloned().unwrap_or(Value::Int(1)),
            );
        }
    }

    /// A MachineDeployment or a MachinePool.
    fn workers(&self, group: &Group) -> Value {
        let Topology { class, cluster, .. } = self.topology;
        let (place, name) = (&class.places[group.place], Value::from(cluster.name()));
        let reference = |part: Part| {
            let template = class.templates[place.templates.clone()]
                .iter()
                .find(|it| it.part == part)?;
            let kind = if class.is_instantiated(template) {
                template.kind.trim_end_matches("Template")
            } else {
                &template.kind
            };
            let mut reference = reference_to(template, Version::V1beta2);
            reference.set_at(&["kind"], kind.into());
            reference.set_at(
                &["name"],
                group.builtin.at(&["infrastructureRef", "name"])?.clone(),
            );
            Some(reference)
        };
        let metadata = group.builtin.get("metadata").cloned().unwrap_or_default();
        let mut spec = Value::map([("clusterName", name.clone())]);
        let mut set = |keys: &[&str], value: Option<Value>| {
            value.into_iter().for_each(|value| spec.set_at(keys, value))
        };
        let least = metadata.at(&[
            "annotations",
            "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size",
        ]);
        let least = least
            .and_then(|size| size.as_str()?.parse().ok())
            .unwrap_or(1);
        set(
            &["replicas"],
            Some(
                group
                    .own
                    .get("replicas")
                    .cloned()
                    .unwrap_or(Value::Int(least)),
            ),
        );
        set(&["template", "metadata"], Some(metadata.clone()));
        set(&["template", "spec", "clusterName"], Some(name.clone()));
        set(
            &["template", "spec", "version"],
            Some(self.builtins.version.clone()),
        );
        set(
            &["template", "spec", "bootstrap", "configRef"],
            reference(Part::Bootstrap),
        );
        set(
            &["template", "spec", "infrastructureRef"],
            reference(Part::Infrastructure),
        );
        for key in [
            "minReadySeconds",
            "failureDomain",
            "readinessGates",
            "taints",
        ] {
            set(&["template", "spec", key], group.setting(&[key]));
        }
        for key in TIMEOUTS {
            let usual = (place.kind == PlaceKind::MachinePool && key == TIMEOUTS[2])
                .then_some(Value::Int(10));
            set(
                &["template", "spec", "deletion", key],
                group.setting(&["deletion", key]).or(usual),
            );
        }
        set(&["failureDomains"], group.setting(&["failureDomains"]));
        if place.kind == PlaceKind::MachineDeployment {
            let labels = [(CLUSTER_NAME, cluster.name()), (OWNED, "")]
                .into_iter()
                .chain(group_label(place.kind, group));
            set(
                &["selector", "matchLabels"],
                Some(Value::map(labels.map(|(key, value)| (key, value.into())))),
            );
            set(
                &["deletion", "order"],
                group.setting(&["deletion", "order"]),
            );
            set(
                &["remediation", "maxInFlight"],
                group.setting(&["healthCheck", "remediation", "maxInFlight"]),
            );
            let mut rollout = group.setting(&["rollout"]).unwrap_or_default();
            if rollout
                .at(&["strategy", "type"])
                .is_none_or(|kind| kind.as_str() == Some("RollingUpdate"))
            {
                rollout.set_at(&["strategy", "type"], "RollingUpdate".into());
                for (key, usual) in [("maxSurge", 1), ("maxUnavailable", 0)] {
                    let keys = ["strategy", "rollingUpdate", key];
                    rollout.set_at(
                        &keys,
                        rollout.at(&keys).cloned().unwrap_or(Value::Int(usual)),
                    );
                }
            }
            set(&["rollout"], Some(rollout));
        }
        self.object(
            (OWN_VERSION, place.kind.title()),
            group.builtin.get("name"),
            metadata,
            spec,
        )
    }

    fn health_check(&self, group: &Group) -> Option<Value> {
        let Topology { class, cluster, .. } = self.topology;
        let kind = class.places[group.place].kind;
        let has_machines = kind != PlaceKind::ControlPlane
            || group.in_class.get("machineInfrastructure").is_some();
        if !has_machines || group.own.at(&["healthCheck", "enabled"]) == Some(&Value::Bool(false)) {
            return None;
        }
        let mut written = [group.own, group.in_class]
            .into_iter()
            .filter_map(|settings| settings.get("healthCheck"));
        let mut spec = written
            .find(|health| webhooks::defines_health_check(health))?
            .clone();
        spec.take_at(&["enabled"]);
        spec.take_at(&["remediation", "maxInFlight"]);
        let startup = ["checks", "nodeStartupTimeoutSeconds"];
        spec.set_at(
            &startup,
            spec.at(&startup).cloned().unwrap_or(Value::Int(600)),
        );
        spec.set_at(&["clusterName"], cluster.name().into());
        let (key, value) =
            group_label(kind, group).unwrap_or(("cluster.x-k8s.io/control-plane", ""));
        spec.set_at(
            &["selector", "matchLabels"],
            Value::map([(key, value.into()), (OWNED, "".into())]),
        );
        let metadata = self.builtins.metadata(&[], &[], &[]);
        Some(self.object(
            (OWN_VERSION, "MachineHealthCheck"),
            group.builtin.get("name"),
            metadata,
            spec,
        ))
    }
}

fn group_label<'a>(kind: PlaceKind, group: &Group<'a>) -> Option<(&'static str, &'a str)> {
    let name = group.own.get("name")?.as_str()?;
    match kind {
        PlaceKind::MachineDeployment => Some(("topology.cluster.x-k8s.io/deployment-name", name)),
        PlaceKind::MachinePool => Some(("topology.cluster.x-k8s.io/pool-name", name)),
        _ => None,
    }
}

fn reference_to(template: &TemplateRef, contract: Version) -> Value {
    let whole = Value::map([
        ("apiVersion", (*template.api_version).into()),
        ("kind", (*template.kind).into()),
    ]);
    if contract == Version::V1beta1 {
        whole
    } else {
        conversion::upgraded(whole, conversion::Change::ObjectRef)
    }
}

/// The fields of the control plane's `spec` that the controller puts back after the patches, with their values as far as
/// they need no Cluster. `own` is what the Cluster says of its control plane.
pub fn owned_fields(class: &Class, own: &Value) -> Vec<(Vec<&'static str>, Value)> {
    let templates = &class.templates[class.places[Class::CONTROL_PLANE].templates.clone()];
    let Some(template) = templates.first() else {
        return Vec::new();
    };
    // A provider's CRD says which contract it keeps. Those that are on v1beta2 themselves keep that one.
    let contract = Version::of(&template.api_version).unwrap_or(Version::V1beta1);
    let group = Group {
        place: Class::CONTROL_PLANE,
        own,
        in_class: class.settings_of(Class::CONTROL_PLANE),
        builtin: Value::Null,
    };
    let mut wanted = vec![
        ("version", Some(Value::Null)),
        ("replicas", own.get("replicas").cloned()),
        ("rollout.after", own.at(&["rollout", "after"]).cloned()),
    ];
    if let Some(machines) = templates.get(1) {
        wanted.push((
            "machineTemplate.spec.infrastructureRef",
            Some(reference_to(machines, contract)),
        ));
    }
    wanted.extend([
        ("machineTemplate.metadata", None),
        (
            "machineTemplate.spec.readinessGates",
            group.setting(&["readinessGates"]),
        ),
        ("machineTemplate.spec.taints", group.setting(&["taints"])),
        (
            "machineTemplate.spec.deletion.nodeDrainTimeoutSeconds",
            group.setting(&["deletion", TIMEOUTS[0]]),
        ),
        (
            "machineTemplate.spec.deletion.nodeVolumeDetachTimeoutSeconds",
            group.setting(&["deletion", TIMEOUTS[1]]),
        ),
        (
            "machineTemplate.spec.deletion.nodeDeletionTimeoutSeconds",
            group.setting(&["deletion", TIMEOUTS[2]]),
        ),
    ]);
    let original = template
        .stored
        .as_ref()
        .and_then(|stored| stored.object.at(&["spec", "template", "spec"]));
    let fields = wanted.into_iter().filter_map(|(path, mut value)| {
        let mut keys: Vec<&'static str> = path.split('.').collect();
        if contract == Version::V1beta1 {
            let change;
            (keys, change) = conversion::keys_in_v1beta1("KubeadmControlPlane", &keys);
            value = value.map(|value| conversion::downgraded(value, change));
        }
        let always = (path.ends_with("metadata") && templates.len() > 1).then(|| Map::new().into());
        Some((
            keys.clone(),
            value.or_else(|| original?.at(&keys).cloned()).or(always)?,
        ))
    });
    fields.collect()
}
