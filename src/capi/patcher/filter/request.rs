//! A GeneratePatches or ValidateTopology request, split only as far as filtering needs.
//!
//! Everything but the lists `variables` and `items` stays a slice of the input. So unknown fields
//! and large numbers come out as they went in, and the templates are never parsed.

use std::borrow::Cow;
use std::fmt::{self, Write};

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::capi::model::{PlaceKind, Scope, builtins};
use crate::value::Value;

/// A request with fewer items is not worth a second thread.
pub(super) const MIN_ITEMS_FOR_THREADS: usize = 512;

/// A request or one of its items. Both are JSON objects with a list of `variables`.
#[derive(Default)]
pub struct Request<'a> {
    /// All fields, in the order of the input.
    pub(super) fields: Vec<Field<'a>>,
    pub(super) variables: Vec<Variable<'a>>,
    /// Empty in an item.
    pub(super) items: Vec<Request<'a>>,
}

/// One field of a request or an item.
pub(super) struct Field<'a> {
    pub key: Cow<'a, str>,
    /// The value as it was written. It is `None` for the two lists that are split.
    pub json: Option<&'a str>,
}

/// One entry of a list of `variables`.
#[derive(Clone)]
pub(super) struct Variable<'a> {
    pub name: Cow<'a, str>,
    /// The whole entry as it was written, with its name and its value.
    pub json: &'a str,
}

/// The class that the Cluster of a request uses. It displays as `namespace/name` or `name`.
#[derive(Clone, Debug)]
pub struct ClassRef {
    pub name: String,
    pub namespace: Option<String>,
}

/// The place of an item. It displays as `controlPlane` or `machineDeployment:gpu`.
#[derive(Clone, Debug)]
pub struct ItemPlace {
    pub kind: PlaceKind,
    /// Empty unless the place is a worker.
    pub worker_class: String,
}

/// The object that refers to an item's template. It displays as `kind/name`.
#[derive(Clone, Debug)]
pub struct Holder {
    pub kind: Option<String>,
    pub name: Option<String>,
}

/// The template of an item, with what identifies it.
pub struct ItemTemplate {
    pub uid: String,
    pub object: Value,
    pub place: Option<ItemPlace>,
}

/// The fields of an item's `builtin` that tell its place.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ItemBuiltin {
    control_plane: Option<IgnoredAny>,
    machine_deployment: Option<WorkerBuiltin>,
    machine_pool: Option<WorkerBuiltin>,
}

#[derive(Deserialize)]
struct WorkerBuiltin {
    class: String,
}

impl<'a> Request<'a> {
    pub(super) fn has_field(&self, key: &str) -> bool {
        self.fields.iter().any(|field| field.key == key)
    }

    /// Parses a field other than `variables` and `items`.
    pub fn field(&self, key: &str) -> Option<Value> {
        let field = self.fields.iter().find(|field| field.key == key)?;
        serde_json::from_str(field.json?).ok()
    }

    pub fn variable_names(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().map(|variable| &*variable.name)
    }

    /// Parses the value of the variable `builtin`.
    fn builtin<T: Deserialize<'a>>(&self) -> Option<T> {
        #[derive(Deserialize)]
        struct Entry<T> {
            value: T,
        }

