//! The library as an operator or a webhook uses it.

use serde_json::{Value, json};
use varscope::{ClusterClass, Place, Tag, Verdict};

use crate::support::{edited, example};

fn objects(text: &str) -> Vec<Value> {
    text.split("\n---\n")
        .map(|document| serde_yaml::from_str(document).unwrap())
        .collect()
}

fn shop() -> ClusterClass {
    ClusterClass::from_objects(&objects(&example("shop/class.yaml"))).unwrap()
}

#[test]
fn variables_places_and_reads_are_typed() {
    let (class, gpu) = (shop(), Place::MachineDeployment("gpu".into()));
    let driver = class
        .variables()
        .into_iter()
        .find(|variable| variable.name == "gpuDriver")
        .unwrap();
    assert_eq!(
        driver.inferred,
        Some(vec![Tag::MachineDeployment(Some("gpu".into()))])
    );
    assert_eq!(
        (&class.variables()[0].declared, &driver.declared),
        (&Some(vec![Tag::Cluster]), &None)
    );
    assert_eq!(
        (&driver.read_on, driver.overridable_on.len()),
        (&vec![gpu.clone()], 3)
    );
    assert_eq!(json!(driver)["readOn"], json!(["machineDeployment:gpu"]));
    assert!(class.places().contains(&gpu));
    assert!(class.reads().iter().any(|read| read.variable == "gpuDriver"
        && read.is_certain
        && read.places == [gpu.clone()]));
}

#[test]
fn a_finding_names_its_field_and_keeps_its_fingerprint_when_lines_move() {
    let (class, store) = (shop(), example("shop/store-2.yaml"));
    let finding = &class.check_object(&objects(&store)[0])[0];
    assert_eq!(
        finding.field_path(),
        Some("spec.topology.workers.machineDeployments[web].variables.overrides[site].name")
    );
    assert_eq!(json!(finding)["labels"][0]["file"], "ClusterClass/shop");
    assert_eq!(
        class.check_cluster("other.yaml", &format!("\n\n{store}"))[0].fingerprint(),
        finding.fingerprint()
    );
}

#[test]
fn the_desired_state_has_the_values_and_the_templates() {
    let state = shop()
        .reconcile(&objects(&example("shop/store-1.yaml"))[0])
        .unwrap();
    assert_eq!(
        (
            state.verdict,
            state.is_fully_checked,
            &state.variables["site"]
        ),
        (Verdict::Reconciles, true, &json!("oslo"))
    );
    assert!(
        state.templates[0].target == "infrastructureCluster"
            && state.templates[0].object.to_string().contains("oslo")
    );
}

#[test]
fn a_live_object_has_no_placeholders() {
    let (class, store) = (
        shop(),
        edited(
            &example("shop/store-1.yaml"),
            "value: oslo",
            "value: '${SITE}'",
        ),
    );
    assert_eq!(class.check_cluster("store.yaml", &store), []);
    assert_eq!(
        class.check_object(&objects(&store)[0])[0].rule(),
        "value-invalid"
    );
    assert_eq!(
        class.reconcile(&objects(&store)[0]).unwrap().verdict,
        Verdict::Refused
    );
}

#[test]
fn what_is_no_cluster_of_the_class_is_an_error() {
    let (class, store) = (shop(), example("shop/store-1.yaml"));
    let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {"object": objects(&store)[0]}});
    let others = [
        edited(&store, "kind: Cluster\n", ""),
        edited(&store, "name: shop", "name: kiosk"),
    ];
    for object in others
        .iter()
        .map(|text| objects(text).remove(0))
        .chain([review, Value::Null])
    {
        assert!(
            class
                .check_object(&object)
                .iter()
                .any(|finding| finding.is_error()),
            "{object}"
        );
        assert!(
            class
                .check_cluster("it.json", &object.to_string())
                .iter()
                .any(|finding| finding.is_error())
        );
        assert!(class.reconcile(&object).is_err());
    }
}
