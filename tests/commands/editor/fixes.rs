use pretty_assertions::assert_eq;

use super::client::Editor;
use super::{CLASS, CLUSTER, KRO, with};
use crate::support::edited;

#[test]
fn a_typo_is_changed_to_the_nearest_name() {
    let mut editor = Editor::new();
    for (name, text, right, wrong) in [
        (
            CLASS,
            with(CLASS, "install-driver", "😀"),
            ".gpuDriver",
            ".gpuDirver‸",
        ),
        (CLUSTER, editor.text(CLUSTER), "cores", "co‸rs"),
        (
            "till.yaml",
            KRO.to_owned(),
            "spec.currency",
            "spec.curency‸",
        ),
    ] {
        let fixes = editor.fixes(name, &edited(&text, right, wrong));
        assert_eq!(
            fixes.iter().map(|(_, fixed)| fixed).collect::<Vec<_>>(),
            [&text]
        );
        assert!(fixes[0].0.starts_with("Change to `"));
        editor.close(name);
    }
}

#[test]
fn a_missing_tag_is_added_to_one_variable_or_to_all() {
    let tag = |text: &str, after: &str, tags: &str| {
        let annotation = format!(
            "        x-metadata:\n          annotations:\n            varscope/scope: {tags:?}\n"
        );
        edited(text, after, &format!("{after}{annotation}"))
    };
    for line_end in ["\n", "\r\n"] {
        let mut editor = Editor::new();
        let one = tag(
            &editor.text(CLASS),
            "minimum: 2\n",
            "controlPlane, machineDeployment",
        );
        let all = tag(&one, "default: r550\n", "machineDeployment:gpu");
        let expected = [
            ("Tag `cores` as `controlPlane, machineDeployment`", one),
            ("Tag 2 variables of `shop`", all),
        ];
        assert_eq!(
            editor.fixes(
                CLASS,
                &with(CLASS, "- name: cores", "‸- name: cores").replace('\n', line_end)
            ),
            expected.map(|(title, text)| (title.to_owned(), text.replace('\n', line_end)))
        );
    }
}

#[test]
fn no_tag_is_offered_over_an_authors_own_or_in_broken_yaml() {
    let mut editor = Editor::new();
    assert_eq!(
        editor.fixes(CLASS, &with(CLASS, "- name: site", "- name: s‸ite")),
        []
    );
    let broken = with(CLASS, "[oslo, porto]", "[oslo");
    assert_eq!(
        editor.fixes(CLASS, &edited(&broken, "- name: cores", "- name: c‸ores")),
        []
    );
}
