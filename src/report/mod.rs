//! The output formats of the commands, one in each module.
//!
//! Nothing here analyzes anything. Each module takes a finished result and prints it.
//!
//! | Result | Modules |
//! |---|---|
//! | Findings | `text`, `json`, `github`, `sarif` |
//! | The usage graph | `scopes`, `drawing`, `graph_json`, `docs` |
//! | One Cluster | `rendered`, `offer` |
//! | Changes | `plan`, `unified` |
//! | Tests and rules | `junit`, `reference` |

pub mod docs;
pub mod drawing;
pub mod github;
pub mod graph_json;
pub mod json;
pub mod junit;
pub mod offer;
mod paths;
pub mod plan;
pub mod reference;
pub mod rendered;
pub mod sarif;
pub mod scopes;
mod subgraph;
pub mod text;
pub mod unified;

use std::io::{self, Write};

use serde::Serialize;

use self::paths::portable_path;

/// Writes indented JSON and a final line break.
pub fn write_json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}
