//! The `scopes` command, which shows where variables are read and where they may be overridden.

use super::inputs::{self, Inputs};
use super::{Console, Status, patchers};
use crate::analysis::Analysis;
use crate::capi::model::Cluster;
use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::report;
use crate::report::offer::GroupVariables;
use crate::report::scopes::{Scopes, write_tables};

/// Show where each variable is read, and where it may be overridden
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope scopes class.yaml
  varscope scopes --place machineDeployment:gpu class.yaml")]
pub struct Arguments {
    /// The output format
    #[arg(long, default_value = "text")]
    format: Format,
    /// Show only variables read in this place, such as `controlPlane` or `machineDeployment:CLASS`
    #[arg(long)]
    place: Option<String>,
    /// Show only the class with this name
    #[arg(long, value_name = "NAME")]
    class: Option<String>,
    /// Show what one machine group of this Cluster may override, with the current values
    #[arg(long, value_name = "NAME", requires = "group", conflicts_with_all = ["place", "class"])]
    cluster: Option<String>,
    /// The name of the machine group for `--cluster`, or `controlPlane`
    #[arg(long, value_name = "NAME", requires = "cluster")]
    group: Option<String>,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let (analysis, status) = self.inputs.open(console)?;
        match (&self.cluster, &self.group) {
            (Some(cluster), Some(group)) => self.print_group(&analysis, cluster, group, console)?,
            _ => self.print_classes(&analysis, console)?,
        }
        Ok(status)
    }

    fn print_classes(&self, analysis: &Analysis, console: &mut Console) -> Result<()> {
        let graphs = inputs::graphs(analysis, self.class.as_deref())?;
        if let Some(place) = &self.place {
            require_place(&graphs, place)?;
        }

        let scopes = Scopes::new(&graphs, self.place.as_deref());
        console.write(|out| match self.format {
            Format::Text => write_tables(out, &scopes),
            Format::Json => report::write_json(out, &scopes),
        })
    }

    /// Prints the variables of one machine group of one Cluster.
    fn print_group(
        &self,
        analysis: &Analysis,
        cluster_name: &str,
        group_name: &str,
        console: &mut Console,
    ) -> Result<()> {
        let ambiguous_cluster = || {
            Error::input(format!(
                "several Clusters are named `{cluster_name}`; pass only one"
            ))
        };
        let clusters = patchers::collect_clusters(analysis, Some(cluster_name), |_| true, console)?;
        let [(class_index, document)] = clusters.as_slice() else {
            return Err(ambiguous_cluster());
        };
        let cluster = Cluster::read(document).ok_or_else(ambiguous_cluster)?;
        let group = find_group(&cluster, group_name)?;

        let analyzed = &analysis.classes.all[*class_index];
        let Some(variables) = GroupVariables::new(analyzed, &cluster, group, analysis.secrets())
        else {
            let worker_class = &cluster.groups[group].class;
            return Err(Error::input(format!(
                "the class has no worker class `{worker_class}`"
            )));
        };
        console.write(|out| match self.format {
            Format::Text => variables.write_table(out),
            Format::Json => report::write_json(out, &variables),
        })
    }
}

/// Fails unless at least one of the graphs has a place with this name.
fn require_place(graphs: &[&Graph], name: &str) -> Result<()> {
    let known: Vec<&str> = graphs
        .iter()
        .flat_map(|graph| graph.places())
        .map(|(_, place)| place.name.as_str())
        .collect();
    if known.contains(&name) {
        Ok(())
    } else {
        Err(inputs::not_among("place", name, known))
    }
}

/// Returns the position of the only group that is called `web` or `machineDeployment/web`.
fn find_group(cluster: &Cluster, name: &str) -> Result<usize> {
    let mut targets = Vec::new();
    let mut matching = Vec::new();
    for (position, group) in cluster.groups.iter().enumerate() {
        let target = group.target();
        if target == name || group.name == name {
            matching.push(position);
        }
        targets.push(target);
    }

    match matching.as_slice() {
        [position] => Ok(*position),
        _ => Err(inputs::not_among(
            "group",
            name,
            targets.iter().map(String::as_str),
        )),
    }
}
