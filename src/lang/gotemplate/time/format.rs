//! Writes a time according to a layout.

use std::fmt;

use super::layout::{MONTHS, WEEKDAYS, abbreviate, next_chunk};
use super::value::Time;
use crate::lang::clock::Clock;

impl fmt::Display for Time<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.format("2006-01-02 15:04:05.999999999 -0700 MST"))
    }
}

impl Time<'_> {
    /// Formats the time for JSON. Returns `None` if RFC 3339 cannot express its year or offset.
    pub fn to_rfc3339(self) -> Option<String> {
        if !(0..=9999).contains(&self.clock().year) || self.offset.abs() >= 24 * 3600 {
            return None;
        }
        Some(self.format("2006-01-02T15:04:05.999999999Z07:00"))
    }

    /// Formats the time as Go's `Time.Format` does.
    pub fn format(&self, mut layout: &str) -> String {
        let clock = self.clock();
        let mut text = String::new();

        while !layout.is_empty() {
            let chunk = next_chunk(layout);
            text.push_str(chunk.literal);
            text.push_str(&self.format_element(&clock, chunk.element));
            layout = chunk.rest;
        }
        text
    }

    fn format_element(&self, clock: &Clock, element: &str) -> String {
        let month = MONTHS[clock.month as usize - 1];
        let weekday = WEEKDAYS[clock.weekday as usize];

        // A number is padded with zeros to the width of its element.
        let width = element.len();
        let padded = |number: i64| format!("{number:0width$}");

        match element {
            "" => String::new(),
            "January" => month.into(),
            "Jan" => abbreviate(month).into(),
            "Monday" => weekday.into(),
            "Mon" => abbreviate(weekday).into(),
            "2006" if clock.year < 0 => format!("-{}", padded(-clock.year)),
            "2006" => padded(clock.year),
            "06" => padded(clock.year.max(0) % 100),
            "1" | "01" => padded(clock.month),
            "2" | "02" => padded(clock.day),
            "_2" => format!("{:2}", clock.day),
            "002" => padded(clock.day_of_year),
            "__2" => format!("{:3}", clock.day_of_year),
            "15" => padded(clock.hour),
            // A 12-hour clock shows noon and midnight as 12.
            "3" | "03" if clock.hour % 12 == 0 => padded(12),
            "3" | "03" => padded(clock.hour % 12),
            "4" | "04" => padded(clock.minute),
            "5" | "05" => padded(clock.second),
            "PM" if clock.hour < 12 => "AM".into(),
            "pm" if clock.hour < 12 => "am".into(),
            "PM" | "pm" => element.into(),
            "MST" if self.zone.is_empty() => self.format_offset("-0700"),
            "MST" => self.zone.into(),
            _ if element.starts_with(['-', 'Z']) => self.format_offset(element),
            _ => format_fraction(clock.nanosecond, element),
        }
    }

    /// Formats the offset for an element such as `-07:00`, or `Z0700`, which writes UTC as `Z`.
    fn format_offset(&self, element: &str) -> String {
        if self.offset == 0 && element.starts_with('Z') {
            return "Z".into();
        }

        // Go takes the sign from the offset in whole minutes.
        let sign = if self.offset <= -60 { '-' } else { '+' };
        let colon = if element.contains(':') { ":" } else { "" };
        let hours = self.offset.abs() / 3600;
        let minutes = self.offset.abs() / 60 % 60;
        let seconds = self.offset.abs() % 60;

        let mut text = format!("{sign}{hours:02}{colon}{minutes:02}{colon}{seconds:02}");
        text.truncate(element.len());
        text
    }
}

/// Formats a fraction of a second for an element such as `.000`, or `.999`, which drops zeros.
fn format_fraction(nanosecond: i64, element: &str) -> String {
    let separator = if element.starts_with(',') { ',' } else { '.' };
    let mut fraction = format!("{separator}{nanosecond:09}");
    fraction.truncate(element.len());

    if element.ends_with('9') {
        return fraction
            .trim_end_matches('0')
            .trim_end_matches(separator)
            .into();
    }
    fraction
}
