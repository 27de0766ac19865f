//! Applies `# varscope: ignore[rule] reason` comments, and reports those that are invalid or hide
//! nothing.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustc_hash::FxHashMap;

use super::input_rules::{ignore_invalid, ignore_unused};
use super::levels::{Levels, all_rules};
use crate::finding::Diagnostic;
use crate::input::Comment;
use crate::text::{Location, wording};

/// The rules that report why a document was not fully checked. They always run, so a comment for
/// one of them is known to be unused even in such a document.
const COVERAGE_RULES: [&str; 4] = [
    "class-missing",
    "templates-missing",
    "schema-missing",
    "not-checked",
];

/// The ignore comments of one run. Threads share it, and mark the comments that they use.
pub struct Ignores<'a> {
    /// The documents that have comments, by their file and then by their first line.
    documents: FxHashMap<&'a str, BTreeMap<u32, DocumentIgnores<'a>>>,
    /// The findings on the comments that are invalid.
    pub invalid: Vec<Diagnostic>,
}

#[derive(Default)]
struct DocumentIgnores<'a> {
    last_line: u32,
    ignores: Vec<Ignore<'a>>,
    /// If a part of the document was not checked, a comment that hid nothing may still be needed.
    is_partly_checked: AtomicBool,
}

/// One rule of one comment.
struct Ignore<'a> {
    rule: &'static str,
    /// Where the comment names the rule.
    location: Location,
    comment: &'a Comment,
    is_used: AtomicBool,
}

impl<'a> Ignores<'a> {
    pub fn new(comments: impl Iterator<Item = &'a Comment>) -> Ignores<'a> {
        let mut all = Ignores {
            documents: FxHashMap::default(),
            invalid: Vec::new(),
        };
        for comment in comments {
            let in_file = all.documents.entry(&comment.location.file).or_default();
            let document = in_file.entry(*comment.document.start()).or_default();
            document.last_line = *comment.document.end();
            document.ignores.extend(parse(comment, &mut all.invalid));
        }
        all
    }

    /// Returns a finding without the locations that comments hide, or `None` if they hide all.
    pub fn apply(&self, finding: Diagnostic) -> Option<Diagnostic> {
        if self.documents.is_empty() {
            return Some(finding);
        }
        if finding.detail.is_gap
            && let Some(document) = self.document_at(&finding.location)
        {
            document.is_partly_checked.store(true, Relaxed);
        }

        let rule = finding.detail.rule;
        let locations = finding.locations();
        let hidden = locations.filter(|location| self.hides(rule, location));
        let hidden: Vec<Location> = hidden.cloned().collect();
        without_locations(finding, &hidden)
    }

    fn document_at(&self, location: &Location) -> Option<&DocumentIgnores<'a>> {
        let in_file = self.documents.get(&*location.file)?;
        let (_, document) = in_file.range(..=location.line).next_back()?;
        (location.line <= document.last_line).then_some(document)
    }

    /// Whether a rule is ignored at a location. Every comment that says so is marked as used.
    fn hides(&self, rule: &str, location: &Location) -> bool {
        let Some(document) = self.document_at(location) else {
            return false;
        };
        let mut is_hidden = false;
        for ignore in &document.ignores {
            if ignore.rule == rule && ignore.comment.subject.contains(&location.line) {
                ignore.is_used.store(true, Relaxed);
                is_hidden = true;
            }
        }
        is_hidden
    }

    /// Returns a finding for each rule in a comment that has run and has had nothing to hide.
    pub fn unused(&self, levels: &Levels) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        for document in self.documents.values().flat_map(BTreeMap::values) {
            let is_fully_checked = !document.is_partly_checked.load(Relaxed);
            for ignore in &document.ignores {
                let has_run = levels.is_on(ignore.rule)
                    && (is_fully_checked || COVERAGE_RULES.contains(&ignore.rule));
                if has_run && !ignore.is_used.load(Relaxed) {
                    findings.push(ignore_unused::finding(ignore.location.clone(), ignore.rule));
                }
            }
        }
        findings
    }
}

/// Removes some locations from a finding. The first one that is left becomes its main location.
fn without_locations(mut finding: Diagnostic, hidden: &[Location]) -> Option<Diagnostic> {
    if hidden.is_empty() {
        return Some(finding);
    }
    let is_visible = |location: &&Location| !hidden.contains(location);
    let first = finding.locations().find(is_visible)?.clone();

    let labels = &mut finding.detail_mut().labels;
    labels.retain(|label| label.location != first && !hidden.contains(&label.location));
    finding.location = first;
    Some(finding)
}

/// Returns the rules that a comment ignores, and adds the findings on the comment to `invalid`.
fn parse<'a>(comment: &'a Comment, invalid: &mut Vec<Diagnostic>) -> Vec<Ignore<'a>> {
    let text = comment.text.as_str();
    let after_verb = text.trim_start_matches(char::is_alphabetic);
    let verb = &text[..text.len() - after_verb.len()];
    let after_bracket = after_verb.trim_start().strip_prefix('[');

    if verb == "ignore"
        && let Some(after_bracket) = after_bracket
        && let Some((names, _reason)) = after_bracket.split_once(']')
    {
        let before_names = &text[..text.len() - after_bracket.len()];
        let column = comment.location.column + width(before_names);
        return parse_names(comment, names, column, invalid);
    }

    // Any other text after `varscope:` is prose.
    let is_like_ignore = verb == "ignore" || wording::nearest(verb, ["ignore"]).is_some();
    if is_like_ignore || after_bracket.is_some() {
        invalid.push(ignore_invalid::malformed(comment.location.clone()));
    }
    Vec::new()
}

/// Parses the list between the brackets, which starts at `column`.
fn parse_names<'a>(
    comment: &'a Comment,
    names: &str,
    mut column: u32,
    invalid: &mut Vec<Diagnostic>,
) -> Vec<Ignore<'a>> {
    let mut ignores = Vec::new();
    for padded_name in names.split(',') {
        let name = padded_name.trim();
        let start = column + width(padded_name) - width(padded_name.trim_start());
        let location = Location {
            column: start,
            end_column: start + width(name),
            ..comment.location.clone()
        };
        column += width(padded_name) + 1;

        if let Some(rule) = all_rules().find(|rule| rule.id == name) {
            ignores.push(Ignore {
                rule: rule.id,
                location,
                comment,
                is_used: AtomicBool::new(false),
            });
        } else if name.is_empty() {
            invalid.push(ignore_invalid::malformed(comment.location.clone()));
        } else {
            invalid.push(ignore_invalid::unknown_rule(location, name, all_rules()));
        }
    }
    ignores
}

fn width(text: &str) -> u32 {
    text.chars().count() as u32
}
