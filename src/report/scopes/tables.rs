//! Prints a [`Scopes`] summary as tables, with one row for each variable.

use std::io::{self, Write};

use super::summary::{Definition, Scopes, SharedValue, Variable};
use crate::text::table;
use crate::text::wording::printable;
use crate::value::Value;

/// If a column for each place would make a table wider than this, the places are listed in one.
const MAX_TABLE_WIDTH: usize = 160;

const LEGEND: &str = "\
override  read here, and a machine group may override it here
read      read here, but set only for the whole Cluster
-         not read here, so an override has no effect
?         may be read by an external patch, or by a template that uses the root object
(...)     no scope is declared; this one is inferred from the patches
";

/// The rows of a table. The first row is the header.
type Rows = Vec<Vec<String>>;

/// Writes a table for each definition, then the shared values, then the legend.
pub fn write_tables(out: &mut dyn Write, scopes: &Scopes) -> io::Result<()> {
    for definition in &scopes.definitions {
        let Definition {
            kind, name, file, ..
        } = definition;
        writeln!(out, "{}\n", printable(&format!("{kind} {name} ({file})")))?;

        if !definition.variables.is_empty() {
            table::write(out, &variable_rows(definition, scopes))?;
        } else if scopes.is_for_one_place {
            writeln!(out, "no variable reaches this place")?;
        } else {
            writeln!(out, "no variables")?;
        }
        writeln!(out)?;
        write_remarks(out, &definition.variables)?;
    }

    if !scopes.shared.is_empty() {
        table::write(out, &shared_value_rows(&scopes.shared))?;
        writeln!(out)?;
    }
    if scopes.definitions.iter().any(Definition::has_overrides) {
        write!(out, "{LEGEND}")?;
    }
    Ok(())
}

fn write_remarks(out: &mut dyn Write, variables: &[Variable]) -> io::Result<()> {
    let mut has_remarks = false;
    for variable in variables {
        if let Some(remark) = variable.remark {
            writeln!(
                out,
                "note on `{}`: {}",
                printable(variable.name),
                printable(remark)
            )?;
            has_remarks = true;
        }
    }
    if has_remarks {
        writeln!(out)?;
    }
    Ok(())
}

fn variable_rows(definition: &Definition, scopes: &Scopes) -> Rows {
    let variables = &definition.variables;
    let mut rows = name_column(variables);
    for place in &definition.places {
        add_column(&mut rows, place, variables, |variable| {
            access_label(variable, place).to_owned()
        });
    }

    if scopes.is_for_one_place {
        add_column(&mut rows, "TYPE", variables, type_label);
        add_column(&mut rows, "DEFAULT", variables, default_label);
    } else if table::width(&rows) > MAX_TABLE_WIDTH {
        rows = name_column(variables);
        add_column(&mut rows, "PLACES", variables, |variable| {
            place_list(variable, &definition.places)
        });
    }

    if definition.has_overrides() {
        add_column(&mut rows, "SCOPE", variables, scope_label);
    }
    rows
}

fn name_column(variables: &[Variable]) -> Rows {
    let mut rows = vec![vec!["VARIABLE".to_owned()]];
    for variable in variables {
        rows.push(vec![variable.name.to_owned()]);
    }
    rows
}

fn add_column(
    rows: &mut Rows,
    heading: &str,
    variables: &[Variable],
    cell: impl Fn(&Variable) -> String,
) {
    let Some((header, body)) = rows.split_first_mut() else {
        return;
    };
    header.push(heading.to_owned());
    for (row, variable) in body.iter_mut().zip(variables) {
        row.push(cell(variable));
    }
}

/// Returns the entry of the [`LEGEND`] for a variable in a place.
fn access_label(variable: &Variable, place: &str) -> &'static str {
    let is_overridable = variable.overridable_on.contains(&place);
    if variable.read_on.contains(&place) {
        if is_overridable { "override" } else { "read" }
    } else if variable.may_read_on.contains(&place) {
        if is_overridable { "override?" } else { "read?" }
    } else {
        "-"
    }
}

/// Lists the places that a variable reaches. A place that simply reads it has no label.
fn place_list(variable: &Variable, places: &[&str]) -> String {
    let mut entries = Vec::new();
    for &place in places {
        if variable.read_on.contains(&place) && !variable.overridable_on.contains(&place) {
            entries.push(place.to_owned());
        } else if variable.reaches(place) {
            entries.push(format!("{place} ({})", access_label(variable, place)));
        }
    }

    let list = entries.join(", ");
    if list.is_empty() {
        "-".to_owned()
    } else {
        list
    }
}

fn type_label(variable: &Variable) -> String {
    match &variable.input.schema {
        Some(schema) => schema.type_label(),
        None => String::new(),
    }
}

fn default_label(variable: &Variable) -> String {
    let schema = variable.input.schema.as_ref();
    let default = schema.and_then(|schema| schema.default.as_ref());
    default.map_or_else(|| "-".to_owned(), Value::to_short_json)
}

/// Returns the declared scope, or else the inferred scope in parentheses.
fn scope_label(variable: &Variable) -> String {
    if let Some(tags) = variable.declared {
        return tags.join(", ");
    }
    match variable.inferred {
        Some([]) => "(unused)".to_owned(),
        Some(tags) => format!("({})", tags.join(", ")),
        None => "(unknown)".to_owned(),
    }
}

fn shared_value_rows(values: &[SharedValue]) -> Rows {
    let mut rows = vec![vec!["SHARED VALUE".to_owned(), "READ BY".to_owned()]];
    for value in values {
        let readers: Vec<String> = value
            .readers
            .iter()
            .map(|reader| format!("{}/{}", reader.definition, reader.place))
            .collect();
        rows.push(vec![value.name.to_owned(), readers.join(", ")]);
    }
    rows
}
