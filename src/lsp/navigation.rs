//! Go to definition, and find references.
//!
//! References come from three readings of the workspace: the one that the cursor is in, all files
//! as they are written, and all files as they are built. Only the last sees what patches, charts
//! and renamed classes refer to. Only the others see into a build that fails.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use gen_lsp_types as lsp;

use super::inventory::Inventory;
use super::locator::Locator;
use super::occurrences::{self, Occurrence};
use super::symbols::{self, Symbol};
use super::view::Cursor;
use super::workspace::{BufferText, Workspace};
use crate::analysis::Analysis;
use crate::capi::usage::AnalyzedClass;
use crate::text::Location;

/// Whether the declaration of a symbol counts as one of its references.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Declarations {
    Include,
    Exclude,
}

/// Returns the declarations of the symbols at the cursor.
pub fn definitions(
    workspace: &Workspace,
    analysis: &Analysis,
    cursor: &Cursor,
) -> Vec<lsp::Location> {
    let Some(target) = cursor.target(analysis) else {
        return Vec::new();
    };
    locate_in_order(workspace, declarations_of(&target.symbols, analysis))
}

/// Returns each use of the symbols at the cursor. This reads every Cluster and runs every build.
pub fn references(
    mut workspace: Workspace,
    cursor: &Cursor,
    declarations: Declarations,
) -> Vec<lsp::Location> {
    // This also updates the inventory, so that all three readings agree on the builds.
    let everything = workspace.read_everything(BufferText::Recovered);
    let at_cursor = cursor.analyze(&workspace);
    let Some(target) = cursor.target(&at_cursor) else {
        return Vec::new();
    };

    let mut search = Search {
        inventory: &workspace.inventory,
        origin: &at_cursor,
        symbols: &target.symbols,
        uses: Vec::new(),
        declarations: declarations_of(&target.symbols, &at_cursor),
    };
    search.add_uses_near(cursor);
    if workspace.inventory.has_builds() {
        let unbuilt = workspace.read_everything_unbuilt(BufferText::Recovered);
        search.add_uses_in(&workspace.analyze(unbuilt));
    }
    search.add_uses_in(&workspace.analyze(everything));

    let mut found = locate_in_order(&workspace, search.uses);
    let declared = locate_in_order(&workspace, search.declarations);
    found.retain(|location| !declared.contains(location));
    if declarations == Declarations::Include {
        found.extend(declared);
        sort_by_position(&mut found);
    }
    found
}

/// A search for the uses of some symbols.
struct Search<'a> {
    inventory: &'a Inventory,
    /// The analysis that `symbols` belong to.
    origin: &'a Analysis,
    symbols: &'a [Symbol],
    uses: Vec<Location>,
    declarations: Vec<Location>,
}

