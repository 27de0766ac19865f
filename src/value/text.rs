//! The strings within values.

/// A string that is cheap to clone.
pub type Text = lean_string::LeanString;

/// The same as `==`. A fleet compares keys many millions of times, and for those a call of `memcmp` costs most.
#[inline]
pub fn same_text(a: &str, b: &str) -> bool {
    fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk::<N>() && a.last_chunk::<N>() == b.last_chunk::<N>()
    }
    let (a, b) = (a.as_bytes(), b.as_bytes());
    a.len() == b.len()
        && match a.len() {
            4..=8 => same_ends::<4>(a, b),
            9..=16 => same_ends::<8>(a, b),
            17..=32 => same_ends::<16>(a, b),
            _ => std::ptr::eq(a, b) || a == b,
        }
}

/// Whether two of the items have the same text.
#[inline]
pub fn has_repeats<'a, T>(items: &'a [T], text: impl Fn(&'a T) -> &'a str) -> bool {
    // Up to here, comparing each pair is faster than a set.
    const FEW: usize = 32;
    if items.len() > FEW {
        return items
            .iter()
            .map(text)
            .collect::<rustc_hash::FxHashSet<_>>()
            .len()
            < items.len();
    }
    let mut texts = [""; FEW];
    items.iter().enumerate().any(|(position, item)| {
        texts[position] = text(item);
        texts[..position]
            .iter()
            .any(|earlier| same_text(earlier, texts[position]))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_repeat_is_found_in_a_list_of_any_length() {
        for length in 1..40 {
            let mut texts: Vec<String> = (0..length).map(|number| number.to_string()).collect();
            assert!(!super::has_repeats(&texts, |text| text));
            texts.push((length / 2).to_string());
            assert!(super::has_repeats(&texts, |text| text));
        }
    }

    #[test]
    fn a_difference_in_any_byte_is_seen() {
        for length in 0..40 {
            let text = "a".repeat(length);
            assert!(
                super::same_text(&text, &text.clone())
                    && !super::same_text(&text, &"a".repeat(length + 1))
            );
            for at in 0..length {
                assert!(!super::same_text(
                    &text,
                    &format!("{}b{}", &text[..at], &text[at + 1..])
                ));
            }
        }
    }
}
