//! Finds the YAML documents that a template outputs, as far as its literal text shows them.
//!
//! A template's [`Skeleton`] is seldom valid YAML, so it is read by its indentation alone. Whatever
//! is not a plain `key: value` counts as computed.

use rustc_hash::FxHashSet;

use super::skeleton::{Branch, LINES_MARK, Skeleton};
use crate::lang::gotemplate::ast::Node;
use crate::text::Span;
use crate::value::{Path, Step, Text};

/// Fields that are nested more deeply than this count as computed.
const MAX_DEPTH: usize = 32;

/// What is known about one document of a template's output.
#[derive(Default)]
pub struct Outline {
    /// The fields at every depth, in the order of their lines.
    pub fields: Vec<Field>,
    /// Whether an action may add fields at any depth.
    pub is_open: bool,
}

/// One line of a document. Its spans are in the template's text.
pub struct Field {
    /// In this path, [`Step::Any`] is an item of a list or a computed key.
    pub path: Path,
    pub key_span: Span,
    pub value: FieldValue,
    pub value_span: Span,
    /// Whether the value starts with a quote, and so is a string.
    pub is_quoted: bool,
    /// Whether a list item follows the key.
    pub has_items: bool,
    pub branch: Branch,
    /// Whether the line may have other lines around it in the output than in the template.
    pub is_doubtful: bool,
}

/// What follows the key of a field.
#[derive(Debug, PartialEq)]
pub enum FieldValue {
    /// Nothing: the field's content follows on more deeply indented lines.
    Nested,
    Literal(Text),
    Computed,
}

/// A literal value, with its span in the template's text.
#[derive(Clone, Copy)]
pub struct Literal<'a> {
    pub text: &'a Text,
    pub span: Span,
}

impl Field {
    fn new(span: Span, value: FieldValue) -> Field {
        Field {
            path: Path::default(),
            key_span: span,
            value,
            value_span: span,
            is_quoted: false,
            has_items: false,
            branch: Branch::default(),
            is_doubtful: false,
        }
    }
}

impl Outline {
    /// Returns the field at `keys`, unless several branches have one.
    pub fn unique_field(&self, keys: &[&str]) -> Option<&Field> {
        let path = Path::from_keys(keys.iter().copied());
        let mut fields = self.fields.iter().filter(|field| field.path == path);
        let first = fields.next()?;
        fields.next().is_none().then_some(first)
    }

    /// Returns the value at `keys`, if it is the same literal for every XR.
    pub fn literal(&self, keys: &[&str]) -> Option<Literal<'_>> {
        let field = self.unique_field(keys)?;
        let FieldValue::Literal(text) = &field.value else {
            return None;
        };
        let span = field.value_span;
        Some(Literal { text, span })
    }

    /// Returns whether the document has a field at `keys`, or something computed may add one.
    pub fn may_have(&self, keys: &[&str]) -> bool {
        let path = Path::from_keys(keys.iter().copied());
        self.fields.iter().any(|field| {
            field.path.overlaps(&path)
                && (field.path.len() >= path.len() || field.value == FieldValue::Computed)
        })
    }
}

/// Returns the outline of each document, without the nodes whose spans are in `unreachable`.
pub fn outlines(root: &[Node], unreachable: &FxHashSet<Span>) -> Vec<Outline> {
    let skeleton = Skeleton::new(root, unreachable);
    let mut outlines = Vec::new();
    let mut parser = DocumentParser::new(&skeleton);
    let mut offset = 0;

    for line in skeleton.text.split_inclusive('\n') {
        parser.outline.is_open |= line.contains(LINES_MARK);
        if line.starts_with("---") {
            outlines.push(parser.outline);
            parser = DocumentParser::new(&skeleton);
        } else {
            parser.add_line(line, offset);
        }
        offset += line.len();
    }
    outlines.push(parser.outline);
    outlines
}

/// Builds the outline of one document, line by line.
struct DocumentParser<'a> {
    skeleton: &'a Skeleton,
    outline: Outline,
    /// The keys and list dashes around the current line, outermost first.
    ancestors: Vec<Ancestor>,
}

struct Ancestor {
    column: usize,
    step: Step,
    /// Whether more deeply indented lines are its fields, as opposed to the rest of its value.
    has_fields: bool,
    /// The index of its field in the outline. A list dash has none.
    field: Option<usize>,
    branch: Branch,
}

