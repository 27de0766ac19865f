//! Prints rows of text as aligned columns for a terminal.

use std::io::{self, Write};

use super::wording::printable;

const COLUMN_GAP: &str = "  ";
/// Cells are padded to at most this width, so that one huge cell cannot inflate every row.
const MAX_PADDED_WIDTH: usize = 200;

/// Returns how many characters wide the table is, with a gap after each column.
pub fn width(rows: &[Vec<String>]) -> usize {
    let widths = column_widths(rows);
    widths.iter().map(|width| width + COLUMN_GAP.len()).sum()
}

/// Writes the rows, with control characters escaped. Rows may differ in length.
pub fn write(out: &mut dyn Write, rows: &[Vec<String>]) -> io::Result<()> {
    let widths = column_widths(rows);
    for row in rows {
        let mut line = String::new();
        for (cell, &width) in row.iter().zip(&widths) {
            let width = width.min(MAX_PADDED_WIDTH);
            line.push_str(&format!("{:width$}{COLUMN_GAP}", printable(cell)));
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

fn column_widths(rows: &[Vec<String>]) -> Vec<usize> {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let mut widths = vec![0; columns];
    for row in rows {
        for (cell, width) in row.iter().zip(&mut widths) {
            *width = printable(cell).chars().count().max(*width);
        }
    }
    widths
}
