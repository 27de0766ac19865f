//! A baseline: the findings that a team has accepted for now, which `check` and the editor hide.

#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod format;

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::{Error, Result};
use crate::finding::fingerprint::Occurrence;
use crate::finding::{Diagnostic, Severity};
use crate::input::files::Origin;
use crate::input::{Index, Snapshot};
use crate::text::Location;
use format::{Entry, HEADING, Version};

/// A baseline file, indexed for looking up findings.
#[derive(Debug)]
pub struct Baseline {
    name: String,
    version: Version,
    entries: Vec<Entry>,
    /// The real path of each entry's file or build.
    origins: Vec<Arc<Path>>,
    /// The positions of the entries with each digest.
    by_digest: FxHashMap<String, Vec<usize>>,
    by_digest_and_origin: FxHashMap<(String, Arc<Path>), Vec<usize>>,
    /// The problems of classes that a given Cluster ran into, by origin, rule and field.
    met_by_cluster: FxHashMap<(Arc<Path>, String, String), Severity>,
}

impl Baseline {
    /// Whether a file with this text may be overwritten with a baseline.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn is_one(text: &str) -> bool {
        text.starts_with(HEADING) || text.is_empty()
    }

    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn read(snapshot: &Snapshot, path: &Path) -> Result<Baseline> {
        let name = path.display().to_string();
        let (version, entries) = format::parse(&snapshot.read_text(path)?)
            .map_err(|error| Error::input(format!("{name}:{error}")))?;

        let mut baseline = Baseline {
            name,
            version,
            entries: Vec::new(),
            origins: Vec::new(),
            by_digest: FxHashMap::default(),
            by_digest_and_origin: FxHashMap::default(),
            met_by_cluster: FxHashMap::default(),
        };
        let directory = directory_of(snapshot, path);
        let mut origins: FxHashMap<String, Arc<Path>> = FxHashMap::default();
        for entry in entries {
            let origin = origins.entry(entry.origin.clone()).or_insert_with(|| {
                resolve_origin(snapshot, &directory, &entry.origin, version).into()
            });
            baseline.add(entry, origin.clone());
        }
        Ok(baseline)
    }

    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    fn add(&mut self, entry: Entry, origin: Arc<Path>) {
        // In version 1, the digest of a finding outside any object depends on how its path was
        // spelt. Its rule and its file say the same.
        let digest = if entry.field.is_empty() {
            &entry.rule
        } else {
            &entry.digest
        };

        let position = self.entries.len();
        let with_digest = self.by_digest.entry(digest.clone());
        with_digest.or_default().push(position);
        let with_both = self
            .by_digest_and_origin
            .entry((digest.clone(), origin.clone()));
        with_both.or_default().push(position);

        if let Some(severity) = entry.severity_for_cluster {
            let key = (origin.clone(), entry.rule.clone(), entry.field.clone());
            let highest = self.met_by_cluster.entry(key).or_insert(severity);
            *highest = severity.max(*highest);
        }
        self.entries.push(entry);
        self.origins.push(origin);
    }

    /// The text of a baseline at `path` that records some findings. Notes are left out, because
    /// they say what was not checked.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn text(findings: &[Diagnostic], path: &Path) -> String {
        let snapshot = Snapshot::work_tree();
        let directory = directory_of(&snapshot, path);
        let origins = Origins::new(&snapshot);

        let mut lines = Vec::new();
        for finding in findings {
            for occurrence in recordable(finding) {
                let origin = format::relative_path(&directory, &origins.of(occurrence.location));
                lines.push(format::line(&occurrence, &origin));
            }
        }
        lines.sort_unstable();
        format!("{HEADING}2\n{}", lines.concat())
    }

    /// Prepares to hide findings of the inputs in `index`.
    pub fn filter<'a>(&'a self, index: &'a Index, snapshot: &'a Snapshot) -> BaselineFilter<'a> {
        BaselineFilter {
            baseline: self,
            index,
            snapshot,
            origins: Origins::new(snapshot),
            inputs: OnceCell::new(),
            in_sight: RefCell::default(),
        }
    }
}

