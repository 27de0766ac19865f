//! Typed indices into the lists of a class, so that an index cannot be used with the wrong list.

use std::ops::Range;

use index_vec::{Idx, define_index_type};

define_index_type! {
    /// An index into `Class::places`.
    pub struct PlaceId = u32;
}

define_index_type! {
    /// An index into `Class::variables`.
    pub struct VariableId = u32;
}

define_index_type! {
    /// An index into `Class::operations`.
    pub struct OperationId = u32;
}

define_index_type! {
    /// An index into the classes of one analysis.
    pub struct ClassId = u32;
}

/// Iterates over a range of ids. Stable Rust can iterate only over ranges of its own types.
pub fn ids_in<I: Idx>(range: &Range<I>) -> impl Iterator<Item = I> + Clone + use<I> {
    (range.start.index()..range.end.index()).map(I::from_usize)
}
