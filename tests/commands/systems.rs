//! The commands on kro definitions and Crossplane Compositions, and on a repository that mixes all three systems.

use crate::support::{KRO, Scratch, edited, example};
use pretty_assertions::assert_eq;

/// A folder `repo` with a clean definition of each system.
fn mixed() -> Scratch {
    let scratch = Scratch::new();
    for name in [
        "shop/class.yaml",
        "site/definition.yaml",
        "site/composition.yaml",
    ] {
        scratch.write(&format!("repo/{name}"), example(name));
    }
    scratch.write("repo/till/definition.yaml", KRO);
    scratch
}

/// The same with a misspelt name in each. `comment` gives what follows a line for a rule.
fn misspelt(comment: fn(&str) -> String) -> Scratch {
    let (scratch, field) = (mixed(), comment("crossplane-field-undefined"));
    let site = edited(
        &example("site/composition.yaml"),
        "spec.replicas",
        &format!("spec.replica{field}"),
    );
    let site = edited(
        &edited(&site, "spec.title", "spec.titel"),
        "template: |",
        &format!("template: |{field}"),
    );
    scratch.write("repo/site/composition.yaml", site);
    let till = edited(
        KRO,
        "spec.currency}",
        &format!("spec.curency}}{}", comment("kro-input-undefined")),
    );
    scratch.write("repo/till/definition.yaml", till);
    scratch
}

fn rules(findings: &[String]) -> Vec<&str> {
    findings
        .iter()
        .filter_map(|finding| finding.split(' ').next_back())
        .collect()
}

#[test]
fn one_run_checks_all_three_systems() {
    let clean = mixed().run("check repo");
    assert_eq!(clean.code, 0, "{}", clean.out);
    for kind in [
        "1 ClusterClass",
        "1 ResourceGraphDefinition",
        "1 Composition",
    ] {
        assert!(clean.err.contains(kind), "{}", clean.err);
    }
    let scratch = misspelt(|_| String::new());
    scratch.write(
        "repo/shop/class.yaml",
        edited(
            &example("shop/class.yaml"),
            "{{ .gpuDriver }}",
            "{{ .gpuDrivr }}",
        ),
    );
    let ran = scratch.run("check --format json repo");
    let (found, field) = (ran.findings(), "crossplane-field-undefined");
    assert_eq!(
        (ran.code, rules(&found)),
        (
            1,
            vec!["variable-undefined", field, field, "kro-input-undefined"]
        )
    );
    assert_eq!(
        found[2],
        format!("repo/site/composition.yaml:60:33 {field}")
    );

    let sarif = scratch.run("check --format sarif repo").json();
    let (results, described) = (
        &sarif["runs"][0]["results"],
        &sarif["runs"][0]["tool"]["driver"]["rules"],
    );
    for (position, rule) in rules(&found).into_iter().enumerate() {
        assert_eq!(results[position]["ruleId"], rule);
        assert!(
            described
                .as_array()
                .unwrap()
                .iter()
                .any(|it| it["id"] == rule)
        );
        assert!(scratch.run(&format!("explain {rule}")).out.contains(rule));
    }
}

#[test]
fn ignore_comments_hide_findings_of_both() {
    let ran =
        misspelt(|rule| format!(" # varscope: ignore[{rule}]")).run("check --format json repo");
    assert_eq!((ran.code, ran.findings()), (0, vec![]));
}

#[test]
fn scopes_graph_and_docs_show_each_definition() {
    let scratch = mixed();
    let scopes = scratch.run("scopes --format json repo").json();
    for (name, input, place) in [
        ("site", "replicas", "server"),
        ("till", "currency", "settings"),
    ] {
        let named = |list: &serde_json::Value, name| {
            list.as_array()
                .unwrap()
                .iter()
                .find(|it| it["name"] == name)
                .cloned()
        };
        let variable = named(
            &named(&scopes["classes"], name).unwrap()["variables"],
            input,
        )
        .unwrap();
        assert_eq!(variable["readOn"], serde_json::json!([place]));
        for command in [
            "graph",
            "graph --format mermaid",
            "graph --format json",
            "docs",
        ] {
            let ran = scratch.run(&format!("{command} repo/{name}"));
            assert!(
                ran.code == 0 && ran.out.contains(input) && ran.out.contains(place),
                "{command}: {}",
                ran.err
            );
        }
    }
    assert_eq!(
        scopes["shared"][0]["name"],
        "EnvironmentConfig/platform.data.domain"
    );
}

#[test]
fn a_command_that_does_not_apply_says_so() {
    let scratch = mixed();
    for (folder, kind) in [
        ("repo/site", "Composition"),
        ("repo/till", "ResourceGraphDefinition"),
    ] {
        for command in ["render", "tag", "init-cluster", "filter --patch a"] {
            let ran = scratch.run(&format!("{command} {folder}"));
            assert_eq!((ran.code, ran.out.as_str()), (2, ""), "{command}");
            assert!(
                ran.err
                    .contains(&format!("applies to a ClusterClass, not to a {kind}")),
                "{}",
                ran.err
            );
        }
    }
    let ran = scratch.run("filter --step page repo/shop repo/till");
    assert!(
        ran.code == 2 && ran.err.contains("applies to a Composition"),
        "{}",
        ran.err
    );
}

