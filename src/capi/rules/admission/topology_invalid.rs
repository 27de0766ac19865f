use crate::capi::api::{Field, names, webhooks};
use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "topology-invalid",
    on_by_default: true,
    summary: "A Cluster names a worker class that does not exist, repeats a name, or has a malformed version.",
    explanation: "
Cluster API refuses the Cluster. Always an error.
",
    example: "
 ---
 topology:
   workers:
     machineDeployments:
-    - {name: web, class: genral}
+    - {name: web, class: general}
",
};

pub const CHECK: Check = Check::of(&RULE)
    .refusing()
    .cluster(check)
    .written(check_written);

fn check(
    ClusterUnderCheck {
        class,
        cluster,
        values,
        ..
    }: &ClusterUnderCheck,
    found: &mut Findings,
) {
    let locate = |span| cluster.document.locate(span);
    for (group, resolved) in cluster.groups.iter().zip(&values.groups) {
        let names = || {
            class
                .places
                .iter()
                .filter(|place| place.kind == group.kind)
                .map(|place| &*place.class)
        };
        if resolved.place.is_none()
            && !group.class.is_empty()
            && !class.incomplete
            && !names().any(|name| placeholder::may_equal(name, group.class))
        {
            let message = format!(
                "class `{}` has no {} class `{}`",
                class.name(),
                group.kind.title(),
                group.class
            );
            found.push(
                RULE.error(locate(group.span_of("class")), message)
                    .with_nearest(group.class, names()),
            );
        }
    }
    for (earlier, group) in repeats(&cluster.groups, |group| (group.name, group.kind))
        .filter(|(_, group)| !group.name.is_empty())
    {
        let finding = RULE.error(
            locate(group.span_of("name")),
            format!("there is already a {}", group.title()),
        );
        found.push(finding.with_label(locate(earlier.span_of("name")), "the earlier one"));
    }
    for (earlier, given) in cluster
        .value_lists()
        .flat_map(|settings| repeats(settings, |given| (given.name, ())))
    {
        let finding = RULE.error(
            locate(given.name_span),
            format!("`{}` is set twice in this list", given.name),
        );
        found.push(finding.with_label(locate(earlier.name_span), "the earlier value"));
    }
    let version = cluster
        .topology
        .get("version")
        .filter(|version| !version.is_unknown());
    if let Some((node, version)) =
        version.and_then(|node| Some((node, node.as_str().filter(|it| !it.is_empty())?)))
    {
        let bare = version.trim_start_matches('v');
        let allowed = class
            .document
            .root
            .items_at(&["spec", "kubernetesVersions"])
            .iter()
            .filter_map(Node::as_str);
        if names::kubernetes_version(version).is_some()
            && allowed.clone().next().is_some()
            && !allowed
                .clone()
                .any(|it| placeholder::may_equal(it.trim_start_matches('v'), bare))
        {
            let finding = RULE.error(
                locate(node.span),
                format!("class `{}` does not list version `{version}`", class.name()),
            );
            found.push(finding.with_help(format!("it lists {}", wording::list(allowed))));
        }
    }
}

fn check_written(written: &Written, found: &mut Findings) {
    let malformed = |root: Field| {
        let version = root.at("spec.topology.version");
        let text = version
            .text()
            .filter(|text| names::kubernetes_version(text).is_none());
        Vec::from_iter(text.map(|text| version.objection(webhooks::not_a_version(text))))
    };
    for objection in Field::judge(&written.converted, malformed) {
        found.push(RULE.error(written.locate(&objection), objection.message));
    }
}

/// Each item whose name and kind an earlier one has, with that earlier one.
fn repeats<'a, T, K: Ord>(
    items: &'a [T],
    key: impl Fn(&'a T) -> (&'a str, K),
) -> impl Iterator<Item = (&'a T, &'a T)> {
    let mut sorted: Vec<&T> = Vec::new();
    if crate::value::has_repeats(items, |item| key(item).0) {
        sorted.extend(items);
        sorted.sort_by_key(|item| key(item));
    }
    (1..sorted.len()).filter_map(move |at| {
        (key(sorted[at - 1]) == key(sorted[at])).then_some((sorted[at - 1], sorted[at]))
    })
}
