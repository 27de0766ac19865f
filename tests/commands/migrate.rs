//! `varscope migrate` on the example class, with one edit of it at a time.

use pretty_assertions::assert_eq;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::{Ran, Scratch, edited, example};

struct Migrated {
    ran: Ran,
    /// The file afterwards.
    text: String,
}

/// Also asserts that a second run changes nothing, and that `diff` sees no machine roll.
fn migrate(text: &str) -> Migrated {
    let scratch = Scratch::new();
    scratch.write("old.yaml", text).write("new.yaml", text);
    let ran = scratch.run("migrate --write new.yaml");
    let text = scratch.read("new.yaml");

    scratch.run("migrate --write new.yaml");
    assert_eq!(scratch.read("new.yaml"), text);

    let diff = scratch.run("diff --deny-rolls --format json old.yaml new.yaml");
    assert_eq!(diff.json()["breaks"], false, "{}", diff.out);
    assert_eq!(diff.json()["rollouts"], json!([]), "{}", diff.out);
    // Without its patcher, `diff` cannot rule out that an external patch rolls machines.
    let has_external_patch = text.contains("external:");
    assert_eq!(diff.code, i32::from(has_external_patch), "{}", diff.out);

    Migrated { ran, text }
}

#[test]
fn comments_anchors_and_line_ends_stay() {
    let expected = include_str!("../../testdata/migrated.yaml");
    for line_break in ["\n", "\r\n"] {
        let migrated = migrate(&example("old/mill.yaml").replace('\n', line_break));
        assert_eq!(migrated.ran.code, 0, "{}", migrated.ran.err);
        assert_eq!(migrated.text, expected.replace('\n', line_break));
    }
    assert_eq!(Scratch::new().run("migrate --check examples/old").code, 1);
}

#[test]
fn the_comments_of_an_empty_field_stay_when_it_goes() {
    let commented = "    # The autoscaler decides.\n    controlPlane: {} # No replicas.\n";
    let text = edited(
        &example("old/mill.yaml"),
        "    controlPlane: {}\n",
        commented,
    );
    let kept = "v1.34.0\n    # The autoscaler decides.\n    # No replicas.\n    workers:";
    assert!(migrate(&text).text.contains(kept));
}

#[test]
fn a_health_check_that_worker_classes_share_is_converted_once() {
    let class = example("old/mill.yaml");
    let template =
        &class[class.find("      template:\n").unwrap()..class.find("  variables:").unwrap()];
    let second =
        format!("    - class: sand\n      machineHealthCheck: *health\n{template}  variables:");
    let class = edited(
        &class,
        "machineHealthCheck:\n",
        "machineHealthCheck: &health\n",
    );

    let migrated = migrate(&edited(&class, "  variables:", &second));
    assert_eq!(migrated.ran.code, 0, "{}", migrated.ran.err);
    assert!(migrated.text.contains("healthCheck: *health"));
}

#[test]
fn one_flag_keeps_its_place_in_the_list() {
    for (flag, new_path) in [
        ("kubeletExtraArgs/address", "kubeletExtraArgs/0\n"),
        ("kubeletExtraArgs/cloud-provider", "kubeletExtraArgs\n"),
    ] {
        let class = edited(&example("old/mill.yaml"), "kubeletExtraArgs/max-pods", flag);
        let Migrated { ran, text } = migrate(&class);
        assert_eq!(ran.code, 0, "{}", ran.err);
        assert!(text.contains(new_path), "{text}");
    }
}

#[test]
fn what_cannot_be_proved_stays_with_its_selectors() {
    let flags = "/spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs";
    let middle_flag = format!("      - {{op: add, path: {flags}/eviction-hard, value: a}}\n---");
    let external = "  - {name: far, external: {generateExtension: it}}\n---";
    for (addition, cause) in [
        (&*middle_flag, "whose position in the list is not certain"),
        (external, "the external patch `far` may write to it"),
    ] {
        let Migrated { ran, text } = migrate(&edited(&example("old/mill.yaml"), "---", addition));
        assert_eq!(ran.code, 1);
        assert!(ran.err.contains(cause), "{}", ran.err);
        assert_eq!(
            text.matches("bootstrap.cluster.x-k8s.io/v1beta1").count(),
            3
        );
        assert_eq!(text.matches(" cluster.x-k8s.io/v1beta2").count(), 2);
    }
}

#[test]
fn a_placeholder_for_a_duration_holds_its_object_back() {
    let text = edited(
        &example("old/mill.yaml"),
        "Timeout: 30s",
        "Timeout: '${WAIT}'",
    );
    let Migrated { ran, text } = migrate(&text);
    assert_eq!(ran.code, 1);
    assert!(
        ran.err.contains("nodeDeletionTimeoutSeconds"),
        "{}",
        ran.err
    );
    assert!(text.contains("    class: mill"));
}

#[test]
fn a_class_with_many_patches_is_proved_on_few_clusters() {
    let class = edited(&example("old/mill.yaml"), "\"110\"]", "\"110\", \"250\"]");
    let repeated = |start: &str, end: &str| {
        let text = &class[class.find(start).unwrap() + start.len()..class.find(end).unwrap()];
        let copies = (100..190).map(|number| text.replace("pods", &format!("pods{number}")));
        (text, copies.collect::<String>())
    };
    let (variable, variables) = repeated("  variables:\n", "  patches:\n");
    let (patch, patches) = repeated("  patches:\n", "---\n");

    let scratch = Scratch::new();
    scratch.write(
        "a.yaml",
        edited(&edited(&class, variable, &variables), patch, &patches),
    );
    let ran = scratch.run("migrate --write a.yaml");
    assert_eq!(ran.code, 0, "{}", ran.err);
    let generated = ran.err.split(' ').nth_back(2).unwrap();
    assert!(generated.parse::<usize>().unwrap() < 20, "{}", ran.err);
}

fn specs(text: &str) -> Vec<Value> {
    let text = text.replace("mill-v1beta1", "mill-v1beta2");
    let mut specs: Vec<Value> = serde_yaml::Deserializer::from_str(&text)
        .map(|document| Value::deserialize(document).unwrap()["spec"].take())
        .collect();
    // The server leaves out the Cluster's `paused: false`, which means the same.
    specs[3].as_object_mut().unwrap().remove("paused");
    specs
}

#[test]
fn the_result_is_what_the_server_converts_to() {
    let old = include_str!("../../testdata/admission/v1beta1.yaml");
    let converted = include_str!("../../testdata/admission/v1beta2.yaml");
    let scratch = Scratch::new();
    let ran = scratch.write("a.yaml", old).run("migrate --write a.yaml");
    assert_eq!(
        specs(&scratch.read("a.yaml")),
        specs(converted),
        "{}",
        ran.err
    );
}
