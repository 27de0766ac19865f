//! Counts in Prometheus' text format. No label comes from a request, so the number of series is fixed.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

const PREFIX: &str = "varscope_proxy_";
const BUCKETS: [f64; 9] = [0.001, 0.002, 0.005, 0.02, 0.05, 0.2, 1.0, 10.0, f64::INFINITY];

/// One series for each value of one label.
pub struct Counter {
    name: &'static str,
    help: &'static str,
    label: &'static str,
    series: Vec<(&'static str, AtomicU64)>,
}

impl Counter {
    fn new(name: &'static str, help: &'static str, label: &'static str, values: &[&'static str]) -> Counter {
        Counter { name, help, label, series: values.iter().map(|value| (*value, AtomicU64::new(0))).collect() }
    }

    pub fn count(&self, value: &str) {
        let series = self.series.iter().find(|(own, _)| *own == value);
        debug_assert!(series.is_some(), "{} has no series {value}", self.name);
        if let Some((_, count)) = series {
            count.fetch_add(1, Relaxed);
        }
    }
}

pub struct Metrics {
    pub requests: Counter,
    pub upstream_failures: Counter,
    pub dropped: Counter,
    pub reloads: Counter,
    durations: [AtomicU64; BUCKETS.len()],
    microseconds: AtomicU64,
}

impl Metrics {
    pub fn new() -> Metrics {
        Metrics {
            requests: Counter::new(
                "requests_total",
                "Calls of hooks, by what the proxy found in them.",
                "verdict",
                &["passed", "in_scope", "out_of_scope", "undecided"],
            ),
            upstream_failures: Counter::new(
                "upstream_failures_total",
                "Calls that the extension did not answer.",
                "reason",
                &["timeout", "error"],
            ),
            dropped: Counter::new(
                "dropped_connections_total",
                "Connections that the proxy refused or ended.",
                "reason",
                &["over_cap", "slow", "handshake", "malformed", "too_large"],
            ),
            reloads: Counter::new(
                "reloads_total",
                "Changes of certificates and class files.",
                "result",
                &["loaded", "failed"],
            ),
            durations: Default::default(),
            microseconds: AtomicU64::new(0),
        }
    }

    pub fn time(&self, duration: Duration) {
        self.durations[BUCKETS.partition_point(|bound| *bound < duration.as_secs_f64())].fetch_add(1, Relaxed);
        self.microseconds.fetch_add(duration.as_micros() as u64, Relaxed);
    }

    pub fn to_text(&self, mode: &str, connections: usize) -> String {
        let heading = |name: &str, kind: &str, help: &str| {
            format!("# HELP {PREFIX}{name} {help}\n# TYPE {PREFIX}{name} {kind}\n")
        };
        let mut text = heading("mode", "gauge", "The mode that the proxy runs in.");
        text += &format!("{PREFIX}mode{{mode=\"{mode}\"}} 1\n");
        text += &heading("connections", "gauge", "Open connections from clients.");
        text += &format!("{PREFIX}connections {connections}\n");
        for Counter { name, help, label, series } in
            [&self.requests, &self.upstream_failures, &self.dropped, &self.reloads]
        {
            text += &heading(name, "counter", help);
            text.extend(
                series
                    .iter()
                    .map(|(value, count)| format!("{PREFIX}{name}{{{label}=\"{value}\"}} {}\n", count.load(Relaxed))),
            );
        }
        let (name, mut total) = ("request_duration_seconds", 0);
        text += &heading(name, "histogram", "The time to answer a hook, with the extension's share.");
        for (bound, count) in BUCKETS.iter().zip(&self.durations) {
            total += count.load(Relaxed);
            text += &format!("{PREFIX}{name}_bucket{{le=\"{}\"}} {total}\n", bound.to_string().replace("inf", "+Inf"));
        }
        text + &format!(
            "{PREFIX}{name}_sum {}\n{PREFIX}{name}_count {total}\n",
            self.microseconds.load(Relaxed) as f64 / 1e6
        )
    }
}
