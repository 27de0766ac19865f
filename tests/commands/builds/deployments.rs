//! Builds get their settings from the Flux and Argo CD objects that deploy them.

use super::{add_chart, assert_mentions, findings, repository, store};
use crate::support::Scratch;

const SOURCE: &str = "sourceRef: {kind: GitRepository, name: flux-system}";
const NONE: [&str; 0] = [];

/// A Flux Kustomization for `r/site`, whose `settings` start on line 7.
fn flux_kustomization(settings: &str) -> String {
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: a}}\n\
         spec:\n  {SOURCE}\n  path: ./r/site\n  {settings}\n"
    )
}

/// A HelmRelease for `r/c`, whose `settings` start on line 6.
fn helm_release(settings: &str) -> String {
    format!(
        "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: a}}\n\
         spec:\n  chart: {{spec: {{chart: r/c, {SOURCE}}}}}\n  {settings}\n"
    )
}

/// An Application for `r/c`, whose Helm `settings` start on line 9.
fn application(settings: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: a}}\nspec:\n  \
         source:\n    repoURL: https://git.example/fleet.git\n    path: r/c\n    helm:\n      \
         {settings}\n"
    )
}

fn config_map(name: &str, data: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\ndata:\n  {data}\n")
}

/// A directory with no kustomization, whose Cluster has this site.
fn with_site(site: &str, settings: &str) -> Scratch {
    let scratch = repository();
    scratch.write("r/site/store.yaml", store(site));
    scratch.write("r/flux.yaml", flux_kustomization(settings));
    scratch
}

/// A chart whose default site is not valid.
fn with_chart(deployer: &str) -> Scratch {
    let scratch = repository();
    add_chart(&scratch, "r/c", "SET-ME");
    scratch.write("r/deploy.yaml", deployer);
    scratch
}

#[test]
#[ignore = "needs kustomize"]
fn a_substituted_value_is_reported_where_it_is_set() {
    let from = "postBuild:\n    substituteFrom: [{kind: ConfigMap, name: vars}]";
    let scratch = with_site("\"${SITE}\"", from);
    scratch.write("r/vars.yaml", config_map("vars", "SITE: lisbon"));
    assert_eq!(findings(&scratch, "r"), ["r/vars.yaml:5:9 value-invalid"]);

    let inline = format!("{from}\n    substitute: {{SITE: oslo}}");
    scratch.write("r/flux.yaml", flux_kustomization(&inline));
    assert_eq!(findings(&scratch, "r"), NONE);
}

#[test]
#[ignore = "needs kustomize"]
fn a_later_secret_makes_every_variable_unknown() {
    let from = "postBuild:\n    substituteFrom: [{kind: ConfigMap, name: vars}, \
                {kind: Secret, name: more}]";
    let scratch = with_site("\"${SITE:=nuuk}\"", from);
    scratch.write("r/vars.yaml", config_map("vars", "SITE: lisbon"));
    assert_eq!(findings(&scratch, "r"), NONE);
}

