//! Compares the objects of two states of a Cluster, and says by the controllers' own rules what each change does to the
//! machines. It follows `reconcile_state.go`, and `filters.go` of the kubeadm control plane.

use std::cell::LazyCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::fields::{Field, differences};
use super::known::{Known, KnownFor};
use super::{Notice, update};
use crate::capi::api::{Version, conversion, kubeadm};
use crate::capi::model::{MachineGroup, PlaceKind, TemplateRole};
use crate::capi::topology::objects::{self, Object};
use crate::capi::topology::{Rendering, Topology};
use crate::value::{Map, Path, Pointer, Step, Value};

const DEFER: &str = "topology.cluster.x-k8s.io/defer-upgrade";
const HOLD: &str = "topology.cluster.x-k8s.io/hold-upgrade-sequence";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Effect {
    Deletes,
    Rolls,
    /// It is up to a provider, or to whether the Cluster has been given a default before.
    MayRoll,
    Creates,
    InPlace,
    /// Nothing of the group is updated while its upgrade is put off.
    Deferred,
}

pub struct Edit {
    /// The place and part, which is the same for all groups of one worker class.
    pub template: String,
    pub target: String,
    /// Empty for the infrastructure cluster.
    pub group: String,
    pub place: String,
    pub effect: Effect,
    pub fields: Arc<[Field]>,
    /// The position of the item that its object is made from.
    item: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct State<'a> {
    pub topology: Topology<'a>,
    pub rendering: &'a Rendering,
}

/// The positions of the groups that both sides have.
pub fn kept_groups<'a>(
    old: Topology<'a>,
    new: Topology<'a>,
) -> impl Iterator<Item = (usize, usize)> + use<'a> {
    let key = |group: &'a MachineGroup| (group.kind, group.name);
    // Most groups stay where they are, and need no search.
    let before =
        LazyCell::new(move || FxHashMap::from_iter(old.cluster.groups.iter().map(key).zip(0..)));
    new.cluster
        .groups
        .iter()
        .enumerate()
        .filter_map(move |(at, group)| {
            let stays = old
                .cluster
                .groups
                .get(at)
                .is_some_and(|was| key(was) == key(group));
            Some((if stays { at } else { *before.get(&key(group))? }, at))
        })
}

/// One sentence for each template on which a patch fails or cannot be worked out.
pub fn failures(
    State {
        topology,
        rendering,
    }: State,
) -> Vec<String> {
    let fatal = rendering
        .problems
        .iter()
        .filter(|problem| problem.kind.is_fatal());
    let each = fatal.filter_map(|problem| {
        let (item, patch) = (
            rendering.items.get(problem.item)?,
            topology.class.patches.get(problem.patch)?,
        );
        let verb = if problem.is_uncertain {
            "cannot be worked out offline"
        } else {
            "fails"
        };
        Some(format!(
            "patch `{}` {verb} on its `{}`",
            patch.name,
            item.target(topology.class, topology.cluster)
        ))
    });
    each.collect()
}

