//! `policy` and `schema`, whose output other programs read.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::{Scratch, edited, example};

fn documents(yaml: &str) -> Vec<Value> {
    serde_yaml::Deserializer::from_str(yaml)
        .filter_map(|document| Value::deserialize(document).ok())
        .collect()
}

#[test]
fn each_class_gets_a_policy_and_a_binding_and_the_mode_changes_only_the_binding() {
    let scratch = Scratch::new();
    scratch.write(
        "mall.yaml",
        edited(
            &example("shop/class.yaml"),
            "name: shop\n",
            "name: mall\n  namespace: platform\n",
        ),
    );
    let [deny, warn] = ["deny", "warn"].map(|mode| {
        documents(
            &scratch
                .run(&format!("policy -A --mode {mode} examples/shop mall.yaml"))
                .out,
        )
    });
    let names: Vec<&Value> = deny
        .iter()
        .map(|object| &object["metadata"]["name"])
        .collect();
    assert_eq!(
        names,
        [
            "varscope-platform.mall",
            "varscope-platform.mall",
            "varscope.shop",
            "varscope.shop"
        ]
    );
    assert_eq!(deny[0], warn[0]);
    assert_eq!(
        deny[3]["spec"],
        json!({"policyName": "varscope.shop", "validationActions": ["Deny"]})
    );
    assert_eq!(
        warn[3]["spec"]["validationActions"],
        json!(["Warn", "Audit"])
    );
    assert_eq!(
        documents(
            &scratch
                .run("policy -A --class shop examples/shop mall.yaml")
                .out
        ),
        deny[2..]
    );
}

#[test]
fn a_class_without_scopes_gets_a_policy_that_replaces_an_older_one() {
    let ran = Scratch::new().pipe(
        "policy -A -",
        &edited(
            &example("shop/class.yaml"),
            "varscope/scope: cluster",
            "a: b",
        ),
    );
    assert_eq!((ran.code, documents(&ran.out).len()), (0, 2));
    assert!(
        ran.err.contains("class `shop` has no scopes"),
        "{}",
        ran.err
    );
}

#[test]
fn nothing_is_written_for_a_class_that_cannot_be_trusted() {
    let class = example("shop/class.yaml");
    let misspelt = edited(&class, "scope: cluster", "scope: clustre");
    for (line, input, code, cause) in [
        (
            "policy -A -",
            misspelt.clone(),
            1,
            "`clustre` is not a scope",
        ),
        ("schema -", misspelt, 1, "`clustre` is not a scope"),
        (
            "schema -",
            edited(&class, "type: integer", "type: int"),
            1,
            "but is `int`",
        ),
        (
            "policy -A - examples/shop",
            "apiVersion: cluster.x-k8s.io/v1beta2\nkind: ClusterClass\nspec: [".to_owned(),
            1,
            "cannot generate a policy",
        ),
        (
            "policy -A - examples/shop",
            class.clone(),
            2,
            "both define class `shop`",
        ),
        (
            "policy -A -",
            edited(&class, "name: shop\n", "name: ${CLASS}\n"),
            2,
            "use `--set`",
        ),
        (
            "policy -A --class shoq -",
            class.clone(),
            2,
            "did you mean `shop`?",
        ),
        (
            "schema - examples/vault/class.yaml",
            class,
            2,
            "with `--class`",
        ),
    ] {
        let ran = Scratch::new().pipe(line, &input);
        assert!(
            ran.code == code && ran.out.is_empty() && ran.err.contains(cause),
            "{line}: {} {}",
            ran.code,
            ran.err
        );
    }
}

#[test]
fn the_schema_of_the_example_tells_its_clusters_apart() {
    let schema = Scratch::new().run("schema examples/shop/class.yaml").json();
    let is_valid = |name| jsonschema::is_valid(&schema, &documents(&example(name))[0]);
    assert_eq!(
        ["shop/store-1.yaml", "shop/store-2.yaml"].map(is_valid),
        [true, false]
    );
}