impl Search<'_> {
    /// Adds the uses in the definitions around the cursor, and in the Cluster at the cursor. That
    /// Cluster may be half typed or patched, so no other reading has it.
    fn add_uses_near(&mut self, cursor: &Cursor) {
        let mut found = occurrences::in_definitions(self.origin);
        if let Some(object) = cursor.object("", &self.origin.settings) {
            found.extend(occurrences::in_cluster(self.origin, &object));
        }
        self.add(locations_of(self.symbols, found));
    }

    fn add_uses_in(&mut self, analysis: &Analysis) {
        let in_definitions = occurrences::in_definitions(analysis);
        let symbols = self.same_symbols_in(analysis, &in_definitions);
        self.declarations
            .extend(declarations_of(&symbols, analysis));

        let mut found = locations_of(&symbols, in_definitions);
        let search_cluster = |_: &mut (), cluster| {
            let in_cluster = occurrences::in_cluster(analysis, &cluster);
            Some(locations_of(&symbols, in_cluster))
        };
        let take = |locations| {
            found.extend::<Vec<Location>>(locations);
            ControlFlow::Continue(())
        };
        analysis
            .index
            .stream("Cluster", || (), search_cluster, take);
        self.add(found);
    }

    fn add(&mut self, locations: Vec<Location>) {
        let (traced, written): (Vec<_>, Vec<_>) = locations
            .into_iter()
            .partition(|location| location.build.is_some());
        self.uses.extend(written);

        // Tracing the output of a build back to its files is not exact. So it counts only where it
        // finds a word, on a line that has no use yet.
        let line_of = |location: &Location| (location.file.clone(), location.line);
        let known_lines: HashSet<(Arc<str>, u32)> = self.uses.iter().map(line_of).collect();
        for location in traced {
            let is_word =
                location.line == location.end_line && location.column < location.end_column;
            if is_word && !known_lines.contains(&line_of(&location)) {
                self.uses.push(location);
            }
        }
    }

    /// Translates the symbols to another analysis, where each overlay has its own copy of a class.
    fn same_symbols_in(&self, analysis: &Analysis, known: &[Occurrence]) -> Vec<Symbol> {
        let mut same = Vec::new();
        for symbol in self.symbols {
            let Some(original) = symbol.class(self.origin) else {
                same.extend(self.with_same_declaration(symbol, analysis, known));
                continue;
            };

            let id = self.inventory.id_of(&original.class.document);
            for copy in &analysis.classes.all {
                if self.inventory.id_of(&copy.class.document) == id {
                    same.extend(in_copy(symbol, original, analysis, copy));
                }
            }
        }
        same
    }

    /// Translates a symbol that belongs to no class: a template, or an input of another system.
    fn with_same_declaration(
        &self,
        symbol: &Symbol,
        analysis: &Analysis,
        known: &[Occurrence],
    ) -> Vec<Symbol> {
        let Some(declaration) = symbol.declaration(self.origin) else {
            return Vec::new();
        };

        let mut same = Vec::new();
        for Occurrence { symbol: other, .. } in known {
            let is_alike = match (symbol, other) {
                (Symbol::Data(own), Symbol::Data(other)) => own.path == other.path,
                (Symbol::Template(_), Symbol::Template(_)) => true,
                _ => false,
            };
            if is_alike
                && !same.contains(other)
                && let Some(other_declaration) = other.declaration(analysis)
                && other_declaration.compare_position(&declaration).is_eq()
            {
                same.push(other.clone());
            }
        }
        same
    }
}

/// Finds a symbol of the class `original` in `copy`, which is a class of `analysis`.
fn in_copy(
    symbol: &Symbol,
    original: &AnalyzedClass,
    analysis: &Analysis,
    copy: &AnalyzedClass,
) -> Option<Symbol> {
    let class = copy.id.index();
    match symbol {
        Symbol::Data(data) => symbols::at_path(analysis, class, &data.path),
        Symbol::Class(_) => Some(Symbol::Class(class)),
        Symbol::Place { place, .. } => {
            let name = &original.class.places[*place].name;
            let mut places = copy.class.places.iter_enumerated();
            let (place, _) = places.find(|(_, place)| place.name == *name)?;
            Some(Symbol::Place { class, place })
        }
        Symbol::Template(_) => None,
    }
}

fn locations_of(symbols: &[Symbol], occurrences: Vec<Occurrence>) -> Vec<Location> {
    occurrences
        .into_iter()
        .filter(|occurrence| symbols.contains(&occurrence.symbol))
        .map(|occurrence| occurrence.spot.location())
        .collect()
}

fn declarations_of(symbols: &[Symbol], analysis: &Analysis) -> Vec<Location> {
    symbols
        .iter()
        .filter_map(|symbol| symbol.declaration(analysis))
        .collect()
}

/// Converts locations for the editor, in order and with each position once.
fn locate_in_order(workspace: &Workspace, locations: Vec<Location>) -> Vec<lsp::Location> {
    let mut locator = Locator::new(workspace);
    let mut located: Vec<lsp::Location> = locations
        .iter()
        .map(|location| locator.locate(location))
        .collect();
    sort_by_position(&mut located);
    located.dedup_by(|left, right| position_of(left) == position_of(right));
    located
}

fn sort_by_position(locations: &mut [lsp::Location]) {
    locations.sort_by(|left, right| position_of(left).cmp(&position_of(right)));
}

fn position_of(location: &lsp::Location) -> (&str, u32, u32) {
    let start = location.range.start;
    (&location.uri.0, start.line, start.character)
}
