//! Runs the tests that the author of a class writes: a Cluster, what the reconciler makes of it, and expectations.

mod file;

use std::collections::BTreeSet;

pub use file::{Case, read};
use file::{Expectation, Subject};

use super::diff::differences;
use super::explore::cluster_skeleton;
use super::model::{Class, ClassId, Cluster, PlaceId};
use super::reconcile::{DesiredState, Options, Reconciler, Verdict};
use super::topology::{Topology, json_patch, objects, trace};
use super::{Classes, rules};
use crate::finding::Diagnostic;
use crate::input::Document;
use crate::text::{Location, wording};
use crate::value::{Pointer, Value};
use crate::yaml::Node;

#[derive(Default)]
pub struct Outcome {
    /// Each at the line of its expectation.
    pub failures: Vec<(Location, String)>,
    /// What its snapshot should be, if it expects one.
    pub snapshot: Option<Value>,
    pub class: Option<ClassId>,
    /// The positions of the patches that were on for some template.
    pub patches_on: BTreeSet<usize>,
}

/// `stored` is the snapshot on file. With `updates`, no snapshot fails.
pub fn run(
    case: &Case,
    classes: &Classes,
    options: Options,
    stored: Option<&Value>,
    updates: bool,
) -> Outcome {
    let failed = |cause: String| Outcome {
        failures: vec![(case.location.clone(), cause)],
        ..Outcome::default()
    };
    let document = match cluster_of(case, classes) {
        Ok(document) => document,
        Err(cause) => return failed(cause),
    };
    let Some(cluster) = Cluster::read(&document) else {
        return failed("its Cluster has no topology".to_owned());
    };
    let state = Reconciler::new(classes, options).reconcile(&cluster);
    let Some(topology) = state.topology(&cluster) else {
        return failed(format!(
            "class `{}` is not among the inputs",
            cluster.class_name
        ));
    };
    let findings = [
        state.class_admission_errors(),
        state.findings.clone(),
        state.patch_findings(&cluster),
    ]
    .concat();
    let items = &state.rendering.items;
    let targets = match case.has_objects {
        true => Value::map(
            objects::build(topology, items)
                .into_iter()
                .map(|it| (it.target, it.value)),
        ),
        false => Value::map(items.iter().map(|it| {
            (
                it.target(topology.class, &cluster),
                it.object.clone().unwrap_or_default(),
            )
        })),
    };
    let mut outcome = Outcome {
        class: state.class.map(|it| it.id),
        ..Outcome::default()
    };
    for item in items {
        let off = trace::disabled_patches(topology, item);
        let patches = topology
            .class
            .patches
            .iter()
            .enumerate()
            .filter(|(_, it)| !it.operations_by_template[item.template].is_empty());
        outcome.patches_on.extend(
            patches
                .filter(|(_, it)| off.iter().all(|own| own.patch != *it.name))
                .map(|(position, _)| position),
        );
    }
    let missing_templates = missing_templates(topology);
    for (location, expectation) in &case.expectations {
        let mut failure = judge(expectation, &state, &findings, &targets).err();
        let needs_every_template =
            matches!(expectation, Expectation::Reconciles | Expectation::Snapshot);
        if needs_every_template && !missing_templates.is_empty() && failure.is_none() {
            let templates = wording::list(&missing_templates);
            failure = Some(format!(
                "it cannot be rendered, because the inputs lack {templates}"
            ));
        }
        if matches!(expectation, Expectation::Snapshot) && failure.is_none() {
            let missing = || "there is no snapshot yet; write it with `--update`".to_owned();
            failure = stored
                .map_or_else(
                    || Err(missing()),
                    |stored| same(stored, &targets, "the snapshot"),
                )
                .err()
                .filter(|_| !updates);
            outcome.snapshot = Some(targets.clone());
        }
        if let Some(cause) = failure {
            let cause = options.suppressions.secrets().mask_text(&cause);
            outcome.failures.push((location.clone(), cause));
        }
    }
    outcome
}

/// The templates that a Cluster needs and the inputs lack, each as `KIND/NAME`.
fn missing_templates(topology: Topology) -> BTreeSet<String> {
    let class = topology.class;
    let group_places = topology
        .values
        .groups
        .iter()
        .filter_map(|group| group.place);
    group_places
        .chain([Class::INFRASTRUCTURE])
        .flat_map(|place| &class.templates[class.places[place].templates.clone()])
        .filter(|template| template.stored.is_none())
        .map(|template| format!("{}/{}", template.kind, template.name))
        .collect()
}

