//! Decides whether kro ever evaluates a resource, given the ConfigMaps among the inputs.

use std::collections::BTreeMap;
use std::ptr;
use std::sync::Arc;

use super::context::{Context, MAX_SEARCHED_DEPENDENCIES};
use crate::kro::definition::{Reference, Target};
use crate::kro::expression::{Field, Section};
use crate::lang::cel::{self, Budget, CelValue, MapKey};
use crate::value::Text;

/// Whether a resource gets past its `includeWhen` and its `forEach`. Less likely comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Inclusion {
    Never,
    /// It depends on the state of other resources.
    Unknown,
    /// Always, or depending only on the inputs.
    ForSomeInstance,
}

/// Decides whether kro gets as far as a read.
pub fn of_reader(context: &Context, reference: Reference) -> Inclusion {
    let definition = context.definition;
    let Some(owner) = reference.field.owner else {
        return Inclusion::ForSomeInstance;
    };

    let own_gates = definition
        .fields_of(owner)
        .iter()
        .take_while(|field| !ptr::eq(*field, reference.field) && !field.section.is_body())
        .filter(|field| field.section != Section::ReadyWhen);
    // kro drops a resource along with those that it reads.
    let inherited_gates = context
        .dependencies
        .transitive(owner)
        .take(MAX_SEARCHED_DEPENDENCIES)
        .flat_map(|dependency| definition.conditions_of(dependency));

    let gates = own_gates.chain(inherited_gates);
    let least_likely = gates.map(|gate| of_gate(context, gate)).min();
    least_likely.unwrap_or(Inclusion::ForSomeInstance)
}

/// Evaluates an entry of `includeWhen` or of `forEach`, as far as the manifests allow.
fn of_gate(context: &Context, gate: &Field) -> Inclusion {
    let Some(tree) = gate.trees().next() else {
        return Inclusion::Unknown;
    };

    let mut variables: Vec<(Text, CelValue)> = Vec::new();
    let mut reads_resource = false;
    for reference in context.definition.references_in(gate) {
        let mut value = CelValue::Unknown;
        if let Target::Resource(index) = reference.target {
            reads_resource = true;
            value = config_map_value(context, index).unwrap_or(CelValue::Unknown);
        }
        variables.push((reference.name().into(), value));
    }

    match cel::evaluate(tree, &variables, &mut Budget::default()) {
        Ok(CelValue::Bool(false)) => Inclusion::Never,
        Ok(CelValue::List(items)) if items.is_empty() => Inclusion::Never,
        Ok(CelValue::Bool(true) | CelValue::List(_)) => Inclusion::ForSomeInstance,
        _ if reads_resource => Inclusion::Unknown,
        _ => Inclusion::ForSomeInstance,
    }
}

/// Returns the value of an external ConfigMap, if exactly one manifest gives it.
fn config_map_value(context: &Context, index: usize) -> Option<CelValue> {
    let definition = context.definition;
    let resource = &definition.resources[index];
    let [manifest] = context.catalog.manifests_of(resource, definition.document)[..] else {
        return None;
    };

    let mut data = BTreeMap::new();
    for entry in manifest.root.get("data")?.entries() {
        let value = match entry.value.as_str() {
            Some(text) if !entry.value.is_unknown() => CelValue::text(text),
            _ => CelValue::Unknown,
        };
        data.insert(MapKey::Str(entry.key.clone()), value);
    }
    let fields = [(MapKey::Str("data".into()), CelValue::Map(Arc::new(data)))];
    Some(CelValue::Map(Arc::new(BTreeMap::from(fields))))
}
