//! Evaluates the expressions of a class, and reuses a result when the values that the expression
//! reads are the same.

use super::evaluate::{Evaluation, evaluate};
use super::input_cache::{InputCache, inputs_at};
use crate::capi::model::{Expression, ExpressionKind};
use crate::finding::Secrets;
use crate::lang::gotemplate::{self, Template};
use crate::value::{TextMode, Value};

/// Evaluates the expressions of one class, on one thread.
pub struct Evaluator<'a> {
    expressions: &'a [Expression],
    /// The cache of each expression.
    caches: Vec<InputCache<Evaluation>>,
    text_mode: TextMode,
    use_cache: bool,
    /// Where values that are computed from secrets are recorded.
    pub secrets: Option<&'a Secrets>,
    /// For each expression, whether it has ever given a value.
    succeeded: Vec<bool>,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        expressions: &'a [Expression],
        text_mode: TextMode,
        use_cache: bool,
    ) -> Evaluator<'a> {
        Evaluator {
            expressions,
            caches: expressions.iter().map(|_| InputCache::default()).collect(),
            text_mode,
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
            evaluate(expression, data, self.text_mode)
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
    cache: &mut InputCache<Evaluation>,
    expression: &Expression,
    data: &Value,
    evaluate_afresh: impl FnOnce() -> Evaluation,
) -> Evaluation {
    let inputs = inputs_at(&expression.inputs, data);
    if let Some(evaluation) = cache.find(&inputs) {
        return evaluation.clone();
    }
    let evaluation = evaluate_afresh();
    cache.add(&inputs, evaluation.clone());
    evaluation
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
    let inputs = inputs_at(&expression.inputs, data);
    let mut values = inputs.iter().filter_map(|input| input.value);
    let reads_secret = values.any(|value| secrets.mask_value(value) != *value);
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
