//! Reads a time according to a layout.

use std::ops::RangeInclusive;

use jiff::civil::{self, Date, DateTime};

use super::layout::{MONTHS, WEEKDAYS, abbreviate, next_chunk};
use super::value::Time;
use crate::lang::clock::nanoseconds_since_epoch;
use crate::lang::duration::SECOND;

/// Parses `text` as Go's `time.ParseInLocation` does in UTC.
pub fn parse<'a>(mut layout: &str, text: &'a str) -> Option<Time<'a>> {
    let mut reader = Reader {
        rest: text,
        ..Reader::default()
    };

    while !layout.is_empty() {
        let chunk = next_chunk(layout);
        reader.read_literal(chunk.literal)?;
        reader.read_element(chunk.element, chunk.rest)?;
        layout = chunk.rest;
    }

    if !reader.rest.is_empty() {
        return None;
    }
    reader.to_time()
}

#[derive(Clone, Copy)]
enum HalfOfDay {
    Morning,
    Afternoon,
}

/// The text that is left to read, and the parts of the time that have been read so far.
#[derive(Default)]
struct Reader<'a> {
    rest: &'a str,
    year: i16,
    month: Option<i16>,
    day: Option<i16>,
    day_of_year: Option<i16>,
    hour: i16,
    minute: i16,
    second: i16,
    nanosecond: i32,
    half_of_day: Option<HalfOfDay>,
    /// Seconds east of UTC.
    offset: Option<i32>,
    zone: &'a str,
}

impl<'a> Reader<'a> {
    /// Consumes `prefix` if it is next, and returns whether it was.
    fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else {
            return false;
        };
        self.rest = rest;
        true
    }

    fn take(&mut self, length: usize) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        Some(taken)
    }

    /// Reads literal text. A run of spaces matches any other run, or the end of the text.
    fn read_literal(&mut self, literal: &str) -> Option<()> {
        let mut after_space = false;

        for character in literal.chars() {
            if character != ' ' {
                self.rest = self.rest.strip_prefix(character)?;
            } else if after_space || self.rest.is_empty() || self.rest.starts_with(' ') {
                self.rest = self.rest.trim_start_matches(' ');
            } else {
                return None;
            }
            after_space = character == ' ';
        }
        Some(())
    }

    fn read_element(&mut self, element: &str, layout_after: &str) -> Option<()> {
        // Each underscore stands for a space that may pad the number.
        for _ in element.matches('_') {
            self.eat(" ");
        }

        let width = element.len();
        match element {
            "" => {}
            "January" => self.month = Some(self.read_name(&MONTHS)?),
            "Jan" => self.month = Some(self.read_name(&MONTHS.map(abbreviate))?),
            // Go does not check the weekday against the date.
            "Monday" => {
                self.read_name(&WEEKDAYS)?;
            }
            "Mon" => {
                self.read_name(&WEEKDAYS.map(abbreviate))?;
            }
            "2006" => self.year = self.read_number(4..=4)?,
            "06" => self.year = self.read_short_year()?,
            "1" | "01" => self.month = Some(self.read_number_in(width..=2, 1..=12)?),
            "2" | "02" => self.day = Some(self.read_number(width..=2)?),
            "_2" => self.day = Some(self.read_number(1..=2)?),
            "002" => self.day_of_year = Some(self.read_number(3..=3)?),
            "__2" => self.day_of_year = Some(self.read_number(1..=3)?),
            "15" => self.hour = self.read_number_in(1..=2, 0..=23)?,
            "3" | "03" => self.hour = self.read_number_in(width..=2, 0..=12)?,
            "4" | "04" => self.minute = self.read_number_in(width..=2, 0..=59)?,
            "5" | "05" => {
                self.second = self.read_number_in(width..=2, 0..=59)?;
                // A fraction may follow the seconds even if the layout has none.
                if !next_chunk(layout_after).element.starts_with(['.', ',']) {
                    self.read_optional_fraction();
                }
            }
            "PM" | "pm" => self.half_of_day = Some(self.read_half_of_day(element)?),
            "MST" => self.zone = self.take(zone_name_length(self.rest)?)?,
            _ if element.starts_with('Z') && self.eat("Z") => self.zone = "UTC",
            _ if element.starts_with(['-', 'Z']) => self.offset = Some(self.read_offset(element)?),
            // `.000` needs exactly that many digits, and `.999` accepts any number.
            _ if element.ends_with('0') => self.read_fraction(width - 1..=width - 1)?,
            _ => self.read_optional_fraction(),
        }
        Some(())
    }

    fn read_number(&mut self, digit_count: RangeInclusive<usize>) -> Option<i16> {
        let digits = leading_digits(self.rest, digit_count)?;
        self.take(digits.len())?.parse().ok()
    }

    fn read_number_in(
        &mut self,
        digit_count: RangeInclusive<usize>,
        allowed: RangeInclusive<i16>,
    ) -> Option<i16> {
        self.read_number(digit_count)
            .filter(|number| allowed.contains(number))
    }

    /// Reads one of `names` in any case, and returns its position, counted from 1.
    fn read_name(&mut self, names: &[&str]) -> Option<i16> {
        for (position, name) in (1..).zip(names) {
            if let Some((start, rest)) = self.rest.split_at_checked(name.len())
                && start.eq_ignore_ascii_case(name)
            {
                self.rest = rest;
                return Some(position);
            }
        }
        None
    }

    /// Reads a year of two digits, which Go places between 1969 and 2068.
    fn read_short_year(&mut self) -> Option<i16> {
        let year: i16 = self.take(2)?.parse().ok()?;
        let century = if year >= 69 { 1900 } else { 2000 };
        Some(century + year)
    }

    /// Reads `AM` or `PM`, which must be in the same case as the element.
    fn read_half_of_day(&mut self, element: &str) -> Option<HalfOfDay> {
        match (element, self.take(2)?) {
            ("PM", "AM") | ("pm", "am") => Some(HalfOfDay::Morning),
            ("PM", "PM") | ("pm", "pm") => Some(HalfOfDay::Afternoon),
            _ => None,
        }
    }

    /// Reads a fraction of a second. It consumes nothing if there is none.
    fn read_fraction(&mut self, digit_count: RangeInclusive<usize>) -> Option<()> {
        let digits = leading_digits(self.rest.strip_prefix(['.', ','])?, digit_count)?;

        // The fraction is padded or cut to nine digits.
        self.nanosecond = format!("{digits:0<9.9}").parse().ok()?;
        self.take(1 + digits.len())?;
        Some(())
    }

    fn read_optional_fraction(&mut self) {
        self.read_fraction(1..=usize::MAX);
    }

    /// Reads an offset in the form of an element such as `-07:00`, and returns it in seconds.
    fn read_offset(&mut self, element: &str) -> Option<i32> {
        let sign = match self.take(1)? {
            "+" => 1,
            "-" => -1,
            _ => return None,
        };

        // Go allows 24 hours, 60 minutes and 60 seconds here.
        let mut seconds = 3600 * i32::from(self.read_number_in(2..=2, 0..=24)?);

        // The first `00` of the element stands for minutes, and the second for seconds.
        for (_, unit) in element.matches("00").zip([60, 1]) {
            if element.contains(':') && !self.eat(":") {
                return None;
            }
            seconds += unit * i32::from(self.read_number_in(2..=2, 0..=60)?);
        }
        Some(sign * seconds)
    }

    fn to_time(&self) -> Option<Time<'a>> {
        let clock = DateTime::from_parts(self.date()?, self.time_of_day()?);
        let as_if_utc = nanoseconds_since_epoch(clock);

        let time = match (self.zone, self.offset) {
            ("UTC", _) | ("", None | Some(0)) => Time::utc(as_if_utc),
            (zone, Some(offset)) => Time {
                instant: as_if_utc - i128::from(offset) * i128::from(SECOND),
                offset,
                zone,
            },
            // Go knows no offset for any name except `GMT+n`. Even then it reads the clock as UTC.
            (zone, None) => {
                let hours = zone.strip_prefix("GMT").unwrap_or_default();
                Time {
                    instant: as_if_utc,
                    offset: hours.parse().unwrap_or(0) * 3600,
                    zone,
                }
            }
        };
        Some(time)
    }

    fn date(&self) -> Option<Date> {
        let Some(day_of_year) = self.day_of_year else {
            let month = self.month.unwrap_or(1);
            let day = self.day.unwrap_or(1);
            return Date::new(self.year, month as i8, day as i8).ok();
        };

        let new_year = Date::new(self.year, 1, 1).ok()?;
        let date = new_year.with().day_of_year(day_of_year).build().ok()?;

        // A month or a day that is also given must agree with the day of the year.
        let month_agrees = self
            .month
            .is_none_or(|month| month == i16::from(date.month()));
        let day_agrees = self.day.is_none_or(|day| day == i16::from(date.day()));
        (month_agrees && day_agrees).then_some(date)
    }

    fn time_of_day(&self) -> Option<civil::Time> {
        let hour = match (self.half_of_day, self.hour) {
            (Some(HalfOfDay::Afternoon), hour @ ..12) => hour + 12,
            (Some(HalfOfDay::Morning), 12) => 0,
            (_, hour) => hour,
        };
        civil::Time::new(
            hour as i8,
            self.minute as i8,
            self.second as i8,
            self.nanosecond,
        )
        .ok()
    }
}

