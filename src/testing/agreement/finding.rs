//! The parts of a finding on which all commands must agree.

use serde_json::Value as Json;

use crate::finding::Diagnostic;

/// What `check` adds to a message before the number of repeats that it has merged.
const MERGED: &str = " (and at ";

/// A finding, whichever command reported it. Lines and columns count characters from 1.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    pub line: usize,
    pub column: usize,
    pub severity: String,
    pub rule: String,
    pub message: String,
    pub help: Option<String>,
    /// The messages of its labels.
    pub labels: Vec<String>,
}

impl Finding {
    /// Reads an entry of the `diagnostics` that `check --format json` prints.
    pub fn from_json(json: &Json) -> Finding {
        Finding {
            line: json["line"].as_u64().unwrap() as usize,
            column: json["column"].as_u64().unwrap() as usize,
            severity: string(&json["severity"]),
            rule: string(&json["rule"]),
            message: string(&json["message"]),
            help: json["help"].as_str().map(str::to_owned),
            labels: messages(&json["labels"]),
        }
    }

    pub fn from_diagnostic(diagnostic: &Diagnostic) -> Finding {
        let labels = diagnostic.labels().iter();
        Finding {
            line: diagnostic.line(),
            column: diagnostic.column(),
            severity: diagnostic.severity().to_string(),
            rule: diagnostic.rule().to_owned(),
            message: diagnostic.message().to_owned(),
            help: diagnostic.help().map(str::to_owned),
            labels: labels.map(|label| label.message().to_owned()).collect(),
        }
    }

    /// Reads a diagnostic that the language server published for a file with this text.
    pub fn from_editor(json: &Json, text: &str) -> Finding {
        // The editor counts from 0, in UTF-16 units.
        let start = &json["range"]["start"];
        let line_index = start["line"].as_u64().unwrap() as usize;
        let line = text.lines().nth(line_index).unwrap_or_default();
        let units_before = start["character"].as_u64().unwrap() as usize;
        let before = char::decode_utf16(line.encode_utf16().take(units_before));

        let severity = match json["severity"].as_u64().unwrap() {
            1 => "error",
            2 => "warning",
            _ => "note",
        };
        // The help is the second line of the message.
        let mut lines = json["message"].as_str().unwrap().splitn(2, '\n');
        Finding {
            line: line_index + 1,
            column: before.count() + 1,
            severity: severity.to_owned(),
            rule: string(&json["code"]),
            message: lines.next().unwrap().to_owned(),
            help: lines.next().map(str::to_owned),
            labels: messages(&json["relatedInformation"]),
        }
    }

    /// Returns how many other findings `check` has merged into this one.
    pub fn merged_repeats(&self) -> usize {
        let Some((_, rest)) = self.message.rsplit_once(MERGED) else {
            return 0;
        };
        rest.split(' ').next().unwrap().parse().unwrap()
    }

    /// Whether this is `original`, or `original` with its repeats merged into it.
    pub fn stands_for(&self, original: &Finding) -> bool {
        let Some((message, _)) = self.message.rsplit_once(MERGED) else {
            return self == original;
        };
        let mut unmerged = self.clone();
        unmerged.message = message.to_owned();
        // Each repeat adds a label.
        unmerged.labels.truncate(original.labels.len());
        unmerged == *original
    }

    /// Returns its first line in the text format.
    pub fn headline(&self) -> String {
        format!("{}[{}]: {}", self.severity, self.rule, self.message)
    }

    /// Whether a notice of `diff --format json` is about this finding.
    pub fn is_told_by(&self, notice: &Json) -> bool {
        notice["line"] == self.line && string(&notice["message"]).contains(&self.message)
    }
}

fn string(json: &Json) -> String {
    json.as_str().unwrap().to_owned()
}

/// Returns the `message` of each item of a list that may be absent.
fn messages(list: &Json) -> Vec<String> {
    let items = list.as_array().into_iter().flatten();
    items.map(|item| string(&item["message"])).collect()
}
