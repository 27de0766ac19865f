//! What one machine group may override, and the values that it has now. `schemas/offer.json` describes the JSON.

use std::io::{self, Write};

use serde::Serialize;

use crate::capi::model::Cluster;
use crate::capi::topology::Values;
use crate::capi::usage::AnalyzedClass;
use crate::finding::Secrets;
use crate::text::table;
use crate::value::Value;

#[derive(Serialize)]
pub struct Offer {
    cluster: String,
    group: String,
    variables: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    name: String,
    /// Whether an override here is within its scope and has an effect.
    overridable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Value>,
    source: &'static str,
}

impl Offer {
    /// It lists the variables that reach the group. `None` when the class lacks the group's worker class.
    pub fn new(
        AnalyzedClass { class, usage, .. }: &AnalyzedClass,
        cluster: &Cluster,
        group: usize,
        secrets: &Secrets,
    ) -> Option<Offer> {
        let values = Values::of(class, cluster);
        let (place, passwords) = (values.groups[group].place?, values.secrets(class));
        let reaching = class
            .variables
            .iter_enumerated()
            .filter(|(id, _)| usage.variables[*id].reaches[place]);
        let lines = reaching.map(|(id, variable)| {
            let own = values.groups[group]
                .overrides
                .iter()
                .find(|it| it.variable == Some(id))
                .map(|it| &it.value);
            let source = match (own, &values.top[id]) {
                (Some(_), _) => "override",
                (_, None) => "unset",
                _ if values.settings.iter().any(|it| it.variable == Some(id)) => "top-level",
                _ => "default",
            };
            let value = own.or(values.top[id].as_ref()).map(|it| {
                crate::capi::diff::masked(
                    crate::capi::diff::masked(it.clone(), secrets),
                    &passwords,
                )
            });
            Line {
                name: variable.name.to_string(),
                overridable: variable.may_override(&class.places[place]),
                value,
                source,
            }
        });
        Some(Offer {
            cluster: cluster.name().to_owned(),
            group: cluster.groups[group].target(),
            variables: lines.collect(),
        })
    }

    pub fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let row = |line: &Line| {
            let value = line.value.as_ref().map(Value::brief).unwrap_or_default();
            vec![
                line.name.clone(),
                if line.overridable { "yes" } else { "no" }.to_owned(),
                line.source.to_owned(),
                value,
            ]
        };
        let head = ["VARIABLE", "OVERRIDE HERE", "FROM", "VALUE"]
            .map(str::to_owned)
            .to_vec();
        table::write(
            out,
            &Vec::from_iter([head].into_iter().chain(self.variables.iter().map(row))),
        )
    }
}
