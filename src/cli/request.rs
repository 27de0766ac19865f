//! `varscope request`: prints what an external patch would be sent, to test an extension offline.

use std::collections::BTreeSet;

use super::filter::warn_about_dropped;
use super::inputs::{self, Inputs};
use super::patchers::{self, PatcherFlags, external_patch_names};
use super::{Console, Status};
use crate::analysis::Analysis;
use crate::capi::model::{Class, Cluster};
use crate::capi::patcher::filter::{self, FilterPolicy};
use crate::capi::patcher::protocol::{Hook, settings_of};
use crate::capi::patcher::{HookCall, PatcherRegistry, PatcherRunner};
use crate::capi::usage::AnalyzedClass;
use crate::error::{Error, Result};
use crate::input::Document;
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
    /// The hook whose request to print
    #[arg(long, default_value = "generate-patches")]
    hook: Hook,
    /// Print the request as Cluster API sends it, ignoring scopes
    #[arg(long)]
    unfiltered: bool,
    /// Drop an override that is out of scope, instead of rejecting the request
    #[arg(long, conflicts_with = "unfiltered")]
    drop_out_of_scope: bool,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    patchers: PatcherFlags,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let settings = self.inputs.reading.settings()?;
        let (analysis, registry) = self.patchers.open(&self.inputs.list(), settings)?;
        let (analyzed, document) = self.choose_cluster(&analysis, console)?;
        let patch_index = self.choose_patch(&analyzed.class)?;

        // This request holds nothing of the Cluster.
        if self.hook == Hook::DiscoverVariables {
            let patch = &analyzed.class.patches[patch_index];
            let request = self.hook.request(settings_of(patch));
            console.write(|out| report::write_json(out, &request))?;
            return Ok(Status::Fine);
        }

        let Some(cluster) = Cluster::read(&document) else {
            return Err(Error::input("the Cluster has no topology"));
        };
        let call = HookCall {
            analyzed,
            cluster: &cluster,
            patch_index,
            hook: self.hook,
        };
        self.print_request(call, &analysis, &registry, console)
    }

    /// Reconciles the Cluster up to the call, and prints the request.
    fn print_request(
        &self,
        call: HookCall,
        analysis: &Analysis,
        registry: &PatcherRegistry,
        console: &mut Console,
    ) -> Result<Status> {
        // The runner calls the earlier patches, which must tolerate what this request tolerates.
        let runner = if self.unfiltered || self.drop_out_of_scope {
            PatcherRunner::lenient(registry, &analysis.classes)
        } else {
            PatcherRunner::strict(registry, &analysis.classes)
        };
        let mut notes = BTreeSet::new();
        let request = match runner.hook_request(call, &analysis.suppressions(), &mut notes) {
            Ok(request) => request,
            Err(findings) => {
                console.explain(&findings);
                return Ok(Status::Faulty);
            }
        };

        let mut dropped = Vec::new();
        let json = if self.unfiltered {
            request.to_json()
        } else {
            let filtered = request.filter(&FilterPolicy::for_class(call.analyzed)?)?;
            dropped = filtered.dropped;
            filtered.json
        };
        if !self.drop_out_of_scope {
            filter::require_in_scope(&dropped)?;
        }

        for name in &call.analyzed.class.undiscovered_patches {
            notes.insert(format!(
                "without a patcher for `{name}`, the defaults and tags in its variables' schemas \
                 are not known"
            ));
        }
        for note in &notes {
            console.say("note", note);
        }
        warn_about_dropped(&dropped, console);

        match serde_json::from_str::<Value>(&json) {
            Ok(request) => console.write(|out| report::write_json(out, &request))?,
            // The request is nested too deeply for serde_json, so it is printed on one line.
            Err(_) => console.print(&format!("{json}\n"))?,
        }
        Ok(Status::Fine)
    }

    /// Whether `--patch` is absent or names this patch.
    fn allows_patch(&self, name: &str) -> bool {
        self.patch.as_ref().is_none_or(|wanted| wanted == name)
    }

    /// Finds the one Cluster that the flags leave, with its class.
    fn choose_cluster<'a>(
        &self,
        analysis: &'a Analysis,
        console: &mut Console,
    ) -> Result<(&'a AnalyzedClass, Document)> {
        let has_patch = |analyzed: &AnalyzedClass| {
            external_patch_names(analyzed).any(|name| self.allows_patch(name))
        };
        let cluster_name = self.cluster.as_deref();
        let mut clusters = patchers::collect_clusters(analysis, cluster_name, has_patch, console)?;
        let classes = inputs::classes(analysis, "request")?;

        if clusters.len() > 1 {
            let names = wording::list(clusters.iter().map(|(_, document)| document.name()));
            return Err(Error::input(format!(
                "choose one of {names} with `--cluster`, or pass only its file"
            )));
        }
        if let Some((class_index, document)) = clusters.pop() {
            return Ok((&classes[class_index], document));
        }

        if classes.iter().any(has_patch) {
            return Err(Error::input(
                "found no Cluster; pass one together with its class",
            ));
        }
        let Some(name) = &self.patch else {
            return Err(Error::input("found no class with an external patch"));
        };
        let known = classes.iter().flat_map(external_patch_names);
        Err(inputs::not_among("external patch", name, known))
    }

    /// Finds the position of the one patch that has the hook and that `--patch` allows.
    fn choose_patch(&self, class: &Class) -> Result<usize> {
        let hook = self.hook;
        let mut candidates = Vec::new();
        for (index, patch) in class.patches.iter().enumerate() {
            if hook.extension(patch).is_some() && self.allows_patch(&patch.name) {
                candidates.push(index);
            }
        }

        let message = match (&candidates[..], &self.patch) {
            (&[only], _) => return Ok(only),
            ([], Some(name)) => format!("patch `{name}` has no {hook} extension"),
            ([], None) => format!("no patch has a {hook} extension"),
            (several, _) => {
                let names = several.iter().map(|&index| &class.patches[index].name);
                format!("choose one of {} with `--patch`", wording::list(names))
            }
        };
        Err(Error::input(message))
    }
}
