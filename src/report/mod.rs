//! Output formats, one in each file. They know findings and graphs, and no system in particular.

pub mod drawing;
pub mod graph_json;
pub mod json;
pub mod reference;
pub mod scopes;
pub mod table;
pub mod text;

use std::io::{self, Write};

/// Writes indented JSON and a final line break.
pub fn write_json(out: &mut dyn Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}
