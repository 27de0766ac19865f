//! Reads a date by a layout.

use chrono::{Datelike, NaiveDate};

use super::Time;
use super::layout::{MONTHS, WEEKDAYS, next_element};

pub fn parse<'a>(mut layout: &str, text: &'a str) -> Option<Time<'a>> {
    let mut reader = Reader {
        rest: text,
        ..Reader::default()
    };
    while !layout.is_empty() {
        let (literal, element, rest) = next_element(layout);
        reader.literal(literal)?;
        reader.element(element, rest)?;
        layout = rest;
    }
    reader.finish()
}

#[derive(Default)]
struct Reader<'a> {
    rest: &'a str,
    year: i32,
    month: Option<u32>,
    day: Option<u32>,
    day_of_year: Option<u32>,
    hour: u32,
    minute: u32,
    second: u32,
    nanosecond: u32,
    afternoon: Option<bool>,
    offset: Option<i32>,
    zone: &'a str,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest
            .strip_prefix(prefix)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn take(&mut self, length: usize) -> Option<&'a str> {
        let taken;
        (taken, self.rest) = self.rest.split_at_checked(length)?;
        Some(taken)
    }

    /// A run of spaces matches any other, or the end of the text.
    fn literal(&mut self, literal: &str) -> Option<()> {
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

    fn number(&mut self, fewest: usize, most: usize) -> Option<u32> {
        let length = self
            .rest
            .bytes()
            .take(most)
            .take_while(u8::is_ascii_digit)
            .count();
        self.take(length).filter(|_| length >= fewest)?.parse().ok()
    }

    /// The position, from 1, of the name that is next, in any case.
    fn name(&mut self, names: &[&str], abbreviated: bool) -> Option<u32> {
        let names = names
            .iter()
            .map(|name| if abbreviated { &name[..3] } else { name });
        let is_next = |name: &str| {
            self.rest
                .get(..name.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(name))
        };
        let (position, name) = (1..).zip(names).find(|(_, name)| is_next(name))?;
        self.take(name.len()).map(|_| position)
    }

    fn element(&mut self, element: &str, layout_after: &str) -> Option<()> {
        let width = element.len();
        for _ in element.matches('_') {
            self.eat(" ");
        }
        match element {
            "" => {}
            "January" | "Jan" => self.month = Some(self.name(&MONTHS, width == 3)?),
            "Monday" | "Mon" => self.name(&WEEKDAYS, width == 3).map(drop)?,
            "2006" => self.year = self.number(4, 4)? as i32,
            "06" => {
                self.year = self
                    .take(2)?
                    .parse()
                    .ok()
                    .map(|year: i32| year + if year >= 69 { 1900 } else { 2000 })?
            }
            "1" | "01" => {
                self.month = Some(
                    self.number(width, 2)
                        .filter(|month| (1..=12).contains(month))?,
                )
            }
            "2" | "02" => self.day = Some(self.number(width, 2)?),
            "_2" => self.day = Some(self.number(1, 2)?),
            "002" => self.day_of_year = Some(self.number(3, 3)?),
            "__2" => self.day_of_year = Some(self.number(1, 3)?),
            "15" => self.hour = self.number(1, 2).filter(|hour| *hour < 24)?,
            "3" | "03" => self.hour = self.number(width, 2).filter(|hour| *hour <= 12)?,
            "4" | "04" => self.minute = self.number(width, 2).filter(|minute| *minute < 60)?,
            "5" | "05" => {
                self.second = self.number(width, 2).filter(|second| *second < 60)?;
                // A fraction may follow the seconds although the layout has none.
                if !next_element(layout_after).1.starts_with(['.', ',']) {
                    self.fraction(1, usize::MAX);
                }
            }
            "PM" | "pm" => {
                let word = self.take(2).filter(|word| {
                    *word == element || *word == if element == "PM" { "AM" } else { "am" }
                })?;
                self.afternoon = Some(word == element);
            }
            "MST" => self.zone = self.take(zone_length(self.rest)?)?,
            _ if element.starts_with('Z') && self.eat("Z") => self.zone = "UTC",
            _ if element.starts_with(['-', 'Z']) => self.offset = Some(self.offset(element)?),
            _ if element.ends_with('0') => self.fraction(width - 1, width - 1)?,
            _ => self.fraction(1, usize::MAX).unwrap_or(()),
        }
        Some(())
    }

    fn fraction(&mut self, fewest: usize, most: usize) -> Option<()> {
        let digits = self.rest.strip_prefix(['.', ','])?;
        let length = Some(
            digits
                .bytes()
                .take(most)
                .take_while(u8::is_ascii_digit)
                .count(),
        )
        .filter(|length| *length >= fewest)?;
        self.nanosecond = format!("{:0<9.9}", &digits[..length]).parse().ok()?;
        self.take(1 + length).map(drop)
    }

    fn offset(&mut self, element: &str) -> Option<i32> {
        let sign = match self.take(1)? {
            "+" => 1,
            "-" => -1,
            _ => return None,
        };
        let mut seconds = 3600 * self.number(2, 2).filter(|hours| *hours <= 24)?;
        for unit in [60, 1].into_iter().take(element.matches("00").count()) {
            if element.contains(':') && !self.eat(":") {
                return None;
            }
            seconds += unit * self.number(2, 2).filter(|amount| *amount <= 60)?;
        }
        Some(sign * seconds as i32)
    }

    fn finish(self) -> Option<Time<'a>> {
        let date = match self.day_of_year {
            None => {
                NaiveDate::from_ymd_opt(self.year, self.month.unwrap_or(1), self.day.unwrap_or(1))?
            }
            Some(day) => NaiveDate::from_yo_opt(self.year, day).filter(|date| {
                self.month.is_none_or(|month| month == date.month())
                    && self.day.is_none_or(|day| day == date.day())
            })?,
        };
        let hour = match (self.afternoon, self.hour) {
            (Some(true), hour @ ..12) => hour + 12,
            (Some(false), 12) => 0,
            (_, hour) => hour,
        };
        let clock = date
            .and_hms_nano_opt(hour, self.minute, self.second, self.nanosecond)
            .filter(|_| self.rest.is_empty())?;
        Some(match (self.zone, self.offset) {
            ("UTC", _) | ("", None | Some(0)) => Time::utc(clock),
            (zone, Some(offset)) => Time {
                clock,
                offset,
                zone,
            },
            // Go knows no offset for a name but `GMT+n`. Even then it takes the clock to show UTC.
            (zone, None) => {
                let offset = zone
                    .strip_prefix("GMT")
                    .and_then(|hours| hours.parse::<i32>().ok())
                    .unwrap_or(0)
                    * 3600;
                Time {
                    clock: clock.checked_add_signed(chrono::TimeDelta::seconds(offset.into()))?,
                    offset,
                    zone,
                }
            }
        })
    }
}

/// How much of the text Go takes for the name of a zone.
fn zone_length(text: &str) -> Option<usize> {
    let signed_hours = |text: &str| {
        let digits = text.strip_prefix(['+', '-'])?;
        let length = digits
            .bytes()
            .take(8)
            .take_while(u8::is_ascii_digit)
            .count();
        digits[..length]
            .parse::<u8>()
            .ok()
            .filter(|hours| *hours <= 23)
            .map(|_| 1 + length)
    };
    match text.bytes().take_while(u8::is_ascii_uppercase).count() {
        _ if text.len() < 3 => None,
        _ if text.starts_with("UTC") => Some(3),
        _ if text.starts_with("ChST") || text.starts_with("MeST") => Some(4),
        _ if text.starts_with("GMT") => Some(3 + signed_hours(&text[3..]).unwrap_or(0)),
        3 => Some(3),
        length @ (4 | 5) if text[..length].ends_with('T') || &text[..length] == "WITA" => {
            Some(length)
        }
        _ => signed_hours(text),
    }
}
