//! Versions as Masterminds/semver 3.4 reads them: a `v` is allowed, and missing numbers are 0.

mod constraint;

use std::cmp::Ordering;
use std::fmt;

use crate::lang::gotemplate::error::cite;
use crate::lang::gotemplate::runtime::{Call, Datum, Outcome};

functions! { FUNCTIONS:
    ["semver"](String) -> Version = |call| call.keep(read(call, 0)?).map(Datum::Version);
    ["semverCompare"](String, String) -> Bool = satisfies;
}

functions! { METHODS:
    ["Major"]() -> Any = |call| Ok(Datum::Uint64(receiver(call)?.numbers[0]));
    ["Minor"]() -> Any = |call| Ok(Datum::Uint64(receiver(call)?.numbers[1]));
    ["Patch"]() -> Any = |call| Ok(Datum::Uint64(receiver(call)?.numbers[2]));
    ["Prerelease"]() -> String = |call| Ok(Datum::Str(receiver(call)?.prerelease));
    ["Metadata"]() -> String = |call| Ok(Datum::Str(receiver(call)?.metadata));
    ["String", "Value"]() -> String = |call| call.string(receiver(call)?.to_string());
    ["IncMajor"]() -> Version = |call| increment(call, 0);
    ["IncMinor"]() -> Version = |call| increment(call, 1);
    ["IncPatch"]() -> Version = |call| increment(call, 2);
    ["SetPrerelease"](String) -> Version =
        |call| derive(call, Version { prerelease: label(call, is_prerelease)?, ..receiver(call)? });
    ["SetMetadata"](String) -> Version =
        |call| derive(call, Version { metadata: label(call, is_label)?, ..receiver(call)? });
}

functions! { POINTER_METHODS:
    ["Original"]() -> String = |call| Ok(Datum::Str(receiver(call)?.original));
    ["Compare"](Version) -> Int = |call| Ok(Datum::Int(order(call)? as i64));
    ["Equal"](Version) -> Bool = |call| Ok(Datum::Bool(order(call)?.is_eq()));
    ["LessThan"](Version) -> Bool = |call| Ok(Datum::Bool(order(call)?.is_lt()));
    ["LessThanEqual"](Version) -> Bool = |call| Ok(Datum::Bool(order(call)?.is_le()));
    ["GreaterThan"](Version) -> Bool = |call| Ok(Datum::Bool(order(call)?.is_gt()));
    ["GreaterThanEqual"](Version) -> Bool = |call| Ok(Datum::Bool(order(call)?.is_ge()));
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Version<'a> {
    numbers: [u64; 3],
    prerelease: &'a str,
    metadata: &'a str,
    pub original: &'a str,
    /// `semver` gives a pointer. The methods give plain values, which have fewer methods.
    pub is_pointer: bool,
}

/// A version whose numbers are not read yet, since in a constraint they may be wildcards.
struct Pieces<'a> {
    numbers: [Option<&'a str>; 3],
    prerelease: &'a str,
    metadata: &'a str,
}

impl<'a> Pieces<'a> {
    fn split(text: &'a str) -> Option<Pieces<'a>> {
        let cut = |text: &'a str, mark| match text.split_once(mark) {
            Some((rest, label)) => is_label(label).then_some((rest, label)),
            None => Some((text, "")),
        };
        let (rest, metadata) = cut(text.strip_prefix('v').unwrap_or(text), '+')?;
        let (rest, prerelease) = cut(rest, '-')?;
        let mut parts = rest.split('.');
        let numbers = [parts.next(), parts.next(), parts.next()];
        let is_valid =
            parts.next().is_none() && (prerelease.is_empty() || is_prerelease(prerelease));
        is_valid.then_some(Pieces {
            numbers,
            prerelease,
            metadata,
        })
    }

    /// Reads the first `count` numbers, and leaves the others at 0.
    fn version(&self, count: usize) -> Option<Version<'a>> {
        let mut version = Version {
            prerelease: self.prerelease,
            metadata: self.metadata,
            ..Version::default()
        };
        for (number, digits) in version
            .numbers
            .iter_mut()
            .zip(self.numbers.iter().flatten())
            .take(count)
        {
            *number = digits.parse().ok()?;
        }
        Some(version)
    }
}

fn is_label(text: &str) -> bool {
    text.split('.').all(|part| {
        !part.is_empty()
            && part
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    })
}

