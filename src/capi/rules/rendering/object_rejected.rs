//! Reports admitted Clusters whose generated objects are rejected by their own webhooks.

use rustc_hash::FxHashMap;

use crate::capi::api::webhooks::{self, Origin, Worker};
use crate::capi::api::{Field, FieldError, names};
use crate::capi::model::{Class, Cluster, PlaceId};
use crate::capi::rules::check::Check;
use crate::capi::rules::cluster_context::ClusterContext;
use crate::capi::topology::{Rendering, naming};
use crate::finding::{Diagnostic, Rule};
use crate::value::placeholder;
use crate::yaml::Node;

pub static RULE: Rule = Rule {
    id: "object-rejected",
    on_by_default: true,
    summary: "A Cluster is admitted, but a MachineDeployment or MachinePool that the controller \
        generates for it is rejected.",
    explanation: "
The generated objects have their own webhooks, which check more than the Cluster's. They reject:

- any taint on a MachinePool, and the control plane's taint on a MachineDeployment
- `maxSurge: 0` without `maxUnavailable`, which defaults to 0
- an autoscaler size that is not an integer, and a negative `minReadySeconds`
- an unknown name in the annotation that skips preflight checks

The controller also fails if a naming template gives two groups the same name. All of these are
errors. An RKE2 control plane whose version lacks a suffix such as `+rke2r1` is a warning, because
that depends on the provider's release.
",
    example: "
 ---
 topology:
   workers:
     machineDeployments:
     - name: web
       class: general
       rollout:
         strategy:
           type: RollingUpdate
-          rollingUpdate: {maxSurge: 0}
+          rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
",
};

pub const CHECK: Check = Check::new(&RULE)
    .blocks_admission()
    .on_rendered(check)
    .on_cluster(check_rke2_version);

fn check(context: &ClusterContext, _rendering: &Rendering, findings: &mut Vec<Diagnostic>) {
    if context.class.is_incomplete {
        return;
    }
    check_workers(context, findings);
    check_generated_names(context, findings);
}

fn check_workers(context: &ClusterContext, findings: &mut Vec<Diagnostic>) {
    let class = context.class;
    let cluster = context.cluster;

    // Nearly every group is valid, so paths are tracked only in a second run.
    let groups = cluster.group_settings();
    let has_errors = groups
        .iter()
        .zip(&context.values.groups)
        .any(|(group, values)| {
            values.place.is_some_and(|place| {
                let in_class = Field::without_path(class.settings_of(place), class.text_mode());
                !validate(class, place, group, &in_class).is_empty()
            })
        });
    if !has_errors {
        return;
    }

    let in_cluster = Cluster::groups_in(&cluster.validated().root());
    let in_class = webhooks::machine_groups(&class.validated.root().at("spec"));
    for (group, values) in in_cluster.iter().zip(&context.values.groups) {
        let Some(place) = values.place else {
            continue;
        };
        // The class has one machine group for each place from the control plane on.
        let Some(worker_class) = in_class.get(place.index() - Class::CONTROL_PLANE.index()) else {
            continue;
        };

        for (origin, error) in validate(class, place, group, worker_class) {
            let location = match origin {
                Origin::Cluster => cluster.validated().locate(&error),
                Origin::Class => class.validated.locate(&error),
            };
            let kind = class.places[place].kind.title();
            let message = format!("the generated {kind} is rejected: {}", error.message);
            findings.push(RULE.error(location, message));
        }
    }
}

fn validate(
    class: &Class,
    place: PlaceId,
    in_cluster: &Field,
    in_class: &Field,
) -> Vec<(Origin, FieldError)> {
    let worker = Worker {
        kind: class.places[place].kind.into(),
        in_cluster,
        in_class,
    };
    worker.validate()
}

/// Checks that naming templates without a random part give each worker group its own name.
fn check_generated_names(context: &ClusterContext, findings: &mut Vec<Diagnostic>) {
    let class = context.class;
    let cluster = context.cluster;
    let mut groups_by_name = FxHashMap::default();

    for (group, values) in cluster.groups.iter().zip(&context.values.groups) {
        let Some(place) = values.place else {
            continue;
        };
        let Some(name) = naming::fixed_name(&class.places[place], cluster.name(), group.name)
        else {
            continue;
        };

        if let Some(earlier) = groups_by_name.insert((group.kind, name.clone()), group) {
            let message = format!(
                "{} and {} both get the name `{name}` from their naming templates",
                earlier.title(),
                group.title()
            );
            let finding = RULE.error(cluster.document.locate(group.span_of("name")), message);
            findings.push(finding.with_help("add `{{ .random }}` to the naming template"));
        }
    }
}

/// The CRD of RKE2ControlPlane accepts only the versions of RKE2 itself.
fn check_rke2_version(context: &ClusterContext, findings: &mut Vec<Diagnostic>) {
    let class = context.class;
    let templates = &class.templates[class.places[Class::CONTROL_PLANE].templates.clone()];
    let is_rke2 = templates
        .first()
        .is_some_and(|template| &*template.kind == "RKE2ControlPlaneTemplate");

    if is_rke2
        && let Some(node) = context.cluster.topology.get("version")
        && let Some(version) = version_or_default(node)
        && !version.contains("+rke2r")
    {
        let message = format!("an RKE2ControlPlane rejects the version `{version}`");
        let finding = RULE.warning(context.cluster.document.locate(node.span), message);
        findings.push(finding.with_help("add the suffix of an RKE2 release, such as `+rke2r1`"));
    }
}

/// A concrete version, or the default of a placeholder that stands for the whole version.
fn version_or_default(node: &Node) -> Option<&str> {
    let text = node.as_str()?;
    let mut version = text;
    if node.is_unknown()
        && let Some(found) = placeholder::parse_at(text, 0)
        && found.span.range().len() == text.len()
    {
        version = placeholder::default_value(found.operation)?;
    }
    names::parse_kubernetes_version(version).map(|_| version)
}
