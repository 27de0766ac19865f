//! Runs the binary in a scratch folder that holds a copy of `examples/`.

pub mod extension;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const BINARY: &str = env!("CARGO_BIN_EXE_varscope");

/// git, with an author and with leave to clone a local submodule.
pub const GIT: &str =
    "git -c user.name=a -c user.email=a@example.com -c protocol.file.allow=always";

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

pub struct Scratch(tempfile::TempDir);

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap()
    }

    /// The findings of `check --format json`, each as `file:line:column rule`.
    pub fn findings(&self) -> Vec<String> {
        let show = |it: &serde_json::Value| {
            format!(
                "{}:{}:{} {}",
                it["file"].as_str().unwrap(),
                it["line"],
                it["column"],
                it["rule"].as_str().unwrap()
            )
        };
        self.json()["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .map(show)
            .collect()
    }
}

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn example(path: &str) -> String {
    std::fs::read_to_string(in_repository("examples").join(path)).unwrap()
}

/// `text` with one piece replaced, which must be there.
pub fn edited(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "no {from:?} to replace");
    text.replacen(from, to, 1)
}

fn copy_folder(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy_folder(&entry.path(), &to.join(entry.file_name())),
            false => drop(std::fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

impl Scratch {
    pub fn new() -> Scratch {
        let scratch = Scratch(tempfile::tempdir().unwrap());
        copy_folder(&in_repository("examples"), &scratch.path("examples"));
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Scratch {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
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
        let path = format!(
            "{}:{}",
            Path::new(BINARY).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        self.finish(
            Command::new("bash")
                .arg("-c")
                .arg(format!("exec 2>&1\n{script}"))
                .env("PATH", path),
            "",
        )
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
