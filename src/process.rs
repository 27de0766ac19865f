//! Runs another program: git, kustomize, helm or a patcher.
//!
//! Every run has a deadline and a limit on its output, ends on Ctrl-C, and leaves no process
//! behind.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crate::interrupt::SignalGuard;

/// How often the deadline and signals are looked at while a program runs.
const POLL: Duration = Duration::from_millis(2);
/// How much of the end of standard error is kept.
const STDERR_BYTES: usize = 16 << 10;
/// How long standard error is waited for after the program has ended.
const STDERR_WAIT: Duration = Duration::from_millis(500);

/// What one run may use.
#[derive(Clone, Copy)]
pub struct Limits {
    pub deadline: Instant,
    pub output_bytes: u64,
    /// Enforced only on Linux.
    pub memory_bytes: Option<u64>,
}

/// What a program left when it ended by itself.
pub struct Output {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    /// The end of standard error. It is empty if the program succeeded.
    pub stderr: String,
}

/// Why a program gave no [`Output`]. The text continues a sentence about the program.
#[derive(Debug, thiserror::Error)]
pub enum ProcessError {
    #[error("cannot be run: {0}")]
    Io(#[from] io::Error),
    #[error("takes too long")]
    TimedOut,
    #[error("writes more than {} MiB", .limit >> 20)]
    TooMuchOutput { limit: u64 },
    #[error("was interrupted")]
    Interrupted,
}

/// The directories of `PATH`, without relative ones, which would let a repository choose the
/// program.
pub fn search_path() -> Vec<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path)
        .filter(|directory| directory.is_absolute())
        .collect()
}

/// Finds a program on the [`search_path`].
pub fn find(name: &str) -> Option<PathBuf> {
    let file_name = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    search_path()
        .into_iter()
        .map(|directory| directory.join(&file_name))
        .find(|path| path.is_file())
}

/// Runs a command to its end, with `input` as its standard input.
pub fn run(command: Command, input: Vec<u8>, limits: Limits) -> Result<Output, ProcessError> {
    let guard = SignalGuard::new()?;
    let mut group = ProcessGroup::start(command, limits)?;

    // A program may answer without reading its input, so a broken pipe is not an error.
    in_background(group.child.stdin.take(), move |mut pipe| {
        pipe.write_all(&input).is_ok()
    })?;
    let stdout_reader = in_background(group.child.stdout.take(), move |pipe| {
        read_stdout(pipe, limits.output_bytes)
    })?;
    let stderr_reader = in_background(group.child.stderr.take(), read_stderr)?;

    let mut stdout = None;
    let mut status = None;
    loop {
        if stdout.is_some() {
            std::thread::sleep(POLL / 8);
        } else if let Ok(bytes) = stdout_reader.recv_timeout(POLL) {
            stdout = Some(bytes?);
        }

        if status.is_none() {
            status = group.child.try_wait()?;
            if status.is_some() {
                // Whatever the program left running would hold the pipes open.
                group.kill();
            }
        }

        if let Some(status) = status
            && let Some(stdout) = stdout.take()
        {
            let mut stderr = String::new();
            if !status.success() {
                stderr = stderr_reader.recv_timeout(STDERR_WAIT).unwrap_or_default();
            }
            return Ok(Output {
                status,
                stdout,
                stderr,
            });
        }

        if guard.is_interrupted() {
            return Err(ProcessError::Interrupted);
        }
        if Instant::now() >= limits.deadline {
            return Err(ProcessError::TimedOut);
        }
    }
}

/// A child process together with every process that it starts. Dropping it kills them all.
struct ProcessGroup {
    child: Child,
}

impl ProcessGroup {
    fn start(mut command: Command, limits: Limits) -> io::Result<ProcessGroup> {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);

        let group = ProcessGroup {
            child: command.spawn()?,
        };
        if let Some(bytes) = limits.memory_bytes {
            group.limit_memory(bytes);
        }
        Ok(group)
    }

    /// Limits the heap, and not the address space, of which a Go program reserves a great deal.
    #[cfg(target_os = "linux")]
    fn limit_memory(&self, bytes: u64) {
        use rustix::process::{Pid, Resource, Rlimit, prlimit};

        let limit = Rlimit {
            current: Some(bytes),
            maximum: Some(bytes),
        };
        // This fails only if the process has ended, or has a lower limit already.
        let _ = prlimit(Some(Pid::from_child(&self.child)), Resource::Data, limit);
    }

    #[cfg(not(target_os = "linux"))]
    fn limit_memory(&self, _bytes: u64) {}

    /// Errors are ignored, because they mean that nothing is left to kill.
    fn kill(&mut self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};

            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
        let _ = self.child.kill();
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.kill();
        let _ = self.child.wait();
    }
}

/// Works on a pipe in a thread of its own. The thread is never joined, because a process that has
/// left the group can keep the pipe open for ever.
fn in_background<P: Send + 'static, T: Send + 'static>(
    pipe: Option<P>,
    work: impl FnOnce(P) -> T + Send + 'static,
) -> io::Result<Receiver<T>> {
    let pipe = pipe.ok_or(io::ErrorKind::BrokenPipe)?;
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || sender.send(work(pipe)).is_ok())?;
    Ok(receiver)
}

fn read_stdout(pipe: impl Read, limit: u64) -> Result<Vec<u8>, ProcessError> {
    let mut bytes = Vec::new();
    pipe.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(ProcessError::TooMuchOutput { limit });
    }
    Ok(bytes)
}

/// Reads to the end, so that the program never blocks, and keeps only the last part.
fn read_stderr(mut pipe: impl Read) -> String {
    let mut tail = Vec::new();
    let mut buffer = [0; STDERR_BYTES];
    while let Ok(length @ 1..) = pipe.read(&mut buffer) {
        tail.extend_from_slice(&buffer[..length]);
        tail.drain(..tail.len().saturating_sub(STDERR_BYTES));
    }
    String::from_utf8_lossy(&tail).into_owned()
}

#[cfg(unix)]
#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str, time: Duration) -> Result<Output, ProcessError> {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        let limits = Limits {
            deadline: Instant::now() + time,
            output_bytes: 1 << 20,
            memory_bytes: Some(64 << 20),
        };
        run(command, b"input".to_vec(), limits)
    }

    const PLENTY: Duration = Duration::from_secs(60);

    #[test]
    fn input_output_and_status_arrive() {
        let output = shell("cat; echo cause >&2; exit 3", PLENTY).unwrap();
        assert_eq!(output.stdout, b"input");
        assert_eq!(output.stderr, "cause\n");
        assert_eq!(output.status.code(), Some(3));
    }

    #[test]
    fn a_program_that_exceeds_a_limit_is_stopped() {
        let slow = shell("sleep 600", Duration::from_millis(50));
        assert!(matches!(slow, Err(ProcessError::TimedOut)));

        let talkative = shell("yes", PLENTY);
        assert!(matches!(talkative, Err(ProcessError::TooMuchOutput { .. })));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn memory_is_limited() {
        // The input is written after the limit is set, so reading it first avoids a race.
        let output = shell("cat >/dev/null; ulimit -d", PLENTY).unwrap();
        assert_eq!(output.stdout, b"65536\n");
    }
}
