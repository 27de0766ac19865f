//! Finds kustomize and helm on the `PATH`, and runs them with no plugins and no credentials.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use tempfile::TempDir;

use super::{BuildError, sandbox};
use crate::interrupt::SignalGuard;
use crate::limits;
use crate::process::{self, Limits, Output, ProcessError};

/// How much of a wrapper script is searched for the programs that it starts.
const SCRIPT_BYTES: u64 = 64 << 10;
const MAX_MESSAGE_BYTES: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Kustomize,
    Helm,
}

impl Tool {
    pub fn name(self) -> &'static str {
        match self {
            Tool::Kustomize => "kustomize",
            Tool::Helm => "helm",
        }
    }

    /// The programs that can do the job, best first.
    fn commands(self) -> &'static [ToolCommand] {
        match self {
            Tool::Kustomize => &[
                ToolCommand {
                    name: "kustomize",
                    subcommand: "build",
                    version_arguments: &["version"],
                },
                ToolCommand {
                    name: "kubectl",
                    subcommand: "kustomize",
                    version_arguments: &["version", "--client"],
                },
            ],
            Tool::Helm => &[ToolCommand {
                name: "helm",
                subcommand: "template",
                version_arguments: &["version"],
            }],
        }
    }
}

struct ToolCommand {
    name: &'static str,
    subcommand: &'static str,
    version_arguments: &'static [&'static str],
}

/// A program that was found on the `PATH`.
pub struct Program {
    command: &'static ToolCommand,
    path: PathBuf,
    /// The files and directories that it needs in order to start.
    needed_files: Vec<PathBuf>,
    /// False for a wrapper that works only with the user's own files, such as a version manager.
    pub is_confined: bool,
    /// A text that changes whenever the program does.
    pub identity: String,
}

/// A temporary directory for one run. It is removed even after Ctrl-C.
pub struct Workspace {
    directory: TempDir,
    /// Dropped after the directory.
    _guard: SignalGuard,
}

impl Workspace {
    pub fn new() -> io::Result<Workspace> {
        Ok(Workspace {
            _guard: SignalGuard::new()?,
            directory: tempfile::Builder::new().prefix("varscope-").tempdir()?,
        })
    }

    /// The directory that the program runs in.
    pub fn stage(&self) -> PathBuf {
        self.directory.path().join("stage")
    }
}

impl Program {
    pub fn find(tool: Tool) -> Result<Program, BuildError> {
        for command in tool.commands() {
            if let Some(path) = process::find(command.name) {
                return Ok(Program::inspect(command, path));
            }
        }
        Err(BuildError::ProgramMissing {
            program: tool.name(),
        })
    }

    fn inspect(command: &'static ToolCommand, path: PathBuf) -> Program {
        let real = std::fs::canonicalize(&path).unwrap_or_else(|_| path.clone());
        let stamp = real
            .metadata()
            .map(|file| (file.len(), file.modified().ok()));
        let mut program = Program {
            command,
            identity: format!("{} {:?}", real.display(), stamp.ok()),
            needed_files: vec![real.clone()],
            is_confined: true,
            path,
        };

        let script = read_script(&real);
        if let Some(script) = &script {
            program.needed_files.extend(process::search_path());
            program.needed_files.extend(programs_named_in(script));
        }
        // What a wrapper starts can change while the wrapper stays the same.
        if script.is_some() || real.file_stem() != program.path.file_stem() {
            program.ask_version();
        }
        program
    }

