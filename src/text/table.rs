//! Aligned columns for a terminal.

use std::io::{self, Write};

use super::wording::printable;

fn widths(rows: &[Vec<String>]) -> Vec<usize> {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let width = |column| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|it: &String| printable(it).chars().count())
            .max()
    };
    (0..columns)
        .map(|column| width(column).unwrap_or(0))
        .collect()
}

pub fn width(rows: &[Vec<String>]) -> usize {
    widths(rows).iter().map(|width| width + 2).sum()
}

pub fn write(out: &mut dyn Write, rows: &[Vec<String>]) -> io::Result<()> {
    let widths = widths(rows);
    rows.iter().try_for_each(|row| {
        let padded = row
            .iter()
            .zip(&widths)
            .map(|(cell, &width)| format!("{:width$}  ", printable(cell), width = width.min(200)));
        writeln!(out, "{}", padded.collect::<String>().trim_end())
    })
}
