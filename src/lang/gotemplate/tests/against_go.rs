//! Answers recorded from Go, and our side of `scripts/differential`.

use std::fs;

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::lang::gotemplate::{ErrorKind, NoteKind, Options, parse};
use crate::value::Value;

fn data() -> Value {
    serde_json::from_str(include_str!("../../../../testdata/gotemplate/data.json")).unwrap()
}

/// The answer in the oracle's form, and whether a stand-in may have shaped it.
fn answer(template: &str, data: &Value) -> (serde_json::Value, bool) {
    match parse(template, &Options::default()).map(|template| template.execute(data)) {
        Err(_) => (json!({"template": template, "fails": "parse"}), false),
        Ok(Err(error)) if error.kind == ErrorKind::Limit => {
            (json!({"template": template, "fails": "limit"}), false)
        }
        Ok(Err(_)) => (json!({"template": template, "fails": "run"}), false),
        Ok(Ok(output)) => {
            let stand_in = output
                .notes
                .iter()
                .any(|note| matches!(note.kind, NoteKind::StandIn(_)));
            (
                json!({"template": template, "output": output.text}),
                stand_in,
            )
        }
    }
}

#[test]
fn recorded_answers_are_matched() {
    let data = data();
    for line in include_str!("../../../../testdata/gotemplate/answers.jsonl").lines() {
        let expected: serde_json::Value = serde_json::from_str(line).unwrap();
        assert_eq!(
            answer(expected["template"].as_str().unwrap(), &data).0,
            expected
        );
    }
}

#[test]
#[ignore = "scripts/differential/run.py runs it"]
fn answer_generated_templates() {
    let path = std::env::var("VARSCOPE_TEMPLATES")
        .expect("VARSCOPE_TEMPLATES names a file of JSON strings");
    super::on_full_stack(move || {
        let data = data();
        let mut answers = json!(Options::default().function_names()).to_string() + "\n";
        for line in fs::read_to_string(&path).unwrap().lines() {
            let (mut answer, stand_in) =
                answer(&serde_json::from_str::<String>(line).unwrap(), &data);
            answer["standIn"] = stand_in.into();
            answers += &format!("{answer}\n");
        }
        fs::write(path + ".answers", answers).unwrap();
    });
}