fn judge(
    expectation: &Expectation,
    state: &DesiredState,
    findings: &[Diagnostic],
    targets: &Value,
) -> Result<(), String> {
    let told = || {
        findings
            .iter()
            .map(|it| format!("\n{}[{}]: {}", it.severity(), it.rule(), it.message()))
            .collect::<String>()
    };
    let reconciles =
        state.verdict == Verdict::Reconciles && !findings.iter().any(rules::is_admission_error);
    let demand = |holds: bool, otherwise: &str| {
        if holds {
            Ok(())
        } else {
            Err(format!("{otherwise}{}", told()))
        }
    };
    match expectation {
        Expectation::Refused(words) => {
            let mut refusals = state
                .findings
                .iter()
                .filter(|it| rules::is_admission_error(it));
            demand(
                state.verdict == Verdict::Rejected,
                "the Cluster is admitted",
            )?;
            demand(
                refusals.any(|it| it.message().contains(words)),
                &format!("no refusal says `{words}`"),
            )
        }
        Expectation::Finding(rule) => demand(
            findings.iter().any(|it| it.rule() == rule),
            &format!("there is no `{rule}` finding"),
        ),
        _ if !reconciles => demand(false, "the Cluster does not reconcile"),
        Expectation::Reconciles | Expectation::Snapshot => Ok(()),
        Expectation::Field {
            target,
            path,
            value,
        } => {
            let names = || wording::list(targets.as_map().into_iter().flat_map(|map| map.keys()));
            let object = targets
                .get(target)
                .ok_or_else(|| format!("there is no target `{target}`; there are {}", names()))?;
            match (value, json_patch::get(object, &Pointer::parse(path))) {
                (Some(wanted), Some(found)) => same(wanted, found, &format!("`{path}`")),
                (Some(wanted), None) => Err(format!("`{target}` has no `{path}`\n- {wanted}")),
                (None, Some(found)) => Err(format!("`{target}` has `{path}`\n+ {found}")),
                (None, None) => Ok(()),
            }
        }
    }
}

fn same(wanted: &Value, found: &Value, what: &str) -> Result<(), String> {
    let lines = differences(wanted, found).into_iter().flat_map(|field| {
        let path = if field.path.is_empty() {
            String::new()
        } else {
            format!("{}: ", field.path.replace("~1", "/"))
        };
        [('-', field.old), ('+', field.new)]
            .map(|(sign, value)| value.map(|value| format!("\n{sign} {path}{value}")))
    });
    if wanted == found {
        Ok(())
    } else {
        Err(format!(
            "{what} differs (- expected, + actual){}",
            lines.flatten().collect::<String>()
        ))
    }
}

/// One that is given by its values has a group of each worker class, named after that.
fn cluster_of(case: &Case, classes: &Classes) -> Result<Document, String> {
    let (class, version, values, overrides) = match &case.subject {
        Subject::Cluster(document) => return Ok(document.clone()),
        Subject::Values {
            class,
            version,
            values,
            overrides,
        } => (class, version, values, overrides),
    };
    let mut named = classes
        .all
        .iter()
        .map(|it| &it.class)
        .filter(|it| class.as_ref().is_none_or(|name| it.name() == name));
    let class = named
        .next()
        .filter(|first| named.all(|other| other.name() == first.name()));
    let class = class.ok_or_else(|| {
        format!(
            "`class` must name one of the classes among the inputs: {}",
            wording::list(&classes.names)
        )
    })?;
    let list = |values: &Value| {
        let entries = values.as_map().into_iter().flat_map(|map| map.iter());
        Value::list(entries.map(|(name, value)| {
            Value::map([("name", Value::Str(name.clone())), ("value", value.clone())])
        }))
    };
    let mut cluster = cluster_skeleton(class, &[] as &[PlaceId]);
    let mut topology = cluster.take_at(&["spec", "topology"]).unwrap_or_default();
    let mut unused: BTreeSet<&str> = overrides
        .as_map()
        .into_iter()
        .flat_map(|map| map.keys())
        .map(|key| &**key)
        .collect();
    for place in class.places.iter().skip(1) {
        let mut group = Value::map([("replicas", Value::Int(1))]);
        if let Some(own) = overrides
            .get(&place.name)
            .filter(|_| unused.remove(&*place.name))
        {
            group.set_at(&["variables", "overrides"], list(own));
        }
        if !place.kind.is_worker() {
            topology.set_at(&["controlPlane"], group);
            continue;
        }
        ["name", "class"]
            .iter()
            .for_each(|key| group.set_at(&[key], (*place.class).into()));
        let keys = ["workers", place.kind.list_field()];
        let earlier = topology
            .at(&keys)
            .and_then(Value::as_list)
            .unwrap_or_default()
            .to_vec();
        topology.set_at(&keys, Value::list(earlier.into_iter().chain([group])));
    }
    if let Some(name) = unused.first() {
        return Err(format!(
            "there is no place `{name}`; there are {}",
            wording::list(class.places.iter().skip(1).map(|it| &it.name))
        ));
    }
    for (key, value) in [("version", version.clone()), ("variables", list(values))]
        .into_iter()
        .filter(|(_, it)| it.is_truthy())
    {
        topology.set_at(&[key], value);
    }
    cluster.set_at(&["spec", "topology"], topology);
    let source = case.source.clone();
    Ok(Document {
        source,
        root: Node::from_value(&cluster, case.span),
        is_item: true,
    })
}
