//! Go's durations, such as `1h30m`, as nanoseconds.

pub const SECOND: u64 = 1_000_000_000;
const MINUTE: u64 = 60 * SECOND;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;

pub fn parse(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let in_number = |character: char| character == '.' || character.is_ascii_digit();
    let mut total = 0i128;
    loop {
        let (number, after) = rest.split_at(rest.find(|character| !in_number(character))?);
        let unit;
        (unit, rest) = after.split_at(after.find(in_number).unwrap_or(after.len()));
        total += nanoseconds(number, unit)?;
        let signed = i64::try_from(if text.starts_with('-') { -total } else { total }).ok()?;
        if rest.is_empty() {
            return Some(signed);
        }
    }
}

fn nanoseconds(number: &str, unit: &str) -> Option<i128> {
    let unit = match unit {
        "ns" => 1,
        "us" | "µs" | "μs" => 1_000,
        "ms" => 1_000_000,
        "s" => SECOND,
        "m" => MINUTE,
        "h" => HOUR,
        _ => return None,
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if matches!(number, "" | ".") || fraction.contains('.') {
        return None;
    }
    let value = |digits: &str| {
        if digits.is_empty() {
            Some(0)
        } else {
            digits.parse::<u64>().ok()
        }
    };
    let fraction = &fraction[..fraction.len().min(18)];
    let part = value(fraction)? as f64 * (unit as f64 / 10f64.powi(fraction.len() as i32));
    Some(i128::from(value(whole)?) * i128::from(unit) + part as i128)
}

pub fn format(nanoseconds: i64) -> String {
    let (sign, length) = (
        if nanoseconds < 0 { "-" } else { "" },
        nanoseconds.unsigned_abs(),
    );
    let decimal = |amount: u64, unit: u64| {
        let fraction = format!(".{:01$}", amount % unit, unit.ilog10() as usize);
        format!(
            "{}{}",
            amount / unit,
            fraction.trim_end_matches('0').trim_end_matches('.')
        )
    };
    let seconds = decimal(length % MINUTE, SECOND);
    match length {
        HOUR.. => format!(
            "{sign}{}h{}m{seconds}s",
            length / HOUR,
            length % HOUR / MINUTE
        ),
        MINUTE.. => format!("{sign}{}m{seconds}s", length / MINUTE),
        0 | SECOND.. => format!("{sign}{seconds}s"),
        1_000_000.. => format!("{sign}{}ms", decimal(length, 1_000_000)),
        1_000.. => format!("{sign}{}µs", decimal(length, 1_000)),
        _ => format!("{nanoseconds}ns"),
    }
}

/// The length in the largest unit that it exceeds, rounded down.
pub fn largest_unit(nanoseconds: i64) -> String {
    let length = nanoseconds.unsigned_abs();
    let units = [
        (365 * DAY, "y"),
        (30 * DAY, "mo"),
        (DAY, "d"),
        (HOUR, "h"),
        (MINUTE, "m"),
        (SECOND, "s"),
    ];
    let unit = units.into_iter().find(|(unit, _)| length > *unit);
    unit.map_or_else(
        || "0s".to_owned(),
        |(unit, name)| format!("{}{name}", length / unit),
    )
}
