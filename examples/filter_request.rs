//! Narrows a request before it goes to an external patcher.

use varscope::{ClusterClass, OutOfScope};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let class = ClusterClass::parse(
        "class.yaml",
        &std::fs::read_to_string("examples/vault/class.yaml")?,
    )?;
    let request = std::fs::read_to_string("examples/vault/request.json")?;
    let filtered = class.filter("secrets", &request, OutOfScope::Refuse)?;
    println!("{}", filtered.request);

    // The key has moved from the request's own variables to the control plane's item.
    let filtered: serde_json::Value = serde_json::from_str(&filtered.request)?;
    let has_key = |holder: &serde_json::Value| holder["variables"].to_string().contains("etcdKey");
    assert_eq!(
        [&filtered, &filtered["items"][0], &filtered["items"][1]].map(has_key),
        [false, true, false]
    );
    Ok(())
}
