//! Checks a Cluster's overrides against the scopes of its class.

use varscope::{ClusterClass, Severity};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let class = ClusterClass::parse(
        "class.yaml",
        &std::fs::read_to_string("examples/shop/class.yaml")?,
    )?;
    let findings = class.check_cluster(
        "store-2.yaml",
        &std::fs::read_to_string("examples/shop/store-2.yaml")?,
    );
    for finding in &findings {
        println!("{finding}");
    }
    assert_eq!(
        (findings[0].rule(), findings[0].severity()),
        ("override-out-of-scope", Severity::Error)
    );
    Ok(())
}
