//! Recognises Helm and ytt templates, which are not manifests until their own tool has run.
//!
//! Text in a scalar or in a plain comment is never a sign, since a manifest may carry a chart's text for a later reader.

use std::sync::LazyLock;

use memchr::memmem;
use regex::Regex;

use super::build::CHART_FILE;
use super::file::File;
use crate::value::placeholder;
use crate::yaml::{self, SpanIndex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Templating {
    Helm,
    Ytt,
}

/// The tool whose syntax is in a document, and the offset of the first sign of it.
pub fn recognise(bytes: &[u8], file: &File) -> Option<(Templating, usize)> {
    if let Some(offset) =
        memmem::find(bytes, b"#@").and_then(|_| ytt_annotation(std::str::from_utf8(bytes).ok()?))
    {
        return Some((Templating::Ytt, offset));
    }
    let first_action = memmem::find(bytes, b"{{")?;
    if is_in_chart(file) {
        return Some((Templating::Helm, first_action));
    }
    Some((
        Templating::Helm,
        helm_action(std::str::from_utf8(bytes).ok()?)?,
    ))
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

/// ytt's code stands in comments that start with `#@`: in the place of a value, or as a statement on a line of its own.
fn ytt_annotation(text: &str) -> Option<usize> {
    static CODE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let statement =
            r"(?:data|overlay|yaml|schema)/| +(?:load\(|(?:if|for|def)[ /].*:|\w+ *=|end *\r?$)";
        Regex::new(&format!(
            r"(?m)^[ -]*(?:[^\s#]+: +|- +)(#@) \S|^ *(#@)(?:{statement})"
        ))
        .ok()
    });
    let found = CODE
        .as_ref()?
        .captures_iter(text)
        .filter_map(|found| Some(found.get(1).or(found.get(2))?.start()));
    let offsets: Vec<usize> = found.collect();
    offsets.first()?;
    // ytt's templates are valid YAML, so a document that is not is just broken.
    let outline = SpanIndex::new(&yaml::parse_document(text).ok()?.root);
    offsets
        .into_iter()
        .find(|&offset| outline.scalar_style_at(offset).is_none())
}

/// Outside a chart, a document is a template only if its actions keep it from being YAML. Patches hold Go templates
/// too, so an action must also use Helm's own words, or start a line.
fn helm_action(text: &str) -> Option<usize> {
    let is_sign = |action: &std::ops::Range<usize>| {
        let code = &text[action.start + 2..action.end - 2];
        let starts_line = action.start == 0 || text[..action.start].ends_with('\n');
        starts_line
            || placeholder::is_helm_code(code)
            || code
                .trim_start_matches(['-', ' '])
                .starts_with("include \"")
    };
    let signs: Vec<usize> = actions(text)
        .filter(is_sign)
        .map(|action| action.start)
        .collect();
    signs.first()?;
    let error = yaml::parse_document(text).err()?;
    match yaml::parse_document(&without_actions(text)) {
        Ok(parsed) => {
            let outline = SpanIndex::new(&parsed.root);
            signs
                .into_iter()
                .find(|&offset| !outline.is_in_quoted_or_block_scalar(offset))
        }
        // Actions that write whole blocks can leave the rest out of shape.
        Err(_) => {
            let line = line_around(text, text.floor_char_boundary(error.span.start as usize));
            signs.into_iter().find(|offset| {
                line.contains(offset) || text[..*offset].ends_with('\n') || *offset == 0
            })
        }
    }
}

/// Each `{{ ... }}` that is not in a comment.
fn actions(text: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
    let (mut offset, find) = (0, |text: &str, word: &str| {
        memmem::find(text.as_bytes(), word.as_bytes())
    });
    let lines = text.split_inclusive('\n').map(move |line| {
        offset += line.len();
        (offset - line.len(), line)
    });
    lines
        .filter(|(_, line)| line.contains('{'))
        .flat_map(move |(start, line)| {
            let comment = if line.trim_start().starts_with('#') {
                Some(0)
            } else {
                find(line, " # ")
            };
            let mut from = 0;
            std::iter::from_fn(move || {
                let open = from + find(&line[from..], "{{")?;
                from = open + 2 + find(&line[open + 2..], "}}")? + 2;
                comment
                    .is_none_or(|comment| open < comment)
                    .then_some(start + open..start + from)
            })
        })
}

fn line_around(text: &str, offset: usize) -> std::ops::Range<usize> {
    text[..offset].rfind('\n').map_or(0, |end| end + 1)
        ..text[offset..]
            .find('\n')
            .map_or(text.len(), |end| offset + end)
}

/// The text with a word in the place of each action, or with blanks where one starts its line. No byte moves.
pub fn without_actions(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    let mut is_line_blank = true;
    for action in actions(text) {
        let before = &text[result.len()..action.start];
        is_line_blank = match before.rsplit_once('\n') {
            Some((_, start_of_line)) => start_of_line.trim().is_empty(),
            None => is_line_blank && before.trim().is_empty(),
        };
        // `{{- toYaml . }}` after a key writes the block below it.
        let writes_block =
            text[action.clone()].starts_with("{{-") && before.trim_end().ends_with(':');
        let is_key = text[action.end..].starts_with(':');
        result.push_str(before);
        result.extend(std::iter::repeat_n(
            if (is_line_blank && !is_key) || writes_block {
                ' '
            } else {
                'x'
            },
            action.len(),
        ));
    }
    result + &text[actions(text).last().map_or(0, |last| last.end)..]
}
