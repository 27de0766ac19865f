//! Strings that match a pattern.

use regex_syntax::hir::{Class, Hir, HirKind};

use super::LONGEST_STRING;
use crate::lang::regexp;

/// How many of the alternatives of a `|` are tried.
const ALTERNATIVES: usize = 3;

/// Likely matches, each grown towards `least` characters where the pattern repeats.
pub(super) fn matching(pattern: &str, least: usize) -> Vec<String> {
    let Some(tree) = regexp::in_rust_syntax(pattern).and_then(|it| regex_syntax::parse(&it).ok())
    else {
        return Vec::new();
    };
    let written = |choice, growth| {
        let mut writer = Writer {
            text: String::new(),
            choice,
            growth,
            steps_left: 8 * LONGEST_STRING,
        };
        writer.write(&tree).map(|()| writer.text)
    };
    let grown = |choice| {
        written(
            choice,
            least.saturating_sub(written(choice, 0)?.chars().count()),
        )
    };
    let mut found: Vec<_> = (0..ALTERNATIVES).filter_map(grown).collect();
    // A pattern without anchors lets any text follow.
    found.extend(found.first().map(|first| format!("{first:a<least$}")));
    found.sort_by_key(String::is_empty);
    found
}

struct Writer {
    text: String,
    choice: usize,
    /// The characters still to be added by optional repetitions.
    growth: usize,
    steps_left: usize,
}

impl Writer {
    fn write(&mut self, tree: &Hir) -> Option<()> {
        self.steps_left = self
            .steps_left
            .checked_sub(1)
            .filter(|_| self.text.len() <= LONGEST_STRING)?;
        match tree.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => self.text.push_str(str::from_utf8(&literal.0).ok()?),
            HirKind::Class(class) => self.text.push(member(class)?),
            HirKind::Capture(group) => self.write(&group.sub)?,
            HirKind::Concat(parts) => parts.iter().try_for_each(|part| self.write(part))?,
            HirKind::Alternation(parts) => self.write(parts.get(self.choice).or(parts.last())?)?,
            HirKind::Repetition(repetition) => {
                (0..repetition.min).try_for_each(|_| self.write(&repetition.sub))?;
                for _ in repetition.min..repetition.max.unwrap_or(u32::MAX) {
                    let (length, growth) = (self.text.len(), self.growth);
                    if growth == 0 {
                        break;
                    }
                    self.growth -= 1;
                    self.write(&repetition.sub)?;
                    self.growth = growth.saturating_sub((self.text.len() - length).max(1));
                }
            }
        }
        Some(())
    }
}

/// The most ordinary character of a class.
fn member(class: &Class) -> Option<char> {
    let class = match class {
        Class::Unicode(class) => class.clone(),
        Class::Bytes(class) => class.to_unicode_class()?,
    };
    let holds = |letter: &char| {
        class
            .iter()
            .any(|range| (range.start()..=range.end()).contains(letter))
    };
    let preferred = ('a'..='z')
        .chain('1'..='9')
        .chain('A'..='Z')
        .chain('!'..='~')
        .find(holds);
    preferred.or_else(|| class.iter().next().map(|range| range.start()))
}
