//! Mistakes in a chart or a kustomization are reported once, on their line.

use super::{CHART, SITE, add_chart, assert_mentions, findings, overlays, repository, store};
use crate::support::{Scratch, edited, example};

#[test]
fn a_file_that_a_base_lacks_is_one_finding() {
    let scratch = overlays(SITE);
    let kustomization = "resources:\n- store.yaml\n- generated.yaml\n";
    scratch.write("r/base/kustomization.yaml", kustomization);

    let ran = scratch.run("check --format json r");
    let expected = ["r/base/kustomization.yaml:3:3 build-failed"];
    assert_eq!(ran.findings(), expected);
    assert_mentions(&ran, &["`r/a` and `r/b` are not built"]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_patch_whose_target_matches_nothing_is_reported() {
    let rules_with = |target: &str| {
        let scratch = overlays(&edited(SITE, "kind: Cluster", target));
        scratch.write("r/base/store.yaml", store("oslo"));
        findings(&scratch, "r/class.yaml r/a")
    };
    let unmatched = ["r/a/kustomization.yaml:4:12 patch-target-unmatched"];
    assert_eq!(rules_with("kind: Cluster, version: v1beta1"), unmatched);
    assert_eq!(rules_with("kind: Cluster, name: store-2"), unmatched);
    assert_eq!(rules_with("kind: Cluster, name: store-.*"), [""; 0]);
}

#[test]
#[ignore = "needs helm"]
fn a_failed_chart_gives_the_cause_on_its_line() {
    let scratch = repository();
    add_chart(&scratch, "r/c", "oslo");
    scratch.write("r/c/templates/s.yaml", store("{{ .Values.none.site }}"));

    let ran = scratch.run("check --format json r");
    assert_eq!(ran.findings(), ["r/c/templates/s.yaml:10:5 build-failed"]);
    assert_mentions(&ran, &["nil pointer"]);
}

#[test]
#[ignore = "needs helm"]
fn a_finding_points_into_an_included_template() {
    let scratch = repository();
    add_chart(&scratch, "r/c", "oslo");
    let line = "- {name: site, value: lisbon}";
    let including = edited(
        &store("lisbon"),
        line,
        r#"{{- include "site" . | nindent 4 }}"#,
    );
    scratch.write("r/c/templates/s.yaml", including);
    let definition = format!("{{{{- define \"site\" -}}}}\n{line}\n{{{{- end -}}}}\n");
    scratch.write("r/c/templates/_site.tpl", definition);

    let expected = ["r/c/templates/_site.tpl:2:23 value-invalid"];
    assert_eq!(findings(&scratch, "r"), expected);
}

#[test]
#[ignore = "needs helm"]
fn builds_gives_a_chart_its_release() {
    let scratch = repository();
    add_chart(&scratch, "r/c", "oslo");
    let site = "{{ .Release.Name }}-{{ .Release.Namespace }}-{{ .Capabilities.KubeVersion.Minor }}";
    scratch.write("r/c/templates/s.yaml", store(site));
    let builds = "builds: [{path: r/c, releaseName: a, namespace: b, kubeVersion: v1.30.0}]";
    scratch.write("varscope.yaml", builds);
    assert_mentions(&scratch.run("check r"), &["\"a-b-30\""]);
}

#[test]
#[ignore = "needs helm"]
fn an_action_that_is_meant_for_cluster_api_must_be_escaped() {
    let check_with_guard = |guard: &str| {
        let class = example("shop/class.yaml").replace("{{", "{{ `{{` }}");
        let guarded = format!("  - name: site\n    enabledIf: '{guard}'\n    definitions:");
        let scratch = Scratch::new();
        scratch.write("r/Chart.yaml", CHART);
        let class = edited(&class, "  - name: site\n    definitions:", &guarded);
        scratch.write("r/templates/class.yaml", class);
        scratch.run("check r").out
    };
    let guard = r#"{{ ne .site "oslo" }}"#;
    assert!(check_with_guard(guard).contains("helm-action-unescaped"));
    assert!(!check_with_guard(&format!("{{{{ `{guard}` }}}}")).contains("helm-action-unescaped"));
}
