//! Finds the line that an author must change for a spot in the output of a build.
//!
//! Helm keeps the lines of a template, so they are aligned. kustomize writes everything anew, so a field is known by its
//! value and by the keys that lead to it.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::input::files::{self, File};
use crate::input::split;
use crate::text::{Location, Source, Span};
use crate::value::{Pointer, Text, Value};
use crate::yaml::{self, Content, Node};

pub struct Landmarks {
    build: Arc<str>,
    /// For what no part has.
    head: Location,
    parts: Vec<File>,
    is_chart: bool,
    /// By their last key. They are read when the first finding needs them.
    fields: OnceLock<FxHashMap<Text, Vec<Mark>>>,
    templates: OnceLock<Vec<Source>>,
}

/// A key and its value in one of the parts.
struct Mark {
    source: Arc<Source>,
    /// For a patch that is written within a kustomization: the scalar that holds it.
    holder: Option<Node>,
    /// The kind and the name of its object, as far as the part says.
    object: [Option<Text>; 2],
    trail: Trail,
    key: Span,
    value: Node,
}

/// Keys, and for an item of a list its name if it has one.
type Trail = Vec<Text>;

fn item_step(item: &Node) -> Text {
    format!(
        "[{}]",
        ["name", "class", "path"]
            .iter()
            .find_map(|key| item.str_at(&[key]))
            .unwrap_or_default()
    )
    .into()
}

impl Landmarks {
    pub(super) fn new(
        build: Arc<str>,
        head: Location,
        parts: Vec<File>,
        is_chart: bool,
    ) -> Landmarks {
        Landmarks {
            build,
            head,
            parts,
            is_chart,
            fields: OnceLock::new(),
            templates: OnceLock::new(),
        }
    }

    /// `text` is that of one document of the output, and `root` what it holds.
    pub fn locate(&self, text: &str, root: Option<&Node>, span: Span) -> Location {
        let found = if self.is_chart {
            self.in_template(text, span)
        } else {
            root.and_then(|root| self.in_part(text, root, span))
        };
        Location {
            build: Some(self.build.clone()),
            ..found.unwrap_or_else(|| self.head.clone())
        }
    }

    fn in_template(&self, text: &str, span: Span) -> Option<Location> {
        let origin = text
            .lines()
            .take(3)
            .find_map(|line| line.strip_prefix("# Source: "))?
            .split_once('/')?
            .1;
        let read = |part: &File| {
            Source::new(
                part.name.clone(),
                1,
                files::read_text(part.path()).unwrap_or_default(),
            )
        };
        let templates = self
            .templates
            .get_or_init(|| self.parts.iter().map(read).collect());
        let source = templates
            .iter()
            .filter(|it| it.file.ends_with(origin))
            .min_by_key(|it| it.file.len())?;
        Some(source.locate(aligned((text, span), (&source.text, 0..source.text.len()))))
    }

