//! Who supplies a key of the environment, and whether that happens before it is read.

use super::catalogue::{Catalogue, NAMESPACED_CONFIG_GROUP};
use super::model::{Composition, Content, StepRead, Supply};
use super::{GROUP, kinds};
use crate::input::Document;
use crate::value::{Step, placeholder};
use crate::yaml::Node;

/// Every read is compared with every offer, so past this many the rest counts as unknown.
const MAX_OFFERS: usize = 2_000;

pub struct Environment<'a> {
    offers: Vec<Offer<'a>>,
}

/// A supply, with the config that it selects.
#[derive(Clone, Copy)]
pub struct Offer<'a> {
    /// Its number among the Composition's supplies.
    pub supply: usize,
    pub config: Option<&'a Document>,
    /// Never [`Content::Configs`].
    pub content: Content<'a>,
}

pub enum Verdict<'a> {
    /// By these, before the read.
    Supplied(Vec<Offer<'a>>),
    /// Something that cannot be looked into comes before the read.
    Unknown,
    /// By this, but only after the read. `step` is the first step of the path that is absent until then.
    TooLate { step: usize, by: Offer<'a> },
    /// `siblings` are the keys that there are in place of the one at `step`.
    Missing { step: usize, siblings: Vec<&'a str> },
}

impl<'a> Environment<'a> {
    pub fn new(composition: &Composition<'a>, catalogue: &Catalogue<'a>) -> Environment<'a> {
        let mut offers = Vec::new();
        for (supply, Supply { content, .. }) in composition.supplies.iter().enumerate() {
            let unknown = Offer {
                supply,
                config: None,
                content: Content::Unknown,
            };
            match *content {
                _ if offers.len() > MAX_OFFERS => {
                    return Environment {
                        offers: vec![Offer {
                            supply: 0,
                            ..unknown
                        }],
                    };
                }
                Content::Configs(entry) => {
                    let selected: Vec<_> = catalogue
                        .configs
                        .iter()
                        .filter(|it| selects(entry, it))
                        .collect();
                    offers.extend(selected.is_empty().then_some(unknown));
                    offers.extend(selected.into_iter().filter_map(|config| {
                        Some(Offer {
                            supply,
                            config: Some(config),
                            content: Content::Data(config.root.get("data")?),
                        })
                    }));
                }
                content => offers.push(Offer { content, ..unknown }),
            }
        }
        Environment { offers }
    }

    pub fn judge(&self, composition: &Composition<'a>, read: &StepRead) -> Verdict<'a> {
        let path = &read.from.path;
        let (mut suppliers, mut is_unknown, mut later) = (Vec::new(), false, None);
        let (mut step, mut siblings) = (0, Vec::new());
        for offer in &self.offers {
            let is_earlier = offer.supply < read.supplied;
            match (
                reach(&composition.supplies[offer.supply], offer.content, path),
                offer.content,
            ) {
                (Ok(()), Content::Unknown) => is_unknown |= is_earlier,
                (Ok(()), _) if is_earlier => suppliers.push(*offer),
                (Ok(()), _) => later = later.or(Some(*offer)),
                (Err((depth, holder)), _) if is_earlier && depth >= step => {
                    if depth > step {
                        (step, siblings) = (depth, Vec::new());
                    }
                    siblings.extend(holder);
                }
                (Err(_), _) => {}
            }
        }
        // The functions give the environment a type, and an empty path is the environment itself.
        let is_always_there = matches!(path.root(), None | Some("apiVersion" | "kind"));
        match later {
            _ if !suppliers.is_empty() => Verdict::Supplied(suppliers),
            _ if is_unknown || is_always_there || !read.is_exact => Verdict::Unknown,
            Some(by) => Verdict::TooLate { step, by },
            None => {
                let keys = siblings
                    .into_iter()
                    .flat_map(Node::entries)
                    .map(|entry| entry.key.as_str());
                Verdict::Missing {
                    step,
                    siblings: keys.take(1_000).collect(),
                }
            }
        }
    }
}

/// Whether a supply has `path`. If not: how many steps it has, and the object that lacks the next one.
fn reach<'a>(
    supply: &Supply,
    content: Content<'a>,
    path: &[Step],
) -> Result<(), (usize, Option<&'a Node>)> {
    if let Some(depth) = supply
        .at
        .iter()
        .zip(path)
        .position(|(a, b)| !a.may_equal(b))
    {
        return Err((depth, None));
    }
    let Content::Data(mut node) = content else {
        return Ok(());
    };
    for (depth, step) in path.iter().enumerate().skip(supply.at.len()) {
        let next = match step {
            _ if node.is_unknown() => return Ok(()),
            Step::Key(key) => node.entry(key).map(|entry| &entry.value),
            Step::Index(index) => node.items().get(*index),
            Step::Any => return Ok(()),
        };
        node = next.ok_or((depth, Some(node)))?;
    }
    Ok(())
}

/// The group of the configs that an entry of `environmentConfigs` looks for.
pub fn group_of(entry: &Node) -> &str {
    entry
        .str_at(&["apiVersion"])
        .map_or(GROUP, |api_version| kinds::split(api_version).0)
}

/// The namespace that an entry of `environmentConfigs` names.
pub fn namespace_of(entry: &Node) -> Option<&str> {
    let places: [&[&str]; 3] = [
        &["namespace"],
        &["ref", "namespace"],
        &["selector", "namespace"],
    ];
    places
        .into_iter()
        .find_map(|keys| entry.str_at(keys))
        .filter(|namespace| !namespace.is_empty())
}

fn selects(entry: &Node, config: &Document) -> bool {
    let namespaces = namespace_of(entry)
        .zip(config.namespace())
        .filter(|_| config.group() == NAMESPACED_CONFIG_GROUP);
    if config.group() != group_of(entry)
        || namespaces.is_some_and(|(a, b)| !placeholder::may_equal(a, b))
    {
        return false;
    }
    if entry.str_at(&["type"]) != Some("Selector") {
        return entry.str_at(&["ref", "name"]) == Some(config.name());
    }
    let matches = |label: &Node| {
        let value = label
            .str_at(&["key"])
            .and_then(|key| config.root.at(&["metadata", "labels", key]));
        value.is_some_and(|value| {
            label.str_at(&["type"]) != Some("Value") || value.as_str() == label.str_at(&["value"])
        })
    };
    let may_be_dropped = |label: &Node| {
        label.str_at(&["type"]) != Some("Value")
            && label.str_at(&["fromFieldPathPolicy"]) == Some("Optional")
    };
    let labels = entry.items_at(&["selector", "matchLabels"]);
    labels.iter().any(matches)
        && labels
            .iter()
            .all(|label| matches(label) || may_be_dropped(label))
}
