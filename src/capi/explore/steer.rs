//! Finds values for which a computed test, such as `semverCompare` or `gt`, comes out as wanted. It tries the values
//! that the test's own literals suggest, and runs the test on each.

use super::candidate::{self, Candidate, Candidates};
use super::settings;
use crate::capi::model::builtins;
use crate::lang::gotemplate::flow::Formula;
use crate::schema::{Schema, Type, sample};
use crate::value::{Map, Path, Step, Value};

const MAX_LITERALS: usize = 8;
const MAX_INPUTS: usize = 4;

impl Candidates<'_> {
    /// Leaves the candidate alone if nothing is found. `absent` must get no value.
    pub(super) fn steer(
        &self,
        candidate: &mut Candidate,
        formula: &Formula,
        wanted: bool,
        absent: Option<&Path>,
    ) {
        let inputs = formula.inputs.iter().map(|input| &input.path);
        let free: Vec<&Path> = inputs
            .filter(|path| absent.is_none_or(|absent| !path.starts_with(absent)))
            .take(MAX_INPUTS)
            .collect();
        if self.outcome(candidate, formula) == Some(wanted) {
            return;
        }
        // Several absent inputs can make it fail whatever one of them is.
        let mut filled = candidate.clone();
        free.iter()
            .for_each(|path| self.fill(&mut filled, path).unwrap_or_default());
        for (base, path) in [candidate.clone(), filled]
            .iter()
            .flat_map(|base| free.iter().map(move |path| (base, path)))
        {
            for value in self.hints(formula, path) {
                let mut attempt = base.clone();
                if self.put(&mut attempt, path, Some(value)).is_some()
                    && self.outcome(&attempt, formula) == Some(wanted)
                    && self.is_valid(&attempt)
                {
                    *candidate = attempt;
                    return;
                }
            }
        }
    }

    fn outcome(&self, candidate: &Candidate, formula: &Formula) -> Option<bool> {
        let mut data = Value::from(Map::new());
        for path in formula.inputs.iter().map(|input| &input.path) {
            let (path, value) = match path.root()? {
                builtins::NAME => {
                    settings::settable(path)?;
                    (path.clone(), self.value_at(candidate, path))
                }
                name => (
                    path.prefix(1),
                    self.effective(candidate, self.class.variable_id(name)?),
                ),
            };
            if let Some(value) = value {
                data.set_at(
                    &path.iter().filter_map(Step::key).collect::<Vec<_>>(),
                    value,
                );
            }
        }
        formula.holds(&data)
    }

    fn hints(&self, formula: &Formula, path: &Path) -> Vec<Value> {
        let literals = || formula.constants.iter().take(MAX_LITERALS);
        let versions = settings::versions_around(self.class, literals().filter_map(Value::as_str));
        if settings::settable(path) == Some(settings::version_path()) {
            return versions;
        }
        let mut hints = versions;
        for literal in literals() {
            match (literal.as_str(), literal.as_f64()) {
                (Some(text), _) => {
                    hints.extend([
                        text.into(),
                        format!("{text}a").into(),
                        format!("a{text}").into(),
                    ]);
                    if formula.calls("regex") || formula.calls("mustRegex") {
                        let schema =
                            Value::map([("type", "string".into()), ("pattern", literal.clone())]);
                        hints.extend(sample::minimal(&Schema::from_value(&schema, None)));
                    }
                }
                (_, Some(number)) => {
                    hints.extend([number, number + 1.0, number - 1.0].map(Value::number))
                }
                _ => {}
            }
        }
        let schema = self.class.schema_at(path);
        if let Some(list) = schema.filter(|schema| schema.kind == Type::Array) {
            // A literal may be an item that is sought, or a length.
            let item = list
                .items
                .as_deref()
                .and_then(sample::minimal)
                .unwrap_or("example".into());
            let list_for = |hint: &Value| match hint {
                Value::Int(length @ 0..=16) => Value::list(vec![item.clone(); *length as usize]),
                _ => Value::list([hint.clone()]),
            };
            hints = hints.iter().map(list_for).collect();
        }
        hints.extend(candidate::candidates(schema));
        hints.retain(|hint| schema.is_none_or(|schema| schema.kind.admits(hint)));
        hints
    }
}
