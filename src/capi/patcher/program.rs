//! Runs a patcher that is a program, and leaves none of its processes behind.

use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use super::protocol::{Failure, Hook, quoted};
use crate::interrupt::Shield;
use crate::limits;
use crate::value::Value;

const POLL: Duration = Duration::from_millis(2);
/// How much of the end of its standard error is kept, and how long that is waited for once it has ended.
const COMPLAINT_BYTES: usize = 4096;
const COMPLAINT_WAIT: Duration = Duration::from_millis(500);

pub fn run(
    command: &str,
    hook: Hook,
    request: String,
    deadline: Instant,
) -> Result<Value, Failure> {
    let broken = |error: io::Error| Failure::Broken(format!("cannot be run: {error}"));
    let shield = Shield::raise().map_err(broken)?;
    let mut family = Family::start(command).map_err(broken)?;
    let (stdin, stdout, stderr) = (
        family.0.stdin.take(),
        family.0.stdout.take(),
        family.0.stderr.take(),
    );
    // A program may answer without reading, so a broken pipe is no fault.
    in_background(stdin, move |mut stdin| {
        stdin.write_all(request.as_bytes()).is_ok()
    })
    .map_err(broken)?;
    let output = in_background(stdout, read_output).map_err(broken)?;
    let complaint = in_background(stderr, last_line).map_err(broken)?;

    let (mut bytes, mut ended) = (None, None);
    let (bytes, status) = loop {
        match bytes {
            None => bytes = output.recv_timeout(POLL).ok().transpose()?,
            Some(_) => std::thread::sleep(POLL / 8),
        }
        if ended.is_none() {
            ended = family.0.try_wait().map_err(broken)?;
            // What it left running would hold the pipes open.
            ended.inspect(|_| family.kill());
        }
        if let Some(status) = ended
            && let Some(bytes) = bytes.take()
        {
            break (bytes, status);
        }
        if Instant::now() >= deadline || shield.is_interrupted() {
            return Err(hook.timed_out());
        }
    };
    if status.success() {
        return hook.read_answer(&bytes);
    }
    let complaint = complaint
        .recv_timeout(COMPLAINT_WAIT)
        .ok()
        .filter(|line| !line.is_empty());
    let ending = status
        .code()
        .map_or_else(|| status.to_string(), |code| format!("exit code {code}"));
    let complaint = complaint
        .map(|line| format!(": {line}"))
        .unwrap_or_default();
    Err(Failure::Broken(format!(
        "ends {} with {ending}{complaint}",
        hook.name()
    )))
}

/// A shell with all that it starts.
struct Family(Child);

impl Family {
    fn start(command: &str) -> io::Result<Family> {
        let (shell, flag) = if cfg!(windows) {
            ("cmd", "/C")
        } else {
            ("sh", "-c")
        };
        let mut shell = Command::new(shell);
        shell
            .args([flag, command])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut shell, 0);
        shell.spawn().map(Family)
    }

    /// It fails only when nothing is left to kill.
    fn kill(&mut self) {
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&self.0),
            rustix::process::Signal::KILL,
        );
        let _ = self.0.kill();
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        self.kill();
        let _ = self.0.wait();
    }
}

/// The thread is never joined, because a process that has left the group may keep a pipe open for ever.
fn in_background<P: Send + 'static, T: Send + 'static>(
    pipe: Option<P>,
    work: impl FnOnce(P) -> T + Send + 'static,
) -> io::Result<Receiver<T>> {
    let (pipe, (sender, receiver)) = (pipe.ok_or(io::ErrorKind::BrokenPipe)?, mpsc::channel());
    std::thread::Builder::new().spawn(move || sender.send(work(pipe)).is_ok())?;
    Ok(receiver)
}

fn read_output(pipe: impl Read) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    match pipe.take(limits::MESSAGE_BYTES + 1).read_to_end(&mut bytes) {
        Ok(length) if length as u64 <= limits::MESSAGE_BYTES => Ok(bytes),
        Ok(_) => Err(Failure::Broken(format!(
            "writes more than {} MiB",
            limits::MESSAGE_BYTES >> 20
        ))),
        Err(error) => Err(Failure::Broken(format!("cannot be read from: {error}"))),
    }
}

fn last_line(mut pipe: impl Read) -> String {
    let (mut tail, mut buffer) = (Vec::new(), [0; COMPLAINT_BYTES]);
    while let Ok(length @ 1..) = pipe.read(&mut buffer) {
        tail.extend_from_slice(&buffer[..length]);
        tail.drain(..tail.len().saturating_sub(COMPLAINT_BYTES));
    }
    quoted(
        String::from_utf8_lossy(&tail)
            .trim_end()
            .lines()
            .next_back()
            .unwrap_or_default(),
    )
}