    fn in_part(&self, text: &str, root: &Node, span: Span) -> Option<Location> {
        let fields = self.fields.get_or_init(|| {
            let mut fields: FxHashMap<Text, Vec<Mark>> = FxHashMap::default();
            for mark in self.parts.iter().flat_map(marks_of) {
                fields
                    .entry(mark.trail.last().cloned().unwrap_or_default())
                    .or_default()
                    .push(mark);
            }
            fields
        });
        let (mut trail, mut path, mut is_key) = (Trail::new(), vec![root], false);
        while let Some(node) = path.last().filter(|_| !is_key) {
            let entry = node
                .entries()
                .iter()
                .find(|it| it.key_span.contains(span) || it.value.span.contains(span));
            let item = node.items().iter().find(|item| item.span.contains(span));
            let Some((step, next)) = entry
                .map(|it| (it.key.clone(), &it.value))
                .or(item.map(|it| (item_step(it), it)))
            else {
                break;
            };
            is_key = entry.is_some_and(|it| it.key_span.contains(span));
            trail.push(step);
            path.push(next);
        }
        let object = [root.str_at(&["kind"]), root.str_at(&["metadata", "name"])];
        // What no part has, such as a name with a prefix, stands at the nearest field around it.
        (1..=trail.len()).rev().find_map(|depth| {
            let (own, value) = (&trail[..depth], path[depth].to_value());
            let fit = |mark: &&Mark| {
                let is_alike =
                    |(a, b): &(&Text, &Text)| a == b || (a.starts_with('[') && *b == "[]");
                let shared = own
                    .iter()
                    .rev()
                    .zip(mark.trail.iter().rev())
                    .take_while(is_alike)
                    .count();
                let named = own
                    .iter()
                    .rev()
                    .zip(mark.trail.iter().rev())
                    .take(shared)
                    .filter(|(a, b)| a == b)
                    .count();
                let [kind, name] = [0, 1].map(|at| mark.object[at].as_deref().zip(object[at]));
                let is_same_name = name.is_some_and(|(theirs, own)| own.contains(theirs));
                let is_whole = shared == mark.trail.len().min(own.len());
                (
                    kind.is_none_or(|(a, b)| a == b),
                    is_whole,
                    mark.value.to_value() == value,
                    is_same_name || name.is_none(),
                    named,
                )
            };
            // Of equal fits this is the last, and so the one in the outermost overlay.
            let mark = fields
                .get(own.last()?)?
                .iter()
                .max_by_key(fit)
                .filter(|mark| matches!(fit(mark), (true, true, ..) | (true, _, true, ..)))?;
            let is_whole_value = depth == trail.len() && !is_key && mark.value.scalar().is_some();
            let mut found = if is_whole_value {
                mark.value.span
            } else {
                mark.key
            };
            if is_whole_value && span != path[depth].span && mark.holder.is_none() {
                let (around, inner) = (path[depth].span, mark.value.span.range());
                let relative = Span {
                    start: span.start - around.start,
                    end: span.end - around.start,
                };
                found = aligned(
                    (&text[around.range()], relative),
                    (&mark.source.text, inner),
                );
            }
            Some(mark.holder.as_ref().map_or_else(
                || mark.source.locate(found),
                |holder| mark.source.locate_within(holder, found),
            ))
        })
    }
}

/// The span within a range of `original` that a span of `text` has come from.
fn aligned((text, span): (&str, Span), (original, range): (&str, std::ops::Range<usize>)) -> Span {
    let lines = |text: &'_ str| {
        text.split_inclusive('\n')
            .map(|line| line.trim().to_owned())
            .collect::<Vec<_>>()
    };
    let Some((within, before)) = original
        .get(range.clone())
        .zip(text.get(..span.start as usize))
    else {
        return Span::default();
    };
    let (own, theirs, number) = (lines(text), lines(within), before.matches('\n').count());
    let line = own.get(number).map_or("", String::as_str);
    let words = text
        .get(span.range())
        .and_then(|it| it.lines().next())
        .unwrap_or_default()
        .trim();
    let steps = similar::capture_diff_slices(similar::Algorithm::Patience, &own, &theirs);
    let Some((tag, from, to)) = steps
        .iter()
        .map(|it| it.as_tag_tuple())
        .find(|(_, from, _)| from.contains(&number))
    else {
        return Span::new(range.start, range.start);
    };
    let usual = (to.start + number - from.start).min(to.end.max(1) - 1);
    let key = line.split_inclusive(':').next().unwrap_or_default();
    let among = |test: &dyn Fn(&str) -> bool| {
        to.clone()
            .filter(|&at| test(&theirs[at]))
            .min_by_key(|at| at.abs_diff(usual))
    };
    let chosen = match tag {
        similar::DiffTag::Equal => usual,
        // A loop gives its lines again, and only their first run is aligned.
        _ => among(&|it| it.contains(words) && it.starts_with(key))
            .or_else(|| theirs.iter().position(|it| it == line))
            .or_else(|| among(&|it| it.contains(words)))
            .or_else(|| among(&|it| it.starts_with(key)))
            .unwrap_or(usual),
    };
    let start = range.start
        + within
            .split_inclusive('\n')
            .take(chosen)
            .map(str::len)
            .sum::<usize>();
    let written = original[start..range.end]
        .lines()
        .next()
        .unwrap_or_default();
    let (indent, repeats) = (
        written.len() - written.trim_start().len(),
        before
            .rsplit('\n')
            .next()
            .unwrap_or_default()
            .matches(words)
            .count(),
    );
    match written
        .match_indices(words)
        .nth(repeats)
        .filter(|_| !words.is_empty())
    {
        Some((at, _)) => Span::new(start + at, start + at + words.len()),
        None => Span::new(start + indent, start + written.len()),
    }
}

