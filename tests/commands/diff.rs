//! `diff`, with one edit at a time to a class whose provider varscope does not know.

mod classes;
mod clusters;
mod gate;
mod output;
mod providers;
mod updates;

use serde_json::Value;

use crate::support::{Ran, Scratch, edited};

const CLASS: &str = include_str!("diff/class.yaml");
/// The Cluster `store-1`, with the MachineDeployments `web` and `train`.
const CLUSTER: &str = include_str!("diff/cluster.yaml");

const ALL_GROUPS: [&str; 3] = [
    "controlPlane",
    "machineDeployment/train",
    "machineDeployment/web",
];

/// Compares two texts, as `old.yaml` and `new.yaml`. Both sides also get the text `shared`.
fn diff(old: &str, new: &str, shared: &str, options: &str) -> Ran {
    let scratch = Scratch::new();
    scratch.write("old.yaml", old);
    scratch.write("new.yaml", new);
    scratch.write("shared.yaml", shared);
    scratch.run(format!("diff old.yaml new.yaml --with shared.yaml {options}").trim_end())
}

/// Compares two classes as JSON, with the Clusters `store-1` and `store-9` on both sides.
fn diff_classes(old: &str, new: &str) -> Ran {
    let fleet = format!("{CLUSTER}---\n{}", cluster_named("store-9"));
    diff(old, new, &fleet, "--format json")
}

fn diff_class_edit(from: &str, to: &str) -> Ran {
    diff_classes(CLASS, &edited(CLASS, from, to))
}

fn cluster_named(name: &str) -> String {
    CLUSTER.replace("store-1", name)
}

/// Adds one line of YAML to the MachineDeployment `web` of a Cluster.
fn with_on_web(cluster: &str, line: &str) -> String {
    let class = "        class: general\n";
    edited(cluster, class, &format!("{class}        {line}\n"))
}

/// The messages of the breaking entries in `classes` or `problems`.
fn breaking(notices: &Value) -> Vec<&str> {
    let notices = notices.as_array().expect("a list of notices");
    notices
        .iter()
        .filter(|notice| notice["breaking"] == true)
        .filter_map(|notice| notice["message"].as_str())
        .collect()
}

#[track_caller]
fn assert_prints(ran: &Ran, code: i32, words: &str) {
    assert!(ran.out.contains(words), "{}{}", ran.out, ran.err);
    assert_eq!(ran.code, code, "{}{}", ran.out, ran.err);
}
