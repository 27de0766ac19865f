//! Writes the CEL expressions of a policy.
//!
//! The API server aborts an expression at a cost of one million, and a Cluster may have 2,000
//! groups of each worker kind. So checking an override takes only a few lookups in constant tables,
//! however many variables, scopes and classes there are, and no list is searched for a group.
//!
//! The distinct scopes are numbered, and the policy defines these variables:
//!
//! | Variable | Content |
//! |---|---|
//! | `scopeOf` | The number of each variable's scope |
//! | `scopeNames` | For each scope, its text |
//! | `controlPlaneAllows` | For each scope, whether it includes the control plane |
//! | `KINDClasses`, `KINDPatterns` | For each scope, the worker classes that it includes |
//! | `KINDHad` | The overrides of the old Cluster, which are tolerated |
//! | `KINDStrays` | The new overrides outside their scope, or the groups that have some |
//!
//! In the expressions, `g` is a worker group and `o` is an override.

use std::collections::BTreeSet;

use super::literal;
use super::manifest::{NamedExpression, Policy, Validation};
use super::scoped_class::ScopedClass;
use crate::capi::model::{Class, PlaceKind, Scope, Tag};
use crate::text::wording::printable;
use crate::value::placeholder;

/// The longest expression that the API server parses.
pub const MAX_EXPRESSION_BYTES: usize = 100_000;

/// How many groups a message names, and how many variables for each group. The API server discards
/// a message that is longer than 5 KiB.
const MAX_LISTED: usize = 3;
/// How much of a scope's text a message shows.
const MAX_SCOPE_TEXT_BYTES: usize = 160;

/// True when a Cluster is created, or when its topology changes and it is not being deleted.
const CHANGES_TOPOLOGY: &str = "oldObject == null || (!has(oldObject.metadata.deletionTimestamp)\
    \n  && dyn(oldObject).?spec.?topology != dyn(object).?spec.?topology)";

/// The overrides of the group `g`.
const GROUP_OVERRIDES: &str = "g.?variables.?overrides.orValue([])";

/// What identifies the group `g` between the old and the new Cluster. A group that changes its
/// class counts as new, because that change can put an override outside its scope.
const GROUP_KEY: &str = "g.class + \"/\" + g.name";

/// The number of the scope of the override `o`.
const SCOPE_NUMBER: &str = "variables.scopeOf[o.name]";

pub fn build_policy(name: String, class: &ScopedClass) -> Policy {
    let mut policy = Policy {
        name,
        match_conditions: vec![
            NamedExpression::new("uses-the-class", uses_class("object", class)),
            NamedExpression::new("changes-the-topology", CHANGES_TOPOLOGY),
        ],
        variables: Vec::new(),
        validations: Vec::new(),
    };

    let scopes = add_scope_tables(&mut policy, class);
    add_topologies(&mut policy, class);
    add_control_plane_check(&mut policy, &scopes);
    for kind in PlaceKind::WORKERS {
        add_worker_tables(&mut policy, kind, &scopes, class.class);
        add_worker_check(&mut policy, kind);
    }
    policy
}

fn define(policy: &mut Policy, name: impl Into<String>, expression: impl Into<String>) {
    policy
        .variables
        .push(NamedExpression::new(name, expression));
}

/// Writes the condition that `object`, which is `object` or `oldObject`, refers to the class.
fn uses_class(object: &str, class: &ScopedClass) -> String {
    // `dyn` turns off type checking, so one expression can name the fields of both API versions.
    let topology = format!("dyn({object}).?spec.?topology");
    let reference = |v1beta2_field: &str, v1beta1_field: &str| {
        format!(
            "{topology}.?classRef.?{v1beta2_field}.or({topology}.?{v1beta1_field}).orValue(\"\")"
        )
    };

    let name = literal::string(class.class.name());
    let has_name = format!("{} == {name}", reference("name", "class"));
    let Some(namespace) = class.namespace else {
        return has_name;
    };

    // A reference without a namespace means the Cluster's own namespace.
    let namespace = literal::string(namespace);
    format!(
        "{has_name}\
         \n  && {}\
         \n    in (request.namespace == {namespace} ? [{namespace}, \"\"] : [{namespace}])",
        reference("namespace", "classNamespace")
    )
}

