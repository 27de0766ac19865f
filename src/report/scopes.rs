//! Which input reaches which place: a table for a person, and JSON.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use crate::graph::{Certainty, Graph, Input, NodeIndex};
use crate::text::table;
use crate::text::wording::printable;

/// A table wider than this becomes a list.
const WIDEST: usize = 160;

#[derive(Serialize)]
pub struct Scopes<'a> {
    classes: Vec<Definition<'a>>,
    /// Values from outside, with their readers across all definitions.
    shared: Vec<Shared<'a>>,
}

#[derive(Serialize)]
struct Definition<'a> {
    name: &'a str,
    kind: &'a str,
    file: &'a str,
    places: Vec<&'a str>,
    variables: Vec<Variable<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Variable<'a> {
    name: &'a str,
    declared: &'a Option<Vec<String>>,
    inferred: &'a Option<Vec<String>>,
    read_on: Vec<&'a str>,
    may_read_on: Vec<&'a str>,
    overridable_on: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    remark: &'a Option<String>,
    #[serde(skip)]
    input: &'a Input,
}

#[derive(Serialize)]
struct Shared<'a> {
    name: &'a str,
    readers: Vec<Reader<'a>>,
}

#[derive(Serialize)]
struct Reader<'a> {
    definition: &'a str,
    place: &'a str,
}

impl<'a> Variable<'a> {
    fn new(graph: &'a Graph, node: NodeIndex, input: &'a Input) -> Variable<'a> {
        let (named, possible) = (
            graph.read_on(node, Certainty::Named),
            graph.read_on(node, Certainty::Possible),
        );
        let mut unsure = [possible, graph.read_on(node, Certainty::Opaque)].concat();
        unsure.sort_unstable();
        unsure.dedup();
        unsure.retain(|place| !named.contains(place));
        Variable {
            name: &graph.node(node).name,
            declared: &input.declared,
            inferred: &input.inferred,
            read_on: graph.names(&named),
            may_read_on: graph.names(&unsure),
            overridable_on: graph.names(&input.overridable),
            remark: &input.remark,
            input,
        }
    }

    fn cell(&self, place: &str) -> &'static str {
        match (
            self.read_on.contains(&place),
            self.may_read_on.contains(&place),
            self.overridable_on.contains(&place),
        ) {
            (true, _, true) => "override",
            (true, _, false) => "read",
            (_, true, true) => "override?",
            (_, true, false) => "read?",
            _ => "-",
        }
    }

    fn scope(&self) -> String {
        match (self.declared, self.inferred) {
            (Some(tags), _) => tags.join(", "),
            (_, Some(tags)) if tags.is_empty() => "(unused)".to_owned(),
            (_, Some(tags)) => format!("({})", tags.join(", ")),
            _ => "(unknown)".to_owned(),
        }
    }
}

