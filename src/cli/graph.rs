//! The `graph` command, which draws the usage graph or prints it as JSON.

use super::inputs::{self, Inputs};
use super::{Console, Status};
use crate::error::{Error, Result};
use crate::graph::{Graph, NodeKind};
use crate::report;
use crate::report::drawing::{Drawing, dot, mermaid};
use crate::report::graph_json::JsonGraphs;
use crate::text::wording;

/// Draw which patches read each variable, and where those patches apply
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope graph class.yaml | dot -Tsvg > class.svg
  varscope graph --format mermaid --variable proxy class.yaml")]
pub struct Arguments {
    /// The output format
    #[arg(long, default_value = "dot")]
    format: Format,
    /// Show only this variable, and which of its fields are read
    #[arg(long, value_name = "NAME")]
    variable: Option<String>,
    /// Show only the class with this name
    #[arg(long, value_name = "NAME")]
    class: Option<String>,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Dot,
    Mermaid,
    Json,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let (analysis, status) = self.inputs.open(console)?;
        let variable = self.variable.as_deref();
        let mut graphs = inputs::graphs(&analysis, self.class.as_deref())?;
        if let Some(variable) = variable {
            graphs = graphs_with_variable(&graphs, variable)?;
        }

        match self.format {
            Format::Json => {
                let json = JsonGraphs::new(&graphs, variable);
                console.write(|out| report::write_json(out, &json))?;
            }
            Format::Dot => {
                for graph in graphs {
                    console.print(&dot::render(&Drawing::new(graph, variable)))?;
                }
            }
            Format::Mermaid => {
                let [graph] = graphs.as_slice() else {
                    let names = wording::list(graphs.iter().map(|graph| &graph.name));
                    return Err(Error::input(format!(
                        "Mermaid can show only one graph; choose one of {names} with `--class`"
                    )));
                };
                console.print(&mermaid::render(&Drawing::new(graph, variable)))?;
            }
        }
        Ok(status)
    }
}

/// Returns the graphs that have a variable with this name. It is an error if none has.
fn graphs_with_variable<'a>(graphs: &[&'a Graph], variable: &str) -> Result<Vec<&'a Graph>> {
    let mut matching = graphs.to_vec();
    matching.retain(|graph| variable_names(graph).any(|name| name == variable));

    if matching.is_empty() {
        let known = graphs.iter().copied().flat_map(variable_names);
        return Err(inputs::not_among("variable", variable, known));
    }
    Ok(matching)
}

/// Returns the names of all values in a graph, including builtins and undefined names.
fn variable_names(graph: &Graph) -> impl Iterator<Item = &str> {
    graph
        .nodes()
        .filter(|(_, node)| matches!(node.kind, NodeKind::Input(_) | NodeKind::Other))
        .map(|(_, node)| node.name.as_str())
}
