//! Evaluates expressions, and uses a result again when the values that it read are the same.

use super::evaluate::{Evaluation, evaluate};
use super::recent::{Recent, Remembered};
use crate::capi::model::{Expression, Form};
use crate::value::Value;

pub struct Memory<'a> {
    expressions: &'a [Expression],
    /// One for each expression.
    results: Vec<Recent<Remembered<Evaluation>>>,
    reuses: bool,
    /// For each expression, whether it has ever given a value.
    pub succeeded: Vec<bool>,
}

impl<'a> Memory<'a> {
    pub fn new(expressions: &'a [Expression], reuses: bool) -> Memory<'a> {
        let count = expressions.len();
        let results = expressions.iter().map(|_| Recent::default()).collect();
        Memory {
            expressions,
            results,
            reuses,
            succeeded: vec![false; count],
        }
    }

    /// The value of a `valueFrom.variable` that is there, which is cheaper to look up than to remember.
    pub fn copy(&mut self, expression: usize, data: &Value) -> Option<Value> {
        let Form::Variable(path) = &self.expressions[expression].form else {
            return None;
        };
        let value = path.lookup(data)?;
        self.succeeded[expression] = true;
        Some(value.clone())
    }

    pub fn evaluate(&mut self, number: usize, data: &Value) -> &Evaluation {
        let (expression, results) = (&self.expressions[number], &mut self.results[number]);
        if !self.reuses || results.recall(&expression.inputs, data).is_none() {
            let evaluation = evaluate(expression, data);
            self.succeeded[number] |= evaluation.value.is_some();
            results.remember(&expression.inputs, data, evaluation);
        }
        results.newest().map_or(
            const {
                &Evaluation {
                    value: None,
                    faults: Vec::new(),
                }
            },
            |it| &it.result,
        )
    }
}
