//! Definitions and references.

use std::path::Path;
use std::sync::Arc;

use gen_lsp_types as lsp;
use rustc_hash::FxHashMap;

use super::buffer::Lines;
use super::symbols::{self, Occurrence};
use super::uri;
use super::view::Cursor;
use super::workspace::{Wording, Workspace};
use crate::analysis::Analysis;
use crate::input::files;
use crate::text::Location;

pub fn definitions(
    workspace: &Workspace,
    analysis: &Analysis,
    cursor: &Cursor,
) -> Vec<lsp::Location> {
    let symbols = cursor
        .target(analysis)
        .map(|target| target.symbols)
        .unwrap_or_default();
    in_order(
        workspace,
        symbols
            .iter()
            .filter_map(|symbol| symbol.declaration(analysis))
            .collect(),
    )
}

/// Reads every Cluster of the workspace.
pub fn references(
    workspace: &Workspace,
    cursor: &Cursor,
    with_declaration: bool,
) -> Vec<lsp::Location> {
    let analysis = workspace.analysis(workspace.read_all(Wording::Mended));
    let Some(target) = cursor.target(&analysis) else {
        return Vec::new();
    };
    let matching = |occurrences: Vec<Occurrence>| {
        occurrences
            .into_iter()
            .filter(|it| target.symbols.contains(&it.symbol))
            .map(|it| it.spot.location())
    };
    let mut found: Vec<Location> = matching(symbols::in_definitions(&analysis)).collect();
    let in_cluster = |_: &mut (), cluster| {
        Some(Vec::from_iter(matching(symbols::in_cluster(
            &analysis, &cluster,
        ))))
    };
    analysis.index.stream(
        "Cluster",
        || (),
        in_cluster,
        |locations| {
            found.extend(locations);
            std::ops::ControlFlow::Continue(())
        },
    );
    // The Cluster at the cursor may be half typed, and so not among those.
    let at_cursor = cursor.object("", &analysis.settings);
    found.extend(
        at_cursor
            .iter()
            .flat_map(|object| matching(symbols::in_cluster(&analysis, object))),
    );

    let declarations: Vec<Location> = target
        .symbols
        .iter()
        .filter_map(|it| it.declaration(&analysis))
        .collect();
    found.retain(|location| !declarations.contains(location));
    found.extend(declarations.into_iter().filter(|_| with_declaration));
    in_order(workspace, found)
}

fn in_order(workspace: &Workspace, mut locations: Vec<Location>) -> Vec<lsp::Location> {
    locations.sort_by(Location::compare_position);
    locations.dedup_by(|a, b| a.compare_position(b).is_eq());
    let mut locator = Locator::new(workspace);
    locations
        .iter()
        .map(|location| locator.locate(location))
        .collect()
}

/// Turns our locations into the editor's.
pub struct Locator<'a> {
    workspace: &'a Workspace,
    closed: FxHashMap<Arc<str>, Lines>,
}

impl<'a> Locator<'a> {
    pub fn new(workspace: &'a Workspace) -> Locator<'a> {
        Locator {
            workspace,
            closed: FxHashMap::default(),
        }
    }

    pub fn uri(&self, name: &str) -> lsp::Uri {
        self.workspace
            .buffers
            .get(name)
            .map_or_else(|| uri::of_name(name), |buffer| buffer.uri.clone())
    }

    pub fn locate(&mut self, location: &Location) -> lsp::Location {
        let range = match self.workspace.buffers.get(&location.file) {
            Some(buffer) => buffer.lines.range_of(location),
            None => range_from_excerpt(location).unwrap_or_else(|| {
                let read = || {
                    Lines::new(
                        files::read_text(Path::new(&*location.file))
                            .unwrap_or_default()
                            .into(),
                    )
                };
                self.closed
                    .entry(location.file.clone())
                    .or_insert_with(read)
                    .range_of(location)
            }),
        };
        lsp::Location {
            uri: self.uri(&location.file),
            range,
        }
    }
}

/// Nearly every location carries enough of its line, which saves reading a fleet's files again.
fn range_from_excerpt(location: &Location) -> Option<lsp::Range> {
    let position = |column: u32| {
        let character = location
            .excerpt
            .chars()
            .take(column.saturating_sub(1) as usize)
            .map(char::len_utf16);
        lsp::Position {
            line: location.line.saturating_sub(1),
            character: character.sum::<usize>() as u32,
        }
    };
    let is_whole = location.characters_before_excerpt == 0
        && location.end_line == location.line
        && location.end_column as usize <= location.excerpt.chars().count() + 1;
    is_whole.then(|| lsp::Range {
        start: position(location.column),
        end: position(location.end_column),
    })
}
