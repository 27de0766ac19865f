//! Version constraints: `>= 1.2, < 2 || ~3.1 || 4.1 - 4.5`.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::{Pieces, Version};

const SPACES: [char; 5] = [' ', '\t', '\n', '\r', '\x0c'];
/// Each stands before any that it starts with.
const OPERATORS: [&str; 12] = [
    "!=", ">=", "=>", "<=", "=<", "~>", "=", ">", "<", "~", "^", "",
];

/// `None` if the constraint cannot be read.
pub fn check(constraint: &str, version: &Version) -> Option<bool> {
    let constraint = expand_ranges(constraint);
    constraint.split("||").try_fold(false, |any, group| {
        Some(check_group(group, version)? || any)
    })
}

/// Turns `1 - 2` into two bounds.
fn expand_ranges(constraint: &str) -> Cow<'_, str> {
    static RANGE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let label = r"[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*";
        let version = format!(r"(v?[0-9|xX*]+(?:\.[0-9|xX*]+){{0,2}}(?:-{label})?(?:\+{label})?)");
        Regex::new(&format!(r"(?-u)\s*{version}\s+-\s+{version}\s*")).ok()
    });
    let has_lone_dash = constraint.split(SPACES).any(|word| word == "-");
    match has_lone_dash.then(|| RANGE.as_ref()).flatten() {
        Some(range) => range.replace_all(constraint, ">= $1, <= $2 "),
        None => Cow::Borrowed(constraint),
    }
}

/// All the bounds must hold. A prerelease passes only if one of them names a prerelease.
fn check_group(mut rest: &str, version: &Version) -> Option<bool> {
    let (mut holds, mut admitted) = (true, version.prerelease.is_empty());
    loop {
        rest = rest.trim_start_matches(SPACES);
        let operator = OPERATORS
            .into_iter()
            .find(|operator| rest.starts_with(operator))?;
        rest = rest[operator.len()..].trim_start_matches(SPACES);
        let word;
        (word, rest) = rest.split_at(
            rest.find(|next| next == ',' || SPACES.contains(&next))
                .unwrap_or(rest.len()),
        );
        let bound = Bound::parse(word)?;
        holds &= bound.holds(operator, version);
        admitted |= !bound.version.prerelease.is_empty();
        rest = rest.trim_start_matches(SPACES);
        if rest.is_empty() {
            return Some(holds && admitted);
        }
        rest = rest.strip_prefix(',').unwrap_or(rest);
    }
}

struct Bound<'a> {
    version: Version<'a>,
    /// How many numbers stand before the first wildcard or the end.
    given: usize,
}

impl Bound<'_> {
    fn parse(text: &str) -> Option<Bound<'_>> {
        let pieces = Pieces::split(text)?;
        let mut numbers = pieces.numbers.iter().flatten();
        let given = numbers
            .clone()
            .take_while(|number| !matches!(**number, "x" | "X" | "*"))
            .count();
        let is_valid = numbers.all(|number| {
            !number.is_empty() && number.bytes().all(|byte| b"0123456789|xX*".contains(&byte))
        });
        Some(Bound {
            version: pieces.version(given).filter(|_| is_valid)?,
            given,
        })
    }

    fn holds(&self, operator: &str, version: &Version) -> bool {
        let order = version.compare(&self.version);
        let leading = |count: usize| version.numbers[..count].cmp(&self.version.numbers[..count]);
        let [major, minor, _] = self.version.numbers;
        match (operator, self.given) {
            ("<", _) => order.is_lt(),
            (">=" | "=>", _) => order.is_ge(),
            (">", 1 | 2) => leading(self.given).is_gt(),
            (">", _) => order.is_gt(),
            ("<=" | "=<", 3) => order.is_le(),
            ("<=" | "=<", 1 | 2) => leading(self.given).is_le(),
            ("<=" | "=<", _) => leading(2).is_le(),
            ("!=", 1) => leading(1).is_ne(),
            ("!=", 2) => leading(2).is_ne() || version.prerelease != self.version.prerelease,
            ("!=", _) => order.is_ne(),
            ("" | "=", 3) => order.is_eq(),
            _ if order.is_lt() => false,
            (_, 1) => leading(1).is_eq(),
            ("^", _) if major > 0 => leading(1).is_eq(),
            ("^", 0 | 3) if minor == 0 => leading(3).is_eq(),
            (_, 0 | 3) if self.version.numbers == [0; 3] => true,
            _ => leading(2).is_eq(),
        }
    }
}
