//! Finds the schema for a path into a value.

use super::model::{Schema, is_resource_field};
use super::value_type::SchemaType;
use crate::value::Step;

/// What a schema says about one step into its values.
#[derive(Clone, Copy, Debug)]
pub enum StepResult<'a> {
    Found(&'a Schema),
    /// Any value may be there.
    Open,
    /// No value can be there.
    Missing,
}

impl Schema {
    /// Looks up one step: a key, an index, or any element.
    pub fn step(&self, step: &Step) -> StepResult<'_> {
        let child = match (step, self.kind) {
            (Step::Key(key), _) => return self.step_to_key(key),
            (Step::Index(_) | Step::Any, SchemaType::Array) => self.items.as_deref(),
            // If there are declared fields too, a computed key may lead to different schemas.
            (Step::Any, SchemaType::Object) if self.properties.is_empty() => {
                self.additional_properties.as_deref()
            }
            _ => None,
        };
        child.map_or(StepResult::Open, StepResult::Found)
    }

    fn step_to_key(&self, key: &str) -> StepResult<'_> {
        if self.kind.may_be_object()
            && let Some(field) = self.field(key)
        {
            return StepResult::Found(field);
        }
        if is_resource_field(key) && self.is_embedded_resource() {
            return StepResult::Open;
        }
        match self.kind {
            SchemaType::Unknown => StepResult::Open,
            SchemaType::Object if self.keeps_unknown_fields => StepResult::Open,
            _ => StepResult::Missing,
        }
    }

    /// Returns the schema at the end of `steps`, or `None` if any value may be there.
    ///
    /// The error has the index of the first step that leads nowhere, and the schema that lacks it.
    pub fn resolve(&self, steps: &[Step]) -> Result<Option<&Schema>, (usize, &Schema)> {
        let mut schema = self;
        for (index, step) in steps.iter().enumerate() {
            match schema.step(step) {
                StepResult::Found(next) => schema = next,
                StepResult::Open => return Ok(None),
                StepResult::Missing => return Err((index, schema)),
            }
        }
        Ok(Some(schema))
    }
}
