//! `migrate` on the example class, with one edit at a time.

use crate::support::{Scratch, edited, example};
use pretty_assertions::assert_eq;

/// The exit code, what is said, and the file afterwards. A second run must change nothing.
fn migrated(text: &str) -> (i32, String, String) {
    let scratch = Scratch::new();
    let ran = scratch.write("m.yaml", text).run("migrate --write m.yaml");
    let after = scratch.read("m.yaml");
    scratch
        .write("old.yaml", text)
        .run("migrate --write m.yaml");
    assert_eq!(scratch.read("m.yaml"), after);
    assert_eq!(
        scratch.run("diff --deny-rolls old.yaml m.yaml").code,
        0,
        "{after}"
    );
    (ran.code, ran.err, after)
}

#[test]
fn comments_anchors_and_line_ends_stay() {
    let expected = include_str!("../../testdata/migrated.yaml");
    let (code, _, after) = migrated(&example("old/mill.yaml"));
    assert_eq!((code, &*after), (0, expected));
    assert_eq!(
        migrated(&example("old/mill.yaml").replace('\n', "\r\n")).2,
        expected.replace('\n', "\r\n")
    );
    assert_eq!(Scratch::new().run("migrate --check examples/old").code, 1);
}

#[test]
fn one_flag_keeps_its_place_in_the_list() {
    for (path, words) in [
        ("kubeletExtraArgs/address", "kubeletExtraArgs/0\n"),
        ("kubeletExtraArgs/cloud-provider", "kubeletExtraArgs\n"),
    ] {
        let (code, told, after) = migrated(&edited(
            &example("old/mill.yaml"),
            "kubeletExtraArgs/max-pods",
            path,
        ));
        assert!(code == 0 && after.contains(words), "{told}{after}");
    }
}

#[test]
fn what_cannot_be_proved_stays_with_its_selectors() {
    let class = example("old/mill.yaml");
    let later = "      - {op: add, path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/eviction-hard, value: a}\n---";
    for (text, words) in [
        (
            edited(&class, "---", later),
            "whose place in the list is not certain",
        ),
        (
            edited(
                &class,
                "---",
                "  - {name: far, external: {generateExtension: it}}\n---",
            ),
            "the external patch `far` may write to it",
        ),
    ] {
        let (code, told, after) = migrated(&text);
        assert!(code == 1 && told.contains(words), "{told}");
        assert_eq!(
            [
                after.matches("bootstrap.cluster.x-k8s.io/v1beta1").count(),
                after.matches(" cluster.x-k8s.io/v1beta2").count()
            ],
            [3, 2]
        );
    }
    let (code, told, after) = migrated(&edited(&class, "Timeout: 30s", "Timeout: '${WAIT}'"));
    assert!(
        code == 1
            && told.contains("nodeDeletionTimeoutSeconds")
            && after.contains("    class: mill"),
        "{told}"
    );
}

#[test]
fn the_result_is_what_the_server_converts_to() {
    let scratch = Scratch::new();
    scratch
        .write(
            "a.yaml",
            include_str!("../../testdata/admission/v1beta1.yaml"),
        )
        .run("migrate --write a.yaml");
    let specs = |text: &str| -> Vec<serde_json::Value> {
        let spec =
            |it| <serde_json::Value as serde::Deserialize>::deserialize(it).unwrap()["spec"].take();
        let mut all: Vec<_> =
            serde_yaml::Deserializer::from_str(&text.replace("mill-v1beta1", "mill-v1beta2"))
                .map(spec)
                .collect();
        // The server leaves this out, and it means the same.
        all[3].as_object_mut().unwrap().remove("paused");
        all
    };
    assert_eq!(
        specs(&scratch.read("a.yaml")),
        specs(include_str!("../../testdata/admission/v1beta2.yaml"))
    );
}
