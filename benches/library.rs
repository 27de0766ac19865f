//! Times the two calls that a webhook or a proxy makes for each request, with the class reused.
//!
//! Usage: `cargo bench --bench library -- CLASS CLUSTER REQUEST`
//!
//! The class needs an external patch. Without arguments, the small files in `examples/` are used.
//! It exits with 1 if the median of either call misses the target in an optimized build.

use std::error::Error;
use std::hint::black_box;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{env, fs};

use serde_json::Value;
use varscope::{ClassSet, ClusterClass, OutOfScope};

const TARGET: Duration = Duration::from_millis(1);
const WARM_UP_CALLS: usize = 20;
const TIMED_CALLS: usize = 500;
const EXAMPLE_FILES: [&str; 3] = [
    "examples/patcher/class.yaml",
    "examples/patcher/cluster.yaml",
    "examples/vault/request.json",
];

fn main() -> Result<ExitCode, Box<dyn Error>> {
    // cargo adds `--bench` to the arguments.
    let mut paths: Vec<String> = env::args().skip(1).collect();
    paths.retain(|argument| !argument.starts_with("--"));
    if paths.is_empty() {
        paths = EXAMPLE_FILES.map(str::to_owned).to_vec();
    }
    let [class_path, cluster_path, request_path] = &paths[..] else {
        return Err("expected the paths of a class, a Cluster and a request".into());
    };

    let class = ClusterClass::parse(class_path, &fs::read_to_string(class_path)?)?;
    let cluster: Value = serde_yaml::from_str(&fs::read_to_string(cluster_path)?)?;
    let request = fs::read_to_string(request_path)?;
    let mut patches = class.graph().patches.into_iter();
    let patch = patches
        .find(|patch| patch.is_external)
        .ok_or("the class has no external patch")?;

    // A call that gives up early would be fast, so both must succeed before they are timed.
    let classes = ClassSet::new([class.clone()]);
    classes
        .class_for(&cluster)?
        .ok_or("the Cluster has no class")?;
    let check = || classes.check_overrides(&cluster);
    let filter = || class.filter(&patch.name, &request, OutOfScope::Drop);
    println!(
        "class `{}`: {} findings, {} overrides dropped from a request of {} bytes",
        class.name(),
        check().len(),
        filter()?.dropped.len(),
        request.len()
    );

    let slowest = measure("check_overrides", check).max(measure("filter", filter));
    if slowest >= TARGET && !cfg!(debug_assertions) {
        eprintln!("a median misses the target of {TARGET:?}");
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

/// Prints the median and the 99th percentile of a call's time, and returns the median.
fn measure<T>(name: &str, call: impl Fn() -> T) -> Duration {
    for _ in 0..WARM_UP_CALLS {
        black_box(call());
    }

    let mut times = Vec::new();
    for _ in 0..TIMED_CALLS {
        let start = Instant::now();
        black_box(call());
        times.push(start.elapsed());
    }
    times.sort();

    let median = times[TIMED_CALLS / 2];
    let p99 = times[TIMED_CALLS * 99 / 100];
    println!("{name}: median {median:.1?}, 99th percentile {p99:.1?}");
    median
}
