//! Builds the GeneratePatches or ValidateTopology request that the topology controller would send.

use super::filter::{FilterError, FilterPolicy, OutOfScopeOverride, Request};
use super::protocol::{Hook, settings_of};
use crate::capi::model::{
    API_GROUP, Class, Patch, PlaceId, PlaceKind, TemplateRole, VariableValue, builtins,
};
use crate::capi::topology::values::DefaultedValue;
use crate::capi::topology::{Builtins, Item, Topology};
use crate::value::{Map, Text, Value};

/// An unfiltered request, in a form in which `probe` can change its values.
#[derive(Clone)]
pub struct HookRequest {
    hook: Hook,
    settings: Value,
    /// The top-level variables, which apply to every item.
    pub variables: Variables,
    pub items: Vec<HookItem>,
}

/// One template in a request.
#[derive(Clone)]
pub struct HookItem {
    /// The item's target, such as `controlPlane/infrastructure`. The controller uses a random UUID.
    uid: String,
    pub place: PlaceId,
    /// The position of the item's machine group, or `None` for the infrastructure cluster.
    pub group: Option<usize>,
    object: Value,
    holder_reference: Value,
    /// The overrides of the item's machine group, and its part of `builtin`.
    pub variables: Variables,
}

/// The `variables` of a request or an item: names with their values, in order.
#[derive(Clone, Default)]
pub struct Variables(Vec<(Text, Value)>);

/// A request as the patcher may see it.
pub struct FilteredRequest {
    pub json: String,
    pub dropped: Vec<OutOfScopeOverride>,
}

impl HookRequest {
    /// Builds the request for one hook of `patch`, with one item for each of `items`.
    pub fn new(topology: Topology, patch: &Patch, hook: Hook, items: &[Item]) -> HookRequest {
        // The controller validates with the variables that it computed last. Those are the
        // variables of the class's last patch, whichever patch has the hook.
        let variables_of = match hook {
            Hook::ValidateTopology => topology.class.patches.last().unwrap_or(patch),
            Hook::DiscoverVariables | Hook::GeneratePatches => patch,
        };
        let builder = RequestBuilder {
            topology,
            variables_of,
            builtins: &Builtins::new(topology.class, topology.cluster),
        };

        HookRequest {
            hook,
            settings: settings_of(patch).clone(),
            variables: builder.top_level_variables(),
            items: items.iter().map(|item| builder.item(item)).collect(),
        }
    }

    /// Returns the `uid` and the template of each item.
    pub fn templates(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.items.iter().map(|item| (&*item.uid, &item.object))
    }

    /// Narrows the request to the scopes. It goes through JSON, so that a patcher gets exactly what
    /// `varscope filter` and the proxy would give it.
    pub fn filter(&self, policy: &FilterPolicy) -> Result<FilteredRequest, FilterError> {
        let json = self.to_json();
        let mut request = Request::parse(&json)?;
        let dropped = policy.apply(&mut request)?;
        Ok(FilteredRequest {
            json: request.to_json(),
            dropped,
        })
    }

    pub fn to_json(&self) -> String {
        let items = self.items.iter().map(|item| item.to_value(self.hook));
        let mut request = self.hook.request(&self.settings);
        request.set_at(&["variables"], self.variables.to_value());
        request.set_at(&["items"], Value::list(items));
        request.to_string()
    }
}

impl HookItem {
    fn to_value(&self, hook: Hook) -> Value {
        let mut item = Map::new();
        item.insert("holderReference", self.holder_reference.clone());
        item.insert("object", self.object.clone());
        // The answer to ValidateTopology refers to no item, so its items have no `uid`.
        if hook == Hook::GeneratePatches {
            item.insert("uid", self.uid.as_str().into());
        }
        if !self.variables.0.is_empty() {
            item.insert("variables", self.variables.to_value());
        }
        item.into()
    }
}

impl Variables {
    pub fn names(&self) -> impl Iterator<Item = &Text> {
        self.0.iter().map(|(name, _)| name)
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        let (_, value) = &self.0[self.position(name)?];
        Some(value)
    }

    /// Replaces the value of a variable, or adds the variable at the front. `None` removes it.
    pub fn set(&mut self, name: &str, value: Option<&Value>) {
        let position = self.position(name);
        if let Some(position) = position {
            self.0.remove(position);
        }
        if let Some(value) = value {
            let entry = (name.into(), value.clone());
            self.0.insert(position.unwrap_or(0), entry);
        }
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.names().position(|other| other == name)
    }

    fn push(&mut self, name: &str, value: Value) {
        self.0.push((name.into(), value));
    }

    /// Adds `builtin` with one field, such as `cluster` or `machineDeployment`.
    fn push_builtin(&mut self, field: &str, value: Value) {
        self.push(builtins::NAME, Value::map([(field, value)]));
    }

    fn to_value(&self) -> Value {
        Value::list(self.0.iter().map(|(name, value)| {
            Value::map([("name", Value::Str(name.clone())), ("value", value.clone())])
        }))
    }
}

