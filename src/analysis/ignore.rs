//! Applies `# varscope: ignore[rule] reason` comments, and reports those that are broken or hide nothing.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustc_hash::FxHashMap;

use super::input_rules::{ignore_invalid, ignore_unused};
use super::{Levels, all_rules};
use crate::finding::Diagnostic;
use crate::input::Comment;
use crate::text::{Location, wording};

/// A comment on one of these is judged even in a document that was not fully checked, since that is what they report.
const GAP_RULES: [&str; 3] = ["class-missing", "templates-missing", "not-checked"];

pub struct Ignores<'a> {
    /// By file, and by their first line.
    documents: FxHashMap<&'a str, BTreeMap<u32, Commented<'a>>>,
    /// On the comments that are broken.
    pub faults: Vec<Diagnostic>,
}

/// A document that has comments.
#[derive(Default)]
struct Commented<'a> {
    last_line: u32,
    ignores: Vec<Ignore<'a>>,
    /// A part of it was not checked, so nothing shows that a comment in it is stale.
    has_gap: AtomicBool,
}

/// One rule of one comment.
struct Ignore<'a> {
    rule: &'static str,
    location: Location,
    comment: &'a Comment,
    is_used: AtomicBool,
}

impl<'a> Ignores<'a> {
    pub fn new(comments: impl Iterator<Item = &'a Comment>) -> Ignores<'a> {
        let mut all = Ignores {
            documents: FxHashMap::default(),
            faults: Vec::new(),
        };
        for comment in comments {
            let of_file = all.documents.entry(&comment.location.file).or_default();
            let document = of_file.entry(*comment.document.start()).or_default();
            document.last_line = *comment.document.end();
            document.ignores.extend(parse(comment, &mut all.faults));
        }
        all
    }

    /// The finding without its hidden spots, if any is left.
    pub fn apply(&self, mut finding: Diagnostic) -> Option<Diagnostic> {
        if self.documents.is_empty() {
            return Some(finding);
        }
        if let Some(document) = self
            .document_at(&finding.location)
            .filter(|_| finding.detail.is_gap)
        {
            document.has_gap.store(true, Relaxed);
        }
        let rule = finding.detail.rule;
        drop_spots(&mut finding, |spot| self.hides(rule, spot)).then_some(finding)
    }

    fn document_at(&self, spot: &Location) -> Option<&Commented<'a>> {
        let (_, document) = self
            .documents
            .get(&*spot.file)?
            .range(..=spot.line)
            .next_back()?;
        (spot.line <= document.last_line).then_some(document)
    }

    fn hides(&self, rule: &str, spot: &Location) -> bool {
        let mut is_hidden = false;
        for ignore in self
            .document_at(spot)
            .iter()
            .flat_map(|document| &document.ignores)
        {
            if ignore.rule == rule && ignore.comment.subject.contains(&spot.line) {
                ignore.is_used.store(true, Relaxed);
                is_hidden = true;
            }
        }
        is_hidden
    }

    pub fn unused(&self, levels: &Levels) -> impl Iterator<Item = Diagnostic> {
        self.documents
            .values()
            .flat_map(BTreeMap::values)
            .flat_map(move |document| {
                let is_stale = move |ignore: &&Ignore| {
                    let is_judged =
                        GAP_RULES.contains(&ignore.rule) || !document.has_gap.load(Relaxed);
                    is_judged && levels.is_on(ignore.rule) && !ignore.is_used.load(Relaxed)
                };
                document
                    .ignores
                    .iter()
                    .filter(is_stale)
                    .map(|it| ignore_unused::finding(it.location.clone(), it.rule))
            })
    }
}

/// Takes the hidden spots out of a finding, which may have several. Returns whether any is left.
fn drop_spots(finding: &mut Diagnostic, mut is_hidden: impl FnMut(&Location) -> bool) -> bool {
    let hidden: Vec<Location> = finding
        .locations()
        .filter(|spot| is_hidden(spot))
        .cloned()
        .collect();
    if hidden.is_empty() {
        return true;
    }
    let Some(first) = finding
        .locations()
        .find(|spot| !hidden.contains(spot))
        .cloned()
    else {
        return false;
    };
    finding
        .detail_mut()
        .labels
        .retain(|label| label.location != first && !hidden.contains(&label.location));
    finding.location = first;
    true
}

fn parse<'a>(comment: &'a Comment, faults: &mut Vec<Diagnostic>) -> Vec<Ignore<'a>> {
    let text = comment.text.as_str();
    let (verb, rest) = text.split_at(
        text.find(|c: char| !c.is_alphabetic())
            .unwrap_or(text.len()),
    );
    let list = rest.trim_start().strip_prefix('[');
    let Some((names, _reason)) = list
        .and_then(|list| list.split_once(']'))
        .filter(|_| verb == "ignore")
    else {
        // Other text after `varscope:` is prose.
        if list.is_some() || verb == "ignore" || wording::nearest(verb, ["ignore"]).is_some() {
            faults.push(ignore_invalid::malformed(comment.location.clone()));
        }
        return Vec::new();
    };
    let mut ignores = Vec::new();
    let mut column =
        comment.location.column + text.chars().take_while(|c| *c != '[').count() as u32 + 1;
    for written in names.split(',') {
        let (name, start) = (
            written.trim(),
            column + written.chars().take_while(|c| c.is_whitespace()).count() as u32,
        );
        let location = Location {
            column: start,
            end_column: start + name.chars().count() as u32,
            ..comment.location.clone()
        };
        column += written.chars().count() as u32 + 1;
        match all_rules().find(|rule| rule.id == name) {
            Some(rule) => ignores.push(Ignore {
                rule: rule.id,
                location,
                comment,
                is_used: AtomicBool::new(false),
            }),
            None if name.is_empty() => {
                faults.push(ignore_invalid::malformed(comment.location.clone()))
            }
            None => faults.push(ignore_invalid::unknown_rule(location, name)),
        }
    }
    ignores
}
