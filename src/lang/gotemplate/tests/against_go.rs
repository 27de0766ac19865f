//! Compares our results with answers recorded from Go, and runs our side of `scripts/differential`.

use std::{env, fs};

use pretty_assertions::assert_eq;
use serde_json::{Value as Json, json};

use super::on_full_stack;
use crate::lang::gotemplate::{ErrorKind, NoteKind, Options, parse};
use crate::value::Value;

const DATA: &str = include_str!("../../../../testdata/gotemplate/data.json");
const RECORDED_ANSWERS: &str = include_str!("../../../../testdata/gotemplate/answers.jsonl");

/// Our result for one template.
struct Answer {
    /// The result in the form that the Go program prints.
    json: Json,
    /// Whether a stand-in may have affected the output, so that Go's is allowed to differ.
    used_stand_in: bool,
}

fn answer(template: &str, data: &Value) -> Answer {
    let failure = |stage: &str| Answer {
        json: json!({"template": template, "fails": stage}),
        used_stand_in: false,
    };

    let Ok(parsed) = parse(template, &Options::default()) else {
        return failure("parse");
    };
    let output = match parsed.execute(data) {
        Ok(output) => output,
        Err(error) if error.kind == ErrorKind::Limit => return failure("limit"),
        Err(_) => return failure("run"),
    };

    Answer {
        json: json!({"template": template, "output": output.text}),
        used_stand_in: output
            .notes
            .iter()
            .any(|note| matches!(note.kind, NoteKind::StandIn(_))),
    }
}

#[test]
fn results_match_the_answers_recorded_from_go() {
    let data = serde_json::from_str(DATA).unwrap();

    for line in RECORDED_ANSWERS.lines() {
        let expected: Json = serde_json::from_str(line).unwrap();
        let template = expected["template"].as_str().unwrap();
        assert_eq!(answer(template, &data).json, expected);
    }
}

/// Writes the names of all functions, and then one answer for each template in a file.
#[test]
#[ignore = "scripts/differential/run.py runs it"]
fn answer_generated_templates() {
    let path =
        env::var("VARSCOPE_TEMPLATES").expect("VARSCOPE_TEMPLATES names a file of JSON strings");

    on_full_stack(move || {
        let data = serde_json::from_str(DATA).unwrap();
        let mut lines = format!("{}\n", json!(Options::default().function_names()));

        for line in fs::read_to_string(&path).unwrap().lines() {
            let template: String = serde_json::from_str(line).unwrap();
            let mut answer = answer(&template, &data);
            answer.json["standIn"] = answer.used_stand_in.into();
            lines += &format!("{}\n", answer.json);
        }
        fs::write(path + ".answers", lines).unwrap();
    });
}