/// Defines `scopeOf` and `scopeNames`, and returns the distinct scopes in their numbered order.
fn add_scope_tables<'a>(policy: &mut Policy, class: &ScopedClass<'a>) -> Vec<&'a Scope> {
    let mut scopes: Vec<&Scope> = Vec::new();
    let mut scope_numbers = Vec::new();
    for variable in &class.variables {
        let number = scopes
            .iter()
            .position(|scope| scope.has_same_tags(variable.scope))
            .unwrap_or(scopes.len());
        if number == scopes.len() {
            scopes.push(variable.scope);
        }
        scope_numbers.push((variable.name, number.to_string()));
    }

    let scope_names = scopes
        .iter()
        .map(|scope| literal::string(&scope_text(scope)));
    define(policy, "scopeOf", literal::map(scope_numbers));
    define(policy, "scopeNames", literal::list(scope_names));
    scopes
}

fn scope_text(scope: &Scope) -> String {
    let mut text = printable(&scope.to_string()).into_owned();
    if text.len() > MAX_SCOPE_TEXT_BYTES {
        text.truncate(text.floor_char_boundary(MAX_SCOPE_TEXT_BYTES));
        text.push_str("...");
    }
    text
}

/// Defines `topology` and `oldTopology`. A Cluster that had another class has no old topology.
fn add_topologies(policy: &mut Policy, class: &ScopedClass) {
    let old_topology = format!(
        "oldObject != null && {}\n  ? dyn(oldObject).spec.topology : dyn({{}})",
        uses_class("oldObject", class)
    );
    define(policy, "topology", "dyn(object).spec.topology");
    define(policy, "oldTopology", old_topology);
}

fn add_control_plane_check(policy: &mut Policy, scopes: &[&Scope]) {
    let allows = scopes.iter().map(|scope| {
        scope
            .allows_override(PlaceKind::ControlPlane, "")
            .to_string()
    });
    let is_violation = is_violation(
        &format!("variables.controlPlaneAllows[{SCOPE_NUMBER}]"),
        "variables.controlPlaneHad",
    );
    let violations = format!(
        "{}.filter(o,\n  {is_violation})",
        control_plane_overrides("topology")
    );

    define(policy, "controlPlaneAllows", literal::list(allows));
    define(
        policy,
        "controlPlaneHad",
        control_plane_overrides("oldTopology"),
    );
    define(policy, "controlPlaneStrays", violations);
    policy.validations.push(Validation {
        expression: "size(variables.controlPlaneStrays) == 0".to_owned(),
        message_expression: describe_violations(
            "\"the control plane\"",
            "variables.controlPlaneStrays",
        ),
        message: "the control plane overrides a variable outside its scope".to_owned(),
    });
}

fn control_plane_overrides(topology: &str) -> String {
    format!("variables.{topology}.?controlPlane.?variables.?overrides.orValue([])")
}

fn worker_groups(topology: &str, kind: PlaceKind) -> String {
    let field = kind.list_field();
    format!("variables.{topology}.?workers.?{field}.orValue([])")
}

/// Defines `KINDClasses`, `KINDPatterns` and `KINDHad` for one kind of worker.
fn add_worker_tables(policy: &mut Policy, kind: PlaceKind, scopes: &[&Scope], class: &Class) {
    let name = kind.name();
    let classes = scopes
        .iter()
        .map(|scope| literal::set(worker_classes_in_scope(scope, kind, class)));
    let patterns = scopes
        .iter()
        .map(|scope| literal::string(&wildcard_regex(scope, kind)));
    let old_overrides = format!(
        "{}\n  .transformMapEntry(i, g, {{{GROUP_KEY}: {GROUP_OVERRIDES}}})",
        worker_groups("oldTopology", kind)
    );

    define(policy, format!("{name}Classes"), literal::list(classes));
    define(policy, format!("{name}Patterns"), literal::list(patterns));
    define(policy, format!("{name}Had"), old_overrides);
}

