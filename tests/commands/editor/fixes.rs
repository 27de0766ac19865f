//! Quick fixes.

use pretty_assertions::assert_eq;

use super::client::{Editor, Fix};
use super::{CLASS, CLUSTER, with};
use crate::support::{KRO, edited};

#[test]
fn a_typo_is_changed_to_the_nearest_name() {
    let mut editor = Editor::new();
    let class = with(CLASS, "install-driver", "😀");
    let cluster = editor.text(CLUSTER);

    for (name, text, right, wrong) in [
        (CLASS, &*class, ".gpuDriver", ".gpuDirver‸"),
        (CLUSTER, &*cluster, "cores", "co‸rs"),
        ("till.yaml", KRO, "spec.currency", "spec.curency‸"),
    ] {
        let fixes = editor.fixes(name, &edited(text, right, wrong));
        assert_eq!(fixes.len(), 1, "{wrong}");
        assert_eq!(fixes[0].text, text);
        assert!(fixes[0].title.starts_with("Change to `"));
        editor.close(name);
    }
}

/// Returns a class with a scope annotation after the given line of a variable's schema.
fn with_tag(class: &str, after: &str, scope: &str) -> String {
    let annotation = format!(
        "        x-metadata:\n          annotations:\n            varscope/scope: {scope:?}\n"
    );
    edited(class, after, &format!("{after}{annotation}"))
}

#[test]
fn a_missing_tag_is_added_to_one_variable_or_to_all() {
    for line_break in ["\n", "\r\n"] {
        let mut editor = Editor::new();
        let class = editor.text(CLASS);
        let one = with_tag(&class, "minimum: 2\n", "controlPlane, machineDeployment");
        let all = with_tag(&one, "default: r550\n", "machineDeployment:gpu");
        let expected = [
            Fix {
                title: "Tag `cores` as `controlPlane, machineDeployment`".to_owned(),
                text: one.replace('\n', line_break),
            },
            Fix {
                title: "Tag 2 variables of `shop`".to_owned(),
                text: all.replace('\n', line_break),
            },
        ];

        let marked = with(CLASS, "- name: cores", "‸- name: cores").replace('\n', line_break);
        assert_eq!(editor.fixes(CLASS, &marked), expected);
    }
}

#[test]
fn no_tag_is_offered_for_a_tagged_variable_or_in_broken_yaml() {
    let mut editor = Editor::new();
    let on_tagged = with(CLASS, "- name: site", "- name: s‸ite");
    assert_eq!(editor.fixes(CLASS, &on_tagged), []);

    let broken = with(CLASS, "[oslo, porto]", "[oslo");
    let on_untagged = edited(&broken, "- name: cores", "- name: c‸ores");
    assert_eq!(editor.fixes(CLASS, &on_untagged), []);
}
