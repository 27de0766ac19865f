//! The YAML documents that a template writes, as far as its literal text shows them.
//!
//! All branches that can be taken are laid end to end and each action leaves a mark, so the result is seldom valid
//! YAML. It is read by its indentation alone, and whatever is not a plain `key: value` is taken as computed.

use rustc_hash::FxHashSet;

use crate::lang::gotemplate::ast::{Node, NodeKind, Pipeline, Term};
use crate::text::Span;
use crate::value::{Path, Step, Text};

/// Stands for what an action prints.
const VALUE: char = '\u{1}';
/// Stands for what an action prints when that may be several lines.
const LINES: char = '\u{2}';
const DEEPEST: usize = 32;

#[derive(Default)]
pub struct Outline {
    pub fields: Vec<Field>,
    /// Whether an action may add fields at any depth.
    pub is_open: bool,
}

pub struct Field {
    /// [`Step::Any`] is an item of a list, or a computed key.
    pub path: Path,
    /// In the template's text, like `value_span`.
    pub key_span: Span,
    pub value: Written,
    pub value_span: Span,
}

#[derive(Debug, PartialEq)]
pub enum Written {
    /// What it holds follows on deeper lines.
    Below,
    Literal(Text),
    Computed,
}

impl Outline {
    /// The field at a path, unless branches give several.
    pub fn only(&self, keys: &[&str]) -> Option<&Field> {
        let path = Path::of_keys(keys.iter().copied());
        let mut found = self.fields.iter().filter(|field| field.path == path);
        found.next().filter(|_| found.next().is_none())
    }

    pub fn literal(&self, keys: &[&str]) -> Option<(&Text, Span)> {
        let field = self.only(keys)?;
        if let Written::Literal(text) = &field.value {
            Some((text, field.value_span))
        } else {
            None
        }
    }

    /// Whether the document has a path, or something computed may give it.
    pub fn may_have(&self, path: &Path) -> bool {
        let may_hold =
            |field: &Field| field.path.len() >= path.len() || field.value == Written::Computed;
        self.fields
            .iter()
            .any(|field| field.path.overlaps(path) && may_hold(field))
    }
}

/// The template's literal text with marks for its actions.
#[derive(Default)]
struct Skeleton {
    text: String,
    /// Where each piece starts in `text`, and the piece in the template.
    pieces: Vec<(usize, Span)>,
    /// The offsets at which a branch starts or ends, in order.
    seams: Vec<usize>,
}

pub fn outlines(root: &[Node], unreached: &FxHashSet<Span>) -> Vec<Outline> {
    let mut skeleton = Skeleton::default();
    skeleton.add(root, unreached);
    let (mut finished, mut outline, mut offset) = (Vec::new(), Outline::default(), 0);
    // The keys and dashes around the line at hand, each with its column and whether deeper lines are its fields.
    let mut around: Vec<(usize, Step, bool)> = Vec::new();
    for line in skeleton.text.split_inclusive('\n') {
        let start = offset;
        offset += line.len();
        outline.is_open |= line.contains(LINES);
        if line.starts_with("---") {
            finished.push(std::mem::take(&mut outline));
            around.clear();
            continue;
        }
        let mut rest = line.trim();
        if rest.is_empty() || rest.starts_with('#') {
            continue;
        }
        let mut column = line.len() - line.trim_start().len();
        let is_item = |text: &str| text == "-" || text.starts_with("- ");
        // The dash of an item may stand in the column of its list's key.
        while around
            .pop_if(|(outer, step, _)| {
                *outer > column || (*outer == column && !(is_item(rest) && *step != Step::Any))
            })
            .is_some()
        {}
        if around
            .last()
            .is_some_and(|(outer, _, has_fields)| !has_fields && (*outer < column || is_item(rest)))
        {
            continue;
        }
        while is_item(rest) && around.len() < DEEPEST {
            around.push((column, Step::Any, true));
            let inner = rest[1..].trim_start();
            column += rest.len() - inner.len();
            rest = inner;
        }
        if !rest.is_empty() {
            let (step, mut field) = skeleton.field(rest, start + column);
            if around.len() >= DEEPEST {
                field.value = Written::Computed;
            }
            around.push((column, step, field.value == Written::Below));
            field.path = Path(around.iter().map(|(_, step, _)| step.clone()).collect());
            outline.fields.push(field);
        }
    }
    finished.push(outline);
    finished
}

impl Skeleton {
    fn add(&mut self, nodes: &[Node], unreached: &FxHashSet<Span>) {
        self.seams.push(self.text.len());
        for node in nodes.iter().filter(|node| !unreached.contains(&node.span)) {
            match &node.kind {
                NodeKind::Text(text) => self.push(text, node.span),
                NodeKind::Action(pipeline) if pipeline.variables.is_empty() => {
                    self.push(
                        &if may_print_lines(pipeline) {
                            LINES
                        } else {
                            VALUE
                        }
                        .to_string(),
                        node.span,
                    );
                }
                NodeKind::Include(_) => self.push(&LINES.to_string(), node.span),
                NodeKind::If(conditional) | NodeKind::With(conditional) => {
                    conditional
                        .arms
                        .iter()
                        .for_each(|arm| self.add(&arm.body, unreached));
                    self.add(&conditional.otherwise, unreached);
                }
                NodeKind::Range(range) => [&range.body, &range.otherwise]
                    .into_iter()
                    .for_each(|it| self.add(it, unreached)),
                NodeKind::Action(_) | NodeKind::Break | NodeKind::Continue => {}
            }
        }
        self.seams.push(self.text.len());
    }

