//! Reads Flux's Kustomization and HelmRelease.

use super::context::{Checkout, Context};
use super::manifest::Manifest;
use super::ownership::Ownership;
use crate::input::build::{
    BuildError, CHART_FILE, Deployment, HelmOptions, KUSTOMIZATION_FILES, KustomizeEdits,
    Parameter, Part, PathProblem, ToolSettings, UnknownSettings, Values, Variables,
};
use crate::yaml::Node;

/// The fields of a Kustomization, each with the field of the kustomization that Flux sets from it.
const KUSTOMIZE_FIELDS: [(&str, &str); 5] = [
    ("targetNamespace", "namespace"),
    ("namePrefix", "namePrefix"),
    ("nameSuffix", "nameSuffix"),
    ("patches", "patches"),
    ("components", "components"),
];
/// What a chart gets for a single value that is not known.
const UNKNOWN_VALUE: &str = "${UNKNOWN}";

/// The entries of a deployer that name a ConfigMap or a Secret.
pub fn references(manifest: &Manifest) -> impl Iterator<Item = &Node> {
    let root = &manifest.document.root;
    let for_variables = root.items_at(&["spec", "postBuild", "substituteFrom"]);
    let for_values = root.items_at(&["spec", "valuesFrom"]);
    for_variables.iter().chain(for_values)
}

pub fn kustomization(manifest: &Manifest, context: &Context) -> Option<Deployment> {
    let spec = manifest.spec()?;
    let ownership = ownership_of(spec.get("sourceRef")?, manifest, context);
    if ownership == Ownership::Another {
        return None;
    }
    let checkout = context.checkout_of(manifest);
    let path = spec.str_at(&["path"]).unwrap_or_default();
    let real_path = checkout.real_directory(path)?;

    let mut edits = KustomizeEdits::default();
    let package = checkout.package(&real_path, &KUSTOMIZATION_FILES);
    edits.is_generated = package.is_none();
    // Every repository has a root, so that path is no sign that this one is meant.
    let is_root = path.trim_matches(['.', '/']).is_empty();
    if edits.is_generated && is_root && ownership == Ownership::Unknown {
        return None;
    }

    for (field, kustomize_field) in KUSTOMIZE_FIELDS {
        if let Some(node) = spec.get(field) {
            edits.fields.insert(kustomize_field, node.to_value());
        }
    }
    for patch in spec.items_at(&["patches"]) {
        edits.patches.push(manifest.written(patch));
    }
    let mut sources = Vec::new();
    edits.variables = variables(manifest, context, &mut sources);

    let generated = || checkout.directory(&real_path, KUSTOMIZATION_FILES[0]);
    let directory = package.unwrap_or_else(generated);
    let mut deployment = manifest.deployment(directory, ToolSettings::Kustomize(edits));
    deployment.sources.extend(sources);
    Some(deployment)
}

fn ownership_of(source_ref: &Node, manifest: &Manifest, context: &Context) -> Ownership {
    // What goes into a bucket or an OCI artifact is decided elsewhere.
    if source_ref.str_at(&["kind"]) != Some("GitRepository") {
        return Ownership::Another;
    }
    let name = source_ref.str_at(&["name"]).unwrap_or_default();
    let namespace = source_ref.str_at(&["namespace"]);
    context.ownership_of_source(name, namespace.or(manifest.document.namespace()), manifest)
}

/// The ConfigMap or Secret that an entry of `substituteFrom` or `valuesFrom` names.
fn referenced<'a>(
    entry: &Node,
    manifest: &Manifest,
    context: &Context<'a>,
) -> Option<&'a Manifest> {
    let kind = entry.str_at(&["kind"])?;
    let name = entry.str_at(&["name"])?;
    context.find(kind, name, manifest.document.namespace(), manifest)
}

/// Reads `postBuild`. A later source overrides an earlier one, and `substitute` overrides them all.
fn variables(manifest: &Manifest, context: &Context, sources: &mut Vec<Part>) -> Option<Variables> {
    let post_build = manifest.spec()?.get("postBuild")?;
    let references = post_build.items_at(&["substituteFrom"]);
    let inline = post_build.get("substitute").map_or(&[][..], Node::entries);
    if references.is_empty() && inline.is_empty() {
        return None;
    }

    let mut variables = Variables::default();
    for reference in references {
        let Some(source) = referenced(reference, manifest, context) else {
            // It may set any variable, including those that are known so far.
            variables.known.clear();
            variables.has_unknown_source = true;
            continue;
        };
        sources.push(source.part());

        let root = &source.document.root;
        let data = root.get("data").into_iter().chain(root.get("stringData"));
        for entry in data.flat_map(Node::entries) {
            if source.document.kind() == "Secret" {
                variables.set_unknown(&entry.key);
            } else {
                variables.set(&entry.key, source.written(&entry.value));
            }
        }
    }
    for entry in inline {
        variables.set(&entry.key, manifest.written(&entry.value));
    }
    variables.has_unknown_source |= manifest.is_in_failed_build;
    Some(variables)
}

