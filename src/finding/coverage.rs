//! Counts how much of the input was checked.

use super::diagnostic::Diagnostic;

/// How much of one object was checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Full,
    Partial,
}

/// How many classes, Clusters, definitions and instances were checked fully, partly or not at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Coverage {
    pub full: usize,
    pub partial: usize,
    pub none: usize,
}

impl Extent {
    /// The extent for an object with these findings, before any is ignored or turned off.
    pub fn of<'a>(findings: impl IntoIterator<Item = &'a Diagnostic>) -> Extent {
        if findings.into_iter().any(|finding| finding.detail.is_gap) {
            Extent::Partial
        } else {
            Extent::Full
        }
    }
}

impl Coverage {
    pub fn count(&mut self, extent: Extent) {
        match extent {
            Extent::Full => self.full += 1,
            Extent::Partial => self.partial += 1,
        }
    }

    pub fn add(&mut self, other: Coverage) {
        self.full += other.full;
        self.partial += other.partial;
        self.none += other.none;
    }

    /// Whether anything was not fully checked.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn has_gap(self) -> bool {
        self.partial + self.none > 0
    }
}
