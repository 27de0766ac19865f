//! Picks the operations that a change of values can affect, so that a scenario does not have to
//! run the whole class.

use std::collections::{BTreeMap, BTreeSet};

use index_vec::{IndexVec, index_vec};

use crate::capi::model::{Class, OperationId, VariableId, ids_in};
use crate::value::{Pointer, Text};

/// A subset of a class's operations, with the variables that they read.
#[derive(Default)]
pub struct Slice {
    /// The operations, in the order of the class.
    pub operations: Vec<OperationId>,
    pub variables: BTreeSet<VariableId>,
    /// Whether the values of the operations are only evaluated, and not written to the template.
    pub evaluates_only: bool,
}

impl Slice {
    /// The operations of the slice that select a template.
    pub fn operations_on(&self, class: &Class, template: usize) -> Vec<OperationId> {
        let selects_template = |operation: &OperationId| {
            let patch = &class.patches[class.operations[*operation].patch];
            patch.operations_by_template[template]
                .binary_search(operation)
                .is_ok()
        };
        self.operations
            .iter()
            .copied()
            .filter(selects_template)
            .collect()
    }
}

/// An index of a class's operations by what they read and where they write.
pub struct Slicer<'a> {
    class: &'a Class,
    /// For each variable, the operations whose value or `enabledIf` reads it.
    readers: IndexVec<VariableId, Vec<OperationId>>,
    /// The path of each operation, with all list positions made equal.
    pointers: IndexVec<OperationId, Pointer>,
    /// The operations by those paths. The paths below any one path follow it directly.
    by_pointer: BTreeMap<Vec<Text>, Vec<OperationId>>,
}

impl<'a> Slicer<'a> {
    pub fn new(class: &'a Class) -> Slicer<'a> {
        let mut slicer = Slicer {
            class,
            readers: index_vec![Vec::new(); class.variables.len()],
            pointers: IndexVec::new(),
            by_pointer: BTreeMap::new(),
        };
        for (operation_id, operation) in class.operations.iter_enumerated() {
            let pointer = operation.pointer.without_list_positions();
            let same_pointer = slicer.by_pointer.entry(pointer.0.clone()).or_default();
            same_pointer.push(operation_id);
            slicer.pointers.push(pointer);

            for variable in variables_read_by(class, &[operation_id]) {
                slicer.readers[variable].push(operation_id);
            }
        }
        slicer
    }

    pub fn everything(&self) -> Slice {
        self.slice(self.class.operations.indices().collect())
    }

    /// Just enough to evaluate an expression on every template that it applies to.
    pub fn of_expression(&self, expression: usize) -> Slice {
        let expression = &self.class.expressions[expression];
        let operations = match expression.operation {
            Some(operation) => vec![operation],
            // An `enabledIf` is evaluated wherever any operation of its patch applies.
            None => self
                .class
                .definitions_of(expression)
                .iter()
                .filter_map(|definition| ids_in(&definition.operations).next())
                .collect(),
        };
        Slice {
            evaluates_only: true,
            ..self.slice(operations)
        }
    }

    /// The operations that read any of the variables, and those around them.
    pub fn of_variables(&self, variables: impl Iterator<Item = VariableId>) -> Slice {
        let readers = variables.flat_map(|variable| &self.readers[variable]);
        self.around(readers.copied())
    }

    /// The seeds, the operations that write inside what they write, and the operations that write
    /// a parent of any of these.
    pub fn around(&self, seeds: impl Iterator<Item = OperationId>) -> Slice {
        let mut chosen: BTreeSet<OperationId> = seeds.collect();

        let seed_pointers: BTreeSet<&Pointer> =
            chosen.iter().map(|&seed| &self.pointers[seed]).collect();
        for seed in seed_pointers {
            for (pointer, operations) in self.by_pointer.range(seed.0.clone()..) {
                if !pointer.starts_with(seed) {
                    break;
                }
                // Two insertions into the same list do not depend on each other.
                if !(seed.is_insertion() && *pointer == seed.0) {
                    chosen.extend(operations);
                }
            }
        }

        let mut parents = BTreeSet::new();
        for &operation in &chosen {
            let pointer = &self.pointers[operation];
            parents.extend((1..pointer.len()).map(|length| &pointer[..length]));
        }
        for parent in parents {
            if let Some(operations) = self.by_pointer.get(parent) {
                chosen.extend(operations);
            }
        }
        self.slice(chosen.into_iter().collect())
    }

    fn slice(&self, operations: Vec<OperationId>) -> Slice {
        Slice {
            variables: variables_read_by(self.class, &operations),
            operations,
            evaluates_only: false,
        }
    }
}

/// The variables that the values of operations, or the `enabledIf` of their patches, read.
fn variables_read_by(class: &Class, operations: &[OperationId]) -> BTreeSet<VariableId> {
    let mut variables = BTreeSet::new();
    for &operation in operations {
        let operation = &class.operations[operation];
        let enabled_if = class.patches[operation.patch].enabled_if;
        for expression in operation.expression().into_iter().chain(enabled_if) {
            for input in &class.expressions[expression].inputs {
                match input.first_key() {
                    Some(name) => variables.extend(class.variable_id(name)),
                    // Dot itself holds every variable.
                    None => return class.variables.indices().collect(),
                }
            }
        }
    }
    variables
}
