//! Reads Argo CD's Application.

use std::path::Path;
use std::slice;

use super::context::{Checkout, Context};
use super::manifest::Manifest;
use super::ownership::Ownership;
use crate::input::build::{
    BuildError, CHART_FILE, Deployment, HelmOptions, KUSTOMIZATION_FILES, KustomizeEdits,
    Parameter, PathProblem, ToolSettings, UnknownSettings, Values,
};
use crate::value::placeholder;
use crate::yaml::Node;

/// The fields under `kustomize` that Argo CD copies to the kustomization. The others, `images` and
/// `replicas`, only affect workloads.
const KUSTOMIZE_FIELDS: [&str; 7] = [
    "namespace",
    "namePrefix",
    "nameSuffix",
    "commonLabels",
    "commonAnnotations",
    "patches",
    "components",
];

/// An Application, or the template of one.
pub struct Application<'a> {
    pub manifest: &'a Manifest,
    pub context: &'a Context<'a>,
    pub checkout: Checkout,
    pub name: &'a str,
    pub spec: &'a Node,
}

pub fn application(manifest: &Manifest, context: &Context) -> Vec<Deployment> {
    let Some(spec) = manifest.spec() else {
        return Vec::new();
    };
    let application = Application {
        manifest,
        context,
        checkout: context.checkout_of(manifest),
        name: manifest.document.name(),
        spec,
    };

    let mut deployments = Vec::new();
    for source in application.own_sources() {
        if let Some(path) = source.str_at(&["path"])
            && let Some(real_path) = application.checkout.real_directory(path)
        {
            deployments.extend(application.deployment(source, &real_path));
        }
    }
    deployments
}