pub fn edits(old: State, new: State, known: &mut Known, problems: &mut Vec<Notice>) -> Vec<Edit> {
    let is_narrow = differs_only_in_templates(old, new);
    let (mut edits, mut changed, mut known) = (
        Vec::new(),
        None,
        known.of_cluster(old, new).filter(|_| is_narrow),
    );
    if is_narrow {
        let positions = changed_items((old, new), known.as_mut(), &mut edits);
        if positions.is_empty() {
            return edits;
        }
        changed = Some(positions);
    }
    let [before, after] = [old, new]
        .map(|it| objects::build_some(it.topology, &it.rendering.items, changed.as_deref()));
    let mut unpaired: FxHashMap<&str, &Object> = before
        .iter()
        .map(|object| (&*object.target, object))
        .collect();
    let [was_deferred, is_deferred] = [old, new].map(deferred);
    let is_upgrade = version(old) != version(new);
    let kept = LazyCell::new(|| {
        kept_groups(old.topology, new.topology).collect::<(FxHashSet<_>, FxHashSet<_>)>()
    });
    let is_new_group = |object: &Object| object.group.is_some_and(|group| !kept.1.contains(&group));
    for now in &after {
        let mut add = |effect, fields: Arc<[Field]>| edits.push(edit(new, now, effect, fields));
        let Some(was) = unpaired.remove(&*now.target) else {
            match (now.item, is_health_check(now)) {
                (None, false) => add(Effect::Creates, Arc::default()),
                (None, true) if !is_new_group(now) => add(Effect::InPlace, whole(None, Some(now))),
                _ => {}
            }
            continue;
        };
        if is_upgrade && now.group.is_some_and(|group| is_deferred[group]) {
            edits.extend(
                (now.item.is_none() && !is_health_check(now))
                    .then(|| edit(new, now, Effect::Deferred, Arc::default())),
            );
        } else if has_failed(old, was) == has_failed(new, now) {
            let earlier = problems.len();
            let (mut effect, mut fields) = compare((old, was), (new, now), problems);
            fields
                .iter_mut()
                .for_each(|field| attribute(field, (old, was), (new, now)));
            let fields = Arc::<[Field]>::from(fields);
            if let Some((known, position)) = known.as_mut().zip(now.item)
                && problems.len() == earlier
            {
                known.add(position, effect, fields.clone());
            }
            let is_released = now.item.is_none()
                && !is_health_check(now)
                && was
                    .group
                    .zip(now.group)
                    .is_some_and(|(a, b)| was_deferred[a] && !is_deferred[b]);
            effect = if is_released {
                effect.min(Effect::MayRoll)
            } else {
                effect
            };
            if is_released || !fields.is_empty() {
                add(effect, fields);
            }
        }
    }
    for was in before
        .iter()
        .filter(|was| was.item.is_none() && unpaired.contains_key(&*was.target))
    {
        let is_kept = was.group.is_some_and(|group| kept.0.contains(&group));
        match (is_kept, is_health_check(was)) {
            (true, true) => edits.push(edit(old, was, Effect::InPlace, whole(Some(was), None))),
            (false, false) => edits.push(edit(old, was, Effect::Deletes, Arc::default())),
            _ => {}
        }
    }
    if changed.is_some() {
        edits.sort_by_key(|edit| edit.item);
    }
    edits
}

/// The positions of the items that differ. Those whose change has been worked out before go to `edits` instead.
fn changed_items(
    (old, new): (State, State),
    mut known: Option<&mut KnownFor>,
    edits: &mut Vec<Edit>,
) -> Vec<usize> {
    let mut changed = Vec::new();
    for (position, (was, now)) in old
        .rendering
        .items
        .iter()
        .zip(&new.rendering.items)
        .enumerate()
    {
        match known.as_mut().and_then(|known| known.get(position)) {
            Some((_, fields)) if fields.is_empty() => {}
            Some((effect, fields)) => {
                let object = (
                    now.group,
                    Some(position),
                    now.target(new.topology.class, new.topology.cluster),
                );
                edits.push(edit_of(new, object, effect, fields));
            }
            None if was.object != now.object => changed.push(position),
            None => {}
        }
    }
    changed
}

/// That spares a fleet the building of all objects.
fn differs_only_in_templates(old: State, new: State) -> bool {
    let (before, after) = (old.topology.class, new.topology.class);
    let (was, now) = (&old.rendering.items, &new.rendering.items);
    let groups = old
        .topology
        .values
        .groups
        .iter()
        .zip(&new.topology.values.groups);
    let mut places: Vec<_> = groups.map(|(a, b)| a.place.zip(b.place)).collect();
    places.dedup();
    old.topology.cluster.validated().v1beta2.get("spec")
        == new.topology.cluster.validated().v1beta2.get("spec")
        && places
            .into_iter()
            .all(|pair| pair.is_some_and(|(a, b)| before.settings_of(a) == after.settings_of(b)))
        && was.len() == now.len()
        && was.iter().zip(now).all(|(a, b)| {
            a.group == b.group
                && before.templates[a.template].role == after.templates[b.template].role
        })
}

fn version(state: State<'_>) -> Option<&str> {
    Some(
        state
            .topology
            .cluster
            .topology
            .str_at(&["version"])?
            .trim_start_matches('v'),
    )
}

