//! Creates an [`Index`]: finds the files, makes the first pass, and runs the builds.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::building::BuildResults;
use super::cluster_copies;
use super::discovery::Discovery;
use super::loaded::Index;
use super::real_paths::RealPaths;
use super::renamed_bases::{self, Files};
use super::scan::{self, ScannedFile};
use crate::finding::Secrets;
use crate::input::build::{BuildCache, Builder, Builds, Plan};
use crate::input::deployers::Surroundings;
use crate::input::file::File;
use crate::input::files::{self, Input};
use crate::input::kinds::Kinds;
use crate::input::load_error::LoadError;
use crate::input::snapshot::Snapshot;
use crate::input::substitute::Substitutions;
use crate::input::unapplied::fragments::Fragments;
use crate::input::unapplied::test_suites::{self, InputFile};
use crate::input::witnesses;
use crate::text::wording;
use crate::value::TextMode;

/// The end of the name of a file of `varscope test`.
pub const TEST_FILE_END: &str = ".varscope-test.yaml";

/// The options for reading the inputs.
pub struct Loading<'a> {
    pub snapshot: &'a Snapshot,
    pub kinds: Kinds,
    pub substitutions: Option<Substitutions>,
    pub text_mode: TextMode,
    /// Whether the search of a directory skips a file.
    pub is_excluded: &'a (dyn Fn(&Path) -> bool + Sync),
    /// Whether each location says which field of which object it is in.
    pub has_addresses: bool,
    /// Whether a Cluster that several builds produce is read once for each of them.
    pub keep_cluster_copies: bool,
    pub builds: &'a Builds,
    pub build_cache: &'a BuildCache,
}

impl Index {
    pub fn load(inputs: &[Input], loading: Loading) -> Index {
        let found = files::find(inputs, loading.snapshot, loading.is_excluded);
        let mut files = found.files;
        let test_files = files.extract_if(.., |file| file.name.ends_with(TEST_FILE_END));
        let unreadable = found.unreadable.into_iter().map(LoadError::Unreadable);
        let mut index = Index {
            documents: Vec::new(),
            load_errors: unreadable.collect(),
            remarks: found.remarks,
            comments: Vec::new(),
            built_from: BTreeSet::new(),
            builds: Vec::new(),
            directories: found.directories,
            secrets: Secrets::default(),
            test_files: test_files.collect(),
            files: Vec::new(),
            summaries: Vec::new(),
            kinds: loading.kinds.clone(),
            substitutions: loading.substitutions.clone(),
            text_mode: loading.text_mode,
            has_addresses: loading.has_addresses,
        };

        let scanned = index.build_and_scan(files, &loading);
        index.keep(scanned);
        index.skip_unnamed_witnesses(inputs);
        index
    }

    /// Returns the outputs of the builds, and the files that no build replaces.
    fn build_and_scan(&mut self, files: Vec<File>, loading: &Loading) -> Vec<ScannedFile> {
        let mut plan = Plan::new(&files, &self.directories, loading.builds);
        let builder = Builder::new(loading.build_cache);
        let mut builds = BuildResults::default();
        let mut scanned = scan::scan_all(self.reader(), files);
        self.skip_test_files(&mut scanned);

        builds.plain = self.add_plain_parts(&plan, &mut scanned, loading);
        if !matches!(loading.builds, Builds::Off)
            && let Some(discovery) = Discovery::new(self.reader(), &scanned)
        {
            let packages = plan.directories();
            let surroundings = Surroundings::new(loading.snapshot, &self.directories, packages);
            discovery.plan_deployments(&mut plan, &builder, &surroundings, loading.is_excluded);
            builds.plain = self.add_plain_parts(&plan, &mut scanned, loading);
        }

        // Which kinds are instances is known only once the definitions have been built, and other
        // builds may produce those instances.
        let mut replaced = builds.run(self.reader(), &mut plan, &builder, &mut scanned);
        let documents = scanned.iter().flat_map(ScannedFile::documents);
        self.kinds.defined = documents.flat_map(self.kinds.defined_by).collect();
        if !self.kinds.defined.is_empty() {
            replaced.extend(builds.run(self.reader(), &mut plan, &builder, &mut scanned));
        }
        self.skip_unused_parts(&plan, &mut scanned);

        let files = Files {
            remaining: &scanned,
            replaced,
        };
        let bases = renamed_bases::restore(self.reader(), files, &mut builds, &mut plan, &builder);
        scanned.extend(bases);
        if !loading.keep_cluster_copies {
            cluster_copies::skip_copies(self.reader(), &mut scanned, &builds.also_plain_files());
        }

        self.remarks.extend(builder.finish());
        self.load_errors.extend(builds.load_errors);
        self.load_errors.extend(builds.lints.into_errors());
        self.comments = builds.comments;
        self.built_from = builds.built_from;
        self.builds = builds.records;
        scanned
    }

