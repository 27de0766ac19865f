//! The result of `varscope probe`, as text or as the JSON that `schemas/probe.json` describes.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde::Serialize;

use crate::text::table;
use crate::text::wording::{self, printable};

const CAVEAT: &str =
    "This is observation, not proof: with other values, a patcher may use a variable elsewhere.";
const HEADINGS: [&str; 5] = ["VARIABLE", "PATCH", "DECLARED", "OBSERVED ON", "SUGGESTED"];

/// The results for all probed classes.
#[derive(Serialize)]
pub struct ProbeReport {
    caveat: &'static str,
    pub classes: Vec<ClassReport>,
}

/// The results for one class.
#[derive(Serialize)]
pub struct ClassReport {
    pub name: String,
    /// The Clusters whose requests were sent.
    pub clusters: Vec<String>,
    pub variables: Vec<VariableReport>,
    /// The places that none of those Clusters has.
    pub unprobed: Vec<String>,
    pub notes: BTreeSet<String>,
}

/// The results for one variable in one patch.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct VariableReport {
    pub name: String,
    pub patch: String,
    /// The variable's tags, if it has any.
    pub declared: Option<Vec<String>>,
    /// The places whose templates changed with the variable.
    pub observed_on: Vec<String>,
    /// Those places that the declared tags do not cover.
    pub out_of_scope: Vec<String>,
    /// Whether the patcher needs the value at the top level, which takes the tag `cluster`.
    pub needs_cluster: bool,
    /// Whether filtering by the declared tags would change the patcher's answer.
    pub breaks_scope: bool,
    pub fails_on_change: bool,
    /// The tags that cover every use, unless a use has no known place.
    pub suggested: Option<Vec<String>>,
}

impl Default for ProbeReport {
    fn default() -> ProbeReport {
        ProbeReport {
            caveat: CAVEAT,
            classes: Vec::new(),
        }
    }
}

impl ProbeReport {
    pub fn breaks_a_scope(&self) -> bool {
        self.classes
            .iter()
            .flat_map(|class| &class.variables)
            .any(|variable| variable.breaks_scope)
    }

    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        for class in &self.classes {
            class.write_text(out)?;
        }
        writeln!(out, "{CAVEAT}")
    }
}

impl ClassReport {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let clusters = wording::list(&self.clusters);
        let title = format!("ClusterClass {}, probed with {clusters}", self.name);
        writeln!(out, "{}", printable(&title))?;

        let mut rows = vec![HEADINGS.map(str::to_owned).to_vec()];
        rows.extend(self.variables.iter().map(VariableReport::row));
        table::write(out, &rows)?;
        writeln!(out)?;

        for line in self.variables.iter().filter_map(VariableReport::problem) {
            writeln!(out, "{}", printable(&line))?;
        }
        for note in &self.notes {
            writeln!(out, "note: {}", printable(note))?;
        }
        Ok(())
    }
}

impl VariableReport {
    fn row(&self) -> Vec<String> {
        let suggested = match &self.suggested {
            Some(tags) => list_cell(tags),
            None => "?".to_owned(),
        };
        vec![
            self.name.clone(),
            self.patch.clone(),
            list_cell(self.declared.as_deref().unwrap_or_default()),
            list_cell(&self.observed_on),
            suggested,
        ]
    }

    /// Returns the error or note that is printed below the table, if there is one.
    fn problem(&self) -> Option<String> {
        let VariableReport { name, patch, .. } = self;
        let scope = self.declared.as_deref().unwrap_or_default().join(", ");

        if !self.out_of_scope.is_empty() {
            let places = wording::list(&self.out_of_scope);
            return Some(format!(
                "error: `{name}` has the scope `{scope}`, but `{patch}` uses it on {places}"
            ));
        }
        if self.breaks_scope {
            return Some(format!(
                "error: `{name}` has the scope `{scope}`, but `{patch}` needs it in the request's \
                 top-level `variables`"
            ));
        }
        if self.fails_on_change && self.observed_on.is_empty() {
            return Some(format!(
                "note: `{patch}` fails when `{name}` changes, so it reads it on an unknown place"
            ));
        }
        None
    }
}

fn list_cell(names: &[String]) -> String {
    if names.is_empty() {
        return "-".to_owned();
    }
    names.join(", ")
}
