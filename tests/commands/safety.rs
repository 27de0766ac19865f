//! Defaults that keep a tag, a secret or a file from being lost.

use crate::support::{Scratch, edited, example};

/// The example class, with one of its tags misplaced in each of several ways.
fn classes_with_a_lost_tag() -> Vec<String> {
    let vault = example("vault/class.yaml");
    let inline = |tag: &str| {
        edited(
            &vault,
            "  patches:",
            &format!("  variables:\n  - {{name: a, required: false, {tag}}}\n  patches:"),
        )
    };
    vec![
        edited(&vault, "varscope/scopes", "varscope.io/scopes"),
        edited(&vault, "varscope/scopes", "varscope/scope"),
        edited(&vault, "annotations:", "labels:"),
        edited(
            &vault,
            "  annotations:\n    varscope/scopes: |\n  ",
            "  varscope/scopes: |\n",
        ),
        edited(
            &vault,
            "etcdKey: controlPlane",
            "etcdKey: controlPlane\n      etcdKey: workers",
        ),
        edited(&vault, "spec:\n", "  annotations: {owner: shop}\nspec:\n"),
        inline("schema: {openAPIV3Schema: {type: string, x-metadata: {varscope/scope: workers}}}"),
        inline("Scope: workers, schema: {openAPIV3Schema: {type: string}}"),
    ]
}

#[test]
fn a_lost_tag_stops_all_that_enforces_scopes() {
    let request = example("vault/request.json");
    for class in classes_with_a_lost_tag() {
        let scratch = Scratch::new();
        let found = scratch
            .write("k.yaml", &class)
            .run("check --format json k.yaml")
            .findings();
        assert_eq!(
            found
                .iter()
                .filter(|finding| finding.ends_with("scope-invalid"))
                .count(),
            1,
            "{class}"
        );
        let [filtered, policy] = ["filter --patch secrets k.yaml", "policy -A k.yaml"]
            .map(|line| scratch.pipe(line, &request));
        assert_eq!(
            (filtered.code, &*filtered.out, policy.code, &*policy.out),
            (2, "", 1, ""),
            "{class}"
        );
        let library = varscope::ClusterClass::parse("k.yaml", &class).unwrap();
        assert!(
            library
                .filter("secrets", &request, varscope::OutOfScope::Drop)
                .is_err()
        );
        let cluster = edited(&example("shop/store-1.yaml"), "name: shop", "name: vault");
        assert!(
            library
                .check_cluster("c.yaml", &cluster)
                .iter()
                .any(|finding| finding.rule() == "scope-invalid" && finding.is_error())
        );
    }
}

#[test]
fn filter_refuses_what_it_could_misread() {
    let scratch = Scratch::new();
    let request = example("vault/request.json");
    let other_class =
        r#"[{"name": "builtin", "value": {"cluster": {"topology": {"class": "shop"}}}}, "#;
    for (request, words) in [
        (
            edited(&request, "[", other_class),
            "the request is for class `shop`",
        ),
        (
            edited(&request, "\"variables\"", "\"Variables\""),
            "differs from `variables` only in letter case",
        ),
        (
            edited(&request, "\"name\"", "\"name\": \"a\", \"Name\""),
            "differs from `name` only in letter case",
        ),
        (
            edited(&request, "etcdKey", "etcdkey"),
            "gives a scope to `etcdKey`, but the request has `etcdkey`",
        ),
    ] {
        let ran = scratch.pipe("filter --patch secrets examples/vault/class.yaml", &request);
        assert!(
            ran.code == 2 && ran.out.is_empty() && ran.err.contains(words),
            "{}",
            ran.err
        );
    }
}

#[test]
fn a_stale_status_deletes_no_value() {
    let class = example("vault/class.yaml")
        + "status:\n  variables: [{name: etcdKey, definitions: [{from: secrets}]}]\n";
    let request = edited(
        &example("vault/request.json"),
        "[",
        r#"[{"name": "newer", "value": 7}, "#,
    );
    let ran = Scratch::new()
        .write("k.yaml", class)
        .pipe("filter --patch secrets k.yaml", &request);
    assert_eq!(
        (&ran.json()["variables"], ran.out.matches("key-7").count()),
        (&serde_json::json!([{"name": "newer", "value": 7}]), 1)
    );
}

#[test]
fn a_policy_for_every_namespace_must_be_asked_for() {
    let ran = Scratch::new().run("policy examples/shop/class.yaml");
    assert!(
        ran.code == 2 && ran.out.is_empty() && ran.err.contains("`--all-namespaces`"),
        "{}",
        ran.err
    );
}

