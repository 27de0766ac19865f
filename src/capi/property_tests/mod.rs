//! Property tests that tie the usage graph to the renderer.
//!
//! A variable that the graph does not see read on a place cannot change what is rendered there.
//! Conversely, scope tags that match what rendering shows cause no error.

mod generator;

use super::model::{Class, Cluster, PlaceId};
use super::topology::{Engine, Item, Topology, Values};
use crate::analysis::{Analysis, Settings, in_pool};
use crate::testing::{analysis, check, completed};
use generator::{Generator, VARIABLES, action};

const WORKERS: &str = "{machineDeployments: [{name: w, class: general}, {name: g, class: gpu}], \
                       machinePools: [{name: s, class: spot}]}";

const ALL_MACHINES_SELECTOR: &str = "{apiVersion: demo.example.com/v1, kind: DemoMachineTemplate, \
                                     matchResources: {controlPlane: true, \
                                     machineDeploymentClass: {names: ['*']}, \
                                     machinePoolClass: {names: ['*']}}}";

/// Writes a Cluster that has a value, or none, for each of the `VARIABLES`.
fn cluster_text(values: &[Option<String>]) -> String {
    let mut entries = Vec::new();
    for (name, value) in VARIABLES.iter().zip(values) {
        if let Some(value) = value {
            entries.push(format!("{{name: {name}, value: {value}}}"));
        }
    }
    let entries = entries.join(", ");
    format!("---\ntopology:\n  variables: [{entries}]\n  workers: {WORKERS}\n")
}

/// Renders every Cluster of an analysis, and checks that the engine's cache changes nothing.
fn render_clusters(analysis: &Analysis, class: &Class, seed: u64) -> Vec<Vec<Item>> {
    let (documents, _) = in_pool(|| analysis.index.collect("Cluster", |_| true));

    let mut renderings = Vec::new();
    for document in &documents {
        let cluster = Cluster::read(document).unwrap();
        let topology = Topology {
            class,
            cluster: &cluster,
            values: &Values::of(class, &cluster),
        };
        let uncached = Engine::new(class, class.text_mode(), false)
            .render(topology, None)
            .items;
        let cached = Engine::new(class, class.text_mode(), true)
            .render(topology, None)
            .items;
        for (uncached, cached) in uncached.iter().zip(&cached) {
            assert!(
                uncached.object == cached.object,
                "the cache changes seed {seed}"
            );
        }
        renderings.push(uncached);
    }
    renderings
}

fn place_of(class: &Class, item: &Item) -> PlaceId {
    class.templates[item.template].place
}

fn is_patched(class: &Class, item: &Item) -> bool {
    class
        .patches
        .iter()
        .any(|patch| !patch.operations_by_template[item.template].is_empty())
}

/// Generates a class, a base Cluster, and for each variable a Cluster that differs only in that.
fn random_class_and_clusters(seed: u64) -> String {
    let mut generator = Generator::with_seed(seed);
    let base_values = VARIABLES.map(|_| Some(generator.value(2)));

    let mut text = generator.class() + &cluster_text(&base_values);
    for variable in 0..VARIABLES.len() {
        let mut values = base_values.clone();
        values[variable] = if generator.one_in(4) {
            None
        } else {
            Some(generator.value(2))
        };
        text += &cluster_text(&values);
    }
    text
}

#[test]
fn a_variable_changes_nothing_on_a_place_where_the_graph_has_no_read() {
    let mut unread_count = 0;
    let mut changed_count = 0;

    for seed in 0..600 {
        let text = random_class_and_clusters(seed);
        let analysis = analysis(&completed(&text), Settings::default());
        let analyzed = &analysis.classes.all[0];
        let class = &analyzed.class;
        for expression in &class.expressions {
            assert!(!expression.is_opaque(), "seed {seed} does not parse");
        }

        let renderings = render_clusters(&analysis, class, seed);
        let (base, variants) = renderings.split_first().unwrap();
        for (variable, variant) in variants.iter().enumerate() {
            let name = VARIABLES[variable];
            for (before, after) in base.iter().zip(variant) {
                let is_read =
                    analyzed.usage.variables[variable].may_be_read_on[place_of(class, before)];
                let has_changed = before.object != after.object;
                assert!(
                    is_read || !has_changed,
                    "seed {seed} misses a read of {name}:\n{text}"
                );

                unread_count += usize::from(!is_read && is_patched(class, before));
                changed_count += usize::from(has_changed);
            }
        }
    }

    assert!(
        unread_count > 500 && changed_count > 500,
        "the classes are too simple to show anything: {unread_count}, {changed_count}"
    );
}