pub fn helm_release(manifest: &Manifest, context: &Context) -> Option<Deployment> {
    let spec = manifest.spec()?;
    let chart = spec.at(&["chart", "spec"])?;
    if ownership_of(chart.get("sourceRef")?, manifest, context) == Ownership::Another {
        return None;
    }
    let checkout = context.checkout_of(manifest);
    let real_path = checkout.real_directory(chart.str_at(&["chart"])?)?;
    let directory = checkout.package(&real_path, &[CHART_FILE])?;

    let mut release = Release {
        manifest,
        options: release_options(manifest, spec),
        sources: Vec::new(),
        unknown: None,
    };
    let values_files = release.add_values_files(chart, &checkout);
    for reference in spec.items_at(&["valuesFrom"]) {
        release.add_values_from(reference, context);
    }
    if let Some(values) = spec.get("values") {
        let values = Values::Written(manifest.written(values));
        release.options.values.push(values);
    }
    if release.options.has_placeholder() {
        release.unknown.get_or_insert(UnknownSettings::Placeholder);
    }

    let settings = ToolSettings::Helm(values_files.map(|()| release.options));
    let mut deployment = manifest.deployment(directory, settings);
    deployment.sources.extend(release.sources);
    deployment.unknown = release.unknown;
    Some(deployment)
}

fn release_options(manifest: &Manifest, spec: &Node) -> HelmOptions {
    let name = manifest.document.name();
    let target_namespace = spec.str_at(&["targetNamespace"]);
    let default_name = match target_namespace {
        Some(namespace) => format!("{namespace}-{name}"),
        None => name.to_owned(),
    };

    let mut options = HelmOptions::default();
    options.set_release_name(spec.str_at(&["releaseName"]).unwrap_or(&default_name));
    let namespace = target_namespace.or(manifest.document.namespace());
    options.add_flag("--namespace", namespace);
    options
}

/// The settings of a HelmRelease while they are being collected, from the weakest to the strongest.
struct Release<'a> {
    manifest: &'a Manifest,
    options: HelmOptions,
    sources: Vec<Part>,
    unknown: Option<UnknownSettings>,
}

impl Release<'_> {
    /// `valuesFiles` start at the root of the repository, and replace the chart's `values.yaml`.
    fn add_values_files(&mut self, chart: &Node, checkout: &Checkout) -> Result<(), BuildError> {
        let may_be_missing = chart
            .get("ignoreMissingValuesFiles")
            .and_then(Node::as_bool);
        for node in chart.items_at(&["valuesFiles"]) {
            let path = node.as_str().unwrap_or_default();
            match checkout.values_file(path) {
                Ok(part) => {
                    self.options.values.push(Values::File(part));
                    self.options.skip_default_values = true;
                }
                Err(PathProblem::Missing) if node.is_unknown() => {
                    let name = path.to_owned();
                    self.unknown.get_or_insert(UnknownSettings::File { name });
                }
                Err(PathProblem::Missing) if may_be_missing == Some(true) => {}
                Err(problem) => {
                    return Err(BuildError::Path {
                        path: path.to_owned(),
                        named_in: self.manifest.written(node).location().file,
                        problem,
                    });
                }
            }
        }
        Ok(())
    }

    fn add_values_from(&mut self, reference: &Node, context: &Context) {
        let is_secret = reference.str_at(&["kind"]) == Some("Secret");
        let key = reference.str_at(&["valuesKey"]).unwrap_or("values.yaml");
        let mut value = None;
        if !is_secret && let Some(config_map) = referenced(reference, self.manifest, context) {
            self.sources.push(config_map.part());
            let node = config_map.document.root.at(&["data", key]);
            value = node.map(|node| config_map.written(node));
        }

        // Flux sets a `targetPath` like `helm --set`, which overrides even the inline values.
        if let Some(target_path) = reference.str_at(&["targetPath"]) {
            let unknown = Node::from_value(&UNKNOWN_VALUE.into(), reference.span);
            self.options.parameters.push(Parameter {
                name: target_path.to_owned(),
                value: value.unwrap_or_else(|| self.manifest.written(&unknown)),
                is_string: false,
            });
        } else if let Some(value) = value {
            self.options.values.push(Values::Written(value));
        } else {
            let name = reference.str_at(&["name"]).unwrap_or_default().to_owned();
            self.unknown.get_or_insert(if is_secret {
                UnknownSettings::Secret { name }
            } else {
                UnknownSettings::ConfigMap { name }
            });
        }
    }
}
