//! Tests the commands on kro definitions and Crossplane Compositions, and on a repository that
//! mixes them with a ClusterClass.

use pretty_assertions::assert_eq;
use serde_json::{Value as Json, json};

use crate::support::{KRO, Scratch, edited, example};

const FIELD_UNDEFINED: &str = "crossplane-field-undefined";

/// A Composition that publishes the EnvironmentConfig which `examples/site` loads.
const PUBLISHER: &str = "\
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: landlord}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Platform}
  resources:
    - name: facts
      base:
        apiVersion: apiextensions.crossplane.io/v1beta1
        kind: EnvironmentConfig
        metadata: {name: platform}
      patches:
        - {fromFieldPath: spec.domain, toFieldPath: data.domain}
";

/// Creates a directory `repo` with a valid definition of each system.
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

/// Like [`mixed`], with misspelt names in the Composition and the kro definition. `comment_for`
/// gives the text that ends the line on which a rule reports.
fn misspelt(comment_for: fn(&str) -> String) -> Scratch {
    let scratch = mixed();

    let comment = comment_for(FIELD_UNDEFINED);
    let mut site = example("site/composition.yaml");
    site = edited(&site, "spec.replicas", &format!("spec.replica{comment}"));
    site = edited(&site, "spec.title", "spec.titel");
    site = edited(&site, "template: |", &format!("template: |{comment}"));
    scratch.write("repo/site/composition.yaml", site);

    let comment = comment_for("kro-input-undefined");
    let till = edited(KRO, "spec.currency}", &format!("spec.curency}}{comment}"));
    scratch.write("repo/till/definition.yaml", till);
    scratch
}

/// Returns the rule of each finding.
fn rules(findings: &[String]) -> Vec<&str> {
    findings
        .iter()
        .filter_map(|finding| finding.split(' ').next_back())
        .collect()
}

/// Returns the item of a JSON list that has this value under `key`.
fn item_with<'a>(list: &'a Json, key: &str, value: &str) -> &'a Json {
    let mut items = list.as_array().unwrap().iter();
    let found = items.find(|item| item[key] == value);
    found.unwrap_or_else(|| panic!("no item has the {key} {value}: {list}"))
}

#[test]
fn one_run_checks_all_three_systems() {
    let ran = mixed().run("check repo");

    assert_eq!(ran.code, 0, "{}", ran.out);
    for count in [
        "1 ClusterClass",
        "1 ResourceGraphDefinition",
        "1 Composition",
    ] {
        assert!(ran.err.contains(count), "{}", ran.err);
    }
}

#[test]
fn one_report_has_the_findings_of_all_three_systems() {
    let scratch = misspelt(|_| String::new());
    let class = edited(
        &example("shop/class.yaml"),
        "{{ .gpuDriver }}",
        "{{ .gpuDrivr }}",
    );
    scratch.write("repo/shop/class.yaml", class);

    let ran = scratch.run("check --format json repo");
    let findings = ran.findings();
    let expected = [
        "variable-undefined",
        FIELD_UNDEFINED,
        FIELD_UNDEFINED,
        "kro-input-undefined",
    ];
    assert_eq!(ran.code, 1);
    assert_eq!(rules(&findings), expected);
    assert_eq!(
        findings[2],
        format!("repo/site/composition.yaml:60:33 {FIELD_UNDEFINED}")
    );

    let sarif = scratch.run("check --format sarif repo").json();
    let run = &sarif["runs"][0];
    for (position, rule) in expected.into_iter().enumerate() {
        assert_eq!(run["results"][position]["ruleId"], rule);
        assert!(item_with(&run["tool"]["driver"]["rules"], "id", rule).is_object());
        assert!(scratch.run(&format!("explain {rule}")).out.contains(rule));
    }
}

#[test]
fn ignore_comments_hide_the_findings_of_kro_and_crossplane() {
    let scratch = misspelt(|rule| format!(" # varscope: ignore[{rule}]"));
    let ran = scratch.run("check --format json repo");

    assert_eq!((ran.code, ran.findings()), (0, vec![]));
}

#[test]
fn an_ignore_comment_hides_only_its_own_optional_input() {
    let mut definition = edited(KRO, "string | default=EUR", "string\n      owner: string");
    definition = edited(
        &definition,
        "spec.currency}",
        "spec.currency} # varscope: ignore[kro-optional-unguarded]\n        \
         owner: ${schema.spec.owner}",
    );
    let scratch = Scratch::new();
    scratch.write("till.yaml", definition);

    let findings = scratch.run("check --format json till.yaml").findings();
    assert_eq!(findings, ["till.yaml:19:30 kro-optional-unguarded"]);
}

#[test]
fn a_mapping_with_only_unknown_keys_gives_one_finding() {
    let scratch = Scratch::new();
    for (spec, expected_count) in [
        ("{colour: red, size: 2}", 1),
        ("{colour: red, size: 2, currency: NOK}", 2),
    ] {
        let head = "apiVersion: kro.run/v1alpha1\nkind: Till\nmetadata: {name: front}";
        scratch.write("till.yaml", format!("{KRO}---\n{head}\nspec: {spec}\n"));

        let findings = scratch.run("check --format json till.yaml").findings();
        assert_eq!(findings.len(), expected_count, "{spec}");
    }
}