/// For each group, whether an annotation keeps it on its version.
fn deferred(state: State) -> Vec<bool> {
    let mut held = None;
    let each = state.topology.cluster.groups.iter().map(|group| {
        let has = |key| {
            group.kind.is_worker()
                && group
                    .node
                    .is_some_and(|node| node.at(&["metadata", "annotations", key]).is_some())
        };
        held = if has(HOLD) { Some(group.kind) } else { held };
        has(DEFER) || held == Some(group.kind)
    });
    each.collect()
}

fn is_health_check(object: &Object) -> bool {
    object.item.is_none()
        && object.value.get("kind").and_then(Value::as_str) == Some("MachineHealthCheck")
}

fn has_failed(state: State, object: &Object) -> bool {
    let is_own = |problem: &&crate::capi::topology::Problem| Some(problem.item) == object.item;
    state
        .rendering
        .problems
        .iter()
        .filter(is_own)
        .any(|problem| problem.kind.is_fatal())
}

fn whole(old: Option<&Object>, new: Option<&Object>) -> Arc<[Field]> {
    let [old, new] = [old, new].map(|object| object?.value.at(&["spec", "checks"]).cloned());
    Arc::new([Field {
        path: "/spec/checks".to_owned(),
        old,
        new,
        ..Field::default()
    }])
}

fn edit(state: State, object: &Object, effect: Effect, fields: Arc<[Field]>) -> Edit {
    edit_of(
        state,
        (object.group, object.item, object.target.clone()),
        effect,
        fields,
    )
}

fn edit_of(
    state: State,
    (position, item, target): (Option<usize>, Option<usize>, String),
    effect: Effect,
    fields: Arc<[Field]>,
) -> Edit {
    let Topology {
        class,
        cluster,
        values,
    } = state.topology;
    let group = position
        .map(|group| cluster.groups[group].target())
        .unwrap_or_default();
    let place = position
        .and_then(|group| values.groups[group].place)
        .map_or("", |place| &class.places[place].name);
    let template = [place, target.strip_prefix(&group).unwrap_or_default()].concat();
    Edit {
        template,
        target,
        group,
        place: place.to_owned(),
        effect,
        fields,
        item,
    }
}

/// The `spec`, labels and annotations of an object, in v1beta2 if it is of a kubeadm kind.
pub fn comparable(object: &Value) -> Value {
    let text = |key| object.get(key).and_then(Value::as_str).unwrap_or_default();
    let mut object = match kubeadm::version_of(text("apiVersion"), text("kind")) {
        Some(version) => kubeadm::normal_form(text("kind"), object, version),
        None => object.clone(),
    };
    // Where a template came from is no change of what was made from it.
    let noise: [&[&str]; 5] = [
        &["apiVersion"],
        &["metadata", "name"],
        &["metadata", "namespace"],
        &[
            "metadata",
            "annotations",
            "cluster.x-k8s.io/cloned-from-name",
        ],
        &["spec", "machineTemplate", "infrastructureRef", "apiVersion"],
    ];
    for keys in noise {
        object.take_at(keys);
    }
    object
}

/// A kubeadm configuration with the defaults that earlier releases wrote into it, which both sides get before they are
/// compared.
pub fn with_usual_defaults(config: Option<&Value>) -> Value {
    let mut config = config.cloned().unwrap_or_else(|| Map::new().into());
    let policy = |section| [section, "nodeRegistration", "imagePullPolicy"].to_vec();
    for (keys, usual) in [
        (vec!["format"], "cloud-config"),
        (policy("initConfiguration"), "IfNotPresent"),
        (policy("joinConfiguration"), "IfNotPresent"),
    ] {
        config.set_at(&keys, config.at(&keys).cloned().unwrap_or(usual.into()));
    }
    config
}