impl<'a> Application<'a> {
    /// The sources that may be this repository.
    pub fn own_sources(&self) -> Vec<&'a Node> {
        // Argo CD ignores `source` if there are `sources`.
        let sources = match self.spec.items_at(&["sources"]) {
            [] => self.spec.get("source").map_or(&[][..], slice::from_ref),
            sources => sources,
        };
        let is_own = |source: &&Node| {
            let url = source.str_at(&["repoURL"]).unwrap_or_default();
            let ownership = self.context.ownership_of_url(url, &self.checkout);
            source.get("chart").is_none() && ownership != Ownership::Another
        };
        sources.iter().filter(is_own).collect()
    }

    /// The deployment of a source whose directory is at `real_path`. A directory of plain manifests
    /// needs no build, and has none.
    pub fn deployment(&self, source: &Node, real_path: &Path) -> Option<Deployment> {
        let chart = self.checkout.package(real_path, &[CHART_FILE]);
        let kustomization = self.checkout.package(real_path, &KUSTOMIZATION_FILES);

        let mut deployment = match kustomization {
            Some(directory) if source.get("helm").is_none() => {
                let settings = ToolSettings::Kustomize(self.kustomize_edits(source));
                self.manifest.deployment(directory, settings)
            }
            _ => {
                let no_settings = ToolSettings::Helm(Ok(HelmOptions::default()));
                let mut deployment = self.manifest.deployment(chart?, no_settings);
                let options = self.helm_options(source, &mut deployment);
                deployment.settings = ToolSettings::Helm(options);
                deployment
            }
        };
        if source.get("plugin").is_some() {
            deployment.unknown = Some(UnknownSettings::Plugin);
        }
        Some(deployment)
    }

    fn kustomize_edits(&self, source: &Node) -> KustomizeEdits {
        let mut edits = KustomizeEdits::default();
        for field in KUSTOMIZE_FIELDS {
            if let Some(node) = source.at(&["kustomize", field]) {
                edits.fields.insert(field, node.to_value());
            }
        }
        for patch in source.items_at(&["kustomize", "patches"]) {
            edits.patches.push(self.manifest.written(patch));
        }
        edits
    }

    /// From the weakest to the strongest: `valueFiles`, the inline values, and `parameters`.
    fn helm_options(
        &self,
        source: &Node,
        deployment: &mut Deployment,
    ) -> Result<HelmOptions, BuildError> {
        let text = |field| source.str_at(&["helm", field]);
        let mut options = HelmOptions::default();
        options.set_release_name(text("releaseName").unwrap_or(self.name));
        options.add_flag(
            "--namespace",
            text("namespace").or(self.destination_namespace()),
        );
        options.add_flag("--kube-version", text("kubeVersion"));
        for version in source.items_at(&["helm", "apiVersions"]) {
            options.add_flag("--api-versions", version.as_str());
        }

        for file in source.items_at(&["helm", "valueFiles"]) {
            options
                .values
                .extend(self.values_file(file, source, deployment)?);
        }
        // If both are set, Argo CD uses only `valuesObject`.
        let inline = source.at(&["helm", "valuesObject"]);
        if let Some(inline) = inline.or(source.at(&["helm", "values"])) {
            let values = Values::Written(self.manifest.written(inline));
            options.values.push(values);
        }
        for parameter in source.items_at(&["helm", "parameters"]) {
            options.parameters.extend(self.parameter(parameter));
        }

        if let Some(file) = source.items_at(&["helm", "fileParameters"]).first() {
            let name = file.str_at(&["path"]).unwrap_or_default().to_owned();
            deployment
                .unknown
                .get_or_insert(UnknownSettings::File { name });
        }
        if options.has_placeholder() {
            deployment
                .unknown
                .get_or_insert(UnknownSettings::Placeholder);
        }
        Ok(options)
    }

    fn destination_namespace(&self) -> Option<&'a str> {
        self.spec.str_at(&["destination", "namespace"])
    }

    /// Fills in the variables of Argo CD's build environment. An unknown one becomes a placeholder.
    fn with_environment(&self, text: &str) -> String {
        let namespace = self.destination_namespace().unwrap_or_default();
        let mut text = text.to_owned();
        // The longer name comes first, because the other is a prefix of it.
        for (name, value) in [
            ("ARGOCD_APP_NAMESPACE", namespace),
            ("ARGOCD_APP_NAME", self.name),
        ] {
            text = text.replace(&format!("${{{name}}}"), value);
            text = text.replace(&format!("${name}"), value);
        }
        if text.contains("$ARGOCD_") {
            return "${ARGOCD_ENVIRONMENT}".to_owned();
        }
        text
    }

    fn parameter(&self, parameter: &Node) -> Option<Parameter> {
        let mut value = self.manifest.written(parameter.get("value")?);
        let text = self.with_environment(&value.text());
        value.node = Node::from_value(&text.as_str().into(), value.node.span);
        Some(Parameter {
            name: parameter.str_at(&["name"])?.to_owned(),
            value,
            is_string: parameter.get("forceString").and_then(Node::as_bool) == Some(true),
        })
    }

    /// Reads an entry of `valueFiles`. If it cannot be known, the deployment is marked as such.
    fn values_file(
        &self,
        file: &Node,
        source: &Node,
        deployment: &mut Deployment,
    ) -> Result<Option<Values>, BuildError> {
        let name = self.with_environment(file.as_str().unwrap_or_default());
        let Some(path) = self.path_from_root(&name, source, deployment) else {
            deployment
                .unknown
                .get_or_insert(UnknownSettings::File { name });
            return Ok(None);
        };

        let may_be_missing = source.at(&["helm", "ignoreMissingValueFiles"]);
        let may_be_missing = may_be_missing.and_then(Node::as_bool) == Some(true);
        match self.checkout.values_file(&path) {
            Ok(part) => Ok(Some(Values::File(part))),
            Err(PathProblem::Missing) if may_be_missing => Ok(None),
            // The other source is only assumed to be this repository.
            Err(PathProblem::Missing) if name.starts_with('$') => {
                deployment
                    .unknown
                    .get_or_insert(UnknownSettings::File { name });
                Ok(None)
            }
            Err(problem) => Err(BuildError::Path {
                path: name,
                named_in: self.manifest.written(file).location().file,
                problem,
            }),
        }
    }

    /// The path of a values file from the root of the repository, if it is a file of this one.
    fn path_from_root(&self, name: &str, source: &Node, deployment: &Deployment) -> Option<String> {
        if name.contains("://") || name.contains('*') || placeholder::occurs_in(name) {
            return None;
        }
        if name.starts_with('/') {
            return Some(name.to_owned());
        }
        // `$values/site.yaml` is in the source whose `ref` is `values`.
        if let Some(rest) = name.strip_prefix('$') {
            let (reference, path) = rest.split_once('/')?;
            let mut sources = self.own_sources().into_iter();
            sources.find(|source| source.str_at(&["ref"]) == Some(reference))?;
            return Some(path.to_owned());
        }

        let chart = source.str_at(&["path"])?;
        if !placeholder::occurs_in(chart) {
            return Some(format!("{chart}/{name}"));
        }
        let root = *self.checkout.possible_roots().first()?;
        let chart = deployment.directory.real_path.strip_prefix(root).ok()?;
        Some(format!("{}/{name}", chart.display()))
    }
}
