//! The policy's CEL.
//!
//! The server stops an expression at a cost of one million, and a Cluster may have 2,000 groups of each worker kind.
//! So each override costs a few lookups in constant tables, however many variables, scopes and classes there are,
//! and no list is searched for a group.

use std::collections::BTreeSet;

use super::literal::{list, map, set, string};
use super::{GuardedClass, Named, Policy, Validation};
use crate::capi::model::{PlaceKind, Scope, Tag};
use crate::text::wording::printable;
use crate::value::placeholder;

/// A message names this many groups, and variables on each. The server drops one that is longer than 5 KiB.
const SHOWN: usize = 3;
const LONGEST_SCOPE_SHOWN: usize = 160;

pub(super) fn policy(name: String, subject: &GuardedClass) -> Policy {
    let changes_topology = "oldObject == null || (!has(oldObject.metadata.deletionTimestamp)\n  \
                            && dyn(oldObject).?spec.?topology != dyn(object).?spec.?topology)";
    let conditions = vec![
        named("uses-the-class", uses_class("object", subject)),
        named("changes-the-topology", changes_topology),
    ];

    let mut scopes: Vec<&Scope> = Vec::new();
    let numbered = subject.tagged.iter().map(|(variable, scope)| {
        let number = scopes
            .iter()
            .position(|known| known.has_same_tags(scope))
            .unwrap_or_else(|| {
                scopes.push(scope);
                scopes.len() - 1
            });
        (&*variable.name, number.to_string())
    });
    let scope_of = map(numbered);
    let old_topology = format!(
        "oldObject != null && {}\n  ? dyn(oldObject).spec.topology : dyn({{}})",
        uses_class("oldObject", subject)
    );
    let variables = vec![
        named("scopeOf", scope_of),
        named(
            "scopeNames",
            list(scopes.iter().map(|scope| string(&shown(scope)))),
        ),
        named("topology", "dyn(object).spec.topology"),
        named("oldTopology", old_topology),
    ];
    let mut policy = Policy {
        name,
        conditions,
        variables,
        validations: Vec::new(),
    };
    add_control_plane(&mut policy, &scopes);
    for kind in PlaceKind::WORKERS {
        add_workers(&mut policy, kind, &scopes, subject);
    }
    policy
}

fn named(name: impl Into<String>, expression: impl Into<String>) -> Named {
    Named {
        name: name.into(),
        expression: expression.into(),
    }
}

/// `dyn` lets one expression name the fields of both API versions.
fn uses_class(
    object: &str,
    GuardedClass {
        class, namespace, ..
    }: &GuardedClass,
) -> String {
    let field = |new, old| {
        format!(
            "dyn({object}).?spec.?topology.?classRef.?{new}.or(dyn({object}).?spec.?topology.?{old})"
        )
    };
    let by_name = format!(
        "{}.orValue(\"\") == {}",
        field("name", "class"),
        string(class.name())
    );
    let Some(namespace) = namespace.map(string) else {
        return by_name;
    };
    let stated = field("namespace", "classNamespace");
    format!(
        "{by_name}\n  && {stated}.orValue(\"\")\n    in (request.namespace == {namespace} ? [{namespace}, \"\"] : [{namespace}])"
    )
}

fn shown(scope: &Scope) -> String {
    let text = printable(&scope.to_string()).into_owned();
    match text.floor_char_boundary(LONGEST_SCOPE_SHOWN) {
        end if end < text.len() => format!("{}...", &text[..end]),
        _ => text,
    }
}

fn add_control_plane(policy: &mut Policy, scopes: &[&Scope]) {
    let allows = scopes.iter().map(|scope| {
        scope
            .allows_override(PlaceKind::ControlPlane, "")
            .to_string()
    });
    let overrides =
        |topology| format!("variables.{topology}.?controlPlane.?variables.?overrides.orValue([])");
    let is_stray = is_stray(
        "variables.controlPlaneAllows[variables.scopeOf[o.name]]",
        "variables.controlPlaneHad",
    );
    policy.variables.extend([
        named("controlPlaneAllows", list(allows)),
        named("controlPlaneHad", overrides("oldTopology")),
        named(
            "controlPlaneStrays",
            format!("{}.filter(o,\n  {is_stray})", overrides("topology")),
        ),
    ]);
    policy.validations.push(Validation {
        expression: "size(variables.controlPlaneStrays) == 0".to_owned(),
        message_expression: sentences("\"the control plane\"", "variables.controlPlaneStrays"),
        message: "the control plane overrides a variable outside its scope".to_owned(),
    });
}

