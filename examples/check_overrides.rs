//! Checks a Cluster's overrides against the scopes of its class.

use std::error::Error;
use std::fs;

use varscope::{ClusterClass, Severity};

fn main() -> Result<(), Box<dyn Error>> {
    let class_text = fs::read_to_string("examples/shop/class.yaml")?;
    let class = ClusterClass::parse("class.yaml", &class_text)?;

    // A MachineDeployment of this Cluster overrides `site`, which has the scope `cluster`.
    let cluster_text = fs::read_to_string("examples/shop/store-2.yaml")?;
    let findings = class.check_cluster("store-2.yaml", &cluster_text);
    for finding in &findings {
        println!("{finding}");
    }

    assert_eq!(findings[0].rule(), "override-out-of-scope");
    assert_eq!(findings[0].severity(), Severity::Error);
    Ok(())
}
