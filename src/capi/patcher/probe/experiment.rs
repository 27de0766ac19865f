//! Changes one variable in one request, and sees which templates come out differently.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::{MAX_TRIALS, variations};
use crate::capi::diff;
use crate::capi::model::{Patch, PlaceId, Variable};
use crate::capi::patcher::protocol::{Failure, Hook};
use crate::capi::patcher::{HookRequest, Patcher, Variables, response};
use crate::value::{Text, Value};

pub struct Experiment<'a> {
    patcher: &'a Patcher,
    patch: &'a Patch,
    /// It is not filtered, or no use outside a scope could show.
    pub hook_request: HookRequest,
    baseline: Vec<Value>,
    /// Each item and field that differs between answers to the same request.
    pub unsteady: BTreeSet<(usize, String)>,
}

#[derive(Default)]
pub struct Observed {
    pub places: BTreeSet<PlaceId>,
    /// Whether the patcher failed on some value.
    pub failed: bool,
    /// Whether values were left untried.
    pub cut_short: bool,
    /// Requests in which the variable has a top-level value that matters, with their results.
    samples: Vec<(HookRequest, Vec<Value>)>,
}

impl<'a> Experiment<'a> {
    pub fn new(
        patcher: &'a Patcher,
        patch: &'a Patch,
        hook_request: HookRequest,
    ) -> Result<Experiment<'a>, Failure> {
        let mut experiment = Experiment {
            patcher,
            patch,
            hook_request,
            baseline: Vec::new(),
            unsteady: BTreeSet::new(),
        };
        experiment.baseline = experiment.result(&experiment.hook_request)?;
        for _ in 0..2 {
            let differences = experiment.differences(
                &experiment.baseline,
                &experiment.result(&experiment.hook_request)?,
            );
            experiment.unsteady.extend(differences);
        }
        Ok(experiment)
    }

    fn result(&self, hook_request: &HookRequest) -> Result<Vec<Value>, Failure> {
        let answer = self.patcher.call(
            self.patch,
            Hook::GeneratePatches,
            hook_request.to_json(Hook::GeneratePatches),
        )?;
        response::patched(hook_request, &answer)
    }

    /// `None` when the patcher fails, as it may on a value that it does not like.
    fn attempt(&self, hook_request: &HookRequest) -> Result<Option<Vec<Value>>, Failure> {
        match self.result(hook_request) {
            Err(failure @ Failure::TimedOut(_)) => Err(failure),
            result => Ok(result.ok()),
        }
    }

    fn differences(&self, before: &[Value], after: &[Value]) -> Vec<(usize, String)> {
        let pairs = before.iter().zip(after).enumerate();
        let all = pairs.flat_map(|(item, (a, b))| {
            diff::differences(a, b)
                .into_iter()
                .map(move |it| (item, it.path))
        });
        all.filter(|difference| !self.unsteady.contains(difference))
            .collect()
    }

    /// Tries other values at the top level, and in each override.
    pub fn observe(&self, name: &Text, variable: Option<&Variable>) -> Result<Observed, Failure> {
        let (top, mut observed) = (
            value_in(&self.hook_request.variables, name),
            Observed::default(),
        );
        let mut sites = vec![(None, top)];
        sites.extend(
            self.hook_request
                .items
                .iter()
                .map(|item| (item.group, value_in(&item.variables, name)))
                .filter(|it| it.1.is_some()),
        );
        sites.dedup();
        for (group, value) in sites {
            let schema = variable.map(|variable| &*variable.schema);
            let mut others = value.map_or_else(
                || variations::instead_of_nothing(schema),
                |it| variations::of(it, schema),
            );
            observed.cut_short |= others.len() > MAX_TRIALS;
            others.truncate(MAX_TRIALS);
            others.iter_mut().for_each(|other| {
                schema
                    .into_iter()
                    .for_each(|schema| schema.apply_defaults(other))
            });
            others.retain(|other| {
                Some(other) != value
                    && variable.is_none_or(|it| it.validator.validate(other).is_empty())
            });
            let may_be_unset = value.is_some()
                && group.is_none()
                && !variable.is_some_and(Variable::is_always_set);
            let others: Vec<Option<Value>> = others
                .into_iter()
                .map(Some)
                .chain(may_be_unset.then_some(None))
                .collect();
            let trial = |other: &Option<Value>| {
                let result = self.attempt(&self.changed(name, group, other))?;
                Ok(result.map(|result| self.differences(&self.baseline, &result)))
            };
            let outcomes: Vec<_> = others
                .par_iter()
                .map(trial)
                .collect::<Result<_, Failure>>()?;
            for (other, outcome) in others.iter().zip(outcomes) {
                observed.failed |= outcome.is_none();
                let known = observed.places.len();
                observed.places.extend(
                    outcome
                        .iter()
                        .flatten()
                        .map(|(item, _)| self.hook_request.items[*item].place),
                );
                if observed.places.len() > known && group.is_none() && other.is_some() {
                    let hook_request = self.changed(name, group, other);
                    observed.samples.extend(
                        self.attempt(&hook_request)?
                            .map(|result| (hook_request, result)),
                    );
                }
            }
        }
        observed.samples.extend(
            top.filter(|_| !observed.places.is_empty())
                .map(|_| (self.hook_request.clone(), self.baseline.clone())),
        );
        Ok(observed)
    }

    /// Whether the answer changes once the top-level value is only on the items of `places`, as a narrow scope has it.
    pub fn needs_top_level(
        &self,
        name: &Text,
        observed: &Observed,
        places: &BTreeSet<PlaceId>,
    ) -> Result<bool, Failure> {
        for (hook_request, before) in &observed.samples {
            let (mut narrowed, top) = (
                hook_request.clone(),
                value_in(&hook_request.variables, name).cloned(),
            );
            set(&mut narrowed.variables, name, &None);
            let lacking = narrowed
                .items
                .iter_mut()
                .filter(|item| value_in(&item.variables, name).is_none());
            lacking
                .filter(|item| places.contains(&item.place))
                .for_each(|item| set(&mut item.variables, name, &top));
            if self
                .attempt(&narrowed)?
                .is_none_or(|after| !self.differences(before, &after).is_empty())
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The request with another value in a group's override, or else at the top level.
    fn changed(&self, name: &Text, group: Option<usize>, value: &Option<Value>) -> HookRequest {
        let mut hook_request = self.hook_request.clone();
        match group {
            None => set(&mut hook_request.variables, name, value),
            _ => hook_request
                .items
                .iter_mut()
                .filter(|it| it.group == group)
                .for_each(|it| set(&mut it.variables, name, value)),
        }
        hook_request
    }
}

fn value_in<'a>(variables: &'a Variables, name: &Text) -> Option<&'a Value> {
    variables
        .iter()
        .find(|(own, _)| own == name)
        .map(|(_, value)| value)
}

fn set(variables: &mut Variables, name: &Text, value: &Option<Value>) {
    let range = variables
        .iter()
        .position(|(own, _)| own == name)
        .map_or(0..0, |position| position..position + 1);
    variables.splice(range, value.clone().map(|value| (name.clone(), value)));
}
