//! Generates strings that match a regular expression, by walking its syntax tree.

use regex_syntax::hir::{Class, Hir, HirKind, Repetition};

use crate::lang::regexp;

/// The most characters in a generated string.
pub(super) const MAX_STRING_LENGTH: usize = 4096;
/// The most nodes of the syntax tree that are visited for one string.
const MAX_STEPS: usize = 8 * MAX_STRING_LENGTH;
/// How many of the alternatives of a `|` are tried.
const MAX_ALTERNATIVES: usize = 3;

/// Returns strings that are likely to match a pattern. Anchors and word boundaries are ignored.
///
/// Each string is grown towards `min_length` characters where the pattern has a repetition.
pub(super) fn likely_matches(pattern: &str, min_length: usize) -> Vec<String> {
    let Some(translated) = regexp::to_rust_syntax(pattern) else {
        return Vec::new();
    };
    let Ok(tree) = regex_syntax::parse(&translated) else {
        return Vec::new();
    };

    let mut matches = Vec::new();
    for alternative in 0..MAX_ALTERNATIVES {
        let Some(shortest) = write_match(&tree, alternative, 0) else {
            continue;
        };
        let growth = min_length.saturating_sub(shortest.chars().count());
        matches.extend(write_match(&tree, alternative, growth));
    }

    // A pattern without anchors lets any text follow, so padding may reach the length too.
    if let Some(first) = matches.first() {
        matches.push(format!("{first:a<min_length$}"));
    }
    matches.sort_by_key(String::is_empty);
    matches
}

fn write_match(tree: &Hir, alternative: usize, growth: usize) -> Option<String> {
    let mut writer = MatchWriter {
        text: String::new(),
        alternative,
        growth_left: growth,
        steps_left: MAX_STEPS,
    };
    writer.write(tree)?;
    Some(writer.text)
}

/// Writes one match. Its methods return `None` if there is none within the limits.
struct MatchWriter {
    text: String,
    /// Which alternative to take at each `|`.
    alternative: usize,
    /// The characters that optional repetitions still have to add.
    growth_left: usize,
    steps_left: usize,
}

impl MatchWriter {
    fn write(&mut self, tree: &Hir) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        if self.text.len() > MAX_STRING_LENGTH {
            return None;
        }

        match tree.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => self.text.push_str(str::from_utf8(&literal.0).ok()?),
            HirKind::Class(class) => self.text.push(ordinary_member(class)?),
            HirKind::Capture(group) => self.write(&group.sub)?,
            HirKind::Concat(parts) => {
                for part in parts {
                    self.write(part)?;
                }
            }
            HirKind::Alternation(parts) => {
                let chosen = parts.get(self.alternative).or(parts.last())?;
                self.write(chosen)?;
            }
            HirKind::Repetition(repetition) => self.write_repetition(repetition)?,
        }
        Some(())
    }

    fn write_repetition(&mut self, repetition: &Repetition) -> Option<()> {
        for _ in 0..repetition.min {
            self.write(&repetition.sub)?;
        }

        for _ in repetition.min..repetition.max.unwrap_or(u32::MAX) {
            if self.growth_left == 0 {
                break;
            }
            let length_before = self.text.len();
            let growth_before = self.growth_left;
            self.growth_left -= 1;
            self.write(&repetition.sub)?;

            // A round that writes nothing counts as one character, so that the loop ends.
            let written = (self.text.len() - length_before).max(1);
            self.growth_left = growth_before.saturating_sub(written);
        }
        Some(())
    }
}

/// Picks the most ordinary character of a class.
fn ordinary_member(class: &Class) -> Option<char> {
    let class = match class {
        Class::Unicode(class) => class.clone(),
        Class::Bytes(class) => class.to_unicode_class()?,
    };

    let preferred = ('a'..='z')
        .chain('1'..='9')
        .chain('A'..='Z')
        .chain('!'..='~');
    for character in preferred {
        let mut ranges = class.iter();
        if ranges.any(|range| (range.start()..=range.end()).contains(&character)) {
            return Some(character);
        }
    }
    class.iter().next().map(|range| range.start())
}