fn compare(
    (old, was): (State, &Object),
    (new, now): (State, &Object),
    problems: &mut Vec<Notice>,
) -> (Effect, Vec<Field>) {
    let Topology { class, cluster, .. } = new.topology;
    let api_version = |object: &'_ Object| {
        object
            .value
            .get("apiVersion")
            .and_then(Value::as_str)
            .unwrap_or_default()
            .to_owned()
    };
    let is_same_version = api_version(was) == api_version(now);
    let (mut before, mut after) = (comparable(&was.value), comparable(&now.value));
    let group = now.group.map(|group| &cluster.groups[group]);
    // Without a count in the topology, the controller leaves the one that is there.
    if group.is_some_and(|group| group.node.is_none_or(|node| node.get("replicas").is_none())) {
        let is_group_itself = group.is_some_and(|group| group.target() == now.target);
        if is_group_itself {
            before.take_at(&["spec", "replicas"]);
            after.take_at(&["spec", "replicas"]);
        }
    }
    let mut fields = differences(&before, &after);
    // An object keeps its name, and with it the references to it.
    fields.retain(|field| {
        now.item.is_some() || !field.path.ends_with("Ref/name") || is_health_check(now)
    });
    let touches = |prefixes: &[&str]| {
        fields
            .iter()
            .any(|field| prefixes.iter().any(|prefix| field.path.starts_with(prefix)))
    };
    let starts_rollout = [&["spec", "rollout", "after"][..], &["spec", "rolloutAfter"]]
        .iter()
        .any(|keys| after.at(keys).is_some_and(|it| before.at(keys) != Some(it)));
    let Some(template) = now
        .item
        .map(|item| &class.templates[new.rendering.items[item].template])
    else {
        let effect = match () {
            () if starts_rollout
                || touches(&[
                    "/spec/template/spec/version",
                    "/spec/template/spec/failureDomain",
                ]) =>
            {
                Effect::Rolls
            }
            () if touches(&["/spec/failureDomains"]) => Effect::MayRoll,
            () => Effect::InPlace,
        };
        return (effect, fields);
    };
    let title = || edit(new, now, Effect::InPlace, Arc::default()).template;
    let kind = class.places[template.place].kind;
    let group_of = |object: &Object| api_version(object).split('/').next().map(str::to_owned);
    let is_same_kind = before.get("kind") == after.get("kind") && group_of(was) == group_of(now);
    let old_place = was
        .group
        .and_then(|group| old.topology.values.groups[group].place)
        .map(|it| &old.topology.class.places[it]);
    // Within one place, the comparison of the classes has said so.
    let is_told = old_place.is_none_or(|it| it.name == class.places[template.place].name)
        && template.role != TemplateRole::Bootstrap;
    if !is_same_kind
        && !is_told
        && (kind, template.role) != (PlaceKind::MachineDeployment, TemplateRole::Bootstrap)
    {
        problems.push(Notice::new(
            true,
            class.locate(template.kind.span),
            format!("`{}` exists, and cannot change its kind", now.target),
        ));
    }
    let is_kubeadm = template
        .stored
        .as_ref()
        .is_some_and(|stored| stored.kubeadm_version.is_some())
        && is_same_kind;
    if class.is_instantiated(template)
        && is_same_kind
        && (is_same_version || is_kubeadm)
        && !fields.is_empty()
    {
        for cause in update::immutable(template, &before, &after) {
            problems.push(Notice::new(
                true,
                class.locate(template.name.span),
                format!("`{}` is updated in place, and its {cause}", title()),
            ));
        }
    }
    let differs_in = |keys: &[&str], unseen: &[&str]| {
        let [before, after] = [&before, &after].map(|object| {
            let mut config = with_usual_defaults(object.at(keys));
            unseen
                .iter()
                .for_each(|path| drop(config.take_at(&path.split('.').collect::<Vec<_>>())));
            config
        });
        !differences(&before, &after).is_empty()
    };
    let effect = match (kind, template.role) {
        _ if !touches(&["/spec", "/kind"]) && is_same_kind => Effect::InPlace,
        (PlaceKind::InfrastructureCluster, _) => Effect::InPlace,
        (PlaceKind::ControlPlane, TemplateRole::Main)
            if starts_rollout || touches(&["/spec/version"]) =>
        {
            Effect::Rolls
        }
        (PlaceKind::ControlPlane, TemplateRole::Main) if is_kubeadm => {
            let unseen = [
                "initConfiguration",
                "clusterConfiguration.dns",
                "clusterConfiguration.controlPlaneEndpoint",
                "joinConfiguration.discovery",
                "joinConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds",
                "initConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds",
            ];
            let differs_without = |unseen| differs_in(&["spec", "kubeadmConfigSpec"], unseen);
            if differs_without(&unseen) {
                Effect::Rolls
            } else if differs_without(&unseen[1..]) {
                // Only the machine that has run `kubeadm init` may be out of date.
                Effect::MayRoll
            } else {
                Effect::InPlace
            }
        }
        (PlaceKind::ControlPlane, TemplateRole::Main) => {
            let is_calm = |it: &Field| {
                [
                    "/metadata",
                    "/spec/replicas",
                    "/spec/machineTemplate/metadata",
                ]
                .iter()
                .any(|prefix| it.path.starts_with(prefix))
            };
            if fields.iter().all(is_calm) {
                Effect::InPlace
            } else {
                Effect::MayRoll
            }
        }
        (PlaceKind::MachinePool, _) => Effect::MayRoll,
        _ if is_kubeadm
            && !touches(&["/spec/template/metadata"])
            && !differs_in(&["spec", "template", "spec"], &[]) =>
        {
            Effect::InPlace
        }
        // How a provider converts its kinds is not known.
        _ if is_same_kind && !is_same_version && !is_kubeadm => Effect::MayRoll,
        _ => Effect::Rolls,
    };
    if fields.is_empty() && !is_same_kind {
        let [old, new] = [was, now].map(|object| Some(api_version(object).into()));
        fields.push(Field {
            path: "/apiVersion".to_owned(),
            old,
            new,
            ..Field::default()
        });
    }
    (effect, fields)
}

