//! The names that the controller generates for objects. A fixed text stands for their random part.

use crate::capi::model::{Place, PlaceKind};
use crate::value::Value;

/// Stands for the random suffix of a generated name.
const RANDOM: &str = "xxxxx";

/// The longest name that the controller generates.
const MAX_LENGTH: usize = 63;

/// The name `<cluster>-<random>`.
pub fn for_cluster(cluster: &str) -> Value {
    with_random_suffix(&format!("{cluster}-")).into()
}

/// The name `<cluster>-<group>-<random>` for a worker group, or else `<cluster>-<random>`.
pub fn for_group(kind: PlaceKind, cluster: &str, group: &str) -> Value {
    if kind.is_worker() {
        with_random_suffix(&format!("{cluster}-{group}-")).into()
    } else {
        for_cluster(cluster)
    }
}

/// The name from a place's naming template, if it has one that works.
pub fn from_template(place: &Place, cluster: &str, group: &str) -> Option<Value> {
    let (_, parsed) = place.naming.as_ref()?;
    let template = parsed.as_ref().ok()?;
    let output = template
        .execute(&template_data(place.kind, cluster, group))
        .ok()?;
    Some(truncate(output.text).into())
}

/// The name from a place's naming template, if it has one that works and has no random part.
pub fn fixed_name(place: &Place, cluster: &str, group: &str) -> Option<String> {
    let (template, _) = place.naming.as_ref()?;
    let text = template.as_str()?;
    if text.contains(".random") || template.is_unknown() {
        return None;
    }

    // A name that is too long is shortened, and gets a random suffix.
    let name = from_template(place, cluster, group)?.as_str()?.to_owned();
    (!name.ends_with(RANDOM)).then_some(name)
}

/// The data that a naming template sees.
pub fn template_data(kind: PlaceKind, cluster: &str, group: &str) -> Value {
    let mut data = Value::map([
        ("cluster", Value::map([("name", cluster.into())])),
        ("random", RANDOM.into()),
    ]);
    if kind.is_worker() {
        data.set_at(&[kind.name(), "topologyName"], group.into());
    }
    data
}

/// Shortens a name that is too long, and keeps it unique with a random suffix.
pub fn truncate(name: String) -> String {
    if name.len() > MAX_LENGTH {
        with_random_suffix(&name)
    } else {
        name
    }
}

fn with_random_suffix(prefix: &str) -> String {
    // The length of a placeholder says nothing about the length of its value.
    let length = if prefix.contains("${") {
        prefix.len()
    } else {
        prefix.floor_char_boundary(MAX_LENGTH - RANDOM.len())
    };
    [&prefix[..length], RANDOM].concat()
}
