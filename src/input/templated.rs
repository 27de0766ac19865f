//! Recognizes Helm and ytt templates, which are not manifests until their tool has run.
//!
//! Text in a scalar or in a plain comment never makes a file a template, because a manifest can
//! carry the text of a chart for another program.

use std::iter;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem;
use regex::Regex;

use super::build::CHART_FILE;
use super::file::File;
use crate::value::placeholder;
use crate::yaml::{self, SpanIndex};

/// A tool that turns templates into manifests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Templating {
    Helm,
    Ytt,
}

/// The first use of a tool's syntax in a document.
pub struct TemplateSyntax {
    pub tool: Templating,
    pub offset: usize,
}

/// Finds the syntax that makes a document of `file` a template.
pub fn recognize(bytes: &[u8], file: &File) -> Option<TemplateSyntax> {
    if memmem::find(bytes, b"#@").is_some()
        && let Ok(text) = str::from_utf8(bytes)
        && let Some(offset) = first_ytt_annotation(text)
    {
        let tool = Templating::Ytt;
        return Some(TemplateSyntax { tool, offset });
    }

    let mut offset = memmem::find(bytes, b"{{")?;
    if !is_in_chart(file) {
        offset = first_helm_action(str::from_utf8(bytes).ok()?)?;
    }
    let tool = Templating::Helm;
    Some(TemplateSyntax { tool, offset })
}

/// Whether a file is among the templates of a chart.
fn is_in_chart(file: &File) -> bool {
    let Some(snapshot) = file.snapshot() else {
        return false;
    };
    file.path()
        .ancestors()
        .filter(|directory| directory.ends_with("templates"))
        .any(|templates| snapshot.is_file(&templates.with_file_name(CHART_FILE)))
}

/// ytt's code is in comments that start with `#@`: in place of a value, or on a line of its own.
fn first_ytt_annotation(text: &str) -> Option<usize> {
    static CODE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let as_value = r"^[ -]*(?:[^\s#]+: +|- +)(#@) \S";
        let annotation = r"(?:data|overlay|yaml|schema)/";
        let statement = r" +(?:load\(|(?:if|for|def)[ /].*:|\w+ *=|end *\r?$)";
        let pattern = format!(r"(?m){as_value}|^ *(#@)(?:{annotation}|{statement})");
        Regex::new(&pattern).ok()
    });

    let mut offsets = Vec::new();
    for captures in CODE.as_ref()?.captures_iter(text) {
        offsets.push(captures.get(1).or(captures.get(2))?.start());
    }
    if offsets.is_empty() {
        return None;
    }

    // ytt's templates are valid YAML, so a document that does not parse is simply broken.
    let outline = SpanIndex::new(&yaml::parse_document(text).ok()?.root);
    offsets
        .into_iter()
        .find(|&offset| outline.scalar_style_at(offset).is_none())
}

/// Outside a chart, a document is a Helm template only if its actions keep it from being YAML.
fn first_helm_action(text: &str) -> Option<usize> {
    let mut offsets = Vec::new();
    for action in actions(text) {
        // A class's patches are Go templates too, so not every action is Helm's.
        let code = &text[action.start + 2..action.end - 2];
        let is_include = code
            .trim_start_matches(['-', ' '])
            .starts_with("include \"");
        if starts_line(text, action.start) || is_include || placeholder::is_helm_code(code) {
            offsets.push(action.start);
        }
    }
    if offsets.is_empty() {
        return None;
    }

    let error = yaml::parse_document(text).err()?;
    if let Ok(parsed) = yaml::parse_document(&without_actions(text)) {
        let outline = SpanIndex::new(&parsed.root);
        return offsets
            .into_iter()
            .find(|&offset| !outline.is_in_quoted_or_block_scalar(offset));
    }

    // If actions write whole blocks, the text around them need not be YAML either.
    let error_line = line_around(text, text.floor_char_boundary(error.span.start as usize));
    offsets
        .into_iter()
        .find(|&offset| error_line.contains(&offset) || starts_line(text, offset))
}

fn starts_line(text: &str, offset: usize) -> bool {
    offset == 0 || text[..offset].ends_with('\n')
}

fn line_around(text: &str, offset: usize) -> Range<usize> {
    let (before, after) = text.split_at(offset);
    let start = before.rfind('\n').map_or(0, |line_break| line_break + 1);
    start..offset + after.find('\n').unwrap_or(after.len())
}

/// The range of each `{{ ... }}` that is on one line and not in a YAML comment.
fn actions(text: &str) -> Vec<Range<usize>> {
    let mut actions = Vec::new();
    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        if line.contains('{') && !line.trim_start().starts_with('#') {
            let comment_start = line.find(" # ").unwrap_or(line.len());
            let mut offset = 0;
            while let Some(action) = next_action(line, offset)
                && action.start < comment_start
            {
                offset = action.end;
                actions.push(line_start + action.start..line_start + action.end);
            }
        }
        line_start += line.len();
    }
    actions
}

fn next_action(line: &str, from: usize) -> Option<Range<usize>> {
    let start = from + memmem::find(&line.as_bytes()[from..], b"{{")?;
    let code_length = memmem::find(&line.as_bytes()[start + 2..], b"}}")?;
    Some(start..start + code_length + "{{}}".len())
}

/// Blanks out the actions of a template, so that it is likely to parse as YAML. No byte moves.
///
/// An action that stands for a scalar becomes a word, and any other becomes spaces.
pub fn without_actions(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    let mut is_first_on_line = true;
    for action in actions(text) {
        let before = &text[result.len()..action.start];
        is_first_on_line = match before.rsplit_once('\n') {
            Some((_, start_of_line)) => start_of_line.trim().is_empty(),
            None => is_first_on_line && before.trim().is_empty(),
        };

        // `{{- toYaml . }}` after a key writes the block below that key.
        let writes_block =
            text[action.clone()].starts_with("{{-") && before.trim_end().ends_with(':');
        let is_key = text[action.end..].starts_with(':');
        let is_blank = writes_block || (is_first_on_line && !is_key);
        let filler = if is_blank { ' ' } else { 'x' };

        result.push_str(before);
        result.extend(iter::repeat_n(filler, action.len()));
    }
    result.push_str(&text[result.len()..]);
    result
}
