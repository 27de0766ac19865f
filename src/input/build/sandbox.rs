//! Confines kustomize and helm with Landlock, on Linux kernels that have it.
//!
//! This is the second line of defence. Staging alone keeps a build from reaching other files or the
//! network, and is all that other systems have.

use std::io;
use std::path::{Path, PathBuf};

/// Runs `work` on a new thread that can use only `directory`, the `programs` and the system's own
/// files, and cannot open a TCP connection. Processes that it starts have the same limits.
pub fn confined<T: Send>(
    directory: &Path,
    programs: &[PathBuf],
    work: impl FnOnce() -> T + Send,
) -> io::Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, || {
            restrict_this_thread(directory, programs)?;
            Ok(work())
        })?;
        thread.join().unwrap_or(Err(io::ErrorKind::Other.into()))
    })
}

#[cfg(target_os = "linux")]
fn restrict_this_thread(directory: &Path, programs: &[PathBuf]) -> io::Result<()> {
    use landlock::{
        ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
        Scope, path_beneath_rules,
    };

    /// Where shells, interpreters and shared libraries are.
    const SYSTEM_FILES: [&str; 16] = [
        "/bin",
        "/sbin",
        "/lib",
        "/lib64",
        "/usr/bin",
        "/usr/sbin",
        "/usr/lib",
        "/usr/lib64",
        "/usr/libexec",
        "/usr/share",
        "/usr/local/bin",
        "/usr/local/lib",
        "/nix/store",
        "/etc/ld.so.cache",
        "/dev/urandom",
        "/dev/zero",
    ];
    /// An older kernel enforces the part of this that it knows.
    const VERSION: ABI = ABI::V6;

    let read = AccessFs::from_read(VERSION);
    let everything = AccessFs::from_all(VERSION);
    let restrict = || -> Result<_, RulesetError> {
        Ruleset::default()
            .handle_access(everything)?
            .handle_access(AccessNet::from_all(VERSION))?
            .scope(Scope::from_all(VERSION))?
            .create()?
            .add_rules(path_beneath_rules(SYSTEM_FILES, read))?
            .add_rules(path_beneath_rules(programs, read))?
            .add_rules(path_beneath_rules(
                [directory, Path::new("/dev/null")],
                everything,
            ))?
            .restrict_self()
    };
    restrict().map_err(io::Error::other)?;
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn restrict_this_thread(_directory: &Path, _programs: &[PathBuf]) -> io::Result<()> {
    Ok(())
}