    /// Skips the assertions and patches of tests, and the skeletons of scaffolders.
    fn skip_test_files(&self, scanned: &mut [ScannedFile]) {
        let inputs: Vec<InputFile> = scanned
            .iter()
            .map(|scanned| InputFile {
                file: &scanned.file,
                may_describe_files: scanned.summary.may_describe_files,
                has_definition: !scanned.documents().is_empty(),
            })
            .collect();
        for position in test_suites::unapplied(&inputs) {
            scanned[position].skip();
        }
    }

    /// Skips the templates of library charts, and the patches that no kustomization lists.
    fn skip_unused_parts(&self, plan: &Plan, scanned: &mut [ScannedFile]) {
        if plan.all_parts().next().is_none() {
            return;
        }
        let listed = RealPaths::of_parts(plan.all_parts());
        let in_libraries = RealPaths::of_parts(plan.library_templates());
        let mut fragments = Fragments::new(plan);

        for scanned in scanned {
            let summary = &scanned.summary;
            // The first pass does not know the kinds of instances.
            let may_be_checked = summary.has_supported_kind || !self.kinds.defined.is_empty();
            let may_be_patch = may_be_checked && !summary.has_whole_object && !summary.is_skipped;
            if in_libraries.contains(&scanned.file) {
                scanned.skip();
            } else if may_be_patch
                && !listed.contains(&scanned.file)
                && fragments.is_patch(&scanned.file)
            {
                scanned.skip_as_patch();
            }
        }
    }

    /// Adds the files that plain kustomizations list, if the inputs lack them. Returns the real
    /// paths of all the files that they list.
    fn add_plain_parts(
        &self,
        plan: &Plan,
        scanned: &mut Vec<ScannedFile>,
        loading: &Loading,
    ) -> HashSet<PathBuf> {
        let mut parts = plan.plain_parts();
        let real_paths = parts.iter().map(|part| part.real_path().to_owned());
        let real_paths = real_paths.collect();

        // Comparing names settles nearly every file, and is much faster than asking for real paths.
        let files = scanned.iter().map(|scanned| &scanned.file);
        if !parts.is_empty() {
            let names: HashSet<&str> = files.clone().map(|file| &*file.name).collect();
            parts.retain(|part| !names.contains(&*part.file.name));
            parts.retain(|part| !(loading.is_excluded)(part.real_path()));
        }
        if !parts.is_empty() {
            let mut known: HashSet<PathBuf> = files.filter_map(File::real_path).collect();
            parts.retain(|part| known.insert(part.real_path().to_owned()));
            let missing = parts.into_iter().map(|part| part.file.clone()).collect();
            scanned.extend(scan::scan_all(self.reader(), missing));
        }
        real_paths
    }

    /// Keeps the results of the first pass, in the order of the files' names.
    fn keep(&mut self, mut scanned_files: Vec<ScannedFile>) {
        scanned_files.sort_by(|left, right| left.file.name.cmp(&right.file.name));

        let mut skipped_patches = Vec::new();
        for scanned in scanned_files {
            self.files.push(scanned.file);
            self.summaries.push(scanned.summary);
            if let Some(kept) = scanned.kept {
                self.documents.extend(kept.documents);
                self.comments.extend(kept.comments);
                self.load_errors.extend(kept.load_errors);
                skipped_patches.extend(kept.skipped_patch);
            }
        }
        if !skipped_patches.is_empty() {
            let error = LoadError::KustomizePatches(skipped_patches);
            self.load_errors.push(error);
        }
    }

    fn skip_unnamed_witnesses(&mut self, inputs: &[Input]) {
        let is_witness = |position: usize| self.summaries[position].is_witness;
        let unnamed = witnesses::unnamed(inputs, &self.files, is_witness);
        if unnamed.is_empty() {
            return;
        }

        let count = wording::count(unnamed.len(), "witness");
        let remark = format!("skipped {count} of an earlier check");
        self.remarks.push(remark);
        for position in unnamed {
            self.summaries[position].streamed = 0;
        }
    }
}
