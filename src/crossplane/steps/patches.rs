//! Patch and transform, as a function's input and in Resources mode.

use rustc_hash::FxHashMap;

use super::text_at;
use crate::crossplane::model::{
    Composed, Composition, Content, Fill, Flaw, Function, Object, Reader, Spelt, Step, Target,
    Write,
};
use crate::value::{Path, placeholder};
use crate::yaml::Node;

pub const PATCH_TYPES: [&str; 9] = [
    "FromCompositeFieldPath",
    "ToCompositeFieldPath",
    "FromEnvironmentFieldPath",
    "ToEnvironmentFieldPath",
    "CombineFromComposite",
    "CombineToComposite",
    "CombineFromEnvironment",
    "CombineToEnvironment",
    "PatchSet",
];

/// Each resource that includes a patch set repeats its patches. Past this many paths, the rest is not followed.
const MAX_PATHS: usize = 100_000;

/// The list that a patch is in.
#[derive(Clone, Copy, PartialEq)]
enum List {
    /// By its number in `composed`.
    Resource(usize),
    /// A set that no resource includes.
    IdleSet,
    Environment,
    ConnectionSecret,
}

impl<'a> Composition<'a> {
    pub(super) fn patch_and_transform(&mut self, input: &'a Node) {
        // A fork of the function takes the same input with conditions in CEL, which may read anything.
        if input
            .items_at(&["resources"])
            .iter()
            .chain([input])
            .any(|holder| holder.get("condition").is_some())
        {
            self.give_up();
        }
        input
            .get("environment")
            .into_iter()
            .for_each(|environment| self.patch_environment(environment));
        self.patch_resources(input);
        for patch in input.items_at(&["writeConnectionSecretToRef", "patches"]) {
            self.patch(patch, List::ConnectionSecret);
        }
    }

    pub(super) fn patch_environment(&mut self, environment: &'a Node) {
        for patch in environment.items_at(&["patches"]) {
            self.patch(patch, List::Environment);
        }
    }

    pub(super) fn patch_resources(&mut self, holder: &'a Node) {
        let sets = holder.items_at(&["patchSets"]);
        let named = sets
            .iter()
            .enumerate()
            .filter_map(|(number, set)| Some((set.str_at(&["name"])?, number)));
        let (numbers, mut is_included): (FxHashMap<_, _>, _) =
            (named.collect(), vec![false; sets.len()]);
        for patch in sets
            .iter()
            .flat_map(|set| set.items_at(&["patches"]))
            .filter(|patch| includes_set(patch))
        {
            self.flaws.push(Flaw::NestedSet { patch });
            self.give_up();
        }
        let mut work = 0;
        for (position, resource) in holder.items_at(&["resources"]).iter().enumerate() {
            let list = List::Resource(self.add_resource(resource, position));
            for patch in resource.items_at(&["patches"]) {
                let name = text_at(patch, "patchSetName").filter(|_| includes_set(patch));
                let patches = match (name, name.and_then(|name| numbers.get(name.as_str()?))) {
                    (None, _) => std::slice::from_ref(patch),
                    (_, Some(&number)) => {
                        is_included[number] = true;
                        sets[number].items_at(&["patches"])
                    }
                    (Some(name), None) => {
                        self.flaws.push(Flaw::UndefinedSet { name, sets });
                        self.give_up();
                        continue;
                    }
                };
                for patch in patches {
                    work += 1 + patch.items_at(&["combine", "variables"]).len();
                    if work > MAX_PATHS {
                        self.flaws.push(Flaw::TooLarge {
                            step: self.current(),
                        });
                        return self.give_up();
                    }
                    if name.is_none() || !includes_set(patch) {
                        self.patch(patch, list);
                    }
                }
            }
        }
        let idle = sets
            .iter()
            .zip(is_included)
            .filter(|(_, is_included)| !is_included);
        for patch in idle
            .flat_map(|(set, _)| set.items_at(&["patches"]))
            .filter(|patch| !includes_set(patch))
        {
            self.patch(patch, List::IdleSet);
        }
    }