fn marks_of(part: &File) -> Vec<Mark> {
    let (text, mut marks) = (
        files::read_text(part.path()).unwrap_or_default(),
        Vec::new(),
    );
    for chunk in split::chunks(text.as_bytes(), 1) {
        let source = Arc::new(chunk.source(&part.name));
        let Ok(parsed) = yaml::parse_document(&source.text) else {
            continue;
        };
        add_document(&source, None, &parsed.root, &mut marks);
        let patches = ["patches", "patchesJson6902", "patchesStrategicMerge"]
            .iter()
            .flat_map(|key| parsed.root.items_at(&[key]));
        for holder in patches
            .map(|entry| entry.get("patch").unwrap_or(entry))
            .filter(|_| super::is_head(part.path()))
        {
            if let Some(Ok(inner)) = holder.as_str().map(yaml::parse) {
                add_document(&source, Some(holder), &inner.root, &mut marks);
            }
        }
    }
    marks
}

/// An object, a part of one, or a list of JSON patches.
fn add_document(source: &Arc<Source>, holder: Option<&Node>, root: &Node, marks: &mut Vec<Mark>) {
    let object = [root.str_at(&["kind"]), root.str_at(&["metadata", "name"])]
        .map(|text| text.map(Text::from));
    let mut add = |trail: &Trail, key: Span, value: &Node| {
        marks.push(Mark {
            source: source.clone(),
            holder: holder.cloned(),
            object: object.clone(),
            trail: trail.clone(),
            key,
            value: value.clone(),
        });
    };
    if !root.is_list() {
        return walk(root, &mut Trail::new(), &mut add);
    }
    for (path, value) in root
        .items()
        .iter()
        .filter_map(|operation| operation.get("path").zip(operation.get("value")))
    {
        let pointer = Pointer::parse(path.scalar().and_then(Value::as_str).unwrap_or_default());
        let is_item = |segment: &Text| segment == "-" || segment.parse::<usize>().is_ok();
        let mut trail: Trail = pointer
            .iter()
            .map(|segment| {
                if is_item(segment) {
                    "[]".into()
                } else {
                    segment.clone()
                }
            })
            .collect();
        if let Some(last) = trail.last_mut().filter(|last| *last == "[]") {
            *last = item_step(value);
        }
        add(&trail, path.span, value);
        walk(value, &mut trail, &mut add);
    }
}

fn walk(node: &Node, trail: &mut Trail, add: &mut dyn FnMut(&Trail, Span, &Node)) {
    let inside: Vec<(Text, Span, &Node)> = match &node.content {
        Content::Map(entries) => entries
            .iter()
            .map(|entry| (entry.key.clone(), entry.key_span, &entry.value))
            .collect(),
        Content::List(items) => items
            .iter()
            .map(|item| (item_step(item), item.deepest(&[]).0, item))
            .collect(),
        Content::Scalar(_) => return,
    };
    for (step, key, value) in inside {
        trail.push(step);
        add(trail, key, value);
        walk(value, trail, add);
        trail.pop();
    }
}
