//! The string type of values and keys, and fast comparisons for it.

use std::ptr;

use lean_string::LeanString;
use rustc_hash::FxHashSet;

/// A string that is cheap to clone.
pub type Text = LeanString;

/// Up to this many items, comparing each pair is faster than building a set.
const MAX_PAIRWISE_ITEMS: usize = 32;

/// Compares two strings as `==` does, but faster when they are short.
///
/// Checking a fleet compares keys many millions of times, and for a short key the call to `memcmp`
/// costs more than the comparison.
#[inline]
pub fn same_text(left: &str, right: &str) -> bool {
    let left = left.as_bytes();
    let right = right.as_bytes();
    if left.len() != right.len() {
        return false;
    }

    // Two fixed-size chunks, which may overlap, cover the whole string and compile to a few loads.
    match left.len() {
        4..=8 => same_ends::<4>(left, right),
        9..=16 => same_ends::<8>(left, right),
        17..=32 => same_ends::<16>(left, right),
        _ => ptr::eq(left, right) || left == right,
    }
}

/// Whether two slices have the same first `N` bytes and the same last `N` bytes.
fn same_ends<const N: usize>(left: &[u8], right: &[u8]) -> bool {
    left.first_chunk::<N>() == right.first_chunk::<N>()
        && left.last_chunk::<N>() == right.last_chunk::<N>()
}

/// Whether two of the items have the same text.
#[inline]
pub fn has_duplicates<'a, T>(items: &'a [T], text_of: impl Fn(&'a T) -> &'a str) -> bool {
    if items.len() > MAX_PAIRWISE_ITEMS {
        let distinct: FxHashSet<&str> = items.iter().map(text_of).collect();
        return distinct.len() < items.len();
    }

    let mut seen = [""; MAX_PAIRWISE_ITEMS];
    for (index, item) in items.iter().enumerate() {
        let text = text_of(item);
        if seen[..index].iter().any(|earlier| same_text(earlier, text)) {
            return true;
        }
        seen[index] = text;
    }
    false
}

#[cfg(test)]
mod tests {
    use super::{has_duplicates, same_text};

    #[test]
    fn a_duplicate_is_found_in_a_list_of_any_length() {
        for length in 1..40 {
            let mut texts: Vec<String> = (0..length).map(|number| number.to_string()).collect();
            assert!(!has_duplicates(&texts, |text| text));

            texts.push((length / 2).to_string());
            assert!(has_duplicates(&texts, |text| text));
        }
    }

    #[test]
    fn a_difference_in_any_byte_is_found() {
        for length in 0..40 {
            let text = "a".repeat(length);
            assert!(same_text(&text, &text.clone()));
            assert!(!same_text(&text, &"a".repeat(length + 1)));

            for offset in 0..length {
                let mut changed = text.clone();
                changed.replace_range(offset..=offset, "b");
                assert!(!same_text(&text, &changed));
            }
        }
    }
}