/// Generates a patch for all machines that prints each variable only on some places.
fn random_guarded_patch(seed: u64) -> String {
    let mut generator = Generator::with_seed(seed);
    let template = VARIABLES
        .map(|name| generator.guarded_print(name))
        .join(" ");

    let mut text = "patches:\n- name: p\n".to_owned();
    if seed.is_multiple_of(3) {
        let first = generator.place_test(".builtin");
        let second = generator.place_test(".builtin");
        let enabled_if = action(&format!(r#"ternary "true" "false" (or {first} {second})"#));
        text += &format!("  enabledIf: '{enabled_if}'\n");
    }

    let operation = format!("{{op: add, path: /spec/p, valueFrom: {{template: 'v {template}'}}}}");
    text += "  definitions:\n";
    text += &format!("  - selector: {ALL_MACHINES_SELECTOR}\n");
    text += &format!("    jsonPatches: [{operation}]\n");
    text
}

/// Writes the definition of a string variable. It has a scope if `tags` is not empty.
fn string_variable(name: &str, tags: &[&str]) -> String {
    let mut text = format!("- name: {name}\n");
    text += "  required: true\n";
    text += "  schema: {openAPIV3Schema: {type: string}}\n";
    if !tags.is_empty() {
        text += &format!("  scope: '{}'\n", tags.join(","));
    }
    text
}

/// Writes a base Cluster, and for each variable a Cluster that differs only in that.
fn string_clusters() -> String {
    let base_values = VARIABLES.map(|_| Some("a".to_owned()));
    let mut text = cluster_text(&base_values);
    for variable in 0..VARIABLES.len() {
        let mut values = base_values.clone();
        values[variable] = Some("b".to_owned());
        text += &cluster_text(&values);
    }
    text
}

/// Returns the names of the places whose templates differ between two renderings.
fn changed_places<'a>(class: &'a Class, base: &[Item], variant: &[Item]) -> Vec<&'a str> {
    base.iter()
        .zip(variant)
        .filter(|(before, after)| before.object != after.object)
        .map(|(before, _)| class.places[place_of(class, before)].name.as_str())
        .collect()
}

#[test]
fn tags_that_match_what_rendering_shows_give_no_error() {
    let untagged_variables = VARIABLES.map(|name| string_variable(name, &[])).concat();
    let mut narrow_scope_count = 0;

    for seed in 0..100 {
        let patch = random_guarded_patch(seed);
        let text = format!(
            "variables:\n{untagged_variables}{patch}{}",
            string_clusters()
        );
        let analysis = analysis(&completed(&text), Settings::default());
        let analyzed = &analysis.classes.all[0];
        let class = &analyzed.class;

        let renderings = render_clusters(&analysis, class, seed);
        let (base, variants) = renderings.split_first().unwrap();
        let mut tagged_variables = String::new();
        for (variable, variant) in variants.iter().enumerate() {
            let changed = changed_places(class, base, variant);
            let read: Vec<&str> = class
                .places
                .iter_enumerated()
                .filter(|(id, _)| analyzed.usage.variables[variable].read_on[*id])
                .map(|(_, place)| place.name.as_str())
                .collect();
            assert_eq!(read, changed, "seed {seed}:\n{text}");

            // The selector matches four places. Anything fewer is the effect of a guard.
            narrow_scope_count += usize::from((1..4).contains(&changed.len()));
            tagged_variables += &string_variable(VARIABLES[variable], &changed);
        }

        let tagged_class = format!("variables:\n{tagged_variables}{patch}");
        let findings = check(&completed(&tagged_class), None);
        assert!(
            !findings.iter().any(|finding| finding.is_error()),
            "seed {seed}: {findings:#?}"
        );
    }

    assert!(
        narrow_scope_count > 300,
        "the classes are too simple to show anything: {narrow_scope_count}"
    );
}
