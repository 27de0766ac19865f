//! What a probe saw. `schemas/probe.json` describes it.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde::Serialize;

use crate::text::table;
use crate::text::wording::{self, printable};

const CAVEAT: &str =
    "This is observation, not proof: with other values, a patcher may use a variable elsewhere.";

#[derive(Serialize)]
pub struct Report {
    caveat: &'static str,
    pub classes: Vec<ClassReport>,
}

#[derive(Serialize)]
pub struct ClassReport {
    pub name: String,
    pub clusters: Vec<String>,
    pub variables: Vec<Use>,
    pub unprobed: Vec<String>,
    pub notes: BTreeSet<String>,
}

/// One variable in one patch.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Use {
    pub name: String,
    pub patch: String,
    pub declared: Option<Vec<String>>,
    pub observed_on: Vec<String>,
    pub out_of_scope: Vec<String>,
    pub needs_cluster: bool,
    pub breaks_scope: bool,
    pub fails_on_change: bool,
    pub suggested: Option<Vec<String>>,
}

impl Default for Report {
    fn default() -> Report {
        Report {
            caveat: CAVEAT,
            classes: Vec::new(),
        }
    }
}

impl Report {
    pub fn breaks_a_scope(&self) -> bool {
        self.classes
            .iter()
            .flat_map(|class| &class.variables)
            .any(|it| it.breaks_scope)
    }

    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        for ClassReport {
            name,
            clusters,
            variables,
            notes,
            ..
        } in &self.classes
        {
            writeln!(
                out,
                "{}",
                printable(&format!(
                    "ClusterClass {name}, probed with {}",
                    wording::list(clusters)
                ))
            )?;
            let heading = ["VARIABLE", "PATCH", "DECLARED", "OBSERVED ON", "SUGGESTED"]
                .map(str::to_owned)
                .to_vec();
            table::write(
                out,
                &[heading]
                    .into_iter()
                    .chain(variables.iter().map(Use::row))
                    .collect::<Vec<_>>(),
            )?;
            writeln!(out)?;
            let mut lines = variables
                .iter()
                .filter_map(Use::remark)
                .chain(notes.iter().map(|it| format!("note: {it}")));
            lines.try_for_each(|line| writeln!(out, "{}", printable(&line)))?;
        }
        writeln!(out, "{CAVEAT}")
    }
}

impl Use {
    fn row(&self) -> Vec<String> {
        let cell = |names: &[String]| {
            if names.is_empty() {
                "-".to_owned()
            } else {
                names.join(", ")
            }
        };
        let (declared, suggested) = (
            self.declared.as_deref().unwrap_or_default(),
            self.suggested.as_deref(),
        );
        vec![
            self.name.clone(),
            self.patch.clone(),
            cell(declared),
            cell(&self.observed_on),
            suggested.map_or("?".to_owned(), cell),
        ]
    }

    fn remark(&self) -> Option<String> {
        let Use { name, patch, .. } = self;
        let scope = self.declared.as_deref().unwrap_or_default().join(", ");
        if !self.out_of_scope.is_empty() {
            let places = wording::list(&self.out_of_scope);
            Some(format!(
                "error: `{name}` has the scope `{scope}`, but `{patch}` uses it on {places}"
            ))
        } else if self.breaks_scope {
            Some(format!(
                "error: `{name}` has the scope `{scope}`, but `{patch}` needs it in the request's own `variables`"
            ))
        } else {
            let is_unplaced = self.fails_on_change && self.observed_on.is_empty();
            is_unplaced.then(|| {
                format!(
                    "note: `{patch}` fails when `{name}` changes, so it reads it, on no known place"
                )
            })
        }
    }
}