#[test]
fn no_output_shows_a_password_or_a_value_from_the_environment() {
    let secret = "correct-horse-battery-staple-and-then-some-more-words-to-pass-sixty-characters";
    let class = example("shop/class.yaml");
    let store = example("shop/store-1.yaml");
    let password = edited(
        &class,
        "        enum: [oslo, porto]\n",
        "        format: password\n        maxLength: 99\n        pattern: ^o\n",
    );
    let scratch = Scratch::new();
    scratch
        .write("env", format!("SITE={secret}\n"))
        .write("old/class.yaml", &class)
        .write("old/store.yaml", &store);
    scratch.write("a/class.yaml", &class).write(
        "a/store.yaml",
        edited(&store, "value: oslo", "value: ${SITE}"),
    );
    scratch.write("b/class.yaml", password).write(
        "b/store.yaml",
        edited(&store, "value: oslo", &format!("value: {secret}")),
    );
    for command in [
        "check",
        "check --format json",
        "check --format github",
        "check --format sarif",
        "render",
        "diff old",
    ] {
        for (directory, mask) in [("a", "${SITE}"), ("b", "***")] {
            let ran = scratch.run(&format!("{command} {directory} --env-file env"));
            let all = (ran.out + &ran.err).replace("{{", "{").replace("}}", "}");
            assert!(
                ran.code == 1 && !all.contains("horse") && all.contains(mask),
                "{command} {directory}: {all}"
            );
        }
    }
}

#[test]
fn a_page_replaces_only_a_page() {
    let scratch = Scratch::new();
    scratch
        .write("d/a.yaml", example("shop/class.yaml"))
        .write("d/b.yaml", example("vault/class.yaml"));
    scratch
        .write("NOTES.md", "# Mine\n")
        .write("own.hbs", "a page");
    for (line, words) in [
        ("--output d/a.yaml d/b.yaml", "contains a Kubernetes object"),
        (
            "--template own.hbs --output d/a.yaml d/b.yaml",
            "contains a Kubernetes object",
        ),
        ("--output NOTES.md d", "was not written by varscope"),
    ] {
        let ran = scratch.run(&format!("docs {line}"));
        assert!(ran.code == 2 && ran.err.contains(words), "{}", ran.err);
    }
    assert_eq!(
        (scratch.read("d/a.yaml"), scratch.read("NOTES.md")),
        (example("shop/class.yaml"), "# Mine\n".to_owned())
    );
    for line in ["-o page.md", "-o page.html", "--format json -o page.json"] {
        assert_eq!(
            [0; 2].map(|_| scratch.run(&format!("docs {line} d")).code),
            [0, 0]
        );
    }
    assert!(
        scratch.run("docs --output - d").out == scratch.read("page.md")
            && !scratch.path("-").exists()
    );
}

#[test]
fn witnesses_are_skipped_unless_they_are_named() {
    let scratch = Scratch::new();
    scratch.write(
        "r/class.yaml",
        edited(&example("shop/class.yaml"), "        default: r550\n", ""),
    );
    let lines = [
        "check --witnesses r/proofs r",
        "check r",
        "check r/class.yaml r/proofs",
    ];
    assert_eq!(lines.map(|line| scratch.run(line).code), [0, 0, 1]);
}

#[cfg(unix)]
#[test]
fn a_write_that_is_cut_off_leaves_no_temporary_file() {
    let scratch = Scratch::new();
    scratch.shell("ulimit -c 0 -f 1; varscope tag --write examples/shop/class.yaml");
    assert_eq!(
        scratch.shell("ls -A examples/shop").out,
        "class.yaml\nstore-1.yaml\nstore-2.yaml\n"
    );
    assert_eq!(
        scratch.read("examples/shop/class.yaml"),
        example("shop/class.yaml")
    );
}

#[test]
fn tag_writes_only_what_is_certain_and_names_the_overrides_that_it_forbids() {
    let scratch = Scratch::new();
    let told = scratch.run("tag examples/shop").err;
    assert!(
        told.contains("examples/shop/store-2.yaml:18:20: error[override-out-of-scope]"),
        "{told}"
    );
    for (from, to) in [
        ("names: [gpu]", "names: [gpu, tpu]"),
        ("names: [gpu]", "names: ['${GPU}']"),
    ] {
        let ran = scratch.pipe(
            "tag --variable gpuDriver -",
            &edited(&example("shop/class.yaml"), from, to),
        );
        assert!(
            ran.out.is_empty() && ran.err.contains("may hide a read"),
            "{}",
            ran.err
        );
    }
    let external = "  - {name: outside, external: {generatePatchesExtension: generate.it}}\n---\n";
    let class = edited(
        &example("shop/class.yaml"),
        "\n---\n",
        &format!("\n{external}"),
    );
    assert!(
        scratch
            .pipe("tag -", &class)
            .err
            .contains("would tag 2 variables")
    );
}

#[test]
fn probe_writes_the_tags_that_it_observed() {
    let scratch = Scratch::new();
    scratch.write("k.yaml", example("patcher/class.yaml"));
    let told = scratch
        .shell(
            "varscope probe --write --patcher 'nodes=python3 examples/patcher/patcher.py' k.yaml",
        )
        .out;
    assert!(
        told.contains("tagged") && scratch.read("k.yaml").contains("varscope/scopes"),
        "{told}"
    );
}
