//! Answers recorded from Kubernetes' CEL, and our side of `scripts/differential/cel.py`.

use std::fs;
use std::sync::Arc;

use pretty_assertions::assert_eq;
use serde_json::{Value as Json, json};

use super::lint::cost::{self, RULE_BUDGET};
use super::{Schema, rules};
use crate::lang::cel::{self, Budget, Stop, Val};
use crate::value::Value;

/// Gives the answers in the oracle's form.
fn oracle() -> impl Fn(&str) -> Json {
    let subject: Value =
        serde_json::from_str(include_str!("../../testdata/cel/subject.json")).unwrap();
    let schema = Arc::new(Schema::from_value(subject.get("schema").unwrap(), None));
    let variables = [(
        "self".into(),
        rules::typed(subject.get("value").unwrap(), Some(&schema)),
    )];
    move |text| {
        let Ok(expression) = cel::parse(text) else {
            return json!({"refused": "syntax"});
        };
        let checked = cost::Placed {
            expression: &expression,
            schema: &schema,
            is_old_optional: false,
        }
        .checked(None);
        if checked.fault.is_some()
            || !["bool", "string"]
                .iter()
                .any(|name| checked.result.is(name))
        {
            return json!({"refused": checked.fault.map_or(checked.result.to_string(), |(_, message)| message)});
        }
        if checked.cost > RULE_BUDGET {
            return json!({"cost": checked.cost, "result": null});
        }
        let result = match cel::evaluate(&expression, &variables, &mut Budget::default()) {
            Ok(Val::Bool(truth)) => json!(truth),
            Ok(Val::Str(text)) => json!(text),
            Err(Stop::Failed(_)) => Json::Null,
            other => return json!({"unsupported": format!("{other:?}")}),
        };
        json!({"cost": checked.cost, "result": result})
    }
}

#[test]
fn recorded_answers_are_matched() {
    let answer = oracle();
    for line in include_str!("../../testdata/cel/answers.jsonl").lines() {
        let expected: Json = serde_json::from_str(line).unwrap();
        let (text, own) = (&expected[0], answer(expected[0].as_str().unwrap()));
        let own = if own.get("refused").is_some() {
            json!([text])
        } else {
            json!([text, own["cost"], own["result"]])
        };
        assert_eq!(own, expected);
    }
}

#[test]
#[ignore = "scripts/differential/cel.py runs it"]
fn answer_generated_expressions() {
    let path = std::env::var("VARSCOPE_EXPRESSIONS")
        .expect("VARSCOPE_EXPRESSIONS names a file with one on each line");
    let answer = oracle();
    let answers: String = fs::read_to_string(&path)
        .unwrap()
        .lines()
        .map(|line| format!("{}\n", answer(line)))
        .collect();
    fs::write(path + ".answers", answers).unwrap();
}