impl<'a> Scopes<'a> {
    /// With a place, only the definitions that have it and the inputs that reach it are kept.
    pub fn new(graphs: &[&'a Graph], place: Option<&str>) -> Scopes<'a> {
        let (mut classes, mut shared) = (Vec::new(), BTreeMap::<&str, Vec<Reader>>::new());
        for graph in graphs {
            let places = graph.places().map(|(_, node)| node.name.as_str());
            let places: Vec<&str> = places
                .filter(|name| place.is_none_or(|place| place == *name))
                .collect();
            let variables = graph
                .inputs()
                .map(|(node, _, input)| Variable::new(graph, node, input));
            let variables: Vec<_> = variables
                .filter(|it| place.is_none_or(|place| it.cell(place) != "-"))
                .collect();
            for variable in variables.iter().filter(|variable| variable.input.shared) {
                let readers = variable.read_on.iter().map(|place| Reader {
                    definition: &graph.name,
                    place,
                });
                shared.entry(variable.name).or_default().extend(readers);
            }
            if place.is_none() || !places.is_empty() {
                classes.push(Definition {
                    name: &graph.name,
                    kind: graph.kind,
                    file: &graph.spot.source.file,
                    places,
                    variables,
                });
            }
        }
        Scopes {
            classes,
            shared: shared
                .into_iter()
                .map(|(name, readers)| Shared { name, readers })
                .collect(),
        }
    }

    pub fn write_table(&self, out: &mut dyn Write, for_one_place: bool) -> io::Result<()> {
        for definition in &self.classes {
            writeln!(
                out,
                "{}\n",
                printable(&format!(
                    "{} {} ({})",
                    definition.kind, definition.name, definition.file
                ))
            )?;
            match definition.variables.is_empty() {
                true => writeln!(
                    out,
                    "no variable{}",
                    if for_one_place {
                        " reaches this place"
                    } else {
                        "s"
                    }
                )?,
                false => table::write(out, &definition.rows(for_one_place))?,
            }
            let remarks = definition
                .variables
                .iter()
                .filter_map(|it| Some(format!("note on `{}`: {}", it.name, it.remark.as_ref()?)));
            remarks.enumerate().try_for_each(|(position, note)| {
                writeln!(
                    out,
                    "{}{}",
                    if position == 0 { "\n" } else { "" },
                    printable(&note)
                )
            })?;
            writeln!(out)?;
        }
        if !self.shared.is_empty() {
            let rows = self.shared.iter().map(|shared| {
                let readers = shared
                    .readers
                    .iter()
                    .map(|reader| format!("{}/{}", reader.definition, reader.place));
                vec![
                    shared.name.to_owned(),
                    readers.collect::<Vec<_>>().join(", "),
                ]
            });
            table::write(
                out,
                &[vec!["SHARED VALUE".to_owned(), "READ BY".to_owned()]]
                    .into_iter()
                    .chain(rows)
                    .collect::<Vec<_>>(),
            )?;
            writeln!(out)?;
        }
        if self.classes.iter().any(Definition::has_overrides) {
            writeln!(
                out,
                "override  read here, and a machine group may override it here"
            )?;
            writeln!(
                out,
                "read      read here, but set only for the whole Cluster"
            )?;
            writeln!(out, "-         not read here, so an override does nothing")?;
            writeln!(
                out,
                "?         perhaps read, by an external patch or through the root"
            )?;
            writeln!(
                out,
                "(...)     the scope that the reads call for, where none is declared"
            )?;
        }
        Ok(())
    }
}

impl Definition<'_> {
    fn has_overrides(&self) -> bool {
        self.variables
            .iter()
            .any(|variable| !variable.overridable_on.is_empty() || variable.declared.is_some())
    }

    fn rows(&self, for_one_place: bool) -> Vec<Vec<String>> {
        let rows = |heads: &[&str], cells: &dyn Fn(&Variable) -> Vec<String>| -> Vec<Vec<String>> {
            let has_scopes = self.has_overrides();
            let head = ["VARIABLE"]
                .iter()
                .chain(heads)
                .chain(has_scopes.then_some(&"SCOPE"))
                .map(|it| (*it).to_owned())
                .collect();
            let body = self.variables.iter().map(|it| {
                [it.name.to_owned()]
                    .into_iter()
                    .chain(cells(it))
                    .chain(has_scopes.then(|| it.scope()))
                    .collect()
            });
            std::iter::once(head).chain(body).collect()
        };
        let marks = |variable: &Variable| {
            self.places
                .iter()
                .map(|place| variable.cell(place).to_owned())
                .collect::<Vec<_>>()
        };
        if for_one_place {
            return rows(
                &[&self.places[..], &["TYPE", "DEFAULT"]].concat(),
                &|variable| {
                    let schema = variable.input.schema.as_deref();
                    let default = schema
                        .and_then(|schema| schema.default.as_ref())
                        .map(|value| value.brief());
                    [
                        marks(variable),
                        vec![
                            schema.map(|it| it.type_label()).unwrap_or_default(),
                            default.unwrap_or("-".into()),
                        ],
                    ]
                    .concat()
                },
            );
        }
        let matrix = rows(&self.places, &marks);
        let without_scope: Vec<Vec<String>> = matrix
            .iter()
            .map(|row| row[..=self.places.len()].to_vec())
            .collect();
        if table::width(&without_scope) <= WIDEST {
            return matrix;
        }
        rows(&["PLACES"], &|variable| {
            let reached = self
                .places
                .iter()
                .map(|place| (place, variable.cell(place)))
                .filter(|(_, mark)| *mark != "-");
            let listed = reached.map(|(place, mark)| {
                if mark == "read" {
                    (*place).to_owned()
                } else {
                    format!("{place} ({mark})")
                }
            });
            vec![
                Some(listed.collect::<Vec<_>>().join(", "))
                    .filter(|list| !list.is_empty())
                    .unwrap_or("-".into()),
            ]
        })
    }
}
