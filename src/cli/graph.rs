use super::inputs::{self, Inputs};
use super::{Console, Status};
use crate::error::{Error, Result};
use crate::graph::{Graph, Part};
use crate::report;
use crate::report::drawing::Drawing;
use crate::report::graph_json::Graphs;
use crate::text::wording;

/// Draw which patch reads which variable, and where it lands
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope graph class.yaml | dot -Tsvg > class.svg
  varscope graph --format mermaid --variable proxy class.yaml")]
pub struct Arguments {
    /// How to write the graph
    #[arg(long, default_value = "dot")]
    format: Format,
    /// Only this variable, with the fields that are read
    #[arg(long, value_name = "NAME")]
    variable: Option<String>,
    /// Only the class with this name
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

fn variables(graph: &Graph) -> impl Iterator<Item = &str> {
    graph
        .nodes()
        .filter(|(_, node)| matches!(node.part, Part::Input(_) | Part::Other))
        .map(|(_, node)| &*node.name)
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let (analysis, status) = self.inputs.open(console)?;
        let all = inputs::graphs(&analysis, self.class.as_deref())?;
        let variable = self.variable.as_deref();
        let graphs: Vec<&Graph> = all
            .iter()
            .copied()
            .filter(|it| variable.is_none_or(|name| variables(it).any(|own| own == name)))
            .collect();
        match (self.format, &graphs[..]) {
            (_, []) => {
                return Err(inputs::not_among(
                    "variable",
                    variable.unwrap_or_default(),
                    all.into_iter().flat_map(variables),
                ));
            }
            (Format::Json, _) => {
                console.write(|out| report::write_json(out, &Graphs::new(&graphs, variable)))?
            }
            (Format::Dot, _) => graphs
                .iter()
                .try_for_each(|graph| console.print(&Drawing::new(graph, variable).to_dot()))?,
            (Format::Mermaid, [graph]) => {
                console.print(&Drawing::new(graph, variable).to_mermaid())?
            }
            (Format::Mermaid, _) => {
                let names = wording::list(graphs.iter().map(|graph| &graph.name));
                return Err(Error::input(format!(
                    "a Mermaid file holds one drawing; choose one of {names} with `--class`"
                )));
            }
        }
        Ok(status)
    }
}
