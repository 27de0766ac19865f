//! The Prometheus metrics of the proxy.
//!
//! Every label value is an enum variant and none comes from a request, so the number of series is
//! fixed.

use std::marker::PhantomData;

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

use super::options::Mode;
use crate::http::server::DropReason;

pub const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

const DURATION_BUCKETS: [f64; 8] = [0.001, 0.002, 0.005, 0.02, 0.05, 0.2, 1.0, 10.0];

/// The labels of one series: a single name with its value.
type LabelSet = [(&'static str, &'static str); 1];

/// An enum whose variants are the values of one label.
pub trait Label: Copy + 'static {
    const NAME: &'static str;
    const ALL: &'static [Self];

    fn value(self) -> &'static str;
}

/// What the proxy found in a call of a hook.
#[derive(Clone, Copy)]
pub enum Verdict {
    /// The hook is not one that is filtered.
    Passed,
    InScope,
    OutOfScope,
    /// The request could not be filtered.
    Undecided,
}

impl Label for Verdict {
    const NAME: &'static str = "verdict";
    const ALL: &'static [Self] = &[
        Self::Passed,
        Self::InScope,
        Self::OutOfScope,
        Self::Undecided,
    ];

    fn value(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::InScope => "in_scope",
            Self::OutOfScope => "out_of_scope",
            Self::Undecided => "undecided",
        }
    }
}

/// How the answers to a request and to its filtered form compare.
#[derive(Clone, Copy)]
pub enum ComparisonResult {
    Same,
    Different,
    Failed,
}

impl Label for ComparisonResult {
    const NAME: &'static str = "result";
    const ALL: &'static [Self] = &[Self::Same, Self::Different, Self::Failed];

    fn value(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::Different => "different",
            Self::Failed => "failed",
        }
    }
}

/// The reason why the extension gave no answer.
#[derive(Clone, Copy)]
pub enum UpstreamFailure {
    Timeout,
    Error,
}

impl Label for UpstreamFailure {
    const NAME: &'static str = "reason";
    const ALL: &'static [Self] = &[Self::Timeout, Self::Error];

    fn value(self) -> &'static str {
        match self {
            Self::Timeout => "timeout",
            Self::Error => "error",
        }
    }
}

/// Whether changed files could be read without errors.
#[derive(Clone, Copy)]
pub enum ReloadResult {
    Loaded,
    Failed,
}

impl Label for ReloadResult {
    const NAME: &'static str = "result";
    const ALL: &'static [Self] = &[Self::Loaded, Self::Failed];

    fn value(self) -> &'static str {
        match self {
            Self::Loaded => "loaded",
            Self::Failed => "failed",
        }
    }
}

impl Label for DropReason {
    const NAME: &'static str = "reason";
    const ALL: &'static [Self] = &[
        Self::TooManyConnections,
        Self::SlowClient,
        Self::HandshakeFailed,
        Self::MalformedRequest,
        Self::BodyTooLarge,
    ];

    fn value(self) -> &'static str {
        match self {
            Self::TooManyConnections => "over_cap",
            Self::SlowClient => "slow",
            Self::HandshakeFailed => "handshake",
            Self::MalformedRequest => "malformed",
            Self::BodyTooLarge => "too_large",
        }
    }
}

/// A counter with one series for each value of the label `L`.
pub struct LabelledCounter<L> {
    series: Family<LabelSet, Counter>,
    label: PhantomData<L>,
}

impl<L: Label> LabelledCounter<L> {
    fn register(registry: &mut Registry, name: &str, help: &str) -> LabelledCounter<L> {
        let series = Family::<LabelSet, Counter>::default();
        // Each series starts at zero, or Prometheus would miss its first increase.
        for label in L::ALL {
            series.get_or_create(&[(L::NAME, label.value())]).inc_by(0);
        }
        registry.register(name, help, series.clone());

        LabelledCounter {
            series,
            label: PhantomData,
        }
    }

    pub fn count(&self, label: L) {
        self.series.get_or_create(&[(L::NAME, label.value())]).inc();
    }
}

/// All metrics of one proxy.
pub struct Metrics {
    pub requests: LabelledCounter<Verdict>,
    pub comparisons: LabelledCounter<ComparisonResult>,
    pub upstream_failures: LabelledCounter<UpstreamFailure>,
    pub dropped_connections: LabelledCounter<DropReason>,
    pub reloads: LabelledCounter<ReloadResult>,
    pub request_duration: Histogram,
    connections: Gauge,
    registry: Registry,
}

impl Metrics {
    pub fn new(mode: Mode) -> Metrics {
        let mut registry = Registry::with_prefix("varscope_proxy");

        let modes = Family::<LabelSet, Gauge>::default();
        modes.get_or_create(&[("mode", mode.name())]).set(1);
        registry.register("mode", "The mode that the proxy runs in", modes);

        let connections = Gauge::default();
        let help = "Open connections from clients";
        registry.register("connections", help, connections.clone());

        let request_duration = Histogram::new(DURATION_BUCKETS);
        let help = "The time to answer a hook, including the extension's time";
        registry.register("request_duration_seconds", help, request_duration.clone());

        Metrics {
            requests: LabelledCounter::register(
                &mut registry,
                "requests",
                "Calls of hooks, by what the proxy found in them",
            ),
            comparisons: LabelledCounter::register(
                &mut registry,
                "comparisons",
                "Comparisons of the answers to unfiltered and filtered requests",
            ),
            upstream_failures: LabelledCounter::register(
                &mut registry,
                "upstream_failures",
                "Calls that the extension did not answer",
            ),
            dropped_connections: LabelledCounter::register(
                &mut registry,
                "dropped_connections",
                "Connections that the proxy rejected or closed",
            ),
            reloads: LabelledCounter::register(
                &mut registry,
                "reloads",
                "Reloads of certificates and class files",
            ),
            request_duration,
            connections,
            registry,
        }
    }

    /// Returns the body of `GET /metrics`.
    pub fn to_text(&self, open_connections: usize) -> String {
        self.connections.set(open_connections as i64);
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = encode(&mut text, &self.registry);
        text
    }
}
