//! Runs jobs: it writes the stage to a temporary directory and starts the program there, unless the
//! output is in the cache.

use std::path::Path;
use std::sync::OnceLock;

use sha2::{Digest, Sha256};

use super::BuildError;
use super::cache::{BuildCache, Key, Outcome};
use super::program::{Program, Tool, Workspace};
use super::staging::{Entry, Job, Stage};

/// Serves one reading of the inputs. It looks for each program at most once.
pub struct Builder<'a> {
    cache: &'a BuildCache,
    kustomize: OnceLock<Result<Program, BuildError>>,
    helm: OnceLock<Result<Program, BuildError>>,
}

impl Builder<'_> {
    pub fn new(cache: &BuildCache) -> Builder<'_> {
        Builder {
            cache,
            kustomize: OnceLock::new(),
            helm: OnceLock::new(),
        }
    }

    pub(super) fn output_of(&self, job: &Job) -> Outcome {
        self.cache.get_or_build(self.key_of(job)?, || self.run(job))
    }

    /// Trims the cache, and returns a sentence for each program that ran without confinement.
    pub fn finish(self) -> Vec<String> {
        self.cache.trim();

        let mut remarks = Vec::new();
        for slot in [self.kustomize, self.helm] {
            if let Some(Ok(program)) = slot.into_inner()
                && !program.is_confined
            {
                remarks.push(format!(
                    "{} needs files outside its sandbox, so it runs on the staged copy without one",
                    program.path().display()
                ));
            }
        }
        remarks
    }

    fn program(&self, tool: Tool) -> Result<&Program, BuildError> {
        let slot = match tool {
            Tool::Kustomize => &self.kustomize,
            Tool::Helm => &self.helm,
        };
        let found = slot.get_or_init(|| Program::find(tool));
        found.as_ref().map_err(BuildError::clone)
    }

    fn key_of(&self, job: &Job) -> Result<Key, BuildError> {
        let mut hasher = Sha256::new();
        // Another release of varscope may keep other parts of the output.
        hasher.update(env!("CARGO_PKG_VERSION"));
        hasher.update(job.digest());
        hasher.update(&self.program(job.tool)?.identity);
        if job.stage.needs_helm {
            hasher.update(&self.program(Tool::Helm)?.identity);
        }
        Ok(hasher.finalize().into())
    }

    fn run(&self, job: &Job) -> Result<Vec<u8>, BuildError> {
        let program = self.program(job.tool)?;
        let workspace = Workspace::new().map_err(|error| program.stopped(&error.into()))?;
        self.write_stage(program, &job.stage, &workspace.stage())?;
        program.build(&workspace, &job.arguments)
    }

    fn write_stage(&self, program: &Program, stage: &Stage, to: &Path) -> Result<(), BuildError> {
        let write = |path: &Path, content: &[u8]| {
            std::fs::create_dir_all(path.parent().unwrap_or(to))
                .and_then(|()| std::fs::write(path, content))
                .map_err(|error| program.stopped(&error.into()))
        };
        for (name, entry) in &stage.entries {
            let path = to.join(name);
            match entry {
                Entry::File(content) => write(&path, content)?,
                Entry::Directory(inner) => self.write_stage(program, inner, &path)?,
                // Not from the cache, which drops the Secrets that a patch may need as its target.
                Entry::Output(job) => write(&path, &self.run(job)?)?,
            }
        }
        Ok(())
    }
}
