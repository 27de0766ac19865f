//! The library, as an operator or a webhook uses it.

use serde_json::{Value, json};
use varscope::{ClusterClass, Diagnostic, Place, Tag, Verdict};

use crate::support::{edited, example};

fn object(yaml: &str) -> Value {
    serde_yaml::from_str(yaml).unwrap()
}

/// Reads a class and its templates as live objects.
fn live_class(yaml: &str) -> ClusterClass {
    let objects: Vec<Value> = yaml.split("\n---\n").map(object).collect();
    ClusterClass::from_objects(&objects).unwrap()
}

/// The example class. `site` has the scope `cluster`, and only `gpu` workers read `gpuDriver`.
fn shop() -> ClusterClass {
    live_class(&example("shop/class.yaml"))
}

fn has_error(findings: &[Diagnostic]) -> bool {
    findings.iter().any(Diagnostic::is_error)
}

#[test]
fn variables_places_and_reads_are_typed() {
    let class = shop();
    let gpu = Place::MachineDeployment("gpu".into());
    assert!(class.places().contains(&gpu));

    let [site, _, driver] = &class.variables()[..] else {
        panic!("the class has three variables");
    };
    assert_eq!(site.declared, Some(vec![Tag::Cluster]));
    assert_eq!(driver.name, "gpuDriver");
    assert_eq!(driver.declared, None);
    let gpu_tag = Tag::MachineDeployment(Some("gpu".into()));
    assert_eq!(driver.inferred, Some(vec![gpu_tag]));
    assert_eq!(driver.overridable_on.len(), 3);
    assert_eq!(json!(driver)["readOn"], json!(["machineDeployment:gpu"]));

    let mut reads = class.reads().into_iter();
    let read = reads.find(|read| read.variable == "gpuDriver").unwrap();
    assert!(read.is_certain);
    assert_eq!(read.places, driver.read_on);
    assert_eq!(read.places, [gpu]);
}

#[test]
fn a_finding_names_its_field_and_keeps_its_fingerprint_when_lines_move() {
    let class = shop();
    let cluster = example("shop/store-2.yaml");

    let finding = &class.check_object(&object(&cluster))[0];
    assert_eq!(
        finding.field_path(),
        Some("spec.topology.workers.machineDeployments[web].variables.overrides[site].name")
    );
    assert_eq!(json!(finding)["labels"][0]["file"], "ClusterClass/shop");

    let moved = &class.check_cluster("other.yaml", &format!("\n\n{cluster}"))[0];
    assert_eq!(moved.fingerprint(), finding.fingerprint());
}

#[test]
fn the_desired_state_has_the_values_and_the_templates() {
    let cluster = object(&example("shop/store-1.yaml"));
    let state = shop().reconcile(&cluster).unwrap();

    assert_eq!(state.verdict, Verdict::Reconciles);
    assert!(state.is_fully_checked);
    assert_eq!(state.variables["site"], "oslo");
    assert_eq!(state.templates[0].target, "infrastructureCluster");
    assert!(state.templates[0].object.to_string().contains("oslo"));
}

#[test]
fn a_live_object_has_no_placeholders() {
    let class = shop();
    let text = example("shop/store-1.yaml");
    let text = edited(&text, "value: oslo", "value: '${SITE}'");
    assert_eq!(class.check_cluster("store.yaml", &text), []);

    let cluster = object(&text);
    assert_eq!(class.check_object(&cluster)[0].rule(), "value-invalid");
    assert_eq!(class.reconcile(&cluster).unwrap().verdict, Verdict::Refused);
}

#[test]
fn anything_but_a_cluster_of_the_class_is_an_error() {
    let class = shop();
    let cluster = example("shop/store-1.yaml");
    let without_kind = object(&edited(&cluster, "kind: Cluster\n", ""));
    let of_other_class = object(&edited(&cluster, "name: shop", "name: kiosk"));
    let whole_review = json!({
        "apiVersion": "admission.k8s.io/v1",
        "kind": "AdmissionReview",
        "request": {"object": object(&cluster)},
    });

    for input in [without_kind, of_other_class, whole_review, Value::Null] {
        let text = input.to_string();
        assert!(has_error(&class.check_object(&input)), "{text}");
        assert!(has_error(&class.check_cluster("a.json", &text)), "{text}");
        assert!(class.reconcile(&input).is_err(), "{text}");
    }
}