#[test]
fn filter_changes_nothing_but_the_fields_of_the_composite() {
    let request = edited(
        &example("site/request.json"),
        "\"7f3a\"",
        "\"7f3a\", \"n\": 123456789012345678901234567890.0",
    );
    let ran = mixed().pipe("filter --step workload repo", &format!("\u{feff}{request}"));
    let spec = r#"{"title": "Notes", "replicas": 2, "adminToken": "not-for-the-page"}"#;
    let expected = edited(
        &request,
        spec,
        r#"{"adminToken":"not-for-the-page","replicas":2}"#,
    );
    assert_eq!(
        (ran.code, ran.out),
        (0, edited(&expected, r#"{"readyReplicas": 2}"#, "{}"))
    );
}

#[test]
fn filter_leaves_the_request_whole_for_an_opaque_step() {
    let (scratch, request) = (mixed(), example("site/request.json"));
    scratch.write(
        "repo/site/composition.yaml",
        edited(&example("site/composition.yaml"), "Inline", "FileSystem"),
    );
    let ran = scratch.pipe("filter --step page repo", &request);
    assert_eq!((ran.code, ran.out), (0, request));
    assert!(ran.err.contains("the request is unchanged"), "{}", ran.err);
}

#[test]
fn filter_refuses_a_request_that_is_not_for_the_step() {
    let (scratch, request) = (mixed(), example("site/request.json"));
    let other = "\"crossplane\": {\"compositionRef\": {\"name\": \"other\"}}, \"title\"";
    for (step, request, cause) in [
        ("paeg", request.clone(), "did you mean `page`?"),
        (
            "page",
            edited(&request, "\"Site\"", "\"Shop\""),
            "is for a `Shop`",
        ),
        (
            "page",
            edited(&request, "\"title\"", other),
            "is for the Composition `other`",
        ),
        (
            "page",
            example("vault/request.json"),
            "not a RunFunctionRequest",
        ),
        ("page", request[..100].to_owned(), "line 6"),
        (
            "page",
            "{\"observed\": \"hunter2\"}".to_owned(),
            "unexpected string",
        ),
    ] {
        let ran = scratch.pipe(&format!("filter --step {step} repo"), &request);
        assert!(
            ran.code == 2 && ran.out.is_empty() && ran.err.contains(cause),
            "{cause}: {}",
            ran.err
        );
    }
}

#[test]
fn filter_leaves_the_request_whole_when_its_own_input_is_for_an_unknown_function() {
    let input = r#""input": {"apiVersion": "other.example.org/v1", "kind": "Script"}, "observed""#;
    let request = edited(&example("site/request.json"), r#""observed""#, input);
    let ran = mixed().pipe("filter --step page repo", &request);
    assert_eq!((ran.code, ran.out), (0, request));
}

#[test]
fn diff_reports_a_change_that_breaks_an_instance() {
    let (scratch, definition) = (Scratch::new(), example("site/definition.yaml"));
    let blog = "apiVersion: example.org/v1\nkind: Site\nmetadata: {name: blog}\nspec: {title: Notes, replicas: 5}\n";
    scratch
        .write("old.yaml", &definition)
        .write("blog.yaml", blog);
    assert_eq!(
        scratch.run("diff --with blog.yaml old.yaml old.yaml").code,
        0
    );
    scratch.write(
        "new.yaml",
        edited(
            &definition,
            "default: 2",
            "default: 2\n                  maximum: 3",
        ),
    );
    let ran = scratch.run("diff --with blog.yaml old.yaml new.yaml");
    assert!(
        ran.code == 1 && ran.out.contains("blog.yaml:4") && ran.out.contains("`spec.replicas`"),
        "{}",
        ran.out
    );
}

#[test]
fn diff_compares_the_crd_that_crossplane_makes() {
    let (scratch, definition) = (Scratch::new(), example("site/definition.yaml"));
    scratch.write("old.yaml", &definition);
    let at_top =
        "openAPIV3Schema:\n          x-kubernetes-validations: [{rule: has(self.spec.adminToken)}]";
    for (from, to, code, words) in [
        (
            "served: true",
            "served: false",
            1,
            "`example.org/v1` is removed",
        ),
        (
            "openAPIV3Schema:",
            at_top,
            1,
            "`example.org/v1` has the new rule",
        ),
        (
            "required: [title]",
            "required: [title]\n              maxProperties: 1",
            0,
            "has changed",
        ),
    ] {
        scratch.write("new.yaml", edited(&definition, from, to));
        let ran = scratch.run("diff old.yaml new.yaml");
        assert!(
            ran.code == code && ran.out.contains(words),
            "{to}: {}",
            ran.out
        );
    }
}

#[test]
fn an_xrd_is_checked_without_a_composition() {
    let scratch = Scratch::new();
    scratch.write("xrd.yaml", example("site/definition.yaml"));
    let ran = scratch.run("check --deny-unchecked xrd.yaml");
    assert!(
        ran.code == 0
            && ran
                .err
                .contains("checked 1 XRD: no findings; 1 checked fully"),
        "{}",
        ran.err
    );
}

#[test]
fn check_and_the_graph_agree_on_a_read_by_a_printer_column() {
    let scratch = Scratch::new();
    scratch.write(
        "till.yaml",
        "apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata: {name: till}
spec:
  schema:
    apiVersion: v1
    kind: Till
    spec: {owner: string}
    additionalPrinterColumns: [{name: Keeper, type: string, jsonPath: .spec.owner}]
",
    );
    assert_eq!(
        scratch.run("check --format json till.yaml").findings(),
        [""; 0]
    );
    for command in ["graph --format json", "docs"] {
        assert!(
            scratch
                .run(&format!("{command} till.yaml"))
                .out
                .contains("Keeper"),
            "{command}"
        );
    }
}