    fn add_resource(&mut self, resource: &'a Node, position: usize) -> usize {
        let checks = resource
            .items_at(&["readinessChecks"])
            .iter()
            .filter_map(|check| check.get("fieldPath"));
        checks.for_each(|path| drop(self.field_path(path, true)));
        for detail in resource.items_at(&["connectionDetails"]) {
            let is_used = detail
                .str_at(&["type"])
                .is_none_or(|kind| kind == "FromFieldPath");
            detail
                .get("fromFieldPath")
                .map(|path| self.field_path(path, is_used));
        }
        let (name, base) = (text_at(resource, "name"), resource.get("base"));
        if let Some(name) = name.filter(|name| base.is_none() && !self.may_have_composed(name)) {
            self.flaws.push(Flaw::Baseless { name: name.span });
        }
        let literal = |holder: Option<&'a Node>, key| {
            let node = text_at(holder?, key)?;
            Some((node.as_str()?.into(), node.span))
        };
        let kind = literal(base, "apiVersion").zip(literal(base, "kind"));
        self.composed.push(Composed {
            name: name
                .and_then(Node::as_str)
                .map_or_else(|| format!("resources[{position}]").into(), Into::into),
            span: name.unwrap_or(resource).span,
            kind: kind.map(|((api_version, _), (kind, span))| (api_version, kind, span)),
            namespace: literal(base.and_then(|base| base.get("metadata")), "namespace"),
            base,
            fills: Vec::new(),
        });
        self.composed.len() - 1
    }

    /// Whether a resource of this name may be there before the function at hand gets to it.
    fn may_have_composed(&self, name: &Node) -> bool {
        const MAX_SEARCHED: usize = 1_000;
        let composes_any =
            |step: &Step| matches!(step.function, Function::GoTemplating | Function::Unknown);
        self.steps[self.current()].function == Function::Native
            || name.is_unknown()
            || self.composed.len() > MAX_SEARCHED
            || self.steps.iter().any(composes_any)
            || self.composed.iter().any(|earlier| {
                placeholder::may_equal(&earlier.name, name.as_str().unwrap_or_default())
            })
    }

    fn patch(&mut self, patch: &'a Node, list: List) {
        if self.follow(patch, list).is_none() && list != List::IdleSet {
            self.give_up();
        }
    }

    /// Records what a patch reads and writes. `None` when a part of that cannot be known.
    fn follow(&mut self, patch: &'a Node, list: List) -> Option<()> {
        let runs = list != List::IdleSet;
        let (object, target) = self.ends(patch, list)?;
        let (sources, destination) = match paths_of(patch) {
            Ok(paths) => paths,
            Err(lacks) => {
                // The function validates each patch set, whether or not a resource includes it.
                let runs = runs || self.steps[self.current()].function != Function::Native;
                self.flaws
                    .push(Flaw::IncompletePatch { patch, lacks, runs });
                return None;
            }
        };
        let (first_read, mut is_understood) = (self.reads.len(), true);
        for node in sources {
            match (self.field_path(node, runs), object) {
                (Some(parsed), Some(object)) => {
                    let reader = if runs {
                        Reader::Patch
                    } else {
                        Reader::IdlePatch
                    };
                    self.reads.push(self.plain_read(
                        object,
                        self.spelt(node, parsed),
                        reader,
                        target,
                    ));
                }
                (None, Some(_)) => is_understood = false,
                (_, None) => {}
            }
        }
        match self.field_path(destination, runs) {
            Some(parsed) => {
                let to = self.spelt(
                    destination,
                    if combines(patch) {
                        parsed
                    } else {
                        parsed.with_wildcards()
                    },
                );
                self.write(patch, to, target, first_read, runs);
            }
            None if target == Target::Environment && runs => {
                self.supply(Path::default(), Content::Unknown, destination.span);
            }
            None => {}
        }
        is_understood.then_some(())
    }

    fn write(&mut self, patch: &Node, to: Spelt, target: Target, first_read: usize, runs: bool) {
        match target {
            Target::Composite => self.writes.push(Write { to, runs }),
            Target::Environment if runs => {
                let reads = &self.reads[first_read..];
                let is_late = reads.is_empty()
                    || reads
                        .iter()
                        .any(|read| read.from.path.root() == Some("status"));
                self.supply(to.path, Content::Value { is_late }, to.span);
            }
            Target::Resource(number) => {
                let is_required = patch.str_at(&["policy", "fromFieldPath"]) == Some("Required");
                let composed = &mut self.composed[number];
                if matches!(to.path.root(), Some("apiVersion" | "kind")) {
                    composed.kind = None;
                }
                composed.fills.push(Fill {
                    to,
                    reads: first_read..self.reads.len(),
                    is_required,
                });
            }
            _ => {}
        }
    }

    /// What a patch reads, where `None` is the observed resource, and what it writes to.
    fn ends(&mut self, patch: &'a Node, list: List) -> Option<(Option<Object>, Target)> {
        let (composite, environment) = (Some(Object::Composite), Some(Object::Environment));
        let own = match list {
            List::Resource(number) => Target::Resource(number),
            List::IdleSet => Target::Step,
            List::Environment => Target::Environment,
            List::ConnectionSecret => Target::ConnectionSecret,
        };
        let Some(name) = text_at(patch, "type") else {
            return Some((composite, own));
        };
        let is_function = self.steps[self.current()].function != Function::Native;
        let of_resource = matches!(list, List::Resource(_) | List::IdleSet);
        Some(match (name.as_str()?, list == List::Environment) {
            ("FromCompositeFieldPath" | "CombineFromComposite", _) => (composite, own),
            ("ToCompositeFieldPath" | "CombineToComposite", true) => {
                (environment, Target::Composite)
            }
            ("FromEnvironmentFieldPath", true) if is_function => (environment, Target::Composite),
            ("ToEnvironmentFieldPath", true) if is_function => (composite, Target::Environment),
            ("ToCompositeFieldPath" | "CombineToComposite", _) if of_resource => {
                (None, Target::Composite)
            }
            ("FromEnvironmentFieldPath" | "CombineFromEnvironment", _) if of_resource => {
                (environment, own)
            }
            ("ToEnvironmentFieldPath" | "CombineToEnvironment", _) if of_resource => {
                (None, Target::Environment)
            }
            ("PatchSet", _) if of_resource => {
                self.flaws.push(Flaw::IncompletePatch {
                    patch,
                    lacks: "patchSetName",
                    runs: true,
                });
                return None;
            }
            (other, _) => {
                let is_known = PATCH_TYPES.contains(&other);
                self.flaws.push(if is_known {
                    Flaw::MisplacedPatchType { name }
                } else {
                    Flaw::UnknownPatchType { name }
                });
                return None;
            }
        })
    }
}

fn includes_set(patch: &Node) -> bool {
    patch.str_at(&["type"]) == Some("PatchSet")
}

fn combines(patch: &Node) -> bool {
    patch
        .str_at(&["type"])
        .is_some_and(|name| name.starts_with("Combine"))
}

/// The paths that a patch reads and the one that it writes, or else the field that it lacks.
fn paths_of(patch: &Node) -> Result<(Vec<&Node>, &Node), &'static str> {
    let to = text_at(patch, "toFieldPath");
    if !combines(patch) {
        let from = text_at(patch, "fromFieldPath").ok_or("fromFieldPath")?;
        return Ok((vec![from], to.unwrap_or(from)));
    }
    let variables = patch
        .items_at(&["combine", "variables"])
        .iter()
        .map(|it| text_at(it, "fromFieldPath"));
    let sources: Vec<_> = variables
        .collect::<Option<_>>()
        .ok_or("combine.variables[].fromFieldPath")?;
    if sources.is_empty() {
        Err("combine.variables")
    } else {
        Ok((sources, to.ok_or("toFieldPath")?))
    }
}
