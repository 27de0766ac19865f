//! The shape of `builtin`, as of Cluster API v1.13 (`patches/variables/variables.go`).

use std::sync::LazyLock;

use super::PlaceKind;
use crate::schema::Schema;
use crate::value::{Path, Step};
use crate::yaml;

/// `required` marks what is there whenever its parent is.
const SHAPE: &str = "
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
          classRef: {type: object, required: [name, namespace], properties: {name: *string, namespace: *string}}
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

pub const NAME: &str = "builtin";

pub fn schema() -> &'static Schema {
    static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
        yaml::parse(SHAPE)
            .map(|parsed| Schema::from_node(&parsed.root))
            .unwrap_or_default()
    });
    &SCHEMA
}

/// The only kind of place that has this path, unless every place has it.
pub fn home(path: &Path) -> Option<PlaceKind> {
    let part = path.get(1).filter(|_| path.root() == Some(NAME))?.key()?;
    [
        PlaceKind::ControlPlane,
        PlaceKind::MachineDeployment,
        PlaceKind::MachinePool,
    ]
    .into_iter()
    .find(|kind| kind.name() == part)
}

/// Whether only releases before v1.11 have this path.
pub fn is_retired(path: &Path) -> bool {
    path.starts_with(&Path::of_keys([NAME, "cluster", "network", "ipFamily"]))
}

/// Whether the class webhook lets `valueFrom.variable` name this path. Its list has the leaves and a few parents.
pub fn may_be_copied(path: &Path) -> bool {
    let declared = path[1..]
        .iter()
        .try_fold(schema(), |schema, step| schema.property(step.key()?));
    declared.is_some_and(|schema| {
        schema.properties.is_empty()
            || path.len() <= 2
            || matches!(
                path.last().and_then(Step::key),
                Some("topology" | "network")
            )
    })
}
