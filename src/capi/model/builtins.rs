//! The `builtin` variable, through which Cluster API tells patches about the Cluster.
//!
//! Its fields are those of Cluster API v1.13 (`patches/variables/variables.go`).

use std::sync::LazyLock;

use super::place::PlaceKind;
use crate::schema::Schema;
use crate::value::{Path, Step};
use crate::yaml;

pub const NAME: &str = "builtin";

/// `required` marks the fields that are present whenever their parent is.
const SCHEMA_YAML: &str = "
type: object
required: [cluster]
properties:
  cluster:
    type: object
    required: [name, namespace, uid, metadata, topology]
    properties:
      name: &string {type: string}
      namespace: *string
      uid: *string
      metadata:
        type: object
        required: [labels, annotations]
        properties: &metadata
          labels: &strings {type: object, additionalProperties: *string}
          annotations: *strings
      topology:
        type: object
        required: [version, class, classNamespace, classRef]
        properties:
          version: *string
          class: *string
          classNamespace: *string
          classRef:
            type: object
            required: [name, namespace]
            properties: {name: *string, namespace: *string}
      network:
        type: object
        properties:
          serviceDomain: *string
          services: &blocks {type: array, items: *string}
          pods: *blocks
  controlPlane:
    type: object
    required: [name, version, metadata]
    properties:
      name: *string
      version: *string
      replicas: {type: integer}
      metadata: {type: object, required: [labels, annotations], properties: *metadata}
      machineTemplate:
        type: object
        required: [infrastructureRef]
        properties:
          infrastructureRef: &named {type: object, required: [name], properties: {name: *string}}
  machineDeployment: &worker
    type: object
    required: [name, topologyName, class, version, metadata, bootstrap, infrastructureRef]
    properties:
      name: *string
      topologyName: *string
      class: *string
      version: *string
      replicas: {type: integer}
      metadata: {type: object, required: [labels], properties: *metadata}
      bootstrap: {type: object, required: [configRef], properties: {configRef: *named}}
      infrastructureRef: *named
  machinePool: *worker
";

/// Returns the schema of `builtin`, with the fields of every kind of place.
pub fn schema() -> &'static Schema {
    static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
        yaml::parse(SCHEMA_YAML)
            .map(|parsed| Schema::from_node(&parsed.root))
            .unwrap_or_default()
    });
    &SCHEMA
}

/// Returns the only kind of place whose templates receive a path into `builtin`.
///
/// Returns `None` for a path that every place has, such as `builtin.cluster.name`.
pub fn required_place_kind(path: &Path) -> Option<PlaceKind> {
    if path.first_key() != Some(NAME) {
        return None;
    }
    match path.get(1)?.key()? {
        "controlPlane" => Some(PlaceKind::ControlPlane),
        "machineDeployment" => Some(PlaceKind::MachineDeployment),
        "machinePool" => Some(PlaceKind::MachinePool),
        _ => None,
    }
}

/// Whether a path exists only in releases before v1.11.
pub fn was_removed(path: &Path) -> bool {
    path.starts_with(&Path::from_keys([NAME, "cluster", "network", "ipFamily"]))
}

/// Whether the ClusterClass webhook allows a path into `builtin` in `valueFrom.variable`.
///
/// The webhook has a fixed list, which holds every leaf but only a few of the objects.
pub fn is_allowed_in_value_from(path: &Path) -> bool {
    let mut field = schema();
    for step in path.iter().skip(1) {
        match step.key().and_then(|key| field.property(key)) {
            Some(property) => field = property,
            None => return false,
        }
    }

    let is_leaf = field.properties.is_empty();
    let last_key = path.last().and_then(Step::key);
    is_leaf || path.len() == 2 || matches!(last_key, Some("topology" | "network"))
}
