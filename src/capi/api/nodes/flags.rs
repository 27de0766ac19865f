//! Which flags the programs of Kubernetes have in which versions.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::text::wording;

type Versions = RangeInclusive<u64>;

struct Table {
    versions: Versions,
    by_program: FxHashMap<&'static str, FxHashMap<&'static str, Versions>>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table {
        versions: 0..=0,
        by_program: FxHashMap::default(),
    };
    let range = |text: &str, all: &Versions| {
        let (first, last) = text.split_once("..").unwrap_or_default();
        first.parse().unwrap_or(*all.start())..=last.parse().unwrap_or(*all.end())
    };
    let mut program = "";
    for word in include_str!("flags.table")
        .lines()
        .filter(|line| !line.starts_with('#'))
        .flat_map(str::split_whitespace)
    {
        let (name, versions) = word.split_once('@').unwrap_or((word, ""));
        if name.is_empty() {
            table.versions = range(versions, &table.versions);
        } else if let Some(heading) = name.strip_suffix(':') {
            program = heading;
        } else {
            table
                .by_program
                .entry(program)
                .or_default()
                .insert(name, range(versions, &table.versions));
        }
    }
    table
});

/// Why a program of Kubernetes v1.`minor` exits on a flag. Nothing is said of a version that the table lacks.
pub fn fault(program: &str, flag: &str, minor: u64) -> Option<String> {
    let flags = TABLE
        .by_program
        .get(program)
        .filter(|_| TABLE.versions.contains(&minor))?;
    if flags
        .get(flag)
        .is_some_and(|versions| versions.contains(&minor))
    {
        return None;
    }
    // The programs take an underscore for a dash.
    let flag = flag.replace('_', "-");
    let more = match flags.get(&*flag) {
        Some(versions) if versions.contains(&minor) => return None,
        Some(versions) if minor > *versions.end() => {
            format!("; it was removed by v1.{}", versions.end() + 1)
        }
        Some(versions) => format!("; it came in v1.{}", versions.start()),
        None => {
            let owners = TABLE
                .by_program
                .iter()
                .filter(|(_, flags)| flags.contains_key(&*flag));
            owners
                .map(|(name, _)| name)
                .min()
                .map(|owner| format!("; it belongs to {owner}"))
                .unwrap_or_default()
        }
    };
    Some(format!(
        "{program} v1.{minor} has no flag `--{flag}`, and exits on it{more}"
    ))
}

/// The flag of a program that is most likely meant by one that no program has ever had.
pub fn nearest(program: &str, flag: &str) -> Option<&'static str> {
    let flag = flag.replace('_', "-");
    let is_known = TABLE
        .by_program
        .values()
        .any(|flags| flags.contains_key(&*flag));
    wording::nearest(
        &flag,
        TABLE
            .by_program
            .get(program)
            .filter(|_| !is_known)?
            .keys()
            .copied(),
    )
}
