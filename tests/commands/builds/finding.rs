//! Everything that is deployed is found, and findings point to the line to change.

use super::{CHART, SITE, add_chart, findings, overlays, repository, store};
use crate::support::{BINARY, KRO, Scratch, edited, example};

#[test]
#[ignore = "needs kustomize"]
fn a_base_is_checked_through_its_overlays() {
    assert_eq!(overlays(SITE).run("check --deny-unchecked r").code, 0);

    let scratch = overlays(&SITE.replace("porto", "lisbon"));
    let expected = [
        "r/a/kustomization.yaml:6:68 value-invalid",
        "r/b/kustomization.yaml:6:68 value-invalid",
    ];
    assert_eq!(findings(&scratch, "r"), expected);
}

#[test]
#[ignore = "needs kustomize"]
fn one_problem_in_two_builds_is_one_finding_that_a_comment_can_hide() {
    let scratch = overlays("resources: [../base]\n");
    let ran = scratch.run("check --format json r");
    assert_eq!(ran.findings(), ["r/base/store.yaml:10:27 value-invalid"]);
    assert!(
        ran.out.contains("(as built from `r/a` and `r/b`)"),
        "{}",
        ran.out
    );

    let comment = "SET-ME} # varscope: ignore[value-invalid]";
    scratch.write(
        "r/base/store.yaml",
        edited(&store("SET-ME"), "SET-ME}", comment),
    );
    assert_eq!(findings(&scratch, "r"), [""; 0]);
}

#[test]
#[ignore = "needs kustomize"]
fn names_and_keys_that_only_look_like_files_are_built() {
    let generator = "configMapGenerator: [{name: unit, files: [till@.service]}]";
    let scratch = overlays(&format!(
        "resources: [../base]\nlabels: [{{pairs: {{env: prod}}}}]\n{generator}"
    ));
    scratch
        .write("r/a/till@.service", "")
        .write("r/b/till@.service", "");
    assert_eq!(
        findings(&scratch, "r"),
        ["r/base/store.yaml:10:27 value-invalid"]
    );
}

#[test]
#[ignore = "needs kustomize"]
fn a_transformer_reads_a_patch_from_another_directory() {
    let scratch = overlays("resources: [../base]\ntransformers: [../site.yaml]\n");
    scratch.write(
        "r/site.yaml",
        "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: site}, \
         target: {kind: Cluster}, path: ../patch.yaml}",
    );
    let patch = "- {op: replace, path: /spec/topology/variables/0/value, value: porto}";
    scratch.write("r/patch.yaml", patch);
    assert_eq!(scratch.run("check --deny-unchecked r").code, 0);
}

#[test]
#[ignore = "needs kustomize"]
fn broken_yaml_in_a_build_is_an_error_on_its_line() {
    let scratch = overlays(SITE);
    scratch.write(
        "r/base/store.yaml",
        edited(&store("oslo"), "oslo}", "oslo}}"),
    );
    let ran = scratch.run("check --format json r");
    assert_eq!(ran.code, 1);
    assert_eq!(ran.findings(), ["r/base/store.yaml:10:32 yaml-invalid"]);
    assert_eq!(ran.json()["coverage"]["none"], 2);
}

#[test]
fn a_broken_kustomization_leaves_its_objects_unchecked() {
    let scratch = overlays("resources: [../base\n");
    let expected = [
        "r/a/kustomization.yaml:2:1 build-failed",
        "r/b/kustomization.yaml:2:1 build-failed",
    ];
    assert_eq!(findings(&scratch, "r"), expected);
}

#[test]
fn kustomizations_that_include_each_other_are_reported() {
    let scratch = overlays("resources: [../base]\n");
    scratch.write(
        "r/base/kustomization.yaml",
        "resources: [store.yaml, ../a]\n",
    );
    let ran = scratch.run("check r");
    assert!(ran.out.contains("includes itself"), "{}", ran.out);
}

#[test]
fn an_overlay_that_only_lists_its_base_brings_the_base() {
    let scratch = overlays("");
    scratch.write("r/a/kustomization.yaml", "resources: [../base]\n");
    assert_eq!(
        findings(&scratch, "r/class.yaml r/a"),
        ["r/base/store.yaml:10:27 value-invalid"]
    );
}

#[test]
#[ignore = "needs helm"]
fn each_set_of_values_is_a_build_with_its_own_findings() {
    let scratch = repository();
    add_chart(&scratch, "r/c", "oslo");
    assert_eq!(scratch.run("check --deny-unchecked r").code, 0);

    scratch
        .write("r/far.yaml", "site: lisbon")
        .write("r/cold.yaml", "site: nuuk");
    scratch.write(
        "varscope.yaml",
        "builds: [{path: r/c}, {path: r/c, values: [r/far.yaml]}, \
         {path: r/c, values: [r/cold.yaml]}]",
    );
    let ran = scratch.run("check --format json r");
    assert_eq!(
        ran.findings(),
        ["r/c/templates/s.yaml:10:5 value-invalid"; 2]
    );
    for words in ["r/c + far.yaml", "lisbon", "r/c + cold.yaml", "nuuk"] {
        assert!(ran.out.contains(words), "{}", ran.out);
    }
}

