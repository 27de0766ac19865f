//! The template cache: evaluates the expressions of a class, and reuses a result when the values
//! that the expression reads are the same. Most Clusters of a fleet share most of their values.

use std::iter;

use super::evaluate::{Evaluation, evaluate};
use super::recent::RecentCache;
use crate::capi::model::{Expression, ExpressionKind};
use crate::finding::Secrets;
use crate::lang::gotemplate::{self, Template};
use crate::value::{Path, Step, Value};

/// Evaluates the expressions of one class, on one thread.
pub struct Evaluator<'a> {
    expressions: &'a [Expression],
    /// The cache of each expression.
    caches: Vec<RecentCache<CachedEvaluation>>,
    use_cache: bool,
    /// Where values that are computed from secrets are recorded.
    pub secrets: Option<&'a Secrets>,
    /// For each expression, whether it has ever given a value.
    succeeded: Vec<bool>,
}

/// A result, with what the expression found at each of its input paths.
struct CachedEvaluation {
    inputs: Vec<Input<Value>>,
    evaluation: Evaluation,
}

/// What following a path into the data leads to.
struct Input<V> {
    /// How many steps were taken. A missing field and a missing parent give different results.
    depth: usize,
    /// The value at which the path stopped, or `None` if the next key was missing.
    value: Option<V>,
}

impl<'a> Evaluator<'a> {
    pub fn new(expressions: &'a [Expression], use_cache: bool) -> Evaluator<'a> {
        Evaluator {
            expressions,
            caches: expressions.iter().map(|_| RecentCache::default()).collect(),
            use_cache,
            secrets: None,
            succeeded: vec![false; expressions.len()],
        }
    }

    /// Whether an expression has ever given a value.
    pub fn has_succeeded(&self, expression: usize) -> bool {
        self.succeeded[expression]
    }

    /// Evaluates the expression with this index. Cloning a result is cheap: values are shared.
    pub fn evaluate(&mut self, index: usize, data: &Value) -> Evaluation {
        let expression = &self.expressions[index];
        let evaluate_afresh = || {
            if let Some(secrets) = self.secrets {
                add_derived_secrets(expression, data, secrets);
            }
            evaluate(expression, data)
        };

        // Looking up a `valueFrom.variable` is cheaper than searching the cache.
        let evaluation = if self.use_cache && matches!(expression.kind, ExpressionKind::Template(_))
        {
            evaluate_cached(&mut self.caches[index], expression, data, evaluate_afresh)
        } else {
            evaluate_afresh()
        };
        self.succeeded[index] |= evaluation.value.is_some();
        evaluation
    }
}

fn evaluate_cached(
    cache: &mut RecentCache<CachedEvaluation>,
    expression: &Expression,
    data: &Value,
    evaluate_afresh: impl FnOnce() -> Evaluation,
) -> Evaluation {
    let inputs: Vec<Input<&Value>> = expression
        .inputs
        .iter()
        .map(|path| follow(path, data))
        .collect();

    let has_same_inputs = |cached: &CachedEvaluation| {
        iter::zip(&cached.inputs, &inputs)
            .all(|(old, new)| old.depth == new.depth && old.value.as_ref() == new.value)
    };
    let compute = || CachedEvaluation {
        inputs: inputs
            .iter()
            .map(|input| Input {
                depth: input.depth,
                value: input.value.cloned(),
            })
            .collect(),
        evaluation: evaluate_afresh(),
    };
    cache
        .find_or_add(has_same_inputs, compute)
        .evaluation
        .clone()
}

/// Adds to `secrets` what a template computes from any of them.
fn add_derived_secrets(expression: &Expression, data: &Value, secrets: &Secrets) {
    let ExpressionKind::Template(template) = &expression.kind else {
        return;
    };
    if secrets.is_empty() {
        return;
    }
    let source = expression.text();
    let mut inputs = expression
        .inputs
        .iter()
        .filter_map(|path| follow(path, data).value);
    let reads_secret = inputs.any(|value| secrets.mask_value(value) != *value);
    if !reads_secret && secrets.mask_text(source) == source {
        return;
    }

    // An error can quote a computed value, too.
    let run = |template: &Template, data: &Value| match expression.execute(template, data) {
        Ok(output) => output.text,
        Err(error) => error.message,
    };
    let run_masked = |masked_source: &str, masked_data: &Value| {
        if masked_source == source {
            return run(template, masked_data);
        }
        let parsed = gotemplate::parse(masked_source, &gotemplate::Options::default());
        parsed
            .map(|masked| run(&masked, masked_data))
            .unwrap_or_default()
    };
    secrets.add_derived(source, data, &run(template, data), run_masked);
}

/// Follows the keys of a path as far as they lead. A step into a list stops at the whole list.
fn follow<'a>(path: &Path, data: &'a Value) -> Input<&'a Value> {
    let mut value = data;
    for (depth, step) in path.iter().enumerate() {
        let (Step::Key(key), Value::Map(map)) = (step, value) else {
            return Input {
                depth,
                value: Some(value),
            };
        };
        let Some(child) = map.get(key) else {
            return Input { depth, value: None };
        };
        value = child;
    }
    Input {
        depth: path.len(),
        value: Some(value),
    }
}