fn add_workers(policy: &mut Policy, kind: PlaceKind, scopes: &[&Scope], subject: &GuardedClass) {
    let (name, title) = (kind.name(), kind.title());
    let groups = |topology| {
        format!(
            "variables.{topology}.?workers.?{}.orValue([])",
            kind.list_field()
        )
    };
    let overrides = "g.?variables.?overrides.orValue([])";
    // A group that changes its class starts afresh, since that can put an override out of scope.
    let key = "g.class + \"/\" + g.name";
    let had = format!("variables.{name}Had[?({key})].orValue([])");
    let is_allowed = format!(
        "g.class in variables.{name}Classes[variables.scopeOf[o.name]]\n    \
         || g.class.matches(variables.{name}Patterns[variables.scopeOf[o.name]])"
    );
    let is_stray = is_stray(&is_allowed, &had);
    let strays = format!("variables.{name}Strays");
    policy.variables.extend([
        named(
            format!("{name}Classes"),
            list(scopes.iter().map(|scope| classes(scope, kind, subject))),
        ),
        named(
            format!("{name}Patterns"),
            list(scopes.iter().map(|scope| string(&wildcards(scope, kind)))),
        ),
        named(
            format!("{name}Had"),
            format!(
                "{}\n  .transformMapEntry(i, g, {{{key}: {overrides}}})",
                groups("oldTopology")
            ),
        ),
        named(
            format!("{name}Strays"),
            format!(
                "{}.filter(g,\n  {overrides} != {had}\n  && {overrides}.exists(o, {is_stray}))",
                groups("topology")
            ),
        ),
    ]);
    let of_group = sentences(
        &format!("\"{title} `\" + g.name + \"`\""),
        &format!("{overrides}.filter(o, {is_stray})"),
    );
    policy.validations.push(Validation {
        expression: format!("size({strays}) == 0"),
        message_expression: format!(
            "{strays}.transformList(i, g, i < {SHOWN},\n  {of_group}).join(\"; \")\n\
             + (size({strays}) > {SHOWN} ? \" (\" + string(size({strays})) + \" {title}s in all)\" : \"\")"
        ),
        message: format!("a {title} overrides a variable outside its scope"),
    });
}

/// Whether the override `o` is outside its scope and new. Only names are compared, because Cluster API's webhook
/// changes old values whenever the class gains a default, and the policy cannot know what the class will gain.
fn is_stray(is_allowed: &str, had: &str) -> String {
    format!(
        "o.name in variables.scopeOf\n  && !({is_allowed})\n  && !(o in {had})\n  && !{had}.exists(old, old.name == o.name)"
    )
}

fn sentences(group: &str, overrides: &str) -> String {
    format!(
        "{overrides}\n  .transformList(j, o, j < {SHOWN}, {group} + \" overrides `\" + o.name\n    \
         + \"` outside its scope `\" + variables.scopeNames[variables.scopeOf[o.name]] + \"`\").join(\"; \")"
    )
}

/// The worker classes in a scope, as far as they are known. They spare most overrides a regular expression.
fn classes(scope: &Scope, kind: PlaceKind, subject: &GuardedClass) -> String {
    let places = subject
        .class
        .places
        .iter()
        .filter(|place| place.kind == kind);
    let covered = places
        .map(|place| &*place.class)
        .filter(|it| !placeholder::occurs_in(it) && scope.allows_override(kind, it));
    set(covered.collect::<BTreeSet<_>>())
}

/// A scope's wildcards as one regular expression, which holds for worker classes that are added later.
fn wildcards(scope: &Scope, kind: PlaceKind) -> String {
    let mut choices = Vec::new();
    for (tag, _) in &scope.tags {
        match tag {
            Tag::Worker(own, Some(pattern)) if *own == kind => {
                choices.extend(
                    pattern
                        .strip_prefix('*')
                        .map(|end| format!("{}$", regex::escape(end))),
                );
                choices.extend(
                    pattern
                        .strip_suffix('*')
                        .map(|start| format!("^{}", regex::escape(start))),
                );
            }
            _ if tag.covers(kind, "") => return "^".to_owned(),
            _ => {}
        }
    }
    // No worker class has an empty name.
    if choices.is_empty() {
        "^$".to_owned()
    } else {
        choices.join("|")
    }
}
