//! Findings as SARIF 2.1.0, for code scanning.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::Path;

use serde_json::{Value, json};

use super::portable_path;
use crate::finding::{Coverage, Diagnostic, Rule};
use crate::text::Location;
use crate::text::wording::printable;

/// Describes those of `rules` that have a finding. `failures` say why some inputs were not checked.
pub fn write<'a>(
    out: &mut dyn Write,
    diagnostics: &[Diagnostic],
    rules: impl Iterator<Item = &'a Rule>,
    failures: &[String],
    coverage: Coverage,
) -> io::Result<()> {
    let found: rustc_hash::FxHashSet<&str> = diagnostics.iter().map(Diagnostic::rule).collect();
    let rules: Vec<&Rule> = rules.filter(|rule| found.contains(rule.id)).collect();
    let tool = json!({"driver": {
        "name": "varscope",
        "semanticVersion": env!("CARGO_PKG_VERSION"),
        "rules": rules.iter().map(|rule| description(rule)).collect::<Value>(),
    }});
    let notifications: Value = failures
        .iter()
        .map(|it| json!({"level": "error", "message": message(it)}))
        .collect();
    let invocation = json!({"executionSuccessful": failures.is_empty(), "toolExecutionNotifications": notifications});
    writeln!(
        out,
        r#"{{"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [{{"#
    )?;
    writeln!(out, r#""tool": {tool},"#)?;
    writeln!(out, r#""invocations": [{invocation}],"#)?;
    writeln!(out, r#""properties": {},"#, json!({"coverage": coverage}))?;
    write!(out, r#""columnKind": "unicodeCodePoints", "results": ["#)?;
    // One at a time, so that the findings of a fleet are never all in memory as JSON.
    for (position, diagnostic) in diagnostics.iter().enumerate() {
        write!(
            out,
            "{}\n  {}",
            if position == 0 { "" } else { "," },
            result(diagnostic, &rules)
        )?;
    }
    writeln!(out, "\n]}}]}}")
}

fn description(rule: &Rule) -> Value {
    let explanation = format!("{}\n\n{}", rule.summary, rule.explanation.trim());
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.summary},
        "help": {"text": explanation, "markdown": explanation},
    })
}

fn result(diagnostic: &Diagnostic, rules: &[&Rule]) -> Value {
    let at = &diagnostic.location;
    let text = match diagnostic.help() {
        Some(help) => format!("{}; {help}", diagnostic.message()),
        None => diagnostic.message().to_owned(),
    };
    let related = diagnostic.detail.labels.iter().zip(1..).map(|(label, id)| {
        json!({"id": id, "message": message(&label.message), "physicalLocation": physical(&label.location)})
    });
    let mut result = json!({
        "ruleId": diagnostic.rule(),
        "ruleIndex": rules.iter().position(|rule| rule.id == diagnostic.rule()).map_or(-1, |index| index as i64),
        "level": diagnostic.severity(),
        "message": message(&text),
        "locations": [{"physicalLocation": physical(at)}],
        "partialFingerprints": {"varscope/v1": diagnostic.fingerprint()},
        "relatedLocations": related.collect::<Value>(),
    });
    if let Some(text) = diagnostic
        .detail
        .replacement
        .as_ref()
        .filter(|_| at.line == at.end_line)
    {
        result["fixes"] = json!([{"artifactChanges": [{
            "artifactLocation": {"uri": uri(&at.file)},
            "replacements": [{"deletedRegion": region(at), "insertedContent": {"text": text}}],
        }]}]);
    }
    result
}

fn physical(at: &Location) -> Value {
    json!({"artifactLocation": {"uri": uri(&at.file)}, "region": region(at)})
}

fn region(at: &Location) -> Value {
    json!({"startLine": at.line, "startColumn": at.column, "endLine": at.end_line, "endColumn": at.end_column})
}

/// In SARIF, even plain text has placeholders such as `{0}` and links such as `[text](target)`.
fn message(text: &str) -> Value {
    let text = printable(text).replace('{', "{{").replace('}', "}}");
    let could_link = text.contains("](");
    json!({"text": if could_link { text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]") } else { text }})
}

fn uri(file: &str) -> String {
    let (path, is_absolute) = (
        portable_path(Path::new(file)),
        Path::new(file).is_absolute(),
    );
    let mut uri = String::from(if is_absolute { "file:///" } else { "" });
    for byte in path.trim_start_matches('/').bytes() {
        match byte.is_ascii_alphanumeric()
            || b"/-._~".contains(&byte)
            || (is_absolute && byte == b':')
        {
            true => uri.push(byte.into()),
            false => _ = write!(uri, "%{byte:02X}"),
        }
    }
    uri
}
