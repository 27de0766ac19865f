//! Go's date layouts, which describe a format by writing the date `Mon Jan 2 15:04:05 MST 2006`.

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

pub const WEEKDAYS: [&str; 7] = [
    "Sunday",
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
];

/// The pieces of a layout that stand for a part of the date, other than fractions of a second.
///
/// The first match wins, so each element comes before its own prefixes.
const ELEMENTS: [&str; 33] = [
    "January",
    "Jan",
    "Monday",
    "Mon",
    "MST",
    "002",
    "01",
    "02",
    "03",
    "04",
    "05",
    "06",
    "15",
    "1",
    "2006",
    "2",
    "__2",
    "_2",
    "3",
    "4",
    "5",
    "PM",
    "pm",
    "-070000",
    "-07:00:00",
    "-0700",
    "-07:00",
    "-07",
    "Z070000",
    "Z07:00:00",
    "Z0700",
    "Z07:00",
    "Z07",
];

/// A layout, split around its first element.
pub struct Chunk<'a> {
    /// The text before the element, which stands for itself.
    pub literal: &'a str,
    /// The element, or an empty string if the layout has none.
    pub element: &'a str,
    pub rest: &'a str,
}

pub fn next_chunk(layout: &str) -> Chunk<'_> {
    for (start, _) in layout.char_indices() {
        let (literal, tail) = layout.split_at(start);
        if let Some(length) = element_length(tail) {
            let (element, rest) = tail.split_at(length);
            return Chunk {
                literal,
                element,
                rest,
            };
        }
    }

    Chunk {
        literal: layout,
        element: "",
        rest: "",
    }
}

/// Returns the length of the element that `text` starts with, if it starts with one.
fn element_length(text: &str) -> Option<usize> {
    // A fraction of a second is a run of zeros or nines that no other digit follows.
    if let [b'.' | b',', digit @ (b'0' | b'9'), ..] = text.as_bytes() {
        let after = text[1..].trim_start_matches(char::from(*digit));
        if after.starts_with(|next: char| next.is_ascii_digit()) {
            return None;
        }
        return Some(text.len() - after.len());
    }

    // This is a literal underscore before the year, and not the day `_2`.
    if text.starts_with("_2006") {
        return None;
    }

    let element = ELEMENTS
        .into_iter()
        .find(|element| text.starts_with(element))?;

    // Words such as `Janet` and `Month` are literal text.
    let after = text.strip_prefix(element)?;
    if matches!(element, "Jan" | "Mon") && after.starts_with(|next: char| next.is_ascii_lowercase())
    {
        return None;
    }
    Some(element.len())
}

/// Returns the first three letters of the name of a month or a weekday.
pub fn abbreviate(name: &str) -> &str {
    name.get(..3).unwrap_or(name)
}