        let mut variables = self.variables.iter();
        let builtin = variables.find(|variable| variable.name == builtins::NAME)?;
        let entry: Entry<T> = serde_json::from_str(builtin.json).ok()?;
        Some(entry.value)
    }

    /// Returns the Cluster that the request is for, as `namespace/name`.
    pub fn cluster_name(&self) -> Option<String> {
        let builtin: Value = self.builtin()?;
        let namespace = string_at(&builtin, &["cluster", "namespace"])?;
        let name = string_at(&builtin, &["cluster", "name"])?;
        Some(format!("{namespace}/{name}"))
    }

    /// Returns the class that the request's `builtin` names.
    pub fn class_ref(&self) -> Option<ClassRef> {
        let builtin: Value = self.builtin()?;
        let cluster = builtin.get("cluster")?;

        // Older releases of Cluster API send only `class` and `classNamespace`.
        let name = string_at(cluster, &["topology", "classRef", "name"])
            .or_else(|| string_at(cluster, &["topology", "class"]))?;
        let namespace = string_at(cluster, &["topology", "classRef", "namespace"])
            .or_else(|| string_at(cluster, &["topology", "classNamespace"]))
            .or_else(|| string_at(cluster, &["namespace"]));
        Some(ClassRef { name, namespace })
    }

    /// Returns the place of an item, if the item shows it.
    pub(super) fn place(&self) -> Option<ItemPlace> {
        let place = |kind, worker_class| Some(ItemPlace { kind, worker_class });

        let builtin: ItemBuiltin = self.builtin().unwrap_or_default();
        if let Some(worker) = builtin.machine_deployment {
            return place(PlaceKind::MachineDeployment, worker.class);
        }
        if let Some(worker) = builtin.machine_pool {
            return place(PlaceKind::MachinePool, worker.class);
        }
        if builtin.control_plane.is_some() {
            return place(PlaceKind::ControlPlane, String::new());
        }

        // The item of the infrastructure cluster has no `builtin`. The field that refers to a
        // template tells every place but a worker's, which also needs the worker class.
        let holder = self.field("holderReference")?;
        let path = holder.get("fieldPath")?.as_str()?;
        if path == "spec.infrastructureRef" {
            return place(PlaceKind::InfrastructureCluster, String::new());
        }
        if path == "spec.controlPlaneRef" || path.starts_with("spec.machineTemplate.") {
            return place(PlaceKind::ControlPlane, String::new());
        }
        None
    }

    pub(super) fn holder(&self) -> Holder {
        let holder = self.field("holderReference").unwrap_or_default();
        Holder {
            kind: string_at(&holder, &["kind"]),
            name: string_at(&holder, &["name"]),
        }
    }

    /// Parses the template of each item.
    pub fn templates(&self) -> Vec<ItemTemplate> {
        let mut templates = Vec::new();
        for item in &self.items {
            let uid = item.field("uid").unwrap_or_default();
            templates.push(ItemTemplate {
                uid: uid.as_str().unwrap_or_default().to_owned(),
                object: item.field("object").unwrap_or_default(),
                place: item.place(),
            });
        }
        templates
    }

    pub fn to_json(&self) -> String {
        self.to_string()
    }

    /// Returns the length of [`Request::to_json`] in bytes, without allocating the text.
    pub fn json_length(&self) -> usize {
        let mut counter = ByteCounter(0);
        // Counting cannot fail.
        let _ = write!(counter, "{self}");
        counter.0
    }

    fn write_value(&self, out: &mut fmt::Formatter, field: &Field) -> fmt::Result {
        match field.json {
            // `variables: null` stays null, unless filtering has added variables.
            Some(json) if field.key != "variables" || self.variables.is_empty() => {
                out.write_str(json)
            }
            _ if field.key == "variables" => self.write_variables(out),
            _ => write_list(out, &self.items),
        }
    }

    fn write_variables(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write_list(out, self.variables.iter().map(|variable| variable.json))
    }
}

/// Writes the request as JSON.
impl fmt::Display for Request<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("{")?;
        let mut separator = "";
        for field in &self.fields {
            out.write_str(separator)?;
            out.write_str(&serde_json::to_string(&field.key).unwrap_or_default())?;
            out.write_str(":")?;
            self.write_value(out, field)?;
            separator = ",";
        }

        // Filtering can give variables to an item that had no such field.
        if !self.variables.is_empty() && !self.has_field("variables") {
            out.write_str(separator)?;
            out.write_str("\"variables\":")?;
            self.write_variables(out)?;
        }
        out.write_str("}")
    }
}

fn write_list(
    out: &mut fmt::Formatter,
    items: impl IntoIterator<Item = impl fmt::Display>,
) -> fmt::Result {
    out.write_str("[")?;
    for (position, item) in items.into_iter().enumerate() {
        if position > 0 {
            out.write_str(",")?;
        }
        write!(out, "{item}")?;
    }
    out.write_str("]")
}

fn string_at(value: &Value, keys: &[&str]) -> Option<String> {
    value.at(keys)?.as_str().map(str::to_owned)
}

/// A writer that only counts the bytes.
struct ByteCounter(usize);

impl Write for ByteCounter {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 += text.len();
        Ok(())
    }
}

impl ItemPlace {
    /// Whether a variable with this scope may have a value on an item of this place.
    pub(super) fn is_in(&self, scope: &Scope) -> bool {
        scope.allows_override(self.kind, &self.worker_class)
    }
}

impl fmt::Display for ItemPlace {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.kind.name())?;
        if self.kind.is_worker() {
            write!(formatter, ":{}", self.worker_class)?;
        }
        Ok(())
    }
}

impl fmt::Display for ClassRef {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some(namespace) = &self.namespace {
            write!(formatter, "{namespace}/")?;
        }
        formatter.write_str(&self.name)
    }
}

impl fmt::Display for Holder {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let kind = self.kind.as_deref().unwrap_or("?");
        let name = self.name.as_deref().unwrap_or("?");
        write!(formatter, "{kind}/{name}")
    }
}