/// Applies a baseline to the findings of one run.
pub struct BaselineFilter<'a> {
    baseline: &'a Baseline,
    index: &'a Index,
    snapshot: &'a Snapshot,
    origins: Origins<'a>,
    /// The real paths of the files and builds that were checked.
    inputs: OnceCell<FxHashSet<PathBuf>>,
    in_sight: RefCell<FxHashMap<&'a Path, bool>>,
}

/// The positions of the entries that have hidden something.
pub struct UsedEntries(FxHashSet<usize>);

/// Something that needs an entry of its own before its finding is hidden.
struct Claim {
    /// The position of the finding.
    finding: usize,
    digest: String,
    origin: Arc<Path>,
    /// Whether the finding is on an object, which stays the same when it moves to another file.
    can_move: bool,
}

impl<'a> BaselineFilter<'a> {
    /// Removes each finding that has an entry for all of its occurrences.
    pub fn apply(&self, findings: &mut Vec<Diagnostic>) -> UsedEntries {
        let mut used = FxHashSet::default();
        let mut claims = Vec::new();
        let recorded_as = self.recorded_as(findings);
        for (position, finding) in findings.iter().enumerate() {
            if recorded_as.get(position) == Some(&position) {
                self.add_claims(position, finding, &mut claims);
            }
        }

        // Each list of candidates is walked once, so that many equal findings stay linear.
        let mut in_own_file = FxHashMap::default();
        claims.retain(|claim| {
            let key = (claim.digest.clone(), claim.origin.clone());
            let candidates = in_own_file.entry(key).or_insert_with_key(|key| {
                let found = self.baseline.by_digest_and_origin.get(key);
                found.into_iter().flatten()
            });
            !candidates.any(|entry| used.insert(*entry))
        });

        // An entry follows its finding to another file, but only if the finding has left its own.
        let mut elsewhere = FxHashMap::default();
        claims.retain(|claim| {
            let candidates = elsewhere.entry(claim.digest.clone()).or_insert_with(|| {
                let found = self.baseline.by_digest.get(&claim.digest);
                found.into_iter().flatten()
            });
            let is_free = |entry: &usize| self.is_in_sight(*entry) && used.insert(*entry);
            !(claim.can_move && candidates.any(is_free))
        });

        let new: FxHashSet<usize> = claims.iter().map(|claim| claim.finding).collect();
        let shown = findings
            .drain(..)
            .zip(recorded_as)
            .filter(|(finding, recorded)| {
                new.contains(recorded) || finding.severity() == Severity::Note
            });
        *findings = shown.map(|(finding, _)| finding).collect();
        UsedEntries(used)
    }

    /// For each finding, the position of the finding whose entries decide on it. That is its own,
    /// except that version 1 has entries only for the first of the builds that share a spot.
    fn recorded_as(&self, findings: &[Diagnostic]) -> Vec<usize> {
        if self.baseline.version != Version::V1 {
            return (0..findings.len()).collect();
        }
        let is_same_spot = |left: &Diagnostic, right: &Diagnostic| {
            left.location.compare_position(&right.location).is_eq() && left.rule() == right.rule()
        };
        let first_build = |finding: &Diagnostic| {
            let first = finding.detail.in_builds.first();
            first.and_then(|own| own.location.build.clone())
        };

        let mut positions = Vec::new();
        for group in findings.chunk_by(is_same_spot) {
            let start = positions.len();
            let recorded_build = group.first().and_then(first_build);
            for (offset, finding) in group.iter().enumerate() {
                let has_own_entry = first_build(finding) == recorded_build;
                positions.push(if has_own_entry { start + offset } else { start });
            }
        }
        positions
    }

    fn add_claims(&self, position: usize, finding: &Diagnostic, claims: &mut Vec<Claim>) {
        let claim = |digest: String, location: &Location| Claim {
            finding: position,
            digest,
            origin: self.origins.of(location),
            can_move: location.address.is_some(),
        };

        match self.baseline.version {
            _ if finding.severity() == Severity::Note => {}
            Version::V1 if finding.location.address.is_none() => {
                claims.push(claim(finding.rule().to_owned(), &finding.location));
            }
            Version::V1 => claims.push(claim(finding.fingerprint_v1(), &finding.location)),
            Version::V2 => {
                for occurrence in recordable(finding) {
                    let claim = claim(occurrence.fingerprint.digest(), occurrence.location);
                    if !self.is_recorded_with_cluster(&occurrence, &claim) {
                        claims.push(claim);
                    }
                }
            }
        }
    }

