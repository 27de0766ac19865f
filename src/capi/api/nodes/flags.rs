//! Which flags each Kubernetes component has in which minor versions, from `flags.table`.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::text::wording;

/// A range of Kubernetes minor versions: `27..=34` is v1.27 to v1.34.
type MinorVersions = RangeInclusive<u64>;

struct FlagTable {
    /// The versions that the table covers.
    covered: MinorVersions,
    /// For each program, its flags and the versions that have them.
    by_program: FxHashMap<&'static str, FxHashMap<&'static str, MinorVersions>>,
}

static TABLE: LazyLock<FlagTable> = LazyLock::new(|| FlagTable::parse(include_str!("flags.table")));

impl FlagTable {
    /// Parses words of three forms: `@A..B` for the versions covered, `program:` to start a
    /// program, and `flag` or `flag@A..B`.
    fn parse(text: &'static str) -> FlagTable {
        let mut table = FlagTable {
            covered: 0..=0,
            by_program: FxHashMap::default(),
        };
        let mut program = "";

        let lines = text.lines().filter(|line| !line.starts_with('#'));
        for word in lines.flat_map(str::split_whitespace) {
            let (name, range) = word.split_once('@').unwrap_or((word, ""));
            let versions = table.parse_range(range);
            if name.is_empty() {
                table.covered = versions;
            } else if let Some(heading) = name.strip_suffix(':') {
                program = heading;
            } else {
                let flags = table.by_program.entry(program).or_default();
                flags.insert(name, versions);
            }
        }
        table
    }

    /// Parses `A..B`. An end that is left out is the end of the versions covered.
    fn parse_range(&self, text: &str) -> MinorVersions {
        let (first, last) = text.split_once("..").unwrap_or_default();
        let first = first.parse().unwrap_or(*self.covered.start());
        let last = last.parse().unwrap_or(*self.covered.end());
        first..=last
    }

    /// Returns the programs that have a flag in any version.
    fn programs_with(&self, flag: &str) -> impl Iterator<Item = &'static str> {
        self.by_program
            .iter()
            .filter(move |(_, flags)| flags.contains_key(flag))
            .map(|(program, _)| *program)
    }
}

/// Returns a message if a program of Kubernetes v1.`minor` lacks a flag, and so exits on it.
///
/// Returns `None` for a version that the table does not cover.
pub fn unknown_flag_message(program: &str, flag: &str, minor: u64) -> Option<String> {
    if !TABLE.covered.contains(&minor) {
        return None;
    }
    let flags = TABLE.by_program.get(program)?;

    // The usual case, which needs no allocation.
    if flags
        .get(flag)
        .is_some_and(|versions| versions.contains(&minor))
    {
        return None;
    }

    let flag = normalize(flag);
    let hint = match flags.get(flag.as_str()) {
        Some(versions) if versions.contains(&minor) => return None,
        Some(versions) if minor > *versions.end() => {
            format!("; the flag was removed by v1.{}", versions.end() + 1)
        }
        Some(versions) => format!("; the flag was added in v1.{}", versions.start()),
        None => match TABLE.programs_with(&flag).min() {
            Some(owner) => format!("; the flag belongs to {owner}"),
            None => String::new(),
        },
    };
    Some(format!(
        "{program} v1.{minor} has no flag `--{flag}`, so it fails to start{hint}"
    ))
}

/// Returns the flag of `program` of which `flag` is most likely a misspelling.
pub fn nearest(program: &str, flag: &str) -> Option<&'static str> {
    let flag = normalize(flag);
    // A flag of another program or another version is not misspelled.
    if TABLE.programs_with(&flag).next().is_some() {
        return None;
    }
    let flags = TABLE.by_program.get(program)?;
    wording::nearest(&flag, flags.keys().copied())
}

/// The Kubernetes components accept an underscore in place of a dash.
fn normalize(flag: &str) -> String {
    flag.replace('_', "-")
}
