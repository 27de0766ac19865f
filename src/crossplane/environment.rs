//! Works out what supplies a key of the environment, and whether it does so before the key is read.

use super::catalog::Catalog;
use super::config_selector::selects;
use super::model::{Composition, EnvironmentValue, StepRead};
use crate::input::Document;
use crate::value::Step;
use crate::yaml::Node;

/// Every read is compared with every supplier. With more than this, the environment is unknown.
const MAX_SUPPLIERS: usize = 2_000;
/// How many keys are offered as corrections for a missing one.
const MAX_SIBLINGS: usize = 1_000;

/// Everything that puts values into one Composition's environment, in the order in which it runs.
pub struct Environment<'a> {
    suppliers: Vec<Supplier<'a>>,
}

/// A write to the environment. One that loads EnvironmentConfigs is a supplier for each config.
#[derive(Clone, Copy)]
pub struct Supplier<'a> {
    /// The index of the write in [`Composition::environment_writes`].
    pub write: usize,
    pub config: Option<&'a Document>,
    /// It is never [`EnvironmentValue::Configs`], which is replaced by the data of the configs.
    pub value: EnvironmentValue<'a>,
}

/// What a read of the environment finds.
pub enum Resolution<'a> {
    /// These supply the path before it is read.
    Supplied(Vec<Supplier<'a>>),
    /// Something that cannot be analyzed runs before the read, and may supply the path.
    Unknown,
    /// The path is supplied only after the read.
    TooLate {
        /// The position of the first step of the path that is absent at the time of the read.
        position: usize,
        supplier: Supplier<'a>,
    },
    /// Nothing supplies the path.
    Missing {
        /// The position of the first step of the path that is absent.
        position: usize,
        /// The keys that exist in place of that step.
        siblings: Vec<&'a str>,
    },
}

/// The point at which a path leaves what one supplier has.
struct Divergence<'a> {
    /// The position of the first step that the supplier lacks.
    position: usize,
    /// The object that lacks the step, if it is literal data.
    parent: Option<&'a Node>,
}

impl<'a> Supplier<'a> {
    fn without_config(write: usize, value: EnvironmentValue<'a>) -> Supplier<'a> {
        Supplier {
            write,
            config: None,
            value,
        }
    }
}

impl<'a> Environment<'a> {
    pub fn new(composition: &Composition<'a>, catalog: &Catalog<'a>) -> Environment<'a> {
        let mut suppliers = Vec::new();

        for (index, write) in composition.environment_writes.iter().enumerate() {
            if suppliers.len() > MAX_SUPPLIERS {
                suppliers = vec![Supplier::without_config(0, EnvironmentValue::Unknown)];
                break;
            }
            let EnvironmentValue::Configs(entry) = write.value else {
                suppliers.push(Supplier::without_config(index, write.value));
                continue;
            };

            let mut selected = catalog.environment_configs.clone();
            selected.retain(|config| selects(entry, config));
            // The cluster may have a config that is not among the inputs.
            if selected.is_empty() {
                suppliers.push(Supplier::without_config(index, EnvironmentValue::Unknown));
            }
            for config in selected {
                if let Some(data) = config.root.get("data") {
                    suppliers.push(Supplier {
                        write: index,
                        config: Some(config),
                        value: EnvironmentValue::Data(data),
                    });
                }
            }
        }
        Environment { suppliers }
    }

    /// Decides what a read of the environment finds at the time when it runs.
    pub fn resolve(&self, composition: &Composition<'a>, read: &StepRead) -> Resolution<'a> {
        let path = &read.from.path;
        let mut earlier_suppliers = Vec::new();
        let mut later_supplier = None;
        let mut may_be_supplied = false;
        // How far the earlier suppliers follow the path at best, and the objects where they stop.
        let mut position = 0;
        let mut parents = Vec::new();

        for &supplier in &self.suppliers {
            let is_earlier = supplier.write < read.earlier_writes;
            let destination = &composition.environment_writes[supplier.write].to;

            if let Some(divergence) = diverge(destination, supplier.value, path) {
                if is_earlier && divergence.position > position {
                    position = divergence.position;
                    parents.clear();
                }
                if is_earlier && divergence.position == position {
                    parents.extend(divergence.parent);
                }
            } else if matches!(supplier.value, EnvironmentValue::Unknown) {
                may_be_supplied |= is_earlier;
            } else if is_earlier {
                earlier_suppliers.push(supplier);
            } else if later_supplier.is_none() {
                later_supplier = Some(supplier);
            }
        }

        if !earlier_suppliers.is_empty() {
            return Resolution::Supplied(earlier_suppliers);
        }
        // The functions give the environment a type, and an empty path is the environment itself.
        let is_always_present = matches!(path.first_key(), None | Some("apiVersion" | "kind"));
        if may_be_supplied || is_always_present || !read.is_exact {
            return Resolution::Unknown;
        }
        if let Some(supplier) = later_supplier {
            return Resolution::TooLate { position, supplier };
        }

        let entries = parents
            .into_iter()
            .flat_map(Node::entries)
            .take(MAX_SIBLINGS);
        let siblings = entries.map(|entry| entry.key.as_str()).collect();
        Resolution::Missing { position, siblings }
    }
}

/// Returns where `path` leaves a value that is written to `destination`, or `None` if the value may
/// have the whole path.
fn diverge<'a>(
    destination: &[Step],
    value: EnvironmentValue<'a>,
    path: &[Step],
) -> Option<Divergence<'a>> {
    for (position, (written, read)) in destination.iter().zip(path).enumerate() {
        if !written.may_equal(read) {
            return Some(Divergence {
                position,
                parent: None,
            });
        }
    }

    // Only literal data has a known shape.
    let EnvironmentValue::Data(mut node) = value else {
        return None;
    };
    for (position, step) in path.iter().enumerate().skip(destination.len()) {
        if node.is_unknown() {
            return None;
        }
        let child = match step {
            Step::Key(key) => node.entry(key).map(|entry| &entry.value),
            Step::Index(index) => node.items().get(*index),
            Step::Any => return None,
        };
        let Some(child) = child else {
            return Some(Divergence {
                position,
                parent: Some(node),
            });
        };
        node = child;
    }
    None
}
