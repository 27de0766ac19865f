//! Go's date layouts, which spell a format as the date `Mon Jan 2 15:04:05 MST 2006`.

use chrono::{Datelike, Timelike};

use super::Time;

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
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
    "Sunday",
];

/// Each stands before any that it starts with.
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

/// The literal text before the next element, that element (empty at the end), and the rest.
pub fn next_element(layout: &str) -> (&str, &str, &str) {
    let found = layout
        .char_indices()
        .find_map(|(start, _)| Some((start, element_length(&layout[start..])?)));
    let (start, length) = found.unwrap_or((layout.len(), 0));
    (
        &layout[..start],
        &layout[start..start + length],
        &layout[start + length..],
    )
}

fn element_length(text: &str) -> Option<usize> {
    if let [b'.' | b',', digit @ (b'0' | b'9'), ..] = text.as_bytes() {
        let after = text[1..].trim_start_matches(char::from(*digit));
        return (!after.starts_with(|next: char| next.is_ascii_digit()))
            .then_some(text.len() - after.len());
    }
    let element = ELEMENTS
        .into_iter()
        .find(|element| text.starts_with(element))?;
    let in_word = matches!(element, "Jan" | "Mon")
        && text[3..].starts_with(|next: char| next.is_ascii_lowercase());
    (!in_word && !text.starts_with("_2006")).then_some(element.len())
}

impl Time<'_> {
    pub(super) fn format(&self, mut layout: &str) -> String {
        let mut text = String::new();
        while !layout.is_empty() {
            let (literal, element, rest) = next_element(layout);
            text.extend([literal, &self.element(element)]);
            layout = rest;
        }
        text
    }

    fn element(&self, element: &str) -> String {
        let clock = self.clock;
        let (month, weekday) = (
            MONTHS[clock.month0() as usize],
            WEEKDAYS[clock.weekday() as usize],
        );
        let (afternoon, hour) = clock.hour12();
        let width = element.len();
        let number = |number: u32| format!("{number:0width$}");
        match element {
            "" => String::new(),
            "January" => month.into(),
            "Jan" => month[..3].into(),
            "Monday" => weekday.into(),
            "Mon" => weekday[..3].into(),
            "2006" => format!(
                "{}{}",
                if clock.year() < 0 { "-" } else { "" },
                number(clock.year().unsigned_abs())
            ),
            "06" => number(clock.year().max(0).unsigned_abs() % 100),
            "1" | "01" => number(clock.month()),
            "2" | "02" => number(clock.day()),
            "_2" => format!("{:2}", clock.day()),
            "002" => number(clock.ordinal()),
            "__2" => format!("{:3}", clock.ordinal()),
            "15" => number(clock.hour()),
            "3" | "03" => number(hour),
            "4" | "04" => number(clock.minute()),
            "5" | "05" => number(clock.second()),
            "PM" => (if afternoon { "PM" } else { "AM" }).into(),
            "pm" => (if afternoon { "pm" } else { "am" }).into(),
            "MST" if self.zone.is_empty() => self.offset_as("-0700"),
            "MST" => self.zone.into(),
            _ if element.starts_with(['-', 'Z']) => self.offset_as(element),
            _ => {
                let mut fraction = format!("{}{:09}", &element[..1], clock.nanosecond());
                fraction.truncate(width);
                if element.ends_with('9') {
                    fraction
                        .trim_end_matches('0')
                        .trim_end_matches(['.', ','])
                        .into()
                } else {
                    fraction
                }
            }
        }
    }

    fn offset_as(&self, element: &str) -> String {
        if self.offset == 0 && element.starts_with('Z') {
            return "Z".into();
        }
        let (sign, seconds) = (
            if self.offset <= -60 { '-' } else { '+' },
            self.offset.abs(),
        );
        let colon = if element.contains(':') { ":" } else { "" };
        let mut text = format!(
            "{sign}{:02}{colon}{:02}{colon}{:02}",
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60
        );
        text.truncate(element.len());
        text
    }
}
