use std::collections::BTreeSet;

use super::inputs::{self, Inputs};
use super::patchers::{self, Patchers, external_patches};
use super::{Console, Status};
use crate::capi::model::Cluster;
use crate::capi::patcher::protocol::Hook;
use crate::capi::patcher::{Runner, filter};
use crate::capi::usage::AnalyzedClass;
use crate::error::{Error, Result};
use crate::report;
use crate::text::wording;
use crate::value::Value;

/// Print the request that an external patch would get for a Cluster
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope request --patch network class.yaml cluster.yaml | ./my-patcher
  varscope request --patch network --cluster store-1 --unfiltered .")]
pub struct Arguments {
    /// The external patch [default: the only one]
    #[arg(long, value_name = "NAME")]
    patch: Option<String>,
    /// The Cluster [default: the only one]
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// Which of the patch's requests
    #[arg(long, default_value = "generate-patches")]
    hook: Hook,
    /// Print it as Cluster API sends it, without regard to scopes
    #[arg(long)]
    unfiltered: bool,
    /// Drop an override that is out of scope, instead of refusing the request
    #[arg(long, conflicts_with = "unfiltered")]
    drop_out_of_scope: bool,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    patchers: Patchers,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let (analysis, registry) = self
            .patchers
            .open(&self.inputs.list(), self.inputs.reading.settings()?)?;
        let is_wanted = |name: &str| self.patch.as_ref().is_none_or(|wanted| wanted == name);
        let has_patch = |analyzed: &AnalyzedClass| external_patches(analyzed).any(is_wanted);
        let clusters = patchers::clusters(&analysis, self.cluster.as_deref(), has_patch, console)?;
        let classes = inputs::classes(&analysis, "request")?;
        let (analyzed, document) = match (&clusters[..], &self.patch) {
            ([(class, document)], _) => (&classes[*class], document),
            ([], _) if classes.iter().any(has_patch) => {
                return Err(Error::input(
                    "found no Cluster; pass one together with its class",
                ));
            }
            ([], Some(name)) => {
                return Err(inputs::not_among(
                    "external patch",
                    name,
                    classes.iter().flat_map(external_patches),
                ));
            }
            ([], None) => return Err(Error::input("found no class with an external patch")),
            (several, _) => {
                let names = wording::list(several.iter().map(|(_, document)| document.name()));
                return Err(Error::input(format!(
                    "choose one of {names} with `--cluster`, or pass only its file"
                )));
            }
        };
        let number = self.patch_of(analyzed)?;
        let (patch, mut notes) = (&analyzed.class.patches[number], BTreeSet::new());
        if let Some(external) = patch
            .external
            .as_ref()
            .filter(|_| self.hook == Hook::DiscoverVariables)
        {
            let request = self.hook.request(&external.settings, Vec::new());
            return console
                .write(|out| report::write_json(out, &request))
                .map(|()| Status::Fine);
        }
        let cluster =
            Cluster::read(document).ok_or_else(|| Error::input("the Cluster has no topology"))?;
        let runner = match self.unfiltered || self.drop_out_of_scope {
            true => Runner::lenient(&registry, &analysis.classes),
            false => Runner::strict(&registry, &analysis.classes),
        };
        let hook_request = match runner.hook_request(
            analyzed,
            &cluster,
            number,
            self.hook,
            &analysis.sieve(),
            &mut notes,
        ) {
            Ok(hook_request) => hook_request,
            Err(mut findings) => {
                analysis.mask(&mut findings);
                console.explain(&findings);
                return Ok(Status::Faulty);
            }
        };
        let (text, strays) = match self.unfiltered {
            true => (hook_request.to_json(self.hook), Vec::new()),
            false => hook_request.filtered(analyzed, patch, self.hook)?,
        };
        if !strays.is_empty() && !self.drop_out_of_scope {
            return Err(filter::refusal(&strays));
        }
        notes.extend(analyzed.class.undiscovered.iter().map(|name| {
            format!("without a patcher for `{name}`, the defaults and tags in its variables' schemas are not known")
        }));
        notes.iter().for_each(|note| console.say("note", note));
        strays
            .iter()
            .for_each(|stray| console.say("warning", format_args!("dropped an override: {stray}")));
        match serde_json::from_str::<Value>(&text) {
            Ok(request) => console.write(|out| report::write_json(out, &request))?,
            // It is nested too deep to be indented.
            Err(_) => console.print(&(text + "\n"))?,
        }
        Ok(Status::Fine)
    }

    fn patch_of(&self, AnalyzedClass { class, .. }: &AnalyzedClass) -> Result<usize> {
        let is_wanted = |&number: &usize| {
            let patch = &class.patches[number];
            patch
                .external
                .as_ref()
                .is_some_and(|external| self.hook.extension(external).is_some())
                && self
                    .patch
                    .as_ref()
                    .is_none_or(|wanted| wanted == &*patch.name)
        };
        match (
            (0..class.patches.len())
                .filter(is_wanted)
                .collect::<Vec<_>>()
                .as_slice(),
            &self.patch,
        ) {
            (&[only], _) => Ok(only),
            ([], Some(name)) => Err(Error::input(format!(
                "patch `{name}` has no {} extension",
                self.hook.name()
            ))),
            ([], None) => Err(Error::input(format!(
                "no patch has a {} extension",
                self.hook.name()
            ))),
            (several, _) => {
                let names =
                    wording::list(several.iter().map(|&number| &class.patches[number].name));
                Err(Error::input(format!(
                    "choose one of {names} with `--patch`"
                )))
            }
        }
    }
}
