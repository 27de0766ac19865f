//! Works out what supplies a key of the environment, and whether it does so before the key is read.
//! The data of a fetched EnvironmentConfig is resolved in the same way, apart from the environment.

use super::body::Body;
use super::catalog::Catalog;
use super::configs::Config;
use super::model::{Composition, EnvironmentValue, Origin, StepRead};
use crate::value::{Step, Text};

/// Every read is compared with every supplier. With more than this, the environment is unknown.
const MAX_SUPPLIERS: usize = 2_000;
/// How many keys are offered as corrections for a missing one.
const MAX_SIBLINGS: usize = 1_000;

/// Everything that puts values into one Composition's environment, in the order in which it runs.
pub struct Environment<'a> {
    /// `None` if there are too many.
    suppliers: Option<Vec<Supplier<'a>>>,
}

/// A write to the environment. One that loads EnvironmentConfigs is a supplier for each config.
#[derive(Clone)]
pub struct Supplier<'a> {
    /// The index of the write in [`Composition::environment_writes`].
    pub write: usize,
    pub config: Option<&'a Config<'a>>,
    /// It is never [`EnvironmentValue::Configs`], which is replaced by the data of the configs.
    pub value: EnvironmentValue,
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
        siblings: Vec<Text>,
    },
}

/// The point at which a path leaves what one supplier has.
struct Divergence<'a> {
    /// The position of the first step that the supplier lacks.
    position: usize,
    /// The object that lacks the step, if its keys are known.
    parent: Option<&'a Body>,
}

impl<'a> Environment<'a> {
    pub fn new(composition: &Composition<'a>, catalog: &'a Catalog<'a>) -> Environment<'a> {
        let mut suppliers = Vec::new();

        for (write, recorded) in composition.environment_writes.iter().enumerate() {
            if suppliers.len() > MAX_SUPPLIERS {
                return Environment { suppliers: None };
            }
            let without_config = |value| Supplier {
                write,
                config: None,
                value,
            };
            let EnvironmentValue::Configs(selector) = &recorded.value else {
                suppliers.push(without_config(recorded.value.clone()));
                continue;
            };

            let count_before = suppliers.len();
            for config in &catalog.configs {
                if selector.selects(&config.group, &config.metadata) {
                    suppliers.push(Supplier {
                        write,
                        config: Some(config),
                        value: EnvironmentValue::Data(config.data.clone()),
                    });
                }
            }
            // The cluster may have a config that is not among the inputs.
            if suppliers.len() == count_before {
                suppliers.push(without_config(EnvironmentValue::Unknown));
            }
        }
        Environment {
            suppliers: Some(suppliers),
        }
    }

    /// Decides what a read of the environment finds at the time when it runs.
    pub fn resolve(&self, composition: &Composition<'a>, read: &StepRead) -> Resolution<'a> {
        let Some(suppliers) = &self.suppliers else {
            return Resolution::Unknown;
        };
        let path = &read.from.path;
        let mut earlier_suppliers = Vec::new();
        let mut later_supplier = None;
        let mut may_be_supplied = false;
        // How far the earlier suppliers follow the path at best, and the objects where they stop.
        let mut position = 0;
        let mut parents = Vec::new();

        for supplier in suppliers {
            let write = &composition.environment_writes[supplier.write];
            if write.store != read.origin {
                continue;
            }
            let is_earlier = supplier.write < read.earlier_writes;

            if let Some(divergence) = diverge(&write.to, &supplier.value, path) {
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
                earlier_suppliers.push(supplier.clone());
            } else if later_supplier.is_none() {
                later_supplier = Some(supplier.clone());
            }
        }

        if !earlier_suppliers.is_empty() {
            return Resolution::Supplied(earlier_suppliers);
        }
        if may_be_supplied || is_always_present(read) || !read.is_exact {
            return Resolution::Unknown;
        }
        if let Some(supplier) = later_supplier {
            return Resolution::TooLate { position, supplier };
        }

        let fields = parents.into_iter().flat_map(Body::fields);
        let siblings = fields.take(MAX_SIBLINGS).map(|(key, _)| key.clone());
        Resolution::Missing {
            position,
            siblings: siblings.collect(),
        }
    }
}

/// Returns whether a read is of the environment itself, or of the type that the functions give it.
fn is_always_present(read: &StepRead) -> bool {
    match read.from.path.first_key() {
        None => true,
        Some("apiVersion" | "kind") => read.origin == Origin::Environment,
        Some(_) => false,
    }
}

/// Returns where `path` leaves a value that is written to `destination`, or `None` if the value may
/// have the whole path.
fn diverge<'a>(
    destination: &[Step],
    value: &'a EnvironmentValue,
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

    let EnvironmentValue::Data(data) = value else {
        return None;
    };
    let mut field: &Body = data;
    for (position, step) in path.iter().enumerate().skip(destination.len()) {
        if field.is_open() || *step == Step::Any {
            return None;
        }
        let Some(child) = field.children.get(step) else {
            return Some(Divergence {
                position,
                parent: Some(field),
            });
        };
        field = child;
    }
    None
}