/// Defines `KINDStrays` for one kind of worker, and the validation that requires it to be empty.
fn add_worker_check(policy: &mut Policy, kind: PlaceKind) {
    let name = kind.name();
    let title = kind.title();
    let old_overrides = format!("variables.{name}Had[?({GROUP_KEY})].orValue([])");
    let is_in_scope = format!(
        "g.class in variables.{name}Classes[{SCOPE_NUMBER}]\
         \n    || g.class.matches(variables.{name}Patterns[{SCOPE_NUMBER}])"
    );
    let is_violation = is_violation(&is_in_scope, &old_overrides);

    // Comparing the whole lists first skips an unchanged group at little cost.
    let violating_groups = format!(
        "{}.filter(g,\
         \n  {GROUP_OVERRIDES} != {old_overrides}\
         \n  && {GROUP_OVERRIDES}.exists(o, {is_violation}))",
        worker_groups("topology", kind)
    );
    define(policy, format!("{name}Strays"), violating_groups);

    let groups = format!("variables.{name}Strays");
    let group_message = describe_violations(
        &format!("\"{title} `\" + g.name + \"`\""),
        &format!("{GROUP_OVERRIDES}.filter(o, {is_violation})"),
    );
    let total = format!("\" (\" + string(size({groups})) + \" {title}s in all)\"");
    policy.validations.push(Validation {
        expression: format!("size({groups}) == 0"),
        message_expression: format!(
            "{groups}.transformList(i, g, i < {MAX_LISTED},\
             \n  {group_message}).join(\"; \")\
             \n+ (size({groups}) > {MAX_LISTED} ? {total} : \"\")"
        ),
        message: format!("a {title} overrides a variable outside its scope"),
    });
}

/// Writes the condition that the override `o` is outside its scope and was not there before.
///
/// An old override with the same name is enough, whatever its value. Cluster API's webhook changes
/// old values whenever the class gains a default, and the policy cannot foresee those defaults.
fn is_violation(is_in_scope: &str, old_overrides: &str) -> String {
    format!(
        "o.name in variables.scopeOf\
         \n  && !({is_in_scope})\
         \n  && !(o in {old_overrides})\
         \n  && !{old_overrides}.exists(old, old.name == o.name)"
    )
}

/// Writes an expression for a message with one sentence for each of the first `violations`.
fn describe_violations(group_name: &str, violations: &str) -> String {
    format!(
        "{violations}\
         \n  .transformList(j, o, j < {MAX_LISTED}, {group_name} + \" overrides `\" + o.name\
         \n    + \"` outside its scope `\" + variables.scopeNames[{SCOPE_NUMBER}] + \"`\")\
         .join(\"; \")"
    )
}

/// Returns the class's current worker classes that are in a scope. For most overrides, a lookup in
/// this set saves the cost of a regular expression.
fn worker_classes_in_scope<'a>(
    scope: &Scope,
    kind: PlaceKind,
    class: &'a Class,
) -> BTreeSet<&'a str> {
    let mut worker_classes = BTreeSet::new();
    for place in class.places.iter() {
        let name: &str = &place.class;
        if place.kind == kind && !placeholder::occurs_in(name) && scope.allows_override(kind, name)
        {
            worker_classes.insert(name);
        }
    }
    worker_classes
}

/// Combines a scope's wildcards into one regular expression, so that the policy also covers worker
/// classes that are added later.
fn wildcard_regex(scope: &Scope, kind: PlaceKind) -> String {
    const MATCH_ALL: &str = "^";
    // No worker class has an empty name.
    const MATCH_NONE: &str = "^$";

    let mut alternatives = Vec::new();
    for (tag, _) in &scope.tags {
        if let Tag::Worker(tag_kind, Some(pattern)) = tag
            && *tag_kind == kind
        {
            if let Some(suffix) = pattern.strip_prefix('*') {
                alternatives.push(format!("{}$", regex::escape(suffix)));
            }
            if let Some(prefix) = pattern.strip_suffix('*') {
                alternatives.push(format!("^{}", regex::escape(prefix)));
            }
        } else if tag.covers(kind, "", scope.text_mode) {
            return MATCH_ALL.to_owned();
        }
    }

    if alternatives.is_empty() {
        MATCH_NONE.to_owned()
    } else {
        alternatives.join("|")
    }
}
