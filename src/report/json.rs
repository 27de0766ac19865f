//! Findings as JSON, one on each line. `schemas/check.json` describes it.

use std::io::{self, Write};

use serde::Serialize;

use crate::diagnostic::{Diagnostic, Location, Severity};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding<'a> {
    rule: &'a str,
    severity: Severity,
    message: &'a str,
    file: &'a str,
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    labels: Vec<Label<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    clusters: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<&'a str>,
}

#[derive(Serialize)]
struct Label<'a> {
    message: &'a str,
    file: &'a str,
    line: u32,
    column: u32,
}

impl<'a> From<&'a Diagnostic> for Finding<'a> {
    fn from(Diagnostic { location, detail }: &'a Diagnostic) -> Finding<'a> {
        let labels = detail.labels.iter().map(|label| {
            let Location { file, line, column, .. } = &label.location;
            Label { message: &label.message, file, line: *line, column: *column }
        });
        Finding {
            rule: detail.rule,
            severity: detail.severity,
            message: &detail.message,
            file: &location.file,
            line: location.line,
            column: location.column,
            end_line: location.end_line,
            end_column: location.end_column,
            help: detail.help.as_deref(),
            labels: labels.collect(),
            clusters: Some(detail.affected).filter(|count| *count > 0),
            witness: detail.witness.as_deref(),
        }
    }
}

pub fn write(out: &mut dyn Write, diagnostics: &[Diagnostic]) -> io::Result<()> {
    let mut line = Vec::new();
    out.write_all(b"{\"diagnostics\": [")?;
    for (position, diagnostic) in diagnostics.iter().enumerate() {
        line.clear();
        line.extend_from_slice(if position == 0 { b"\n  " } else { b",\n  " });
        serde_json::to_writer(&mut line, &Finding::from(diagnostic))?;
        out.write_all(&line)?;
    }
    out.write_all(if diagnostics.is_empty() { b"]}\n" } else { b"\n]}\n" })
}