fn is_prerelease(text: &str) -> bool {
    let is_padded = |part: &str| {
        part.len() > 1 && part.starts_with('0') && part.bytes().all(|byte| byte.is_ascii_digit())
    };
    is_label(text) && !text.split('.').any(is_padded)
}

impl<'a> Version<'a> {
    fn compare(&self, other: &Version) -> Ordering {
        // Numeric identifiers come before the others.
        fn identifiers(prerelease: &str) -> impl Iterator<Item = Result<u64, &str>> {
            prerelease
                .split('.')
                .map(|part| part.parse().map_err(|_| part))
        }
        (self.numbers, self.prerelease.is_empty())
            .cmp(&(other.numbers, other.prerelease.is_empty()))
            .then_with(|| identifiers(self.prerelease).cmp(identifiers(other.prerelease)))
    }

    pub fn blank(&self) -> Version<'a> {
        Version {
            is_pointer: self.is_pointer,
            ..Version::default()
        }
    }

    /// The Go struct, for the verbs that print one.
    pub fn fields(&self) -> [(&'static str, Datum<'a>); 6] {
        let [major, minor, patch] = self.numbers.map(Datum::Uint64);
        let [pre, metadata, original] =
            [self.prerelease, self.metadata, self.original].map(Datum::Str);
        [
            ("major", major),
            ("minor", minor),
            ("patch", patch),
            ("pre", pre),
            ("metadata", metadata),
            ("original", original),
        ]
    }
}

impl fmt::Display for Version<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.numbers;
        write!(formatter, "{major}.{minor}.{patch}")?;
        let mut labels = [('-', self.prerelease), ('+', self.metadata)]
            .into_iter()
            .filter(|(_, label)| !label.is_empty());
        labels.try_for_each(|(mark, label)| write!(formatter, "{mark}{label}"))
    }
}

fn read<'a>(call: &Call<'_, 'a>, index: usize) -> Outcome<Version<'a>> {
    let original = call.text(index);
    call.charge(original.len())?;
    let version = Pieces::split(original).and_then(|pieces| pieces.version(3));
    let version = version
        .ok_or_else(|| call.fault(format!("cannot read {} as a version", cite(original))))?;
    Ok(Version {
        original,
        is_pointer: true,
        ..version
    })
}

fn satisfies<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    call.charge(2 * call.text(0).len())?;
    let unreadable = || {
        call.fault(format!(
            "cannot read {} as a version constraint",
            cite(call.text(0))
        ))
    };
    constraint::check(call.text(0), &read(call, 1)?)
        .map(Datum::Bool)
        .ok_or_else(unreadable)
}

fn expect_version<'a>(call: &Call<'_, 'a>, value: Datum<'a>) -> Outcome<Version<'a>> {
    let Datum::Version(version) = value else {
        return Err(call.needs("a version", value));
    };
    call.charge(version.original.len() / 2).map(|()| *version)
}

fn receiver<'a>(call: &Call<'_, 'a>) -> Outcome<Version<'a>> {
    expect_version(call, call.receiver)
}

fn order(call: &Call) -> Outcome<Ordering> {
    Ok(receiver(call)?.compare(&expect_version(call, call.any(0))?))
}

fn label<'a>(call: &Call<'_, 'a>, is_valid: fn(&str) -> bool) -> Outcome<&'a str> {
    let label = call.text(0);
    if label.is_empty() || is_valid(label) {
        Ok(label)
    } else {
        Err(call.fault(format!("cannot take {}", cite(label))))
    }
}

fn increment<'a>(call: &Call<'_, 'a>, place: usize) -> Outcome<Datum<'a>> {
    let mut version = receiver(call)?;
    // The patch release after a prerelease is the one that it leads up to.
    if place < 2 || version.prerelease.is_empty() {
        version.numbers[place] = version.numbers[place].wrapping_add(1);
    }
    version.numbers[place + 1..].fill(0);
    derive(
        call,
        Version {
            prerelease: "",
            metadata: "",
            ..version
        },
    )
}

fn derive<'a>(call: &Call<'_, 'a>, version: Version<'a>) -> Outcome<Datum<'a>> {
    let original = call.keep_text(&format!(
        "{}{version}",
        if version.original.starts_with('v') {
            "v"
        } else {
            ""
        }
    ))?;
    call.keep(Version {
        original,
        is_pointer: false,
        ..version
    })
    .map(Datum::Version)
}
