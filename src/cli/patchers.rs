//! The `--patcher` flags, and loading a project together with the patchers that they name.
//!
//! `check`, `diff`, `probe`, `render`, `request` and `test` share these flags.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::PathBuf;
use std::time::Duration;

use super::{Console, Status, inputs};
use crate::analysis::{Analysis, Settings};
use crate::capi::model::Cluster;
use crate::capi::patcher::{Patcher, PatcherRegistry, Transport};
use crate::capi::usage::AnalyzedClass;
use crate::error::{Error, Result};
#[cfg(feature = "proxy")]
use crate::http::tls::{ClientFiles, Identity};
#[cfg(feature = "proxy")]
use crate::http::{Client, Url};
use crate::input::{Document, Input, LoadError};

#[derive(clap::Args)]
#[command(next_help_heading = "External patchers")]
pub struct PatcherFlags {
    /// Run the external patch NAME with a shell command, or with the extension at an https:// URL
    #[arg(long, value_name = "NAME=COMMAND|URL")]
    patcher: Vec<String>,
    /// The CA certificates to trust for an https:// patcher, in PEM
    #[arg(long, value_name = "FILE", requires = "patcher")]
    patcher_ca: Option<PathBuf>,
    /// A client certificate to present to an https:// patcher, in PEM
    #[arg(long, value_name = "FILE", requires_all = ["patcher_ca", "patcher_key"])]
    patcher_cert: Option<PathBuf>,
    /// The private key of the client certificate, in PEM
    #[arg(long, value_name = "FILE", requires = "patcher_cert")]
    patcher_key: Option<PathBuf>,
    /// How long one call to a patcher may take
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = parse_seconds)]
    patcher_timeout: Duration,
}

/// The error for a timeout that is no number, or out of range.
#[derive(Debug, thiserror::Error)]
#[error("expected a number of seconds from 0.001 to 3600")]
pub struct InvalidSeconds;

pub fn parse_seconds(text: &str) -> std::result::Result<Duration, InvalidSeconds> {
    match text.parse() {
        Ok(seconds) if (0.001..=3600.0).contains(&seconds) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err(InvalidSeconds),
    }
}

impl PatcherFlags {
    /// Sets up the patchers, and loads one project with them.
    pub fn open(
        &self,
        inputs: &[Input],
        settings: Settings,
    ) -> Result<(Analysis, PatcherRegistry)> {
        let registry = self.registry()?;
        let analysis = load(&registry, inputs, settings)?;
        require_known(&registry, &[&analysis])?;
        Ok((analysis, registry))
    }

    /// Sets up a patcher for each `--patcher`. None of them is called yet.
    pub fn registry(&self) -> Result<PatcherRegistry> {
        let mut registry = PatcherRegistry::default();
        for argument in &self.patcher {
            let (name, target) = argument.split_once('=').unwrap_or_default();
            if name.is_empty() || target.trim().is_empty() {
                return Err(Error::input(format!(
                    "`--patcher {argument}` needs the form NAME=COMMAND or NAME=URL"
                )));
            }

            // `http://` is taken as a URL so that it is rejected, instead of being run by a shell.
            let transport = if target.starts_with("https://") || target.starts_with("http://") {
                self.server_transport(name, target)?
            } else {
                Transport::Program(target.to_owned())
            };

            let patcher = Patcher::new(transport, self.patcher_timeout);
            if registry.0.insert(name.to_owned(), patcher).is_some() {
                return Err(Error::input(format!("`--patcher` names `{name}` twice")));
            }
        }
        Ok(registry)
    }

    #[cfg(not(feature = "proxy"))]
    fn server_transport(&self, name: &str, _url: &str) -> Result<Transport> {
        let reason = "a URL needs a build with the feature `proxy`";
        Err(cannot_call(name, reason))
    }

    #[cfg(feature = "proxy")]
    fn server_transport(&self, name: &str, url: &str) -> Result<Transport> {
        let url: Url = url.parse().map_err(|error| cannot_call(name, error))?;
        let Some(ca) = self.patcher_ca.clone() else {
            return Err(cannot_call(name, "a URL needs `--patcher-ca`"));
        };
        let identity = Identity::from_flags(self.patcher_cert.clone(), self.patcher_key.clone());
        let tls = ClientFiles { ca, identity }.load()?;

        // Unlike the proxy, a command does not wait for an extension that is down.
        let retry_period = Duration::ZERO;
        let client = Client::new(url, tls, retry_period);
        Ok(Transport::Server(Box::new(client)))
    }
}

fn cannot_call(patch_name: &str, reason: impl Display) -> Error {
    Error::input(format!(
        "cannot call the patcher of `{patch_name}`: {reason}"
    ))
}

/// Loads a project, and gives its classes the variables that their patchers define.
pub fn load(registry: &PatcherRegistry, inputs: &[Input], settings: Settings) -> Result<Analysis> {
    let mut index = Analysis::read(inputs, &settings);
    registry.discover(&mut index.documents)?;
    Ok(Analysis::new(index, settings))
}

/// Rejects a patcher that no class would call, because a misspelt name would give a clean run.
pub fn require_known(registry: &PatcherRegistry, projects: &[&Analysis]) -> Result<()> {
    let mut known = BTreeSet::new();
    for analysis in projects {
        // The patch may be in a file that cannot be read, and then that is the error to show.
        if analysis.index.load_errors.iter().any(may_hide_a_class) {
            return Ok(());
        }
        known.extend(analysis.classes.all.iter().flat_map(external_patch_names));
    }

    for name in registry.0.keys() {
        if !known.contains(name.as_str()) {
            return Err(inputs::not_among("external patch", name, known));
        }
    }
    Ok(())
}

fn may_hide_a_class(error: &LoadError) -> bool {
    matches!(error, LoadError::Broken { .. } | LoadError::Unreadable(_))
}

/// Collects the Clusters whose class passes `is_wanted`, each with the position of its class. With
/// `name`, it collects only the Clusters of that name.
pub fn collect_clusters(
    analysis: &Analysis,
    name: Option<&str>,
    is_wanted: impl Fn(&AnalyzedClass) -> bool + Sync,
    console: &mut Console,
) -> Result<Vec<(usize, Document)>> {
    let wanted_class_of = |document: &Document| {
        let cluster = Cluster::read(document)?;
        analysis.class_of(&cluster).filter(|class| is_wanted(class))
    };
    let (mut documents, load_errors) = analysis
        .index
        .collect("Cluster", |document| wanted_class_of(document).is_some());

    inputs::say_remarks(analysis, console);
    if inputs::report(&analysis.load_findings(load_errors), console) != Status::Fine {
        return Err(Error::input("stopped, because an input could not be read"));
    }

    if let Some(name) = name {
        if !documents.iter().any(|document| document.name() == name) {
            let known = documents.iter().map(Document::name);
            return Err(inputs::not_among("Cluster", name, known));
        }
        documents.retain(|document| document.name() == name);
    }

    let mut clusters = Vec::new();
    for document in documents {
        if let Some(analyzed) = wanted_class_of(&document) {
            clusters.push((analyzed.id.index(), document));
        }
    }
    Ok(clusters)
}

pub fn external_patch_names(analyzed: &AnalyzedClass) -> impl Iterator<Item = &str> {
    let patches = analyzed.class.patches.iter();
    patches
        .filter(|patch| patch.external.is_some())
        .map(|patch| &*patch.name)
}
