//! Prints findings as JSON, with one finding on each line. `schemas/check.json` describes it.

use std::io::{self, Write};

use rayon::prelude::{ParallelIterator, ParallelSlice};
use serde::Serialize;

use crate::finding::{Coverage, Diagnostic, Label, Severity};

/// How many findings one thread encodes at a time.
const CHUNK_SIZE: usize = 512;
/// How many findings are encoded before they are written. This bounds the memory.
const BATCH_SIZE: usize = 16 * CHUNK_SIZE;
/// The usual size of an encoded finding, for reserving space.
const TYPICAL_FINDING_BYTES: usize = 320;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct JsonFinding<'a> {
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
    #[serde(skip_serializing_if = "<[Label]>::is_empty")]
    labels: &'a [Label],
    /// How many of the given Clusters are affected by a finding on their class.
    #[serde(skip_serializing_if = "is_zero")]
    clusters: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<&'a str>,
}

impl JsonFinding<'_> {
    fn new(diagnostic: &Diagnostic) -> JsonFinding<'_> {
        let Diagnostic { location, detail } = diagnostic;
        JsonFinding {
            rule: detail.rule,
            severity: detail.severity,
            message: &detail.message,
            file: &location.file,
            line: location.line,
            column: location.column,
            end_line: location.end_line,
            end_column: location.end_column,
            help: detail.help.as_deref(),
            labels: &detail.labels,
            clusters: detail.affected,
            witness: detail.witness.as_deref(),
        }
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

pub fn write(
    out: &mut dyn Write,
    diagnostics: &[Diagnostic],
    coverage: Coverage,
) -> io::Result<()> {
    out.write_all(b"{\"diagnostics\": [")?;

    let mut separator = "";
    for batch in diagnostics.chunks(BATCH_SIZE) {
        let chunks: io::Result<Vec<Vec<u8>>> = batch.par_chunks(CHUNK_SIZE).map(encode).collect();
        for chunk in chunks? {
            out.write_all(separator.as_bytes())?;
            out.write_all(&chunk)?;
            separator = ",";
        }
    }
    if !diagnostics.is_empty() {
        writeln!(out)?;
    }

    let coverage = serde_json::to_string(&coverage)?;
    writeln!(out, "], \"coverage\": {coverage}}}")
}

/// Encodes findings with commas between them, each on a new line.
fn encode(diagnostics: &[Diagnostic]) -> io::Result<Vec<u8>> {
    let mut json = Vec::with_capacity(TYPICAL_FINDING_BYTES * diagnostics.len());
    for diagnostic in diagnostics {
        if !json.is_empty() {
            json.push(b',');
        }
        json.extend_from_slice(b"\n  ");
        serde_json::to_writer(&mut json, &JsonFinding::new(diagnostic))?;
    }
    Ok(json)
}
