//! Builds the request that the topology controller sends to an external patch.

use super::filter::{Allowance, Request, Stray};
use super::protocol::Hook;
use crate::capi::model::{Class, GROUP, Part, Patch, PlaceId, PlaceKind, VariableValue, builtins};
use crate::capi::topology::values::Resolved;
use crate::capi::topology::{Builtins, Item, Topology};
use crate::capi::usage::AnalyzedClass;
use crate::error::Result;
use crate::value::{Text, Value};

pub type Variables = Vec<(Text, Value)>;

/// A request before it is written out and filtered.
#[derive(Clone)]
pub struct HookRequest {
    pub settings: Value,
    pub variables: Variables,
    pub items: Vec<HookItem>,
}

#[derive(Clone)]
pub struct HookItem {
    /// The item's target. The controller's own are random.
    pub uid: String,
    pub place: PlaceId,
    pub group: Option<usize>,
    pub object: Value,
    holder: Value,
    pub variables: Variables,
}

impl HookRequest {
    /// It has one item for each of `items`.
    pub fn new(topology: Topology, patch: &Patch, hook: Hook, items: &[Item]) -> HookRequest {
        let Topology {
            class,
            cluster,
            values,
        } = topology;
        // The controller validates with the variables that it worked out last, whichever patch they were for.
        let receiver = class
            .patches
            .last()
            .filter(|_| hook == Hook::ValidateTopology)
            .unwrap_or(patch);
        let is_sent = |(name, _): &(Text, Value)| match receiver.external {
            Some(_) => class.sends(receiver, name),
            None => class.inline_variable(name).is_some(),
        };
        let named = |settings: &[VariableValue], resolved: &[Resolved]| -> Vec<(Text, Value)> {
            let pairs = settings
                .iter()
                .zip(resolved)
                .map(|(setting, it)| (setting.name.into(), it.value.clone()));
            pairs.filter(is_sent).collect()
        };
        let builtins = Builtins::new(class, cluster);
        let builtin =
            |part: &str, value: Value| (Text::from(builtins::NAME), Value::map([(part, value)]));

        let mut variables = named(&cluster.variables, &values.settings);
        let unset = class
            .variables
            .iter()
            .filter(|it| !cluster.variables.iter().any(|set| set.name == &*it.name));
        variables.extend(
            unset
                .filter_map(|it| Some((it.name.text.clone(), it.default.clone()?)))
                .filter(is_sent),
        );
        variables.push(builtin("cluster", builtins.of_cluster().clone()));

        let items = items.iter().map(|item| {
            let place = class.templates[item.template].place;
            let own = item.group.map(|group| builtins.of_group(place, group));
            let mut variables = Vec::new();
            if let Some((group, own)) = item.group.zip(own.clone()) {
                variables = named(
                    &cluster.groups[group].overrides,
                    &values.groups[group].overrides,
                );
                variables.push(builtin(class.places[place].kind.name(), own));
            }
            let (uid, holder) = (
                item.target(class, cluster),
                holder(class, item, builtins.of_cluster(), own.as_ref()),
            );
            HookItem {
                uid,
                place,
                group: item.group,
                object: with_namespace(item, builtins.of_cluster()),
                holder,
                variables,
            }
        });
        let settings = patch
            .external
            .as_ref()
            .map(|external| external.settings.clone())
            .unwrap_or_default();
        HookRequest {
            settings,
            variables,
            items: items.collect(),
        }
    }

    /// The request as the patch may see it, and the overrides that were dropped from it.
    pub fn filtered(
        &self,
        analyzed: &AnalyzedClass,
        patch: &Patch,
        hook: Hook,
    ) -> Result<(String, Vec<Stray>)> {
        let text = self.to_json(hook);
        let mut request = Request::parse(&text)?;
        let strays = Allowance::of(analyzed, &patch.name)?.apply(&mut request)?;
        Ok((request.to_json(), strays))
    }

    pub fn to_json(&self, hook: Hook) -> String {
        let listed = |variables: &[(Text, Value)]| {
            let entry = |(name, value): &(Text, Value)| {
                Value::map([("name", Value::Str(name.clone())), ("value", value.clone())])
            };
            ("variables", Value::list(variables.iter().map(entry)))
        };
        let items = self.items.iter().map(|item| {
            let uid = (hook == Hook::GeneratePatches).then(|| ("uid", item.uid.as_str().into()));
            let variables = (!item.variables.is_empty()).then(|| listed(&item.variables));
            let fields = [
                ("holderReference", item.holder.clone()),
                ("object", item.object.clone()),
            ];
            Value::map(fields.into_iter().chain(uid).chain(variables))
        });
        hook.request(
            &self.settings,
            vec![listed(&self.variables), ("items", Value::list(items))],
        )
        .to_string()
    }
}

/// A stored template always has a namespace, which is its class's.
fn with_namespace(item: &Item, cluster: &Value) -> Value {
    let mut object = item.object.clone().unwrap_or_default();
    let metadata = object
        .as_map_mut()
        .and_then(|map| map.get_mut("metadata")?.as_map_mut());
    if let Some(metadata) = metadata.filter(|metadata| !metadata.contains("namespace")) {
        metadata.insert(
            "namespace",
            cluster
                .at(&["topology", "classNamespace"])
                .cloned()
                .unwrap_or_default(),
        );
    }
    object
}

/// The object that refers to an item's template. `cluster` and `group` are parts of `builtin`.
fn holder(class: &Class, item: &Item, cluster: &Value, group: Option<&Value>) -> Value {
    let template = &class.templates[item.template];
    let (place, core) = (&class.places[template.place], format!("{GROUP}/v1beta2"));
    let (api_version, kind, named_by, path) = match (place.kind, template.part) {
        (PlaceKind::InfrastructureCluster, _) => {
            (&*core, "Cluster", Some(cluster), "spec.infrastructureRef")
        }
        (PlaceKind::ControlPlane, Part::Own) => {
            (&*core, "Cluster", Some(cluster), "spec.controlPlaneRef")
        }
        (PlaceKind::ControlPlane, _) => {
            let owner = &class.templates[place.templates.start];
            // The contract is in a label of the provider's CRD. Offline, the API version is the best sign of it.
            let path = match owner.api_version.ends_with("/v1beta2") {
                true => "spec.machineTemplate.spec.infrastructureRef",
                false => "spec.machineTemplate.infrastructureRef",
            };
            (
                &*owner.api_version,
                owner.kind.trim_end_matches("Template"),
                group,
                path,
            )
        }
        (kind, Part::Bootstrap) => (
            &*core,
            kind.title(),
            group,
            "spec.template.spec.bootstrap.configRef",
        ),
        (kind, _) => (
            &*core,
            kind.title(),
            group,
            "spec.template.spec.infrastructureRef",
        ),
    };
    Value::map([
        ("apiVersion", api_version.into()),
        ("kind", kind.into()),
        (
            "namespace",
            cluster.get("namespace").cloned().unwrap_or_default(),
        ),
        (
            "name",
            named_by
                .and_then(|it| it.get("name"))
                .cloned()
                .unwrap_or_default(),
        ),
        ("fieldPath", path.into()),
    ])
}
