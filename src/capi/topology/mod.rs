//! Does what the topology controller does: builtins, then each patch in order on each template.
//!
//! Unlike the controller it goes on after a failure, so that one run finds every fault.

mod builtin;
mod copies;
mod doubt;
mod engine;
mod evaluate;
pub mod json_patch;
mod memory;
pub mod objects;
mod problem;
mod recent;
mod server;
pub mod trace;
pub mod values;
mod wanted;

pub use builtin::Builtins;
pub use engine::{Engine, Write};
pub use problem::{Effect, Fault, PatcherFault, Problem};

pub use recent::Recent;
pub use values::Values;

use std::sync::Arc;

use super::model::{Class, Cluster, OperationId, Part, PlaceId};
use crate::value::{Map, Text, Value};
use wanted::Wanted;

/// One template of one Cluster, on its way through the patches.
#[derive(Clone)]
pub struct Item {
    pub template: usize,
    /// An index into the Cluster's groups. `None` for the infrastructure cluster.
    pub group: Option<usize>,
    /// What inline patches see, as far as they read it.
    pub data: Value,
    /// `None` when the template is not among the inputs. Values are still worked out, but go nowhere.
    pub object: Option<Value>,
    /// What each operation did, if the engine keeps a log.
    pub writes: Arc<Vec<Write>>,
    /// Operations that could not be applied.
    failed: Vec<OperationId>,
    /// Whether an external patch that did not run may have changed the object.
    pub unfinished: bool,
}

impl Item {
    pub fn new(class: &Class, template: usize, group: Option<usize>, data: Value) -> Item {
        let object = class.templates[template]
            .stored
            .as_ref()
            .map(|stored| stored.object.clone());
        Item {
            template,
            group,
            data,
            object,
            writes: Arc::default(),
            failed: Vec::new(),
            unfinished: false,
        }
    }

    /// `controlPlane/infrastructure`, `machineDeployment/web/bootstrap`.
    pub fn target(&self, class: &Class, cluster: &Cluster) -> String {
        let template = &class.templates[self.template];
        let holder = self.group.map_or_else(
            || class.places[template.place].name.clone(),
            |it| cluster.groups[it].target(),
        );
        match template.part {
            Part::Own => holder,
            Part::Bootstrap => holder + "/bootstrap",
            Part::Infrastructure => holder + "/infrastructure",
        }
    }
}

/// A Cluster with its class and its defaulted values.
#[derive(Clone, Copy)]
pub struct Topology<'a> {
    pub class: &'a Class,
    pub cluster: &'a Cluster<'a>,
    pub values: &'a Values,
}

/// Runs external patches.
pub trait Patchers: Sync {
    /// Whether there is a patcher for the patch with this name.
    fn serves(&self, patch: &str) -> bool;

    /// Applies the GeneratePatches answer of a patch to the items. `Ok(false)` means that there is no patcher for it.
    fn generate(
        &self,
        topology: Topology,
        patch: usize,
        items: &mut [Item],
    ) -> Result<bool, PatcherFault>;

    /// Calls the ValidateTopology hook of a patch, if there is a patcher for it.
    fn validate(
        &self,
        topology: Topology,
        patch: usize,
        items: &[Item],
    ) -> Result<(), PatcherFault>;
}

#[derive(Default)]
pub struct Rendering {
    pub items: Vec<Item>,
    /// In the order in which the controller would meet them.
    pub problems: Vec<Problem>,
    /// External patches for which there was no patcher.
    pub skipped: Vec<usize>,
}

impl Topology<'_> {
    /// What the inline patches see on one place: the variables with a group's overrides, and `builtin`.
    fn data(
        &self,
        builtins: &Builtins,
        (place, group): (PlaceId, Option<usize>),
        wanted: &Wanted,
    ) -> Value {
        let Topology { class, values, .. } = *self;
        let own = group.map(|group| &values.groups[group]);
        let mut data = Map::with_capacity(wanted.variables.len() + 1);
        let top = wanted
            .variables
            .iter()
            .filter_map(|&variable| Some((variable, values.top[variable].as_ref()?)));
        let overrides = own
            .into_iter()
            .flat_map(|own| &own.overrides)
            .filter_map(|it| Some((it.variable?, &it.value)));
        top.chain(overrides).for_each(|(variable, value)| {
            if let Some(name) = &wanted.names[variable] {
                data.insert(name.clone(), value.clone());
            }
        });
        // Even when nothing reads it, `builtin` keeps the data from being empty, as in `{{ if . }}`.
        let mut builtin = Value::Null;
        if !wanted.builtins.is_empty() {
            builtin = builtins.merged(place, group, &wanted.builtins);
            if let Some(name) = own.and_then(|own| own.name.clone()) {
                builtin.set_at(&[class.places[place].kind.name(), "name"], name);
            }
        }
        data.insert(Text::from_static_str(super::model::builtins::NAME), builtin);
        data.into()
    }
}