    /// Whether this is what remains of a recorded problem when the class is checked without the
    /// Clusters that run into it, as the editor does while you type.
    fn is_recorded_with_cluster(&self, occurrence: &Occurrence, claim: &Claim) -> bool {
        let fingerprint = &occurrence.fingerprint;
        if fingerprint.cluster.is_some() || self.baseline.by_digest.contains_key(&claim.digest) {
            return false;
        }
        let field = format::field_column(occurrence);
        let key = (claim.origin.clone(), fingerprint.rule.to_owned(), field);
        let recorded = self.baseline.met_by_cluster.get(&key);
        recorded.is_some_and(|severity| *severity >= fingerprint.severity)
    }

    /// Whether this run would show the finding of an entry: its origin was checked, or is gone.
    fn is_in_sight(&self, entry: usize) -> bool {
        let Some(origin) = self.baseline.origins.get(entry) else {
            return false;
        };
        let mut known = self.in_sight.borrow_mut();
        *known.entry(origin).or_insert_with(|| {
            let inputs = self
                .inputs
                .get_or_init(|| checked_origins(self.index, self.snapshot));
            inputs.contains(&**origin) || !self.snapshot.exists(origin)
        })
    }

    /// What the user should know about the baseline: which entries hide nothing, and whether it
    /// has an old format.
    pub fn remarks(&self, used: &UsedEntries) -> Vec<String> {
        let name = &self.baseline.name;
        let mut remarks = Vec::new();
        for (position, entry) in self.baseline.entries.iter().enumerate() {
            if !used.0.contains(&position) && self.is_in_sight(position) {
                remarks.push(format!(
                    "{name}:{}: this entry for `{}` in {} is no longer needed",
                    entry.line, entry.rule, entry.origin
                ));
            }
        }

        if self.baseline.version == Version::V1 {
            remarks.push(format!(
                "{name} has version 1, which can hide a new error behind an old warning; \
                 once this check passes, upgrade it with `--write-baseline {name}`"
            ));
        }
        remarks
    }
}

fn recordable(finding: &Diagnostic) -> impl Iterator<Item = Occurrence<'_>> {
    let occurrences = finding.occurrences().into_iter();
    occurrences.filter(|occurrence| occurrence.fingerprint.severity != Severity::Note)
}

/// The real path of each file and build that findings come from. Many findings share one.
struct Origins<'a> {
    snapshot: &'a Snapshot,
    by_name: RefCell<FxHashMap<Arc<str>, Arc<Path>>>,
}

impl<'a> Origins<'a> {
    fn new(snapshot: &'a Snapshot) -> Origins<'a> {
        Origins {
            snapshot,
            by_name: RefCell::default(),
        }
    }

    /// A finding in a base belongs to the overlay that builds it, so each overlay has its own.
    fn of(&self, location: &Location) -> Arc<Path> {
        let name = location.build.as_ref().unwrap_or(&location.file);
        let mut known = self.by_name.borrow_mut();
        let origin = known
            .entry(name.clone())
            .or_insert_with(|| self.snapshot.real_path_of_new(Path::new(&**name)).into());
        origin.clone()
    }
}

fn checked_origins(index: &Index, snapshot: &Snapshot) -> FxHashSet<PathBuf> {
    let mut origins: FxHashSet<PathBuf> = index.built_from.iter().cloned().collect();
    for file in index.files() {
        if matches!(file.origin, Origin::Built(_)) {
            origins.insert(directory_of(snapshot, file.path()));
        } else {
            origins.insert(snapshot.real_path_of_new(file.path()));
        }
    }
    origins
}

/// Paths start at the baseline's directory. Version 1 has them as the command line spelt them, so
/// there they may start at the current directory.
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
fn resolve_origin(
    snapshot: &Snapshot,
    directory: &Path,
    origin: &str,
    version: Version,
) -> PathBuf {
    let from_baseline = directory.join(origin);
    if version == Version::V1 && !snapshot.exists(&from_baseline) {
        return snapshot.real_path_of_new(Path::new(origin));
    }
    snapshot.real_path_of_new(&from_baseline)
}

fn directory_of(snapshot: &Snapshot, file: &Path) -> PathBuf {
    snapshot.real_path_of_new(file.parent().unwrap_or(file))
}
