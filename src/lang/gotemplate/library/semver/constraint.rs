//! The constraints of `semverCompare`, such as `>= 1.2, < 2 || ~3.1 || 4.1 - 4.5`.
//!
//! A constraint is a list of alternatives separated by `||`, and each alternative is a list of
//! bounds that must all hold. The rules are those of Masterminds/semver 3.4.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::lang::semver::{Parts, Version};

const SPACES: [char; 5] = [' ', '\t', '\n', '\r', '\x0c'];

/// The first match wins, so each operator comes before its own prefixes.
const OPERATORS: [&str; 12] = [
    "!=", ">=", "=>", "<=", "=<", "~>", "=", ">", "<", "~", "^", "",
];

/// Returns whether a version satisfies a constraint, or `None` if the constraint is malformed.
pub fn check(constraint: &str, version: &Version) -> Option<bool> {
    let mut is_satisfied = false;

    // A malformed alternative is an error even after one that holds.
    for alternative in expand_ranges(constraint).split("||") {
        is_satisfied |= check_alternative(alternative, version)?;
    }
    Some(is_satisfied)
}

/// Rewrites each range such as `1 - 2` as two bounds.
fn expand_ranges(constraint: &str) -> Cow<'_, str> {
    static RANGE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let label = r"[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*";
        let version = format!(r"(v?[0-9|xX*]+(?:\.[0-9|xX*]+){{0,2}}(?:-{label})?(?:\+{label})?)");
        Regex::new(&format!(r"(?-u)\s*{version}\s+-\s+{version}\s*")).ok()
    });

    // Most constraints have no range, and so never pay for compiling the pattern.
    let has_lone_dash = constraint.split(SPACES).any(|word| word == "-");
    if has_lone_dash && let Some(range) = RANGE.as_ref() {
        return range.replace_all(constraint, ">= $1, <= $2 ");
    }
    Cow::Borrowed(constraint)
}

fn check_alternative(mut rest: &str, version: &Version) -> Option<bool> {
    let mut all_hold = true;
    let mut names_prerelease = false;

    loop {
        let (bound, after) = Bound::parse(rest)?;
        all_hold &= bound.holds(version);
        names_prerelease |= !bound.version.prerelease.is_empty();

        rest = after.trim_start_matches(SPACES);
        if rest.is_empty() {
            break;
        }
        rest = rest.strip_prefix(',').unwrap_or(rest);
    }

    // A prerelease passes only if one of the bounds names a prerelease.
    Some(all_hold && (version.prerelease.is_empty() || names_prerelease))
}

/// An operator and a version that may be incomplete, such as `>= 1.2` or `~1.x`.
struct Bound<'a> {
    operator: &'static str,
    /// Missing numbers and wildcards are 0.
    version: Version<'a>,
    /// How many numbers come before the first wildcard or the end.
    precision: usize,
}

impl Bound<'_> {
    /// Parses the bound that `text` starts with, and also returns the text after it.
    fn parse(text: &str) -> Option<(Bound<'_>, &str)> {
        let text = text.trim_start_matches(SPACES);
        let operator = OPERATORS
            .into_iter()
            .find(|operator| text.starts_with(operator))?;

        let text = text.strip_prefix(operator)?.trim_start_matches(SPACES);
        let end = text.find(|next| next == ',' || SPACES.contains(&next));
        let (word, rest) = text.split_at(end.unwrap_or(text.len()));
        let parts = Parts::split(word.strip_prefix('v').unwrap_or(word))?;

        let mut numbers = [0; 3];
        let mut precision = 0;
        let mut after_wildcard = false;
        for (index, digits) in parts.numbers.split('.').enumerate() {
            let number = numbers.get_mut(index)?;
            if !is_number_or_wildcard(digits) {
                return None;
            }

            after_wildcard |= matches!(digits, "x" | "X" | "*");
            if !after_wildcard {
                *number = digits.parse().ok()?;
                precision += 1;
            }
        }

        let bound = Bound {
            operator,
            version: parts.with_numbers(numbers),
            precision,
        };
        Some((bound, rest))
    }

    fn holds(&self, version: &Version) -> bool {
        let order = version.compare(&self.version);
        let order_of_first =
            |count: usize| version.numbers[..count].cmp(&self.version.numbers[..count]);
        let [major, minor, _] = self.version.numbers;

        // An incomplete version stands for all that start with it: `> 1.2` excludes `1.2.9`.
        match (self.operator, self.precision) {
            ("<", _) => order.is_lt(),
            (">=" | "=>", _) => order.is_ge(),
            (">", 1 | 2) => order_of_first(self.precision).is_gt(),
            (">", _) => order.is_gt(),
            ("<=" | "=<", 3) => order.is_le(),
            ("<=" | "=<", 1 | 2) => order_of_first(self.precision).is_le(),
            ("<=" | "=<", _) => order_of_first(2).is_le(),
            ("!=", 1) => order_of_first(1).is_ne(),
            ("!=", 2) => order_of_first(2).is_ne() || version.prerelease != self.version.prerelease,
            ("!=", _) => order.is_ne(),
            ("" | "=", 3) => order.is_eq(),
            // What is left is `^`, `~`, and `=` with an incomplete version, which acts as `~`.
            // Each is a lower bound that also fixes some leading numbers.
            _ if order.is_lt() => false,
            (_, 1) => order_of_first(1).is_eq(),
            ("^", _) if major > 0 => order_of_first(1).is_eq(),
            ("^", 0 | 3) if minor == 0 => order_of_first(3).is_eq(),
            (_, 0 | 3) if self.version.numbers == [0; 3] => true,
            _ => order_of_first(2).is_eq(),
        }
    }
}

/// Masterminds' pattern also lets `|` through, and any mixture of these characters.
fn is_number_or_wildcard(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| b"0123456789|xX*".contains(&byte))
}
