//! Feeds the target that `FUZZ_TARGET` names. `fuzz/run` builds and starts it.

#![no_main]

use std::sync::LazyLock;

static TARGET: LazyLock<String> =
    LazyLock::new(|| std::env::var("FUZZ_TARGET").unwrap_or_default());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| varscope::fuzzing::run(&TARGET, bytes));