/// What the parts of one request are built from.
struct RequestBuilder<'a> {
    topology: Topology<'a>,
    /// The patch whose variables the request carries.
    variables_of: &'a Patch,
    builtins: &'a Builtins<'a>,
}

impl RequestBuilder<'_> {
    /// Whether the request carries a variable. A patch gets only the variables that it defines.
    fn is_sent(&self, name: &str) -> bool {
        let class = self.topology.class;
        if self.variables_of.external.is_some() {
            class.sends_variable_to(self.variables_of, name)
        } else {
            class.inline_variable(name).is_some()
        }
    }

    /// Pairs the names that the Cluster gives with their defaulted values.
    fn sent_variables(&self, given: &[VariableValue], defaulted: &[DefaultedValue]) -> Variables {
        let mut variables = Variables::default();
        for (given, defaulted) in given.iter().zip(defaulted) {
            if self.is_sent(given.name) {
                variables.push(given.name, defaulted.value.clone());
            }
        }
        variables
    }

    fn top_level_variables(&self) -> Variables {
        let given = &self.topology.cluster.variables;
        let mut variables = self.sent_variables(given, &self.topology.values.written);

        // The Cluster webhook appends each unset variable that has a default.
        for variable in &self.topology.class.variables {
            let name: &str = &variable.name;
            if let Some(default) = &variable.default
                && self.is_sent(name)
                && !given.iter().any(|value| value.name == name)
            {
                variables.push(name, default.clone());
            }
        }

        variables.push_builtin("cluster", self.builtins.of_cluster().clone());
        variables
    }

    fn item(&self, item: &Item) -> HookItem {
        let class = self.topology.class;
        let cluster = self.topology.cluster;
        let place = class.templates[item.template].place;

        let mut variables = Variables::default();
        let mut group_builtin = Value::Null;
        if let Some(group) = item.group {
            let defaulted = &self.topology.values.groups[group].overrides;
            variables = self.sent_variables(&cluster.groups[group].overrides, defaulted);
            group_builtin = self.builtins.of_group(place, group);
            variables.push_builtin(class.places[place].kind.name(), group_builtin.clone());
        }

        let cluster_builtin = self.builtins.of_cluster();
        HookItem {
            uid: item.target(class, cluster),
            place,
            group: item.group,
            object: template_with_namespace(item, cluster_builtin),
            holder_reference: holder_reference(class, item, cluster_builtin, &group_builtin),
            variables,
        }
    }
}

/// Returns the item's template with a namespace. A template in a file may lack one, but in a
/// management cluster it is always in the namespace of its class.
fn template_with_namespace(item: &Item, cluster_builtin: &Value) -> Value {
    let mut template = item.object.clone().unwrap_or_default();
    if let Some(fields) = template.as_map_mut()
        && let Some(metadata) = fields.get_mut("metadata").and_then(Value::as_map_mut)
        && !metadata.contains("namespace")
    {
        let namespace = cluster_builtin.at(&["topology", "classNamespace"]);
        metadata.insert("namespace", namespace.cloned().unwrap_or_default());
    }
    template
}

/// Builds the `holderReference` of an item: the object and the field that refer to its template.
fn holder_reference(
    class: &Class,
    item: &Item,
    cluster_builtin: &Value,
    group_builtin: &Value,
) -> Value {
    let template = &class.templates[item.template];
    let place = &class.places[template.place];
    let core_version = format!("{API_GROUP}/v1beta2");
    let namespace = cluster_builtin.get("namespace");
    let reference = |api_version: &str, kind: &str, builtin: &Value, field_path: &str| {
        Value::map([
            ("apiVersion", api_version.into()),
            ("kind", kind.into()),
            ("namespace", namespace.cloned().unwrap_or_default()),
            ("name", builtin.get("name").cloned().unwrap_or_default()),
            ("fieldPath", field_path.into()),
        ])
    };
    let in_cluster = |field_path| reference(&core_version, "Cluster", cluster_builtin, field_path);
    let in_workers =
        |field_path| reference(&core_version, place.kind.title(), group_builtin, field_path);

    match (place.kind, template.role) {
        (PlaceKind::InfrastructureCluster, _) => in_cluster("spec.infrastructureRef"),
        (PlaceKind::ControlPlane, TemplateRole::Main) => in_cluster("spec.controlPlaneRef"),
        (PlaceKind::ControlPlane, _) => {
            let control_plane = &class.templates[place.templates.start];
            // The field depends on the provider's contract, which a label on its CRD states.
            // Offline, the API version is the best evidence of it.
            let field_path = if control_plane.api_version.ends_with("/v1beta2") {
                "spec.machineTemplate.spec.infrastructureRef"
            } else {
                "spec.machineTemplate.infrastructureRef"
            };
            let kind = control_plane.kind.trim_end_matches("Template");
            reference(&control_plane.api_version, kind, group_builtin, field_path)
        }
        (_, TemplateRole::Bootstrap) => in_workers("spec.template.spec.bootstrap.configRef"),
        (_, _) => in_workers("spec.template.spec.infrastructureRef"),
    }
}