    fn push(&mut self, text: &str, span: Span) {
        if !text.is_empty() {
            self.pieces.push((self.text.len(), span));
            self.text.push_str(text);
        }
    }

    /// Where `length` bytes of the skeleton from `start` on are in the template.
    fn span(&self, start: usize, length: usize) -> Span {
        let byte = |offset: usize| {
            let (piece_start, span) = self.pieces[self
                .pieces
                .partition_point(|(it, _)| *it <= offset)
                .saturating_sub(1)];
            let is_mark = self.text[piece_start..].starts_with([VALUE, LINES]);
            let at = span.start as usize + offset - piece_start;
            if is_mark { span } else { Span::new(at, at + 1) }
        };
        byte(start).to(byte(start + length.saturating_sub(1)))
    }

    /// The text, when no action and no branch has a part in it.
    fn literal(&self, text: &str, start: usize) -> Option<Text> {
        let next_seam = self
            .seams
            .get(self.seams.partition_point(|seam| *seam <= start));
        let is_plain = !text.contains([VALUE, LINES, '\\'])
            && !text.starts_with(['{', '[', '|', '>', '&', '*', '!', '?', '<'])
            && next_seam.is_none_or(|seam| *seam >= start + text.len());
        is_plain.then(|| text.trim_matches(['"', '\'']).into())
    }

    /// Takes apart a line that starts at `start`. The field's path is left to the caller.
    fn field(&self, line: &str, start: usize) -> (Step, Field) {
        let ends_key = |&(at, _): &(usize, &str)| {
            line[at + 1..]
                .chars()
                .next()
                .is_none_or(|c| c == ' ' || c == LINES)
        };
        let quoted = line
            .strip_prefix(['"', '\''])
            .map_or(0, |rest| rest.find(&line[..1]).unwrap_or(line.len()));
        let Some((colon, _)) = line
            .match_indices(':')
            .filter(|(at, _)| *at > quoted)
            .find(ends_key)
        else {
            let span = self.span(start, line.len());
            return (
                Step::Any,
                Field {
                    path: Path::default(),
                    key_span: span,
                    value: Written::Computed,
                    value_span: span,
                },
            );
        };
        let (key, after) = (line[..colon].trim_end(), &line[colon + 1..]);
        let text = after.split(" #").next().unwrap_or_default().trim();
        let value_start = start + line.len() - after.trim_start().len();
        let step = self.literal(key, start).map_or(Step::Any, Step::Key);
        let value = match text {
            "" => Written::Below,
            _ => self
                .literal(text, value_start)
                .map_or(Written::Computed, Written::Literal),
        };
        let key_span = self.span(start, key.len());
        let value_span = if text.is_empty() {
            key_span
        } else {
            self.span(value_start, text.len())
        };
        (
            step,
            Field {
                path: Path::default(),
                key_span,
                value,
                value_span,
            },
        )
    }
}

fn may_print_lines(pipeline: &Pipeline) -> bool {
    let operands = pipeline
        .commands
        .iter()
        .flat_map(|command| command.arguments.iter().chain([&command.head]));
    operands.into_iter().any(|operand| match &operand.term {
        Term::Function(function) => matches!(function.name, "indent" | "nindent"),
        Term::ExtraFunction(name) => matches!(name.as_str(), "include" | "toYaml"),
        Term::Pipeline(inner) => may_print_lines(inner),
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;
    use crate::lang::gotemplate::{Options, parse};

    fn shown(text: &str) -> String {
        let field = |field: &Field| match &field.value {
            Written::Below => field.path.to_string(),
            Written::Literal(value) => format!("{}={value}", field.path),
            Written::Computed => format!("{}=?", field.path),
        };
        let documents = outlines(
            &parse(text, &Options::default()).unwrap().root,
            &FxHashSet::default(),
        );
        documents
            .iter()
            .map(|it| it.fields.iter().map(field).collect::<Vec<_>>().join(" "))
            .collect::<Vec<_>>()
            .join(" | ")
    }

    #[test]
    fn literal_keys_are_found_and_the_rest_is_computed() {
        for (template, expected) in [
            (
                "a:\n  b: 'x' # c\n  \"c: d\": {{ .x }}\n---\ne: 1",
                "a a.b=x a[c: d]=? | e=1",
            ),
            (
                "a:\n- b: 1\n  c: 2\n- d\ne: 3",
                "a a[*].b=1 a[*].c=2 a[*][*]=? e=3",
            ),
            ("a: |\n  b: 1\nc: {d: 1,\n  e: 2}", "a=? c=?"),
            (
                "a:\n{{- if .x }}\n  b: 1\n{{- else }}\n  c: 2\n{{- end }}",
                "a a.b=1 a.c=2",
            ),
            ("a: {{ if .x }}b{{ else }}c{{ end }}", "a=?"),
            (
                "a:\n  {{ .x }}:\n    b: 1\n  {{ .y }}\n    c: 1",
                "a a[*] a[*].b=1 a[*]=?",
            ),
            ("a:\n  {{- .x | nindent 2 }}\n  b: 1", "a=?"),
        ] {
            assert_eq!(shown(template), expected, "{template}");
        }
    }

    #[test]
    fn spans_point_into_the_template() {
        let text = "{{- $a := 1 -}}\n  é:\n{{- if 1 }}\n  key: {{ $a }}\n{{- end }}";
        let documents = outlines(
            &parse(text, &Options::default()).unwrap().root,
            &FxHashSet::default(),
        );
        let spelt: Vec<_> = documents[0]
            .fields
            .iter()
            .map(|it| (&text[it.key_span.range()], &text[it.value_span.range()]))
            .collect();
        assert_eq!(spelt, [("é", "é"), ("key", "{{ $a }}")]);
    }
}
