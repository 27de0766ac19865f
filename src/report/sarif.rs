//! Writes findings as SARIF 2.1.0, for code scanning.

use std::io::{self, Write};
use std::path::Path;

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::portable_path;
use crate::finding::{Coverage, Diagnostic, Rule};
use crate::text::Location;
use crate::text::wording::printable;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

/// Writes one run. It describes those of `rules` that have a finding. `failures` say why some
/// inputs were not checked.
pub fn write<'a>(
    out: &mut dyn Write,
    diagnostics: &[Diagnostic],
    rules: impl Iterator<Item = &'a Rule>,
    failures: &[String],
    coverage: Coverage,
) -> io::Result<()> {
    let found: FxHashSet<&str> = diagnostics.iter().map(Diagnostic::rule).collect();
    let rules: Vec<&Rule> = rules.filter(|rule| found.contains(rule.id)).collect();

    // The frame is written by hand, so that a fleet's findings are never all in memory as JSON.
    writeln!(
        out,
        r#"{{"$schema": "{SCHEMA}", "version": "2.1.0", "runs": [{{"#
    )?;
    writeln!(out, r#""tool": {},"#, tool(&rules))?;
    writeln!(out, r#""invocations": [{}],"#, invocation(failures))?;
    writeln!(out, r#""properties": {},"#, json!({"coverage": coverage}))?;
    write!(out, r#""columnKind": "unicodeCodePoints", "results": ["#)?;
    for (position, diagnostic) in diagnostics.iter().enumerate() {
        let comma = if position == 0 { "" } else { "," };
        write!(out, "{comma}\n  {}", result(diagnostic, &rules))?;
    }
    writeln!(out, "\n]}}]}}")
}

fn tool(rules: &[&Rule]) -> Value {
    json!({"driver": {
        "name": "varscope",
        "semanticVersion": env!("CARGO_PKG_VERSION"),
        "rules": rules.iter().map(|rule| rule_description(rule)).collect::<Value>(),
    }})
}

fn rule_description(rule: &Rule) -> Value {
    let explanation = format!("{}\n\n{}", rule.summary, rule.explanation.trim());
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.summary},
        "help": {"text": explanation, "markdown": explanation},
    })
}

fn invocation(failures: &[String]) -> Value {
    let notification = |failure: &String| json!({"level": "error", "message": message(failure)});
    json!({
        "executionSuccessful": failures.is_empty(),
        "toolExecutionNotifications": failures.iter().map(notification).collect::<Value>(),
    })
}

fn result(diagnostic: &Diagnostic, rules: &[&Rule]) -> Value {
    let location = &diagnostic.location;
    let text = match diagnostic.help() {
        Some(help) => format!("{}; {help}", diagnostic.message()),
        None => diagnostic.message().to_owned(),
    };
    let related = diagnostic.labels().iter().zip(1..).map(|(label, id)| {
        json!({
            "id": id,
            "message": message(label.message()),
            "physicalLocation": physical_location(&label.location),
        })
    });
    // SARIF uses -1 for a rule that the run does not describe.
    let rule_index = rules.iter().position(|rule| rule.id == diagnostic.rule());

    let mut result = json!({
        "ruleId": diagnostic.rule(),
        "ruleIndex": rule_index.map_or(-1, |index| index as i64),
        "level": diagnostic.severity(),
        "message": message(&text),
        "locations": [{"physicalLocation": physical_location(location)}],
        // A consumer compares the latest version that both of two runs have.
        "partialFingerprints": {
            "varscope/v1": diagnostic.fingerprint_v1(),
            "varscope/v2": diagnostic.fingerprint(),
        },
        "relatedLocations": related.collect::<Value>(),
    });
    if let Some(replacement) = &diagnostic.detail.replacement
        && location.line == location.end_line
    {
        result["fixes"] = json!([fix(location, replacement)]);
    }
    result
}

fn fix(location: &Location, replacement: &str) -> Value {
    json!({"artifactChanges": [{
        "artifactLocation": {"uri": uri(&location.file)},
        "replacements": [{
            "deletedRegion": region(location),
            "insertedContent": {"text": replacement},
        }],
    }]})
}

fn physical_location(location: &Location) -> Value {
    json!({"artifactLocation": {"uri": uri(&location.file)}, "region": region(location)})
}

fn region(location: &Location) -> Value {
    json!({
        "startLine": location.line,
        "startColumn": location.column,
        "endLine": location.end_line,
        "endColumn": location.end_column,
    })
}

/// In SARIF, even plain text has placeholders such as `{0}` and links such as `[text](target)`.
fn message(text: &str) -> Value {
    let mut text = printable(text).replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text
            .replace('\\', r"\\")
            .replace('[', r"\[")
            .replace(']', r"\]");
    }
    json!({"text": text})
}

/// A relative path stays relative, so that the consumer resolves it against its checkout.
fn uri(file: &str) -> String {
    let is_absolute = Path::new(file).is_absolute();
    let mut uri = String::from(if is_absolute { "file:///" } else { "" });
    for byte in portable_path(Path::new(file))
        .trim_start_matches('/')
        .bytes()
    {
        // In a relative path a colon would end a scheme. In an absolute one it follows a drive.
        let is_allowed_colon = is_absolute && byte == b':';
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) || is_allowed_colon {
            uri.push(byte.into());
        } else {
            uri += &format!("%{byte:02X}");
        }
    }
    uri
}
