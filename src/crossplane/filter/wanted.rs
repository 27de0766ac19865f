//! The parts of a value that reads depend on, and the JSON that holds no more than those.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use crate::lang::Use;
use crate::limits;
use crate::value::Step;

#[derive(Default)]
pub struct Wanted {
    is_whole: bool,
    /// Whether it matters that an object is not empty.
    is_tested: bool,
    /// Whether the keys of an object matter.
    is_ranged: bool,
    below: BTreeMap<Step, Wanted>,
}

impl Wanted {
    pub fn add(&mut self, path: &[Step], usage: Use) {
        let end = path.iter().take(limits::DEPTH).fold(self, |node, step| {
            node.below.entry(step.clone()).or_default()
        });
        end.is_whole |= usage.is_whole();
        end.is_tested |= usage == Use::Tested;
        end.is_ranged |= usage == Use::Ranged;
    }

    /// Writes one member of the root. It stays, even with nothing left in it.
    pub fn write_part(
        &self,
        name: &str,
        raw: &RawValue,
        json: &mut String,
    ) -> serde_json::Result<()> {
        match self.is_whole {
            true => write(&[self], raw, json),
            false => write(&below(&[self], &Step::Key(name.into())), raw, json),
        }
    }
}

fn below<'a>(nodes: &[&'a Wanted], step: &Step) -> Vec<&'a Wanted> {
    nodes
        .iter()
        .flat_map(|node| [step, &Step::Any].map(|step| node.below.get(step)))
        .flatten()
        .collect()
}

/// A member whose presence matters, and whose value does not, becomes null.
fn write(nodes: &[&Wanted], raw: &RawValue, json: &mut String) -> serde_json::Result<()> {
    let member = |inner: &[&Wanted], value, json: &mut String| match inner {
        [] => write(&[], RawValue::NULL, json),
        _ => write(inner, value, json),
    };
    match raw
        .get()
        .as_bytes()
        .first()
        .filter(|_| !nodes.iter().any(|node| node.is_whole))
    {
        Some(b'[') => {
            json.push('[');
            for (index, item) in serde_json::from_str::<Vec<&RawValue>>(raw.get())?
                .into_iter()
                .enumerate()
            {
                json.extend((index > 0).then_some(','));
                member(&below(nodes, &Step::Index(index)), item, json)?;
            }
            json.push(']');
        }
        Some(b'{') => {
            let all: BTreeMap<String, &RawValue> = serde_json::from_str(raw.get())?;
            let mut members: Vec<_> = all
                .iter()
                .map(|(key, value)| (key, *value, below(nodes, &Step::Key(key.into()))))
                .collect();
            if !nodes.iter().any(|node| node.is_ranged) {
                match nodes.iter().any(|node| node.is_tested)
                    && members.iter().all(|(.., inner)| inner.is_empty())
                {
                    true => members.truncate(1),
                    false => members.retain(|(.., inner)| !inner.is_empty()),
                }
            }
            json.push('{');
            for (position, (key, value, inner)) in members.into_iter().enumerate() {
                json.extend((position > 0).then_some(','));
                *json += &(serde_json::to_string(key)? + ":");
                member(&inner, value, json)?;
            }
            json.push('}');
        }
        _ => json.push_str(raw.get()),
    }
    Ok(())
}
