//! The bounds that keep any input from exhausting time or memory.

use std::time::Duration;

/// Bytes in one input file.
pub const FILE_BYTES: u64 = 256 << 20;
/// Bytes in one HTTP body, or in one answer of a patcher.
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub const MESSAGE_BYTES: u64 = 20 << 20;
/// Levels of nesting in YAML, JSON, a template or a CEL expression.
pub const DEPTH: usize = 256;
/// Nodes that aliases may add to one YAML document.
pub const ALIAS_NODES: usize = 1_000_000;
/// A long string counts as one more node for each this many bytes.
pub const BYTES_IN_A_NODE: usize = 64;
/// Bytes that one template may write.
pub const TEMPLATE_OUTPUT: usize = 16 << 20;
/// Evaluation steps that one template may take.
pub const TEMPLATE_STEPS: u64 = 10_000_000;
/// Stack for every thread that walks input, so that nesting within [`DEPTH`] always fits.
pub const STACK_BYTES: usize = 32 << 20;

/// Bytes that one run of kustomize or helm may write.
pub const BUILD_BYTES: u64 = 64 << 20;
/// How long one run of kustomize or helm may take.
pub const BUILD_TIME: Duration = Duration::from_secs(60);
/// Bytes of memory that one run of kustomize or helm may use.
pub const BUILD_MEMORY: u64 = 4 << 30;
/// Files that may go into one build.
pub const BUILD_FILES: usize = 100_000;
/// Bytes of build output that are kept on disk, and again in memory.
pub const CACHE_BYTES: u64 = 256 << 20;

/// Bytes that one run of git may write.
pub const GIT_BYTES: u64 = 2 << 30;
/// How long one run of git may take.
pub const GIT_TIME: Duration = Duration::from_secs(120);
