//! Narrows a request before it goes to an external patcher.

use std::error::Error;
use std::fs;

use serde_json::Value;
use varscope::{ClusterClass, OutOfScope};

fn main() -> Result<(), Box<dyn Error>> {
    let class_text = fs::read_to_string("examples/vault/class.yaml")?;
    let class = ClusterClass::parse("class.yaml", &class_text)?;

    let request = fs::read_to_string("examples/vault/request.json")?;
    let filtered = class.filter("secrets", &request, OutOfScope::Refuse)?;
    println!("{}", filtered.request);

    // `etcdKey` has moved from the top level to the control plane's item. The worker lacks it.
    let request: Value = serde_json::from_str(&filtered.request)?;
    assert!(!has_etcd_key(&request));
    assert!(has_etcd_key(&request["items"][0]));
    assert!(!has_etcd_key(&request["items"][1]));
    Ok(())
}

fn has_etcd_key(request_or_item: &Value) -> bool {
    request_or_item["variables"].to_string().contains("etcdKey")
}
