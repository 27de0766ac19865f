use super::inputs::{self, Inputs};
use super::{Console, Status};
use crate::analysis::Analysis;
use crate::capi::model::Cluster;
use crate::error::{Error, Result};
use crate::report::offer::Offer;
use crate::report::{self, scopes::Scopes};

/// Show where each variable is read, and where it may be overridden
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope scopes class.yaml
  varscope scopes --place machineDeployment:gpu class.yaml")]
pub struct Arguments {
    /// How to write the result
    #[arg(long, default_value = "text")]
    format: Format,
    /// Only what reaches this place, such as `controlPlane` or `machineDeployment:CLASS`
    #[arg(long)]
    place: Option<String>,
    /// Only the class with this name
    #[arg(long, value_name = "NAME")]
    class: Option<String>,
    /// Show what one machine group of this Cluster may override, and its values now
    #[arg(long, value_name = "NAME", requires = "group", conflicts_with_all = ["place", "class"])]
    cluster: Option<String>,
    /// That group: its name, or `controlPlane`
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
        if let Some((cluster, group)) = self.cluster.as_ref().zip(self.group.as_ref()) {
            let offer = offer(&analysis, cluster, group, console)?;
            console.write(|out| match self.format {
                Format::Text => offer.write_table(out),
                Format::Json => report::write_json(out, &offer),
            })?;
            return Ok(status);
        }
        let graphs = inputs::graphs(&analysis, self.class.as_deref())?;
        let places = || {
            graphs
                .iter()
                .flat_map(|graph| graph.places())
                .map(|(_, place)| place.name.as_str())
        };
        if let Some(place) = self
            .place
            .as_deref()
            .filter(|place| !places().any(|known| known == *place))
        {
            return Err(inputs::not_among("place", place, places()));
        }
        let scopes = Scopes::new(&graphs, self.place.as_deref());
        console.write(|out| match self.format {
            Format::Text => scopes.write_table(out, self.place.is_some()),
            Format::Json => report::write_json(out, &scopes),
        })?;
        Ok(status)
    }
}

fn offer(analysis: &Analysis, name: &str, group: &str, console: &mut Console) -> Result<Offer> {
    let found = super::patchers::clusters(analysis, Some(name), |_| true, console)?;
    let several = || {
        Error::input(format!(
            "several Clusters are named `{name}`; pass only one"
        ))
    };
    let [(class, document)] = &found[..] else {
        return Err(several());
    };
    let cluster = Cluster::read(document).ok_or_else(several)?;
    let targets: Vec<String> = cluster.groups.iter().map(|it| it.target()).collect();
    let named: Vec<usize> = (0..targets.len())
        .filter(|&at| targets[at] == group || cluster.groups[at].name == group)
        .collect();
    let [position] = named[..] else {
        return Err(inputs::not_among(
            "group",
            group,
            targets.iter().map(String::as_str),
        ));
    };
    let offer = Offer::new(
        &analysis.classes.all[*class],
        &cluster,
        position,
        &analysis.secrets(),
    );
    offer.ok_or_else(|| {
        Error::input(format!(
            "the class has no worker class `{}`",
            cluster.groups[position].class
        ))
    })
}