/// Names the operation that wrote a field last, or else its line in the template.
fn attribute(field: &mut Field, old: (State, &Object), new: (State, &Object)) {
    let sides = [(new, &field.new), (old, &field.old)]
        .into_iter()
        .filter(|(_, value)| value.is_some());
    let sides = sides.filter_map(|((state, object), value)| {
        let (class, item) = (state.topology.class, &state.rendering.items[object.item?]);
        let template = &class.templates[item.template];
        let step = |key: &crate::value::Text| {
            key.parse()
                .map_or_else(|_| Step::Key(key.clone()), Step::Index)
        };
        let mut path = Path(Pointer::parse(&field.path).iter().map(step).collect());
        if class.is_instantiated(template) {
            path.0
                .splice(..0, ["spec", "template"].map(|key| Step::Key(key.into())));
        }
        if template.stored.as_ref()?.kubeadm_version == Some(Version::V1beta1) {
            let converted =
                conversion::as_v1beta2(&template.kind, item.object.as_ref()?, Version::V1beta1);
            path = conversion::written_path(&template.kind, Version::V1beta1, &converted, &path);
        }
        let pointer = Pointer::from_path(&path);
        let moved = item.writes.iter().rfind(|write| {
            write.value == *value
                && write.pointer.len() == pointer.len()
                && write.pointer.starts_with(&pointer[..pointer.len() - 1])
        });
        let covers = |write: &&crate::capi::topology::Write| {
            pointer.starts_with(&write.pointer) || write.pointer.starts_with(&pointer)
        };
        let is_item = matches!(path.last(), Some(Step::Index(_)));
        Some((
            class,
            template,
            pointer.clone(),
            moved
                .filter(|_| is_item)
                .or_else(|| item.writes.iter().rfind(covers)),
        ))
    });
    let sides: Vec<_> = sides.collect();
    let Some((class, template, pointer, write)) =
        sides.iter().find(|side| side.3.is_some()).or(sides.first())
    else {
        return;
    };
    let operation = write.map(|write| &class.operations[write.operation]);
    let written = || {
        let stored = template.stored.as_ref()?;
        crate::capi::topology::json_patch::get(&stored.object, pointer)
            .map(|_| stored.location_of(pointer))
    };
    let location = operation
        .map(|it| class.locate(it.path.span))
        .or_else(written);
    field.patch = operation.map(|it| class.patches[it.patch].name.to_string());
    (field.file, field.line) = location.map(|it| (it.file.to_string(), it.line)).unzip();
}
