//! Picks the operations that a change of values can affect, so that a scenario does not run the whole class.

use std::collections::{BTreeMap, BTreeSet};

use index_vec::{IndexVec, index_vec};

use crate::capi::model::{Class, Expression, OperationId, VariableId, ids_in};
use crate::value::Pointer;

pub struct Slices<'a> {
    class: &'a Class,
    /// For each variable, the operations whose value or `enabledIf` reads it.
    readers: IndexVec<VariableId, Vec<OperationId>>,
    /// The path of each operation, with all positions in lists alike.
    pointers: IndexVec<OperationId, Pointer>,
    by_pointer: BTreeMap<Vec<crate::value::Text>, Vec<OperationId>>,
}

/// Operations in order, and the variables that they read.
#[derive(Default)]
pub struct Slice {
    pub operations: Vec<OperationId>,
    pub variables: BTreeSet<VariableId>,
    /// Whether the operations are applied to the template, or only worked out.
    pub applies: bool,
}

impl<'a> Slices<'a> {
    pub fn new(class: &'a Class) -> Slices<'a> {
        let pointers = class
            .operations
            .iter()
            .map(|operation| operation.pointer.generalised())
            .collect();
        let mut slices = Slices {
            class,
            readers: index_vec![Vec::new(); class.variables.len()],
            pointers,
            by_pointer: BTreeMap::new(),
        };
        for number in class.operations.indices() {
            slices
                .by_pointer
                .entry(slices.pointers[number].0.clone())
                .or_default()
                .push(number);
            for variable in slices.variables_of([number]) {
                slices.readers[variable].push(number);
            }
        }
        slices
    }

    fn variables_of(
        &self,
        operations: impl IntoIterator<Item = OperationId>,
    ) -> BTreeSet<VariableId> {
        let class = self.class;
        let expressions = operations.into_iter().flat_map(|operation| {
            let operation = &class.operations[operation];
            operation
                .expression()
                .into_iter()
                .chain(class.patches[operation.patch].enabled_if)
        });
        let mut variables = BTreeSet::new();
        for input in expressions.flat_map(|expression| &class.expressions[expression].inputs) {
            match input.root() {
                Some(name) => variables.extend(class.variable_id(name)),
                None => return class.variables.indices().collect(),
            }
        }
        variables
    }

    fn slice(&self, operations: Vec<OperationId>, applies: bool) -> Slice {
        Slice {
            variables: self.variables_of(operations.iter().copied()),
            operations,
            applies,
        }
    }

    pub fn everything(&self) -> Slice {
        self.slice(self.class.operations.indices().collect(), true)
    }

    pub fn of_expression(&self, expression: &Expression) -> Slice {
        let definitions = self.class.definitions_of(expression).iter();
        let firsts = definitions.filter_map(|definition| ids_in(&definition.operations).next());
        self.slice(
            expression
                .operation
                .map_or_else(|| firsts.collect(), |operation| vec![operation]),
            false,
        )
    }

    pub fn of_variables(&self, variables: impl Iterator<Item = VariableId>) -> Slice {
        self.around(
            variables
                .flat_map(|variable| &self.readers[variable])
                .copied(),
        )
    }

    /// The seeds, the operations that write inside what they write, and those that write around any of these.
    /// Two appends to one list do not depend on each other.
    pub fn around(&self, seeds: impl Iterator<Item = OperationId>) -> Slice {
        let mut chosen: BTreeSet<OperationId> = seeds.collect();
        for seed in chosen
            .iter()
            .map(|&seed| &self.pointers[seed])
            .collect::<BTreeSet<_>>()
        {
            let inside = self
                .by_pointer
                .range(seed.0.clone()..)
                .take_while(|(other, _)| other.starts_with(seed));
            chosen.extend(
                inside
                    .filter(|(other, _)| **other != seed.0 || !seed.is_insertion())
                    .flat_map(|(_, it)| it),
            );
        }
        let pointers = chosen.iter().map(|&operation| &self.pointers[operation]);
        for outer in pointers
            .flat_map(|own| (1..own.len()).map(|length| &own[..length]))
            .collect::<BTreeSet<_>>()
        {
            chosen.extend(self.by_pointer.get(outer).into_iter().flatten());
        }
        self.slice(chosen.into_iter().collect(), true)
    }
}
