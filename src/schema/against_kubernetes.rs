//! Compares varscope's CEL with Kubernetes' own: its type checker, cost estimate and evaluator.
//!
//! One test uses recorded answers. The other is our side of `scripts/differential/cel.py`.

use std::sync::Arc;
use std::{env, fs};

use pretty_assertions::assert_eq;
use serde_json::{Value as Json, json};

use super::Schema;
use super::cel_values::to_cel;
use super::lint::RULE_BUDGET;
use super::lint::rule_scope::RuleScope;
use crate::lang::cel::{self, Budget, CelValue, EvalError};
use crate::value::{TextMode, Value};

/// The schema and the value of `self` that all the expressions run on.
struct Subject {
    schema: Arc<Schema>,
    value: CelValue,
}

impl Subject {
    fn load() -> Subject {
        let text = include_str!("../../testdata/cel/subject.json");
        let subject: Value = serde_json::from_str(text).unwrap();
        let schema = Arc::new(Schema::from_value(subject.get("schema").unwrap(), None));
        let value = to_cel(
            subject.get("value").unwrap(),
            Some(&schema),
            TextMode::Literal,
        );
        Subject { schema, value }
    }

    /// Returns our answer for an expression, in the form that the script expects.
    fn answer(&self, text: &str) -> Json {
        let Ok(expression) = cel::parse(text) else {
            return json!({"refused": "syntax"});
        };

        let scope = RuleScope {
            schema: &self.schema,
            optional_old_self: false,
        };
        let checked = scope.type_check(&expression, None);
        if let Some(error) = checked.error {
            let message = error.to_string();
            return json!({"refused": message});
        }
        if !checked.result_type.is("bool") && !checked.result_type.is("string") {
            return json!({"refused": checked.result_type.to_string()});
        }
        if checked.cost > RULE_BUDGET {
            return json!({"cost": checked.cost, "result": null});
        }

        let variables = [("self".into(), self.value.clone())];
        let result = match cel::evaluate(&expression, &variables, &mut Budget::default()) {
            Ok(CelValue::Bool(value)) => json!(value),
            Ok(CelValue::Str(text)) => json!(text),
            Err(EvalError::Failed(_)) => Json::Null,
            other => return json!({"unsupported": format!("{other:?}")}),
        };
        json!({"cost": checked.cost, "result": result})
    }
}

#[test]
fn recorded_answers_are_matched() {
    let subject = Subject::load();
    for line in include_str!("../../testdata/cel/answers.jsonl").lines() {
        // A line is `[expression, cost, result]`, or `[expression]` if Kubernetes rejects it.
        let expected: Json = serde_json::from_str(line).unwrap();
        let text = expected[0].as_str().unwrap();

        let answer = subject.answer(text);
        let actual = if answer.get("refused").is_some() {
            json!([text])
        } else {
            json!([text, answer["cost"], answer["result"]])
        };
        assert_eq!(actual, expected);
    }
}

#[test]
#[ignore = "scripts/differential/cel.py runs it"]
fn answer_generated_expressions() {
    let path = env::var("VARSCOPE_EXPRESSIONS")
        .expect("VARSCOPE_EXPRESSIONS names a file with one expression on each line");

    let subject = Subject::load();
    let mut answers = String::new();
    for line in fs::read_to_string(&path).unwrap().lines() {
        answers.push_str(&format!("{}\n", subject.answer(line)));
    }
    fs::write(path + ".answers", answers).unwrap();
}
