//! Converts the locations in findings to the editor's URIs and ranges.

use std::path::Path;
use std::sync::Arc;

use gen_lsp_types as lsp;
use rustc_hash::FxHashMap;

use super::lines::Lines;
use super::uri;
use super::workspace::Workspace;
use crate::text::Location;

/// Converts locations. It reads each closed file at most once.
pub struct Locator<'a> {
    workspace: &'a Workspace,
    closed_files: FxHashMap<Arc<str>, Lines>,
}

impl<'a> Locator<'a> {
    pub fn new(workspace: &'a Workspace) -> Locator<'a> {
        Locator {
            workspace,
            closed_files: FxHashMap::default(),
        }
    }

    pub fn locate(&mut self, location: &Location) -> lsp::Location {
        if let Some(buffer) = self.workspace.buffer_of(&location.file) {
            return lsp::Location {
                uri: buffer.uri.clone(),
                range: buffer.lines.range_of(location),
            };
        }

        let range = match range_from_excerpt(location) {
            Some(range) => range,
            None => self.closed_file(&location.file).range_of(location),
        };
        let uri = uri::of_name(&location.file);
        lsp::Location { uri, range }
    }

    fn closed_file(&mut self, name: &Arc<str>) -> &Lines {
        let snapshot = &self.workspace.settings.snapshot;
        self.closed_files.entry(name.clone()).or_insert_with(|| {
            let text = snapshot.read_text(Path::new(&**name)).unwrap_or_default();
            Lines::new(text.into())
        })
    }
}

/// Computes the range from the text that a location carries, if that is enough. It nearly always
/// is, which saves reading the files of a fleet again.
fn range_from_excerpt(location: &Location) -> Option<lsp::Range> {
    let excerpt = &location.excerpt;
    let is_within_excerpt = location.characters_before_excerpt == 0
        && location.end_line == location.line
        && location.end_column as usize <= excerpt.chars().count() + 1;
    if !is_within_excerpt {
        return None;
    }

    let position = |column: u32| {
        let before = excerpt.chars().take(column.saturating_sub(1) as usize);
        lsp::Position {
            line: location.line.saturating_sub(1),
            character: before.map(char::len_utf16).sum::<usize>() as u32,
        }
    };
    Some(lsp::Range {
        start: position(location.column),
        end: position(location.end_column),
    })
}
