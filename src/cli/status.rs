//! The exit codes of the commands.

/// How a command ended. The number is the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// Nothing is wrong.
    Fine = 0,
    /// Errors were found.
    Faulty = 1,
    /// The command could not run, or not on all of its inputs.
    Failed = 2,
}
