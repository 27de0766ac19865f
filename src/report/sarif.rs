//! Writes findings as SARIF 2.1.0, for code scanning.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::portable_path;
use crate::finding::{Coverage, Diagnostic, Rule};
use crate::text::Location;
use crate::text::wording::printable;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

/// GitHub's code scanning rejects a file with more results in one run.
const MAX_RESULTS: usize = 25_000;

/// Writes one run, which describes each of `rules` that has a result. `failures` say why some
/// inputs were not checked.
pub fn write<'a>(
    out: &mut dyn Write,
    diagnostics: &[Diagnostic],
    rules: impl Iterator<Item = &'a Rule>,
    failures: &[String],
    coverage: Coverage,
) -> io::Result<()> {
    let selection = Selection::new(diagnostics);
    let found: FxHashSet<&str> = selection.kept.iter().map(|kept| kept.rule()).collect();
    let rules: Vec<&Rule> = rules.filter(|rule| found.contains(rule.id)).collect();

    // The outer object is written as text, so that a fleet's findings are never all in memory as
    // JSON.
    writeln!(
        out,
        r#"{{"$schema": "{SCHEMA}", "version": "2.1.0", "runs": [{{"#
    )?;
    writeln!(out, r#""tool": {},"#, tool(&rules))?;
    let invocation = invocation(failures, &selection);
    writeln!(out, r#""invocations": [{invocation}],"#)?;
    writeln!(out, r#""properties": {},"#, json!({"coverage": coverage}))?;

    write!(out, r#""columnKind": "unicodeCodePoints", "results": ["#)?;
    for (position, diagnostic) in selection.kept.iter().enumerate() {
        let comma = if position == 0 { "" } else { "," };
        write!(out, "{comma}\n  {}", result(diagnostic, &rules))?;
    }
    writeln!(out, "\n]}}]}}")
}

/// The findings that fit in one run, and a count of the others.
struct Selection<'a> {
    kept: Vec<&'a Diagnostic>,
    omitted_by_rule: BTreeMap<&'a str, usize>,
}

impl<'a> Selection<'a> {
    /// Keeps the most severe findings. If all of them fit, their order does not change.
    fn new(diagnostics: &'a [Diagnostic]) -> Selection<'a> {
        let mut kept: Vec<&Diagnostic> = diagnostics.iter().collect();
        let mut omitted_by_rule = BTreeMap::new();
        if kept.len() > MAX_RESULTS {
            kept.sort_by_key(|diagnostic| Reverse(diagnostic.severity()));
            for omitted in kept.split_off(MAX_RESULTS) {
                *omitted_by_rule.entry(omitted.rule()).or_default() += 1;
            }
        }
        Selection {
            kept,
            omitted_by_rule,
        }
    }

    /// Says which findings were left out, if any were.
    fn omission_notice(&self) -> Option<String> {
        if self.omitted_by_rule.is_empty() {
            return None;
        }
        let mut counts = Vec::new();
        for (rule, count) in &self.omitted_by_rule {
            counts.push(format!("{count} of `{rule}`"));
        }
        Some(format!(
            "code scanning accepts {MAX_RESULTS} results, so the least severe findings were left \
             out: {}",
            counts.join(", ")
        ))
    }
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

fn invocation(failures: &[String], selection: &Selection) -> Value {
    let mut notifications = Vec::new();
    for failure in failures {
        notifications.push(json!({"level": "error", "message": message(failure)}));
    }
    if let Some(notice) = selection.omission_notice() {
        notifications.push(json!({"level": "warning", "message": message(&notice)}));
    }
    json!({
        "executionSuccessful": failures.is_empty(),
        "toolExecutionNotifications": notifications,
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
