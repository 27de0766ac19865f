//! Runs the two versions of a class on generated Clusters, in time that is linear in its size.
//!
//! There is a Cluster for each value of each variable, and each Cluster runs every patch. For a
//! large class, Clusters that set different variables are therefore merged into one.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::capi::diff::{self, DiffSide, Sides, Trial};
use crate::capi::explore::Witness;
use crate::capi::usage::AnalyzedClass;
use crate::value::Value;

/// Up to this many patch operations in total, each generated Cluster is tried by itself.
const MAX_UNMERGED_OPERATIONS: usize = 10_000;
const VARIABLES: [&str; 3] = ["spec", "topology", "variables"];

/// The items of a Cluster's `variables`, by name.
type Variables = BTreeMap<String, Value>;

pub fn trials(sides: Sides<DiffSide>, before: &AnalyzedClass, after: &AnalyzedClass) -> Vec<Trial> {
    let run = |samples| diff::trials_on(sides, before, after, samples);
    let samples = diff::samples(before, after);
    let work = samples.len().saturating_mul(before.class.operations.len());
    if work <= MAX_UNMERGED_OPERATIONS {
        return run(samples);
    }

    // Each version of the class generates Clusters of its own API version.
    let is_same_version = |left: &Witness, right: &Witness| {
        left.cluster.get("apiVersion") == right.cluster.get("apiVersion")
    };
    let by_version = samples.chunk_by(is_same_version);
    by_version
        .flat_map(|samples| merged_trials(samples, run))
        .collect()
}

/// The first of the samples is the minimal Cluster.
fn merged_trials(samples: &[Witness], run: impl Fn(Vec<Witness>) -> Vec<Trial>) -> Vec<Trial> {
    let Some(first) = samples.first() else {
        return Vec::new();
    };
    let minimal = MinimalCluster::new(&first.cluster);

    let mut unmerged = Vec::new();
    let mut settings = Vec::new();
    for sample in samples {
        match minimal.settings_of(&sample.cluster) {
            Some(own) if !own.is_empty() => settings.push(own),
            _ => unmerged.push(unnamed(sample.cluster.clone())),
        }
    }
    let mut trials = run(unmerged);
    let usual_omissions = trials.first().map(|trial| trial.compared.omissions.clone());

    let mut batches = batches(settings);
    while let Some(mut batch) = batches.pop() {
        let trial = run(vec![minimal.with(&batch)]).pop();
        // Values that do not go together would hide what each of them does by itself.
        let omissions = trial.as_ref().map(|trial| &trial.compared.omissions);
        if batch.len() > 1 && omissions != usual_omissions.as_ref() {
            let second_half = batch.split_off(batch.len() / 2);
            batches.extend([batch, second_half]);
        } else {
            trials.extend(trial);
        }
    }
    trials
}

/// Groups settings so that no two in a group set the same variable.
fn batches(settings: Vec<Variables>) -> Vec<Vec<Variables>> {
    let mut batches: BTreeMap<usize, Vec<Variables>> = BTreeMap::new();
    let mut first_free: FxHashMap<String, usize> = FxHashMap::default();
    for setting in settings {
        let free = setting.keys().filter_map(|name| first_free.get(name));
        let number = free.copied().max().unwrap_or(0);
        for name in setting.keys() {
            first_free.insert(name.clone(), number + 1);
        }
        batches.entry(number).or_default().push(setting);
    }
    batches.into_values().collect()
}

/// The generated Cluster that sets only what it must.
struct MinimalCluster {
    without_variables: Value,
    variables: Variables,
}

impl MinimalCluster {
    fn new(cluster: &Value) -> MinimalCluster {
        let mut without_variables = cluster.clone();
        let list = without_variables.take_at(&VARIABLES).unwrap_or_default();
        let named = list
            .as_list()
            .unwrap_or_default()
            .iter()
            .filter_map(|item| Some((item.get("name")?.as_str()?.to_owned(), item.clone())));
        MinimalCluster {
            variables: named.collect(),
            without_variables,
        }
    }

    /// The variables to which a Cluster gives other values. `None` if it differs in more than that.
    fn settings_of(&self, cluster: &Value) -> Option<Variables> {
        let mut other = MinimalCluster::new(cluster);
        let has_all = self
            .variables
            .keys()
            .all(|name| other.variables.contains_key(name));
        if !has_all || other.without_variables != self.without_variables {
            return None;
        }
        other
            .variables
            .retain(|name, item| self.variables.get(name) != Some(item));
        Some(other.variables)
    }

    fn with(&self, settings: &[Variables]) -> Witness {
        let mut variables = self.variables.clone();
        variables.extend(settings.iter().flat_map(Clone::clone));
        let mut cluster = self.without_variables.clone();
        cluster.set_at(&VARIABLES, Value::list(variables.into_values()));
        unnamed(cluster)
    }
}

/// The proof never shows which values a generated Cluster has.
fn unnamed(cluster: Value) -> Witness {
    Witness {
        conditions: String::new(),
        cluster,
    }
}
