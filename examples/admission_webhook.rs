//! Answers AdmissionReviews for Clusters, as a validating webhook does. The HTTP server is omitted.

use std::error::Error;
use std::fs;

use serde_json::{Value, json};
use varscope::{ClassSet, ClusterClass, Diagnostic};

/// Denies a request that adds an override outside its variable's scope.
pub fn answer(classes: &ClassSet, review: &Value) -> Value {
    let request = &review["request"];
    let findings = match request["operation"].as_str() {
        Some("DELETE") => Vec::new(),
        // An override that the Cluster already has must not block its updates or its finalizers.
        Some("UPDATE") => classes.check_update(&request["oldObject"], &request["object"]),
        // Anything that is not a Cluster of a known class gives an error here.
        _ => classes.check_overrides(&request["object"]),
    };

    let (errors, warnings): (Vec<_>, Vec<_>) = findings.into_iter().partition(Diagnostic::is_error);
    let warnings: Vec<&str> = warnings.iter().map(Diagnostic::message).collect();
    let mut response = json!({
        "uid": request["uid"],
        "allowed": errors.is_empty(),
        "warnings": warnings,
    });

    if let Some(first) = errors.first() {
        let causes: Vec<Value> = errors
            .iter()
            .map(|error| json!({"field": error.field_path(), "message": error.message()}))
            .collect();
        response["status"] =
            json!({"code": 422, "message": first.message(), "details": {"causes": causes}});
    }
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response})
}

fn main() -> Result<(), Box<dyn Error>> {
    // An operator would pass the objects that it watches to `ClusterClass::from_objects`.
    let class_text = fs::read_to_string("examples/shop/class.yaml")?;
    let classes = ClassSet::new([ClusterClass::parse("class.yaml", &class_text)?]);

    // A MachineDeployment of this Cluster overrides `site`, which has the scope `cluster`.
    let cluster: Value = serde_yaml::from_str(&fs::read_to_string("examples/shop/store-2.yaml")?)?;
    let review = json!({
        "apiVersion": "admission.k8s.io/v1",
        "kind": "AdmissionReview",
        "request": {"uid": "7f0b2c5e", "operation": "CREATE", "object": cluster},
    });

    let reply = answer(&classes, &review);
    println!("{reply:#}");
    assert_eq!(reply["response"]["allowed"], false);
    Ok(())
}
