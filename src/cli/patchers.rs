//! The options that name external patchers.

use std::path::PathBuf;
use std::time::Duration;

use super::{Console, Status, inputs};
use crate::analysis::{Analysis, Settings};
use crate::capi::model::Cluster;
use crate::capi::patcher::{Patcher, Registry, Transport};
use crate::capi::usage::AnalyzedClass;
use crate::error::{Error, Result};
use crate::input::{Document, Input, LoadError};

#[derive(clap::Args)]
#[command(next_help_heading = "External patchers")]
pub struct Patchers {
    /// Run the external patch NAME with a shell command, or with the extension at an https:// URL
    #[arg(long, value_name = "NAME=COMMAND|URL")]
    patcher: Vec<String>,
    /// The CA certificates to trust for a URL, in PEM
    #[arg(long, value_name = "FILE", requires = "patcher")]
    patcher_ca: Option<PathBuf>,
    /// A client certificate to show to a URL, in PEM
    #[arg(long, value_name = "FILE", requires_all = ["patcher_ca", "patcher_key"])]
    patcher_cert: Option<PathBuf>,
    /// The key of the client certificate, in PEM
    #[arg(long, value_name = "FILE", requires = "patcher_cert")]
    patcher_key: Option<PathBuf>,
    /// How long one call may take
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    patcher_timeout: Duration,
}

pub fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let number = text
        .parse()
        .ok()
        .filter(|number| (0.001..=3600.0).contains(number));
    number
        .map(Duration::from_secs_f64)
        .ok_or("it must be a number of seconds from 0.001 to 3600")
}

impl Patchers {
    pub fn open(&self, inputs: &[Input], settings: Settings) -> Result<(Analysis, Registry)> {
        let registry = self.registry()?;
        let analysis = load(&registry, inputs, settings)?;
        require_known(&registry, &[&analysis])?;
        Ok((analysis, registry))
    }

    pub fn registry(&self) -> Result<Registry> {
        let mut registry = Registry::default();
        for option in &self.patcher {
            let parts = option
                .split_once('=')
                .filter(|(name, target)| !name.is_empty() && !target.trim().is_empty());
            let (name, target) = parts.ok_or_else(|| {
                Error::input(format!(
                    "`--patcher {option}` needs the form NAME=COMMAND or NAME=URL"
                ))
            })?;
            let patcher = Patcher::new(self.transport(name, target)?, self.patcher_timeout);
            if registry.0.insert(name.to_owned(), patcher).is_some() {
                return Err(Error::input(format!("`--patcher` names `{name}` twice")));
            }
        }
        Ok(registry)
    }

    fn transport(&self, name: &str, target: &str) -> Result<Transport> {
        if !target.starts_with("https://") && !target.starts_with("http://") {
            return Ok(Transport::Program(target.to_owned()));
        }
        self.server(name, target)
    }

    #[cfg(not(feature = "proxy"))]
    fn server(&self, name: &str, _: &str) -> Result<Transport> {
        Err(Error::input(format!(
            "cannot call the patcher of `{name}`: a URL needs a build with the feature `proxy`"
        )))
    }

    #[cfg(feature = "proxy")]
    fn server(&self, name: &str, target: &str) -> Result<Transport> {
        use crate::http::Client;
        use crate::http::tls::{ClientFiles, Identity};

        let unusable =
            |cause| Error::input(format!("cannot call the patcher of `{name}`: {cause}"));
        let url = target.parse().map_err(unusable)?;
        let ca = self
            .patcher_ca
            .clone()
            .ok_or_else(|| unusable("a URL needs `--patcher-ca`"))?;
        let files = ClientFiles {
            ca,
            identity: Identity::of(self.patcher_cert.clone(), self.patcher_key.clone()),
        };
        Ok(Transport::Server(Box::new(Client::new(
            url,
            files.load()?,
            Duration::ZERO,
        ))))
    }
}

/// Loads a project whose classes have the variables that their patchers define.
pub fn load(registry: &Registry, inputs: &[Input], settings: Settings) -> Result<Analysis> {
    let mut index = Analysis::read(inputs, &settings);
    registry.discover(&mut index.documents)?;
    Ok(Analysis::new(index, settings))
}

/// Refuses a patcher that no class would call, since a misspelt name would pass for a clean run.
pub fn require_known(registry: &Registry, projects: &[&Analysis]) -> Result<()> {
    let known = || {
        projects
            .iter()
            .flat_map(|analysis| &analysis.classes.all)
            .flat_map(external_patches)
    };
    // The patch may be in a file that cannot be read, and that is the error to show.
    let mut load_errors = projects
        .iter()
        .flat_map(|analysis| &analysis.index.load_errors);
    let is_whole =
        !load_errors.any(|it| matches!(it, LoadError::Broken { .. } | LoadError::Unreadable(_)));
    match registry
        .0
        .keys()
        .find(|name| is_whole && !known().any(|patch| patch == *name))
    {
        Some(name) => Err(inputs::not_among("external patch", name, known())),
        None => Ok(()),
    }
}

/// The Clusters of the classes that are `wanted`, each with the index of its class. With `name`, only that one.
pub fn clusters(
    analysis: &Analysis,
    name: Option<&str>,
    wanted: impl Fn(&AnalyzedClass) -> bool + Sync,
    console: &mut Console,
) -> Result<Vec<(usize, Document)>> {
    let class_of = |document: &Document| {
        let analyzed = analysis.class_of(&Cluster::read(document)?)?;
        wanted(analyzed).then_some(analyzed.id.index())
    };
    let (documents, load_errors) = analysis
        .index
        .collect("Cluster", |document| class_of(document).is_some());
    inputs::say_remarks(analysis, console);
    if inputs::report(&analysis.load_findings(load_errors), console) != Status::Fine {
        return Err(Error::input("stopped, because an input could not be read"));
    }
    if let Some(name) = name.filter(|name| documents.iter().all(|it| it.name() != *name)) {
        return Err(inputs::not_among(
            "Cluster",
            name,
            documents.iter().map(Document::name),
        ));
    }
    let chosen = documents
        .into_iter()
        .filter(|it| name.is_none_or(|name| it.name() == name));
    Ok(chosen
        .filter_map(|document| Some((class_of(&document)?, document)))
        .collect())
}

pub fn external_patches(analyzed: &AnalyzedClass) -> impl Iterator<Item = &str> {
    analyzed
        .class
        .patches
        .iter()
        .filter(|patch| patch.external.is_some())
        .map(|patch| &*patch.name)
}