    /// Adds the version to the identity. This also shows whether a wrapper can run confined, and
    /// nothing in the repository has a say in that.
    fn ask_version(&mut self) {
        for is_confined in [true, false] {
            self.is_confined = is_confined;
            let output = Workspace::new()
                .map_err(ProcessError::from)
                .and_then(|workspace| self.start(&workspace, self.command.version_arguments));
            if let Ok(output) = output
                && output.status.success()
            {
                self.identity += &String::from_utf8_lossy(&output.stdout);
                return;
            }
        }
        self.is_confined = true;
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Builds what has been staged in a workspace.
    pub fn build(
        &self,
        workspace: &Workspace,
        arguments: &[String],
    ) -> Result<Vec<u8>, BuildError> {
        let mut all_arguments = vec![self.command.subcommand];
        all_arguments.extend(arguments.iter().map(String::as_str));

        let output = self
            .start(workspace, &all_arguments)
            .map_err(|error| self.stopped(&error))?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        Err(BuildError::Failed {
            program: self.command.name,
            message: cause_of_failure(&output, &workspace.stage()),
        })
    }

    pub fn stopped(&self, error: &ProcessError) -> BuildError {
        let cause = match error {
            ProcessError::TimedOut => {
                format!("takes more than {} seconds", limits::BUILD_TIME.as_secs())
            }
            _ => error.to_string(),
        };
        BuildError::Stopped {
            program: self.command.name,
            cause,
        }
    }

    fn start(&self, workspace: &Workspace, arguments: &[&str]) -> Result<Output, ProcessError> {
        let private = workspace.directory.path();
        std::fs::create_dir_all(workspace.stage())?;

        let mut command = Command::new(&self.path);
        command
            .args(arguments)
            .current_dir(workspace.stage())
            .env_clear()
            .env(
                "PATH",
                std::env::join_paths(process::search_path()).unwrap_or_default(),
            );
        for name in [
            "HOME",
            "TMPDIR",
            "HELM_CACHE_HOME",
            "HELM_CONFIG_HOME",
            "HELM_DATA_HOME",
        ] {
            command.env(name, private);
        }
        command.env("KUBECONFIG", private.join("no-cluster"));

        let limits = Limits {
            deadline: Instant::now() + limits::BUILD_TIME,
            output_bytes: limits::BUILD_BYTES,
            memory_bytes: Some(limits::BUILD_MEMORY),
        };
        if self.is_confined {
            let run = || process::run(command, Vec::new(), limits);
            return sandbox::confined(private, &self.needed_files, run)?;
        }
        // A version manager keeps its programs and settings in the home directory.
        command.envs(std::env::var_os("HOME").map(|home| ("HOME", home)));
        process::run(command, Vec::new(), limits)
    }
}

/// The text of a program, if it is a script.
fn read_script(path: &Path) -> Option<String> {
    let mut start = Vec::new();
    let file = std::fs::File::open(path).ok()?;
    file.take(SCRIPT_BYTES).read_to_end(&mut start).ok()?;
    if !start.starts_with(b"#!") {
        return None;
    }
    Some(String::from_utf8_lossy(&start).into_owned())
}

/// The executable files that a script names by their absolute paths.
fn programs_named_in(script: &str) -> Vec<PathBuf> {
    script
        .split(|c: char| c.is_whitespace() || "\"'!=".contains(c))
        .map(PathBuf::from)
        .filter(|path| path.is_absolute() && is_executable(path))
        .collect()
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;

    path.metadata()
        .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(path: &Path) -> bool {
    path.is_file()
}

/// The paragraph of standard error that states the cause, without the random name of the stage.
fn cause_of_failure(output: &Output, stage: &Path) -> String {
    let lines = output.stderr.lines().filter(|line| !line.starts_with('#'));
    let lines: Vec<&str> = lines.collect();
    let is_error = |line: &&str| line.to_lowercase().starts_with("error");
    let first = lines.iter().position(is_error).unwrap_or(0);
    let Some((first_line, rest)) = lines[first..].split_first() else {
        return output.status.to_string();
    };

    // Helm 4 gives the position on the first line, and the cause on the lines below it.
    let mut cause = first_line
        .strip_prefix("Error: ")
        .unwrap_or(first_line)
        .to_owned();
    for line in rest.iter().take_while(|line| !line.trim().is_empty()) {
        cause.push(' ');
        cause.push_str(line.trim());
    }
    let real_stage = std::fs::canonicalize(stage).unwrap_or_else(|_| stage.to_owned());
    for path in [&real_stage, stage] {
        cause = cause.replace(&*path.to_string_lossy(), ".");
    }
    // Both programs wrap an error in its context, so the end of a long one matters most.
    if cause.len() > MAX_MESSAGE_BYTES {
        let kept = cause.floor_char_boundary(cause.len() - MAX_MESSAGE_BYTES);
        cause.replace_range(..kept, "...");
    }
    cause
}
