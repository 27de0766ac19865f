//! Finds the line that makes a build fail, so that all builds that share it get one finding.

use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::error::BuildError;
use super::part::{Part, Role};
use crate::input::file::File;
use crate::text::{Location, Source, Span};

/// Returns the location of the cause of an error, if it is in one of the build's `parts`.
pub fn locate(error: &BuildError, parts: &[Part]) -> Option<Location> {
    let file_named = |name: &str| {
        let part = parts.iter().find(|part| *part.file.name == *name)?;
        Some(&part.file)
    };
    match error {
        BuildError::Path { path, named_in, .. } => locate_word(file_named(named_in)?, path),
        BuildError::UnknownField { file, field } | BuildError::WrongType { file, field } => {
            locate_word(file_named(file)?, field)
        }
        BuildError::InvalidYaml { file, line, .. } => locate_line(file_named(file)?, *line),
        BuildError::Plugin { file } | BuildError::Cycle { file } => Some(file_named(file)?.start()),
        BuildError::Failed { message, .. } => locate_in_template(message, parts),
        _ => None,
    }
}

/// Finds the position that an error of helm names, such as `site/templates/class.yaml:9:14`.
fn locate_in_template(message: &str, parts: &[Part]) -> Option<Location> {
    static POSITION: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let line = r"(?::(\d+)|: error converting YAML to JSON: yaml: line (\d+))?";
        Regex::new(&format!(r"([\w.-]+)/(templates/[\w./-]*\w){line}")).ok()
    });

    // An error in an included template lists its callers first, so the last position wins.
    let line_of = |position: &Captures| -> Option<u32> {
        position.get(3).or(position.get(4))?.as_str().parse().ok()
    };
    let positions = POSITION.as_ref()?.captures_iter(message);
    let position = positions.max_by_key(|position| line_of(position).is_some())?;
    let inside_chart = position.get(2)?.as_str();
    let with_chart = format!("{}/{inside_chart}", position.get(1)?.as_str());
    let line = line_of(&position);

    // A chart's directory need not have the chart's name.
    let ends_with = |part: &Part, end: &str| Path::new(&*part.file.name).ends_with(end);
    let template = parts
        .iter()
        .filter(|part| part.role == Role::Template && ends_with(part, inside_chart))
        .min_by_key(|part| (!ends_with(part, &with_chart), part.file.name.len()))?;
    locate_line(&template.file, line.unwrap_or(1)).or_else(|| Some(template.file.start()))
}

/// The first mention of a word that is not part of a longer name or in a comment line.
fn locate_word(file: &File, word: &str) -> Option<Location> {
    let text = file.read_text().ok()?;
    let is_name = |character: char| character.is_alphanumeric() || "./_-".contains(character);

    let mut line_start = 0;
    let mut found = None;
    for line in text.split_inclusive('\n') {
        let mut starts = line.match_indices(word).map(|(start, _)| start);
        let is_whole = |&start: &usize| {
            !line[..start].ends_with(is_name) && !line[start + word.len()..].starts_with(is_name)
        };
        if !line.trim_start().starts_with('#')
            && let Some(start) = starts.find(is_whole)
        {
            found = Some(line_start + start);
            break;
        }
        line_start += line.len();
    }

    let span = found.map_or(Span::default(), |at| Span::new(at, at + word.len()));
    Some(Source::new(file.name.clone(), 1, text).locate(span))
}

/// The text of a line, without its indentation.
fn locate_line(file: &File, number: u32) -> Option<Location> {
    let text = file.read_text().ok()?;
    let lines_before = text
        .split_inclusive('\n')
        .take(number.checked_sub(1)? as usize);
    let line_start: usize = lines_before.map(str::len).sum();

    let line = text[line_start..].lines().next()?;
    let end = line_start + line.len();
    let span = Span::new(end - line.trim_start().len(), end);
    Some(Source::new(file.name.clone(), 1, text).locate(span))
}
