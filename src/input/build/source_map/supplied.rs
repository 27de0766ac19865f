//! Traces a value in the output of a deployment to the Flux or Argo CD setting that supplies it.
//!
//! The line in the chart or the base only has `{{ .Values.size }}` or `${SIZE}`. Other deployments
//! share that line, so it is not the one to change.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use crate::input::build::chart::{HelmOptions, Values};
use crate::input::build::deployment::{Deployment, Variables};
use crate::input::build::written::{WrittenNode, text_of};
use crate::input::file::SourceMap;
use crate::text::{Location, OriginResolver, Source, Span};
use crate::value::{Text, placeholder};
use crate::yaml::{self, Node};

/// Adds one step to the source map of a tool.
pub struct DeploymentSourceMap {
    of_tool: Box<dyn SourceMap>,
    supplier: Arc<Supplier>,
}

struct Supplier {
    deployment: Arc<Deployment>,
    /// The Helm values with each text, from the weakest to the strongest. They are read when the
    /// first finding needs them.
    helm_values: OnceLock<HashMap<String, Vec<HelmValue>>>,
}

/// A scalar or a key among the values that a deployment gives a chart.
struct HelmValue {
    /// The keys that lead to it.
    keys: Vec<Text>,
    text: ValuesText,
    span: Span,
}

/// The text that some values are written in.
#[derive(Clone)]
struct ValuesText {
    source: Arc<Source>,
    /// For values that are YAML within a string, that string.
    holder: Option<Node>,
}

impl DeploymentSourceMap {
    pub fn new(of_tool: Box<dyn SourceMap>, deployment: Arc<Deployment>) -> DeploymentSourceMap {
        let supplier = Arc::new(Supplier {
            deployment,
            helm_values: OnceLock::new(),
        });
        DeploymentSourceMap { of_tool, supplier }
    }
}

impl SourceMap for DeploymentSourceMap {
    fn tracer(&self, root: Option<Node>) -> OriginResolver {
        // A finding on the name is about the whole object, and another name would not fix it.
        let name = root
            .as_ref()
            .and_then(|root| root.at(&["metadata", "name"]));
        let name_span = name.map(|name| name.span);
        let trace = self.of_tool.tracer(root);
        let supplier = self.supplier.clone();

        Box::new(move |output, span| {
            let written = trace(output, span);
            let built = output.get(span.range()).unwrap_or_default();
            if Some(span) == name_span || built.contains('\n') {
                return written;
            }
            match supplier.origin(built.trim_matches(['"', '\'']), &written) {
                Some(origin) => Location {
                    build: written.build,
                    ..origin
                },
                None => written,
            }
        })
    }
}

impl Supplier {
    /// Finds the setting that turned the text at `written` into the text `built`.
    fn origin(&self, built: &str, written: &Location) -> Option<Location> {
        if let Some(edits) = self.deployment.kustomize_edits() {
            return variable_origin(edits.variables.as_ref()?, built, written);
        }

        // If the template has this very text, no value went into it.
        let line = &*written.excerpt;
        if !line.contains("{{") || written.underlined_text().trim_matches(['"', '\'']) == built {
            return None;
        }
        let options = self.deployment.helm_options()?;
        let values = self.helm_values.get_or_init(|| helm_values(options));
        let candidates = values.get(built)?;

        // The line that prints a value names its key, or the key of a block around it.
        let distance = |value: &HelmValue| {
            let mut keys = value.keys.iter().rev();
            keys.position(|key| line.contains(&format!(".{key}")))
        };
        let named = candidates.iter().rev().filter(|at| distance(at).is_some());
        let value = match &candidates[..] {
            [only] if line.contains("toYaml") || line.contains("toJson") => only,
            _ => named.min_by_key(|value| distance(value))?,
        };
        Some(match &value.text.holder {
            Some(holder) => value.text.source.locate_within(holder, value.span),
            None => value.text.source.locate(value.span),
        })
    }
}

fn variable_origin(variables: &Variables, built: &str, written: &Location) -> Option<Location> {
    for found in placeholder::find(written.underlined_text()) {
        if let Some(value) = variables.known.get(found.name)
            && built.contains(&value.text())
        {
            return Some(value.location());
        }
    }
    None
}

fn helm_values(options: &HelmOptions) -> HashMap<String, Vec<HelmValue>> {
    let mut by_text = HashMap::new();
    for values in &options.values {
        if let Some((text, root)) = parse_values(values) {
            add_values(&text, &root, &mut Vec::new(), &mut by_text);
        }
    }
    for parameter in &options.parameters {
        let WrittenNode { source, node } = &parameter.value;
        let text = ValuesText {
            source: source.clone(),
            holder: None,
        };
        let mut keys = parameter.name.split(['.', '[']).map(Text::from).collect();
        add_values(&text, node, &mut keys, &mut by_text);
    }
    by_text
}

fn parse_values(values: &Values) -> Option<(ValuesText, Node)> {
    match values {
        Values::File(part) => {
            let source = Source::new(part.file.name.clone(), 1, part.file.read_text().ok()?);
            let root = yaml::parse_document(&source.text).ok()?.root;
            let text = ValuesText {
                source: Arc::new(source),
                holder: None,
            };
            Some((text, root))
        }
        Values::Written(WrittenNode { source, node }) => {
            let mut text = ValuesText {
                source: source.clone(),
                holder: None,
            };
            let Some(embedded) = node.as_str() else {
                return Some((text, node.clone()));
            };
            text.holder = Some(node.clone());
            Some((text, yaml::parse_document(embedded).ok()?.root))
        }
        Values::Inline(_) => None,
    }
}

/// Adds the scalars and keys at any depth in `node`, which `keys` lead to.
fn add_values(
    text: &ValuesText,
    node: &Node,
    keys: &mut Vec<Text>,
    by_text: &mut HashMap<String, Vec<HelmValue>>,
) {
    let value_at = |keys: &[Text], span| HelmValue {
        keys: keys.to_vec(),
        text: text.clone(),
        span,
    };
    if node.scalar().is_some() {
        let values = by_text.entry(text_of(node)).or_default();
        values.push(value_at(keys, node.span));
    }
    for item in node.items() {
        add_values(text, item, keys, by_text);
    }
    for entry in node.entries() {
        let values = by_text.entry(entry.key.to_string()).or_default();
        values.push(value_at(keys, entry.key_span));

        keys.push(entry.key.clone());
        add_values(text, &entry.value, keys, by_text);
        keys.pop();
    }
}