impl<'a> DocumentParser<'a> {
    fn new(skeleton: &'a Skeleton) -> DocumentParser<'a> {
        DocumentParser {
            skeleton,
            outline: Outline::default(),
            ancestors: Vec::new(),
        }
    }

    /// Adds a line that starts at `line_start` in the skeleton.
    fn add_line(&mut self, line: &str, line_start: usize) {
        let mut content = line.trim();
        if content.is_empty() || content.starts_with('#') {
            return;
        }
        let mut column = line.len() - line.trim_start().len();

        self.close_ancestors(column, content);
        // Skip the continuation of a value, such as a line of a block scalar.
        if let Some(parent) = self.ancestors.last()
            && !parent.has_fields
            && (parent.column < column || is_list_item(content))
        {
            return;
        }

        let branch = self.skeleton.branch_at(line_start + column);
        // A line from outside the branch of its parent has another parent when that is not taken.
        let mut ancestors = self.ancestors.iter();
        let is_doubtful = self.outline.is_open
            || ancestors.any(|ancestor| !ancestor.branch.span.contains(branch.span));

        if is_list_item(content)
            && !is_doubtful
            && let Some(parent) = self.ancestors.last().and_then(|parent| parent.field)
        {
            self.outline.fields[parent].has_items = true;
        }
        while is_list_item(content) && self.ancestors.len() < MAX_DEPTH {
            self.ancestors.push(Ancestor {
                column,
                step: Step::Any,
                has_fields: true,
                field: None,
                branch,
            });
            let after_dash = content[1..].trim_start();
            column += content.len() - after_dash.len();
            content = after_dash;
        }
        if content.is_empty() {
            return;
        }

        let (step, mut field) = self.parse_field(content, line_start + column);
        field.branch = branch;
        field.is_doubtful = is_doubtful;
        self.add_field(column, step, field);
    }

    /// Adds a field whose key starts in `column`, and fills in its path.
    fn add_field(&mut self, column: usize, step: Step, mut field: Field) {
        if self.ancestors.len() >= MAX_DEPTH {
            field.value = FieldValue::Computed;
        }
        let has_fields = field.value == FieldValue::Nested;
        self.ancestors.push(Ancestor {
            column,
            step,
            has_fields,
            field: Some(self.outline.fields.len()),
            branch: field.branch,
        });
        field.path = Path(
            self.ancestors
                .iter()
                .map(|ancestor| ancestor.step.clone())
                .collect(),
        );
        self.outline.fields.push(field);
    }

    /// Removes the ancestors that a line with this indentation is not inside of.
    fn close_ancestors(&mut self, column: usize, content: &str) {
        while let Some(parent) = self.ancestors.last() {
            // The dash of an item may be in the same column as the key of its list.
            let is_unindented_item =
                parent.column == column && is_list_item(content) && parent.step != Step::Any;
            if parent.column < column || is_unindented_item {
                break;
            }
            self.ancestors.pop();
        }
    }

    /// Splits `content`, which starts at `start` in the skeleton, into a key and a value. The
    /// field's path and branch are left for the caller to fill in.
    fn parse_field(&self, content: &str, start: usize) -> (Step, Field) {
        let skeleton = self.skeleton;
        let Some(colon) = key_separator(content) else {
            let span = skeleton.template_span(content, start);
            let field = Field::new(span, FieldValue::Computed);
            return (Step::Any, field);
        };

        let key = content[..colon].trim_end();
        let key_span = skeleton.template_span(key, start);
        let step = skeleton.literal(key, start).map_or(Step::Any, Step::Key);
        let mut field = Field::new(key_span, FieldValue::Nested);

        let after_colon = &content[colon + 1..];
        let value = after_colon.split(" #").next().unwrap_or_default().trim();
        if !value.is_empty() {
            let value_start = start + content.len() - after_colon.trim_start().len();
            field.is_quoted = value.starts_with(['"', '\'']);
            // A quoted value may go on after a `#`, or on the next line.
            let is_cut_short = field.is_quoted && !value[1..].ends_with(&value[..1]);
            let literal = if is_cut_short {
                None
            } else {
                skeleton.literal(value, value_start)
            };
            field.value = literal.map_or(FieldValue::Computed, FieldValue::Literal);
            field.value_span = skeleton.template_span(value, value_start);
        }
        (step, field)
    }
}

fn is_list_item(content: &str) -> bool {
    content == "-" || content.starts_with("- ")
}

/// Returns the offset of the colon that ends the key of a line.
fn key_separator(content: &str) -> Option<usize> {
    // A colon within a quoted key does not end it.
    let quoted_length = match content.strip_prefix(['"', '\'']) {
        Some(after_quote) => after_quote.find(&content[..1]).unwrap_or(content.len()),
        None => 0,
    };
    let mut colons = content.match_indices(':').map(|(offset, _)| offset);
    colons.find(|&offset| {
        let rest = &content[offset + 1..];
        offset > quoted_length && (rest.is_empty() || rest.starts_with([' ', LINES_MARK]))
    })
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;
    use rustc_hash::FxHashSet;

    use super::{Field, FieldValue, Outline, outlines};
    use crate::lang::gotemplate::{Options, parse};

    fn outlines_of(text: &str) -> Vec<Outline> {
        let template = parse(text, &Options::default()).unwrap();
        outlines(&template.root, &FxHashSet::default())
    }

    fn describe_field(field: &Field) -> String {
        match &field.value {
            FieldValue::Nested => field.path.to_string(),
            FieldValue::Literal(value) => format!("{}={value}", field.path),
            FieldValue::Computed => format!("{}=?", field.path),
        }
    }

    /// Lists the fields of each document, with `|` between documents.
    fn describe(template: &str) -> String {
        let mut documents = Vec::new();
        for outline in outlines_of(template) {
            let fields: Vec<String> = outline.fields.iter().map(describe_field).collect();
            documents.push(fields.join(" "));
        }
        documents.join(" | ")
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
            assert_eq!(describe(template), expected, "{template}");
        }
    }

    #[test]
    fn spans_point_into_the_template() {
        let text = "{{- $a := 1 -}}\n  é:\n{{- if 1 }}\n  key: {{ $a }}\n{{- end }}";
        let keys_and_values: Vec<(&str, &str)> = outlines_of(text)[0]
            .fields
            .iter()
            .map(|field| {
                (
                    &text[field.key_span.range()],
                    &text[field.value_span.range()],
                )
            })
            .collect();
        assert_eq!(keys_and_values, [("é", "é"), ("key", "{{ $a }}")]);
    }
}
