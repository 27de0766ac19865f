//! Finds the actions in a chart that were meant for Cluster API, but that Helm runs first.
//!
//! Both use Go templates. To Helm, a variable of the class is a field that its data lacks, so it
//! prints nothing, usually without an error.

use std::collections::HashSet;
use std::ops::Range;

use super::helm_actions::{self, Action};
use super::part::{Part, Role};
use crate::input::split::{self, Chunk};
use crate::text::{Location, Source, Span};

/// The variable that Cluster API defines for every class.
const BUILTIN: &str = "builtin";

/// A read of a class's variable that Helm evaluates.
pub struct UnescapedRead {
    pub location: Location,
    pub variable: String,
}

/// What `.` is within a block of a template.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Dot {
    /// Helm's own data, with `.Values` and `.Release`.
    Root,
    Unknown,
}

/// Returns the first unescaped read of each variable in each template among `parts`.
pub fn unescaped_reads(parts: &[Part]) -> Vec<UnescapedRead> {
    let mut templates = Vec::new();
    for part in parts {
        if part.role == Role::Template {
            let text = part.file.read_text().unwrap_or_default();
            templates.push(Source::new(part.file.name.clone(), 1, text));
        }
    }
    if templates
        .iter()
        .all(|source| class_ranges(source).is_empty())
    {
        return Vec::new();
    }

    let variables = possible_variables(&templates);
    let reads = templates.iter().map(|source| reads_in(source, &variables));
    reads.flatten().collect()
}

/// The names that the chart may declare as variables, unless it also adds them to Helm's data.
fn possible_variables(templates: &[Source]) -> HashSet<String> {
    let mut names = HashSet::from([BUILTIN.to_owned()]);
    for source in templates {
        for chunk in split::chunks(source.text.as_bytes(), 1) {
            let words = chunk.words_after("name:");
            // Helm's own objects start with a capital letter.
            let lower_case = words.filter(|word| word.starts_with(char::is_lowercase));
            names.extend(lower_case.map(str::to_owned));
        }
    }

    for source in templates {
        for action in helm_actions::actions(&source.text) {
            for call in ["set .", "set $"] {
                if let Some(key) = action.string_after(call) {
                    names.remove(key);
                }
            }
        }
    }
    names
}

/// The ranges of the documents that are ClusterClasses.
fn class_ranges(source: &Source) -> Vec<Range<usize>> {
    let is_class = |chunk: &Chunk| chunk.sniff("kind") == Some("ClusterClass");
    let mut ranges = Vec::new();
    let mut start = 0;
    for chunk in split::chunks(source.text.as_bytes(), 1) {
        let end = start + chunk.bytes.len();
        if is_class(&chunk) {
            ranges.push(start..end);
        }
        start = end;
    }
    ranges
}

fn reads_in(source: &Source, variables: &HashSet<String>) -> Vec<UnescapedRead> {
    let classes = class_ranges(source);
    let mut reads = Vec::new();
    let mut reported = HashSet::new();
    let mut blocks = Vec::new();

    for action in helm_actions::actions(&source.text) {
        let dot = blocks.last().copied().unwrap_or(Dot::Root);
        let earlier_classes = classes.partition_point(|class| class.start <= action.range.start);
        let class = classes[..earlier_classes].last();
        let is_in_class = class.is_some_and(|class| class.contains(&action.range.start));

        for field in fields_of_dot(action.code) {
            // Where `.` is unknown it may well have the field, but hardly one named `builtin`.
            let is_certain = (is_in_class && dot == Dot::Root) || field == BUILTIN;
            if is_certain && variables.contains(field) && reported.insert(field) {
                reads.push(UnescapedRead {
                    location: source.locate(Span::new(action.range.start, action.range.end)),
                    variable: field.to_owned(),
                });
            }
        }
        follow_blocks(&action, dot, &mut blocks);
    }
    reads
}

/// Updates the stack of open blocks for an action at which `.` is `dot`.
fn follow_blocks(action: &Action, dot: Dot, blocks: &mut Vec<Dot>) {
    match action.keyword() {
        "if" => blocks.push(dot),
        "end" => {
            blocks.pop();
        }
        "else" if action.code.starts_with("else with") => {
            blocks.pop();
            blocks.push(Dot::Unknown);
        }
        _ if action.opens_block() => blocks.push(Dot::Unknown),
        _ => {}
    }
}

/// The first field of each operand that starts at `.`: `size` for `.size.cores`.
fn fields_of_dot(code: &str) -> impl Iterator<Item = &str> {
    helm_actions::offsets_outside_strings(code).filter_map(|offset| {
        let (before, rest) = code.split_at(offset);
        let after_dot = rest.strip_prefix('.')?;
        if !before.is_empty() && !before.ends_with([' ', '\t', '\n', '(', '=']) {
            return None;
        }
        let is_name = |character: char| character.is_alphanumeric() || character == '_';
        after_dot.split(|character| !is_name(character)).next()
    })
}
