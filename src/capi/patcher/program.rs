//! Calls a patcher that is a shell command: the request goes to its standard input, and the answer
//! comes from its standard output.

use std::process::Command;
use std::time::Instant;

use super::protocol::{Failure, Hook, shorten_for_message};
use crate::limits;
use crate::process::{self, Limits, ProcessError};
use crate::value::Value;

pub fn run(
    command: &str,
    hook: Hook,
    request: String,
    deadline: Instant,
) -> Result<Value, Failure> {
    let limits = Limits {
        deadline,
        output_bytes: limits::MESSAGE_BYTES,
        memory_bytes: None,
    };
    let output = match process::run(in_shell(command), request.into_bytes(), limits) {
        Ok(output) => output,
        Err(ProcessError::TimedOut) => return Err(hook.timed_out()),
        Err(error) => return Err(Failure::ProgramFailed(error.to_string())),
    };
    if output.status.success() {
        return hook.read_answer(&output.stdout);
    }

    let ending = match output.status.code() {
        Some(code) => format!("exit code {code}"),
        None => output.status.to_string(),
    };
    let mut message = format!("ends {} with {ending}", hook.name());
    if let Some(last_line) = output.stderr.trim_end().lines().next_back() {
        message += &format!(": {}", shorten_for_message(last_line));
    }
    Err(Failure::ProgramFailed(message))
}

fn in_shell(command: &str) -> Command {
    let mut shell = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
    shell.args([if cfg!(windows) { "/C" } else { "-c" }, command]);
    shell
}
