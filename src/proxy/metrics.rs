//! What the proxy counts. No label comes from a request, so the number of series is fixed.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

const BUCKETS: [f64; 8] = [0.001, 0.002, 0.005, 0.02, 0.05, 0.2, 1.0, 10.0];

type Label = [(&'static str, &'static str); 1];

/// One series for each value of one label.
pub struct Counters {
    label: &'static str,
    series: Family<Label, Counter>,
}

impl Counters {
    pub fn count(&self, value: &'static str) {
        self.series.get_or_create(&[(self.label, value)]).inc();
    }
}

pub struct Metrics {
    pub requests: Counters,
    pub comparisons: Counters,
    pub upstream_failures: Counters,
    pub dropped: Counters,
    pub reloads: Counters,
    pub durations: Histogram,
    connections: Gauge,
    registry: Registry,
}

impl Metrics {
    pub const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

    pub fn new(mode: &'static str) -> Metrics {
        let mut registry = Registry::with_prefix("varscope_proxy");
        let (modes, connections, durations) = (
            Family::<Label, Gauge>::default(),
            Gauge::default(),
            Histogram::new(BUCKETS),
        );
        modes.get_or_create(&[("mode", mode)]).set(1);
        registry.register("mode", "The mode that the proxy runs in", modes);
        registry.register(
            "connections",
            "Open connections from clients",
            connections.clone(),
        );
        registry.register(
            "request_duration_seconds",
            "The time to answer a hook, with the extension's share",
            durations.clone(),
        );

        let mut counters = |name: &str, help: &str, label, values: &[&'static str]| {
            let series = Family::<Label, Counter>::default();
            // Each is there from the start, so that its first rise shows.
            values
                .iter()
                .for_each(|value| _ = series.get_or_create(&[(label, *value)]).get());
            registry.register(name, help, series.clone());
            Counters { label, series }
        };
        let verdicts = ["passed", "in_scope", "out_of_scope", "undecided"];
        let reasons = ["over_cap", "slow", "handshake", "malformed", "too_large"];
        Metrics {
            requests: counters(
                "requests",
                "Calls of hooks, by what the proxy found in them",
                "verdict",
                &verdicts,
            ),
            comparisons: counters(
                "comparisons",
                "Answers to a request and to its filtered form",
                "result",
                &["same", "different", "failed"],
            ),
            upstream_failures: counters(
                "upstream_failures",
                "Calls that the extension did not answer",
                "reason",
                &["timeout", "error"],
            ),
            dropped: counters(
                "dropped_connections",
                "Connections that the proxy refused or ended",
                "reason",
                &reasons,
            ),
            reloads: counters(
                "reloads",
                "Changes of certificates and class files",
                "result",
                &["loaded", "failed"],
            ),
            durations,
            connections,
            registry,
        }
    }

    pub fn to_text(&self, connections: usize) -> String {
        self.connections.set(connections as i64);
        let mut text = String::new();
        // Writing to a string does not fail.
        _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}
