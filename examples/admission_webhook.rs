//! Answers an AdmissionReview for a Cluster, as a validating webhook would. The HTTP server is left out.

use serde_json::{Value, json};
use varscope::ClusterClass;

/// A review without a Cluster of this class gives an error too, so nothing is allowed unchecked.
fn answer(class: &ClusterClass, review: &Value) -> Value {
    let findings = class.check_object(&review["request"]["object"]);
    let (errors, others): (Vec<_>, Vec<_>) =
        findings.iter().partition(|finding| finding.is_error());
    let mut response = json!({
        "uid": review["request"]["uid"],
        "allowed": errors.is_empty(),
        "warnings": others.iter().map(|finding| finding.message()).collect::<Vec<_>>(),
    });
    if let Some(first) = errors.first() {
        let causes: Vec<Value> = errors
            .iter()
            .map(|it| json!({"field": it.field_path(), "message": it.message()}))
            .collect();
        response["status"] =
            json!({"code": 422, "message": first.message(), "details": {"causes": causes}});
    }
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response})
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // An operator would pass the objects that it watches to `ClusterClass::from_objects`.
    let class = ClusterClass::parse(
        "class.yaml",
        &std::fs::read_to_string("examples/shop/class.yaml")?,
    )?;
    let cluster: Value =
        serde_yaml::from_str(&std::fs::read_to_string("examples/shop/store-2.yaml")?)?;
    let review = json!({
        "apiVersion": "admission.k8s.io/v1",
        "kind": "AdmissionReview",
        "request": {"uid": "7f0b2c5e", "operation": "CREATE", "object": cluster},
    });

    let reply = answer(&class, &review);
    println!("{reply:#}");
    assert_eq!(reply["response"]["allowed"], false);
    Ok(())
}