#[test]
#[ignore = "needs kustomize"]
fn a_variable_that_nothing_sets_gets_its_default() {
    let scratch = with_site("\"${SITE:=nuuk}\"", "postBuild: {substitute: {A: b}}");
    assert_mentions(&scratch.run("check r"), &["value-invalid", "\"nuuk\""]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_flux_patch_is_applied_and_traced() {
    let patch = |site: &str| {
        format!(
            "patches:\n  - target: {{kind: Cluster}}\n    patch: |\n      \
             - {{op: replace, path: /spec/topology/variables/0/value, value: {site}}}"
        )
    };
    assert_eq!(findings(&with_site("SET-ME", &patch("oslo")), "r"), NONE);
    assert_eq!(
        findings(&with_site("oslo", &patch("lisbon")), "r"),
        ["r/flux.yaml:10:70 value-invalid"]
    );
}

#[test]
fn a_deployer_cannot_name_what_is_remote_or_outside_the_repository() {
    let remote = with_site("oslo", "components: [https://git.example/component]");
    assert_mentions(&remote.run("check r"), &["build-failed", "is remote"]);

    let outside = with_chart(&application("valueFiles: [../../../values.yaml]"));
    let ran = outside.run("check r");
    assert_mentions(&ran, &["r/deploy.yaml:9", "is outside the repository"]);
}

#[test]
#[ignore = "needs helm"]
fn inline_values_of_a_release_override_its_config_maps() {
    let from = "valuesFrom: [{kind: ConfigMap, name: vars}]";
    let scratch = with_chart(&helm_release(from));
    let data = "values.yaml: |\n    site: lisbon";
    scratch.write("r/vars.yaml", config_map("vars", data));
    assert_eq!(findings(&scratch, "r"), ["r/vars.yaml:6:11 value-invalid"]);

    let inline = format!("{from}\n  values: {{site: oslo}}");
    scratch.write("r/deploy.yaml", helm_release(&inline));
    assert_eq!(findings(&scratch, "r"), NONE);
}

#[test]
#[ignore = "needs helm"]
fn values_from_a_secret_turn_errors_into_warnings() {
    let scratch = with_chart(&helm_release("valuesFrom: [{kind: Secret, name: vars}]"));
    let ran = scratch.run("check r");
    assert_eq!(ran.code, 0);
    assert_mentions(&ran, &["warning[value-invalid]", "Secret `vars`"]);
}

#[test]
#[ignore = "needs kustomize and helm"]
fn a_release_gets_the_values_that_an_overlay_gives_it() {
    let scratch = repository();
    add_chart(&scratch, "r/c", "SET-ME");
    scratch.write("r/base/release.yaml", helm_release("values: {site: oslo}"));
    scratch.write("r/base/kustomization.yaml", "resources: [release.yaml]");
    scratch.write(
        "r/prod/kustomization.yaml",
        "resources: [../base]\npatches:\n- target: {kind: HelmRelease}\n  patch: |\n    \
         - {op: replace, path: /spec/values/site, value: lisbon}\n",
    );
    assert_eq!(
        findings(&scratch, "r"),
        ["r/prod/kustomization.yaml:5:53 value-invalid"]
    );
}

#[test]
#[ignore = "needs helm"]
fn parameters_of_an_application_override_its_values_files() {
    let scratch = with_chart(&application("valueFiles: [far.yaml]"));
    scratch.write("r/c/far.yaml", "site: lisbon");
    assert_eq!(findings(&scratch, "r"), ["r/c/far.yaml:1:7 value-invalid"]);

    let settings = "valueFiles: [far.yaml]\n      parameters: [{name: site, value: oslo}]";
    scratch.write("r/deploy.yaml", application(settings));
    assert_eq!(findings(&scratch, "r"), NONE);
}

#[test]
#[ignore = "needs helm"]
fn an_application_of_another_repository_is_not_used() {
    let scratch = with_chart(&application("valuesObject: {site: oslo}"));
    scratch.commit();
    scratch.shell("git remote add origin git@git.example:team/fleet");
    assert_eq!(scratch.run("check r").code, 0);

    scratch.shell("git remote set-url origin git@git.example:team/other");
    assert_eq!(scratch.run("check r").code, 1);
}

#[test]
#[ignore = "needs helm"]
fn an_application_set_is_counted_and_named() {
    let scratch = with_chart(
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: sites}\nspec:\n  \
         generators: [{clusters: {}}]\n  template:\n    spec:\n      source:\n        \
         path: r/c\n        helm: {valuesObject: {site: '{{name}}'}}\n",
    );
    let ran = scratch.run("check --format json r");
    assert_eq!(ran.findings(), ["r/deploy.yaml:3:18 build-failed"]);
    assert_mentions(&ran, &["ApplicationSet sites"]);
    assert_eq!(ran.json()["coverage"]["none"], 1);
}