/// Returns as many leading digits as `count` allows, or `None` if there are too few.
fn leading_digits(text: &str, count: RangeInclusive<usize>) -> Option<&str> {
    let candidates = text.bytes().take(*count.end());
    let length = candidates.take_while(u8::is_ascii_digit).count();

    if length < *count.start() {
        return None;
    }
    text.get(..length)
}

/// Returns how much of the text Go accepts as the name of a zone.
///
/// Go has no list of names, so it goes by their shape and a few known exceptions.
fn zone_name_length(text: &str) -> Option<usize> {
    if text.len() < 3 {
        return None;
    }
    if text.starts_with("UTC") {
        return Some(3);
    }
    if text.starts_with("ChST") || text.starts_with("MeST") {
        return Some(4);
    }
    if let Some(rest) = text.strip_prefix("GMT") {
        return Some(3 + signed_hours_length(rest).unwrap_or(0));
    }

    let capitals = text.bytes().take_while(u8::is_ascii_uppercase).count();
    let name = text.get(..capitals)?;
    match capitals {
        3 => Some(3),
        4 | 5 if name.ends_with('T') || name == "WITA" => Some(capitals),
        _ => signed_hours_length(text),
    }
}

/// Returns the length of a leading offset in whole hours, such as `+3` or `-11`.
fn signed_hours_length(text: &str) -> Option<usize> {
    let digits = leading_digits(text.strip_prefix(['+', '-'])?, 1..=8)?;
    let hours: u8 = digits.parse().ok()?;

    (hours <= 23).then_some(1 + digits.len())
}
