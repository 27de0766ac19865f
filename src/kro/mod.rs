//! kro's ResourceGraphDefinitions: inputs flow through CEL expressions into resources and the status.

mod catalogue;
mod expression;
mod fit;
mod graph;
mod model;
mod rules;
mod scan;
mod simple_schema;
mod tables;
mod template;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

use catalogue::Catalogue;
use model::Definition;

use crate::finding::{Extent, Rule};
use crate::front_end::{Api, Definitions, FrontEnd};
use crate::input::Index;
use crate::schema::Schema;
use crate::value::{Map, Value};

const KIND: &str = "ResourceGraphDefinition";

pub struct Kro;

impl FrontEnd for Kro {
    fn title(&self) -> &'static str {
        "kro"
    }

    fn rules(&self) -> &'static [&'static Rule] {
        rules::RULES
    }

    fn analyse(&self, index: &Index, all: &mut Definitions) {
        let documents = index
            .documents
            .iter()
            .filter(|it| it.kind() == KIND && it.group() == "kro.run");
        let definitions: Vec<_> = documents
            .collect::<Vec<_>>()
            .into_par_iter()
            .map(Definition::new)
            .collect();
        if definitions.is_empty() {
            return;
        }
        let catalogue = Catalogue::new(index, &definitions);
        for definition in &definitions {
            let text = |key| definition.declared(key).and_then(crate::yaml::Node::as_str);
            if let Some((version, kind)) = text("apiVersion").zip(text("kind")) {
                let api_version = format!("{}/{version}", text("group").unwrap_or("kro.run"));
                // Against a broken schema, instances would only repeat its fault.
                let schema = definition
                    .input_faults
                    .is_empty()
                    .then(|| crd_schema(&definition.inputs));
                all.apis
                    .push(Api::new(definition.document, api_version, kind, schema));
            }
        }
        let analyse = |definition| {
            let graph = graph::build(definition, &catalogue);
            let found = rules::check(definition, &catalogue, &graph);
            (graph, found)
        };
        for (graph, found) in definitions.par_iter().map(analyse).collect::<Vec<_>>() {
            all.coverage.count(Extent::of(&found));
            all.graphs.push(graph);
            all.diagnostics.extend(found);
        }
    }
}

fn crd_schema(inputs: &Schema) -> Value {
    // The server admits an instance without a `spec`, but kro then lacks the inputs that are required.
    let mut spec = inputs.keywords.clone();
    spec.set_at(&["default"], Map::new().into());
    Value::map([
        ("type", "object".into()),
        ("properties", Value::map([("spec", spec)])),
    ])
}
