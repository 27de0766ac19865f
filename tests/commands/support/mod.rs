//! Runs the binary in a scratch directory that holds a copy of `examples/`.
//!
//! The classes of that copy come from `testdata/examples`, where a test may write any field.

pub mod extension;

use std::env;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// The files that tests get in place of those in `examples/`.
const EDITABLE_EXAMPLES: &str = "testdata/examples";

pub const BINARY: &str = env!("CARGO_BIN_EXE_varscope");

/// The git command, with an author and with permission to clone a local submodule.
pub const GIT: &str =
    "git -c user.name=a -c user.email=a@example.com -c protocol.file.allow=always";

/// A valid ResourceGraphDefinition.
pub const KRO: &str = "apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata: {name: till}
spec:
  schema:
    apiVersion: v1alpha1
    kind: Till
    spec:
      currency: string | default=EUR
  resources:
  - id: settings
    template:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: till}
      data:
        currency: ${schema.spec.currency}
";

/// A temporary directory in which commands run.
pub struct Scratch(TempDir);

/// The exit code, standard output and standard error of a command.
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }

    /// The findings of `check --format json`, each as `file:line:column rule`.
    pub fn findings(&self) -> Vec<String> {
        let mut findings = Vec::new();
        for finding in self.json()["diagnostics"].as_array().unwrap() {
            let file = finding["file"].as_str().unwrap();
            let rule = finding["rule"].as_str().unwrap();
            findings.push(format!(
                "{file}:{}:{} {rule}",
                finding["line"], finding["column"]
            ));
        }
        findings
    }

    /// The findings of `check --format json`, each as `severity[rule]`.
    pub fn verdicts(&self) -> Vec<String> {
        let mut verdicts = Vec::new();
        for finding in self.json()["diagnostics"].as_array().unwrap() {
            let severity = finding["severity"].as_str().unwrap();
            verdicts.push(format!("{severity}[{}]", finding["rule"].as_str().unwrap()));
        }
        verdicts
    }
}

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The text of a file under `examples/`, as [`Scratch::new`] has it.
pub fn example(path: &str) -> String {
    let mut file = in_repository(EDITABLE_EXAMPLES).join(path);
    if !file.exists() {
        file = in_repository("examples").join(path);
    }
    fs::read_to_string(file).unwrap()
}

/// `text` with one piece replaced, which must be there.
pub fn edited(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "no {from:?} to replace");
    text.replacen(from, to, 1)
}

fn copy_directory(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap() {
        let entry = entry.unwrap();
        let destination = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy_directory(&entry.path(), &destination);
        } else {
            fs::copy(entry.path(), destination).unwrap();
        }
    }
}

impl Scratch {
    pub fn new() -> Scratch {
        let scratch = Scratch::with_real_examples();
        copy_directory(&in_repository(EDITABLE_EXAMPLES), &scratch.path("examples"));
        scratch
    }

    /// A directory with `examples/` exactly as users get it.
    pub fn with_real_examples() -> Scratch {
        let scratch = Scratch(tempfile::tempdir().unwrap());
        copy_directory(&in_repository("examples"), &scratch.path("examples"));
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Scratch {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The words of `line` are split at spaces.
    pub fn run(&self, line: &str) -> Ran {
        self.pipe(line, "")
    }

    pub fn pipe(&self, line: &str, input: &str) -> Ran {
        self.finish(Command::new(BINARY).args(line.split(' ')), input)
    }

    /// Runs a bash script that finds `varscope` on its path, with both streams as one.
    pub fn shell(&self, script: &str) -> Ran {
        let binary_directory = Path::new(BINARY).parent().unwrap().display();
        let path = format!("{binary_directory}:{}", env::var("PATH").unwrap());

        let mut bash = Command::new("bash");
        bash.arg("-c")
            .arg(format!("exec 2>&1\n{script}"))
            .env("PATH", path);
        self.finish(&mut bash, "")
    }

    /// Commits all files, in a repository that is created on the first call.
    pub fn commit(&self) -> &Scratch {
        let ran = self.shell(&format!(
            "git init -q -b main && git add -A && {GIT} commit -qm change"
        ));
        assert_eq!(ran.code, 0, "{}", ran.out);
        self
    }

    fn finish(&self, command: &mut Command, input: &str) -> Ran {
        let command = command
            .current_dir(self.0.path())
            .env("XDG_CACHE_HOME", self.path(".cache"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        // A command that fails early may not read its input.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            code: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }
}
