//! Findings as JSON, one on each line. `schemas/check.json` describes it.

use std::collections::hash_map::Entry;
use std::io::{self, Write};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::finding::{Coverage, Detail, Diagnostic, Label, Severity};

/// The fields that come before a finding's position.
#[derive(Serialize)]
struct Head<'a> {
    rule: &'a str,
    severity: Severity,
    message: &'a str,
}

/// Those that come after it.
#[derive(Serialize)]
struct Tail<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'a str>,
    #[serde(skip_serializing_if = "<[Label]>::is_empty")]
    labels: &'a [Label],
    #[serde(skip_serializing_if = "Option::is_none")]
    clusters: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<&'a str>,
}

/// The text on each side of a finding's position.
fn sides(detail: &Detail) -> io::Result<[Vec<u8>; 2]> {
    let mut head = serde_json::to_vec(&Head {
        rule: detail.rule,
        severity: detail.severity,
        message: &detail.message,
    })?;
    head.pop();
    let mut tail = serde_json::to_vec(&Tail {
        help: detail.help.as_deref(),
        labels: &detail.labels,
        clusters: Some(detail.affected).filter(|count| *count > 0),
        witness: detail.witness.as_deref(),
    })?;
    let is_empty = tail == b"{}";
    tail.splice(..1, (!is_empty).then_some(b','));
    Ok([head, tail])
}

pub fn write(
    out: &mut dyn Write,
    diagnostics: &[Diagnostic],
    coverage: Coverage,
) -> io::Result<()> {
    const PIECE: usize = 512;
    out.write_all(b"{\"diagnostics\": [")?;
    // The first finding has no comma before it.
    let mut skipped = 1;
    for batch in diagnostics.chunks(16 * PIECE) {
        for text in batch
            .par_chunks(PIECE)
            .map(encoded)
            .collect::<io::Result<Vec<_>>>()?
        {
            out.write_all(&text[std::mem::take(&mut skipped)..])?;
        }
    }
    let end = if diagnostics.is_empty() { "]" } else { "\n]" };
    writeln!(
        out,
        "{end}, \"coverage\": {}}}",
        serde_json::to_string(&coverage)?
    )
}

/// Each finding after a comma. A fleet repeats its files' names and its findings' words, so each is encoded once.
fn encoded(diagnostics: &[Diagnostic]) -> io::Result<Vec<u8>> {
    let mut shared: FxHashMap<*const Detail, [Vec<u8>; 2]> = FxHashMap::default();
    let (mut text, mut file) = (Vec::with_capacity(320 * diagnostics.len()), Vec::new());
    for (position, Diagnostic { location, detail }) in diagnostics.iter().enumerate() {
        if position == 0 || diagnostics[position - 1].location.file != location.file {
            file = serde_json::to_vec(&location.file)?;
        }
        let [head, tail] = match shared.entry(Arc::as_ptr(detail)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(sides(detail)?),
        };
        text.extend_from_slice(b",\n  ");
        text.extend_from_slice(head);
        text.extend_from_slice(b",\"file\":");
        text.extend_from_slice(&file);
        let numbers = [
            location.line,
            location.column,
            location.end_line,
            location.end_column,
        ];
        for (key, number) in [
            ",\"line\":",
            ",\"column\":",
            ",\"endLine\":",
            ",\"endColumn\":",
        ]
        .iter()
        .zip(numbers)
        {
            text.extend_from_slice(key.as_bytes());
            serde_json::to_writer(&mut text, &number)?;
        }
        text.extend_from_slice(tail);
    }
    Ok(text)
}
