//! The two sides of a change.

use std::collections::BTreeSet;

use crate::capi::Classes;
use crate::capi::model::ClassId;
use crate::capi::reconcile::Options;
use crate::capi::usage::AnalyzedClass;
use crate::finding::fingerprint::Tolerance;

/// One thing as it is before a change and after it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sides<T> {
    pub old: T,
    pub new: T,
}

impl<T> Sides<T> {
    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Sides<U> {
        Sides {
            old: convert(self.old),
            new: convert(self.new),
        }
    }

    pub fn as_ref(&self) -> Sides<&T> {
        Sides {
            old: &self.old,
            new: &self.new,
        }
    }
}

impl<T: PartialEq> Sides<T> {
    pub fn differ(&self) -> bool {
        self.old != self.new
    }
}

impl<T> Sides<Option<T>> {
    /// Returns `None` unless both sides have a value.
    pub fn both(self) -> Option<Sides<T>> {
        Some(Sides {
            old: self.old?,
            new: self.new?,
        })
    }
}

/// The classes of one side, and the options with which its Clusters are reconciled.
#[derive(Clone, Copy)]
pub struct DiffSide<'a> {
    pub classes: &'a Classes,
    pub options: Options<'a>,
    /// The prefix of this side's file names that those of the other side do not have.
    pub root: &'a str,
}

impl<'a> DiffSide<'a> {
    pub(super) fn class(&self, id: ClassId) -> &'a AnalyzedClass {
        &self.classes.all[id.index()]
    }

    /// The name of a file without the side's root, which is the same on both sides.
    pub(super) fn relative<'f>(&self, file: &'f str) -> &'f str {
        file.strip_prefix(self.root).unwrap_or(file)
    }
}

/// How far the findings on two versions of the same objects may differ and still be the same.
pub fn tolerance<'a>(api_versions: Sides<impl IntoIterator<Item = &'a str>>) -> Tolerance {
    Tolerance {
        // A template is immutable, so a change to it comes with a new name.
        renamed_objects: true,
        moved_fields: api_versions.map(BTreeSet::from_iter).differ(),
    }
}
