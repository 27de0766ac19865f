//! Positions in the tables of a class. Each table has a type of its own, so that two cannot be mixed up.

index_vec::define_index_type! {
    pub struct PlaceId = u32;
}

index_vec::define_index_type! {
    pub struct VariableId = u32;
}

index_vec::define_index_type! {
    pub struct OperationId = u32;
}

index_vec::define_index_type! {
    /// Among the classes of one analysis.
    pub struct ClassId = u32;
}

/// The ids from the start of a range up to its end.
pub fn ids_in<I: index_vec::Idx>(
    range: &std::ops::Range<I>,
) -> impl Iterator<Item = I> + Clone + use<I> {
    (range.start.index()..range.end.index()).map(I::from_usize)
}