#[test]
fn an_opaque_step_or_an_unknown_kind_fails_deny_unchecked() {
    let site = example("site/composition.yaml");
    for (path, text) in [
        (
            "repo/site/composition.yaml",
            edited(&site, "function-auto-ready", "function-kcl"),
        ),
        (
            "repo/site/composition.yaml",
            edited(&site, "apps/v1", "example.com/v1"),
        ),
        (
            "repo/till/definition.yaml",
            edited(KRO, "apiVersion: v1\n", "apiVersion: a.io/v1\n"),
        ),
    ] {
        let scratch = mixed();
        let command = "check --deny-unchecked --format json repo/site repo/till";
        assert_eq!(scratch.run(command).code, 0);

        let ran = scratch.write(path, &text).run(command);
        assert_eq!(ran.code, 1, "{text}");
        assert_eq!(ran.findings().len(), 1, "{text}");
        assert_eq!(ran.json()["coverage"]["partial"], 1, "{text}");
    }
}

#[test]
fn scopes_graph_and_docs_show_each_definition() {
    let scratch = mixed();
    let scopes = scratch.run("scopes --format json repo").json();
    assert_eq!(
        scopes["shared"][0]["name"],
        "EnvironmentConfig/platform.data.domain"
    );

    for (name, input, place) in [
        ("site", "replicas", "server"),
        ("till", "currency", "settings"),
    ] {
        let definition = item_with(&scopes["classes"], "name", name);
        let variable = item_with(&definition["variables"], "name", input);
        assert_eq!(variable["readOn"], json!([place]));

        for command in [
            "graph",
            "graph --format mermaid",
            "graph --format json",
            "docs",
        ] {
            let ran = scratch.run(&format!("{command} repo/{name}"));
            assert_eq!(ran.code, 0, "{command}: {}", ran.err);
            assert!(
                ran.out.contains(input) && ran.out.contains(place),
                "{command}"
            );
        }
    }
}

#[test]
fn scopes_and_graph_show_who_publishes_a_shared_value() {
    let scratch = mixed();
    scratch.write("repo/site/landlord.yaml", PUBLISHER);

    let scopes = scratch.run("scopes --format json repo/site").json();
    let variables = &item_with(&scopes["classes"], "name", "site")["variables"];
    let domain = item_with(variables, "name", "EnvironmentConfig/platform.data.domain");
    let image = item_with(variables, "name", "EnvironmentConfig/platform.data.image");
    assert_eq!(domain["remark"], "published by `landlord/facts`");
    assert_eq!(image["remark"], Json::Null);

    let graph = scratch.run("graph --format json repo/site").out;
    assert!(graph.contains("\"publisher\""), "{graph}");
}

#[test]
fn a_command_that_does_not_apply_says_so() {
    let scratch = mixed();
    for (directory, kind) in [
        ("repo/site", "Composition"),
        ("repo/till", "ResourceGraphDefinition"),
    ] {
        for command in ["render", "tag", "init-cluster", "filter --patch a"] {
            let ran = scratch.run(&format!("{command} {directory}"));
            let expected = format!("applies to a ClusterClass, not to a {kind}");
            assert_eq!((ran.code, ran.out.as_str()), (2, ""), "{command}");
            assert!(ran.err.contains(&expected), "{}", ran.err);
        }
    }

    let ran = scratch.run("filter --step page repo/shop repo/till");
    assert_eq!(ran.code, 2);
    assert!(ran.err.contains("applies to a Composition"), "{}", ran.err);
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
fn filter_leaves_the_request_unchanged_for_an_opaque_step() {
    let scratch = mixed();
    let request = example("site/request.json");
    scratch.write(
        "repo/site/composition.yaml",
        edited(&example("site/composition.yaml"), "Inline", "FileSystem"),
    );
    let ran = scratch.pipe("filter --step page repo", &request);
    assert_eq!((ran.code, ran.out), (0, request));
    assert!(ran.err.contains("the request is unchanged"), "{}", ran.err);
}

#[test]
fn filter_rejects_a_request_that_is_not_for_the_step() {
    let scratch = mixed();
    let request = example("site/request.json");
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
fn filter_leaves_the_request_unchanged_when_its_own_input_is_for_an_unknown_function() {
    let input = r#""input": {"apiVersion": "other.example.org/v1", "kind": "Script"}, "observed""#;
    let request = edited(&example("site/request.json"), r#""observed""#, input);
    let ran = mixed().pipe("filter --step page repo", &request);
    assert_eq!((ran.code, ran.out), (0, request));
}

#[test]
fn diff_reports_a_change_that_breaks_an_instance() {
    let scratch = Scratch::new();
    let definition = example("site/definition.yaml");
    let blog = "apiVersion: example.org/v1\nkind: Site\nmetadata: {name: blog}\n\
                spec: {title: Notes, replicas: 5}\n";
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
    let scratch = Scratch::new();
    let definition = example("site/definition.yaml");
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

    let ran = scratch.run("check --deny-unchecked --format json xrd.yaml");
    assert_eq!((ran.code, ran.findings()), (0, vec![]));
    assert_eq!(ran.json()["coverage"]["full"], 1);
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
        let ran = scratch.run(&format!("{command} till.yaml"));
        assert!(ran.out.contains("Keeper"), "{command}");
    }
}