#[test]
#[ignore = "needs helm"]
fn a_packed_subchart_and_a_local_dependency_are_built() {
    let scratch = repository();
    add_chart(&scratch, "inner", "lisbon");
    let parent = "{apiVersion: v2, name: p, version: 1.0.0, \
                  dependencies: [{name: c, version: 1.0.0, repository: 'file://../../inner'}]}";
    scratch.write("r/p/Chart.yaml", parent);
    assert_eq!(
        findings(&scratch, "r"),
        ["inner/templates/s.yaml:10:5 value-invalid"]
    );

    assert_eq!(
        scratch
            .shell("helm package -d r/p/charts inner && rm -r inner")
            .code,
        0
    );
    assert_eq!(
        findings(&scratch, "r"),
        ["r/p/Chart.yaml:1:1 value-invalid"]
    );
}

#[test]
#[ignore = "needs helm"]
fn a_file_that_a_chart_deploys_is_checked_once() {
    let scratch = repository();
    scratch
        .write("r/c/Chart.yaml", CHART)
        .write("r/c/values.yaml", "site: lisbon");
    scratch.write("r/c/files/store.txt", store("{{ .Values.site }}"));
    scratch.write(
        "r/c/templates/all.yaml",
        r#"{{ tpl (.Files.Get "files/store.txt") . }}"#,
    );
    assert_eq!(
        findings(&scratch, "r"),
        ["r/c/templates/all.yaml:1:1 value-invalid"]
    );
}

#[test]
#[ignore = "needs kustomize"]
fn a_class_that_a_generator_copies_is_still_a_class() {
    let scratch = repository();
    scratch.write("r/store.yaml", store("lisbon"));
    let kustomization =
        "resources: [store.yaml]\nconfigMapGenerator: [{name: a, files: [class.yaml]}]";
    scratch.write("r/kustomization.yaml", kustomization);
    assert_eq!(
        findings(&scratch, "r"),
        ["r/store.yaml:10:27 value-invalid"]
    );
}

#[test]
#[ignore = "needs kustomize and helm"]
fn a_kustomization_gives_its_chart_values() {
    let scratch = repository();
    add_chart(&scratch, "r/site/charts/c", "SET-ME");
    let inflate = |site: &str| format!("helmCharts: [{{name: c, valuesInline: {{site: {site}}}}}]");

    scratch.write("r/site/kustomization.yaml", inflate("oslo"));
    assert_eq!(scratch.run("check --deny-unchecked r").code, 0);
    scratch.write("r/site/kustomization.yaml", inflate("lisbon"));
    let ran = scratch.run("check r");
    assert!(ran.code == 1 && ran.out.contains("lisbon"), "{}", ran.out);
}

const TILL: &str = "apiVersion: kro.run/v1alpha1\nkind: Till\nmetadata: {name: a}\n";

#[test]
#[ignore = "needs helm"]
fn an_instance_in_a_chart_is_built() {
    let scratch = Scratch::new();
    scratch
        .write("r/kro.yaml", KRO)
        .write("r/c/Chart.yaml", CHART);
    scratch.write(
        "r/c/templates/t.yaml",
        format!("{TILL}spec:\n  currency: {{{{ add 1 2 }}}}\n"),
    );
    assert_eq!(
        findings(&scratch, "r"),
        ["r/c/templates/t.yaml:5:3 instance-invalid"]
    );
}

#[test]
fn an_instance_that_is_not_yaml_is_an_error() {
    let scratch = Scratch::new();
    scratch
        .write("r/kro.yaml", KRO)
        .write("r/t.yaml", format!("{TILL}spec: {{currency: a}}}}\n"));
    let ran = scratch.run("check --format json r");
    assert_eq!(ran.findings(), ["r/t.yaml:4:20 yaml-invalid"]);
    assert_eq!(ran.json()["coverage"]["none"], 1);
}

#[test]
fn a_missing_program_exits_2_after_the_other_findings() {
    let scratch = overlays(SITE);
    scratch.write(
        "r/other.yaml",
        edited(&example("shop/store-1.yaml"), "oslo", "lisbon"),
    );
    let ran = scratch.shell(&format!("PATH= {BINARY} check --format short r"));
    assert_eq!(ran.code, 2);
    for words in [
        "warning[build-failed]: `r/a` and `r/b` are not built",
        "error[value-invalid]",
        "--no-build",
    ] {
        assert!(ran.out.contains(words), "{}", ran.out);
    }
    assert_eq!(
        scratch
            .shell(&format!("PATH= {BINARY} check --no-build r"))
            .code,
        1
    );
}
