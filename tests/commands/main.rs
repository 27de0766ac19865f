//! The binary, as its users run it. All of these tests are one program, which is linked once.

// Clippy takes only `#[test]` functions for tests.
#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

mod adopting;
#[cfg(unix)]
mod builds;
mod changes;
mod ci;
#[cfg(unix)]
mod class_tests;
mod configuration;
mod coverage;
mod diff;
mod docs;
mod editor;
mod fingerprints;
mod generated;
mod inputs;
mod layers;
mod library;
mod lookup;
#[cfg(unix)]
mod manual;
mod migrate;
#[cfg(unix)]
mod patchers;
#[cfg(unix)]
mod proxy;
mod reach;
mod released;
mod render;
mod safety;
#[cfg(unix)]
mod secrets;
mod support;
mod systems;
mod tag;
