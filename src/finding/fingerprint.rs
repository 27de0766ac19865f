//! Decides whether two findings are the same. Baselines, `diff`, fixes and SARIF all ask here.
//!
//! The answer does not depend on line numbers, on the wording of a message, or on how a path was
//! spelt.

use std::hash::Hash;
use std::path::Path;

use data_encoding::HEXLOWER;
use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::{Diagnostic, Severity};
use crate::text::{Address, Location, ObjectId};

/// How many hexadecimal digits a stored fingerprint has.
pub const DIGEST_LENGTH: usize = 24;

/// The identity of one occurrence of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint<'a> {
    pub rule: &'a str,
    pub severity: Severity,
    group: &'a str,
    kind: &'a str,
    namespace: &'a str,
    name: &'a str,
    /// A finding outside any object, such as a syntax error, has the name of its file here.
    pub field: &'a str,
    /// The variable or other name in that field which the finding is about, or empty.
    reference: &'a str,
    /// The Cluster that runs into the problem, for a finding on a class.
    pub cluster: Option<&'a ObjectId>,
}

/// One finding can stand for a problem in several builds, and for several Clusters that run into
/// it. Each of those is an occurrence, which can come and go by itself.
#[derive(Clone, Copy)]
pub struct Occurrence<'a> {
    pub fingerprint: Fingerprint<'a>,
    pub location: &'a Location,
}

/// What may have changed between two sets of findings without making a finding new.
#[derive(Clone, Copy, Default)]
pub struct Tolerance {
    /// The objects are known to correspond, whatever their names are.
    pub renamed_objects: bool,
    /// The objects were converted to another API version, in which fields have other paths.
    pub moved_fields: bool,
}

impl<'a> Fingerprint<'a> {
    fn of(finding: &'a Diagnostic) -> Fingerprint<'a> {
        let mut fingerprint = Fingerprint {
            rule: finding.rule(),
            severity: finding.severity(),
            group: "",
            kind: "",
            namespace: "",
            name: "",
            field: "",
            reference: "",
            cluster: None,
        };
        let Some(address) = finding.location.address.as_deref() else {
            let name = Path::new(finding.file()).file_name();
            fingerprint.field = name.and_then(|name| name.to_str()).unwrap_or_default();
            return fingerprint;
        };

        fingerprint.group = &address.object.group;
        fingerprint.kind = &address.object.kind;
        fingerprint.namespace = &address.object.namespace;
        fingerprint.name = &address.object.name;
        fingerprint.field = &missing_item(finding, address).unwrap_or(address).field;
        if address.is_reference {
            fingerprint.reference = finding.location.underlined_text().trim_matches(['"', '\'']);
        }
        fingerprint
    }

    /// The form that is stored in baselines.
    pub fn digest(&self) -> String {
        let no_cluster = ObjectId::default();
        let cluster = self.cluster.unwrap_or(&no_cluster);
        digest(&[
            self.rule,
            self.severity.as_str(),
            self.group,
            self.kind,
            self.namespace,
            self.name,
            self.field,
            self.reference,
            &cluster.namespace,
            &cluster.name,
        ])
    }

    fn without(mut self, tolerance: Tolerance) -> Fingerprint<'a> {
        if tolerance.renamed_objects {
            self.namespace = "";
            self.name = "";
        }
        if tolerance.moved_fields {
            self.field = "";
            self.reference = "";
        }
        self
    }
}

/// The declaration of what an object lacks, such as a required variable.
///
/// Something that is missing has no list item of its own. The finding stands on the list, and its
/// first label points to the name in the object that declares the item.
fn missing_item<'a>(finding: &'a Diagnostic, address: &Address) -> Option<&'a Address> {
    let declaration = finding.labels().first()?.location.address.as_deref()?;
    let is_missing = declaration.is_item_name
        && declaration.object != address.object
        && address.enclosing_items().next().is_none();
    is_missing.then_some(declaration)
}

fn digest(parts: &[&str]) -> String {
    HEXLOWER.encode(&Sha256::digest(parts.join("\0"))[..DIGEST_LENGTH / 2])
}

impl Diagnostic {
    /// Identifies the finding by its rule, severity, object, field and variable, and by the
    /// Clusters that it affects. It stays the same when lines move or the wording changes.
    pub fn fingerprint(&self) -> String {
        let occurrences = self.occurrences().into_iter();
        let mut digests: Vec<String> = occurrences.map(|one| one.fingerprint.digest()).collect();
        digests.sort_unstable();
        match &digests[..] {
            [only] => only.clone(),
            _ => digest(&[&digests.concat()]),
        }
    }

    /// The fingerprint that baselines of version 1 store, and SARIF as `varscope/v1`. It covers
    /// only the rule, the object and the field.
    pub(crate) fn fingerprint_v1(&self) -> String {
        let Some(Address { object, field, .. }) = self.location.address.as_deref() else {
            let file = self.file().replace('\\', "/");
            return digest(&[self.rule(), "", "", "", "", file.trim_start_matches("./")]);
        };
        digest(&[
            self.rule(),
            &object.group,
            &object.kind,
            &object.namespace,
            &object.name,
            field,
        ])
    }

    /// One occurrence for each build and each affected Cluster. There is always at least one.
    pub(crate) fn occurrences(&self) -> Vec<Occurrence<'_>> {
        let in_builds = match &self.detail.in_builds[..] {
            [] => std::slice::from_ref(self),
            in_builds => in_builds,
        };

        let mut occurrences = Vec::new();
        for finding in in_builds {
            let mut occurrence = Occurrence {
                fingerprint: Fingerprint::of(finding),
                location: &finding.location,
            };
            if finding.detail.clusters.is_empty() {
                occurrences.push(occurrence);
            }
            for cluster in &finding.detail.clusters {
                occurrence.fingerprint.cluster = Some(cluster);
                occurrences.push(occurrence);
            }
        }
        occurrences
    }
}

/// The findings of `new` that have an occurrence which `old` lacks, in their order.
///
/// Each old occurrence accounts for one new one, so a second copy of an old problem is new.
pub fn new_findings<'a>(
    old: &[Diagnostic],
    new: &'a [Diagnostic],
    tolerance: Tolerance,
) -> Vec<&'a Diagnostic> {
    if old.is_empty() || new.is_empty() {
        return new.iter().collect();
    }

    let mut unmatched = Unmatched {
        old: numbered_occurrences(old),
        new: numbered_occurrences(new),
    };
    if unmatched.are_equal_in_order() {
        return Vec::new();
    }
    // Objects with the same name can be in several files, so the file has the first say.
    unmatched.pair_by(|one| (one.fingerprint, &one.location.file, &one.location.build));
    unmatched.pair_by(|one| one.fingerprint);
    unmatched.pair_by(|one| one.fingerprint.without(tolerance));

    let mut positions: Vec<usize> = unmatched.new.iter().map(|(number, _)| *number).collect();
    positions.dedup();
    positions.iter().filter_map(|at| new.get(*at)).collect()
}

/// Each occurrence, with the position of its finding.
fn numbered_occurrences(findings: &[Diagnostic]) -> Vec<(usize, Occurrence<'_>)> {
    let mut all = Vec::new();
    for (position, finding) in findings.iter().enumerate() {
        all.extend(finding.occurrences().into_iter().map(|one| (position, one)));
    }
    all
}

/// The occurrences that have no counterpart on the other side yet.
struct Unmatched<'a> {
    old: Vec<(usize, Occurrence<'a>)>,
    new: Vec<(usize, Occurrence<'a>)>,
}

impl<'a> Unmatched<'a> {
    /// Whether both sides have the same fingerprints in the same order, as they usually do.
    fn are_equal_in_order(&self) -> bool {
        let old = self.old.iter().map(|(_, one)| one.fingerprint);
        let new = self.new.iter().map(|(_, one)| one.fingerprint);
        old.eq(new)
    }

    /// Removes pairs of one old and one new occurrence that have the same key.
    fn pair_by<K: Eq + Hash>(&mut self, key: impl Fn(&Occurrence<'a>) -> K) {
        if self.new.is_empty() {
            return;
        }

        let mut available: FxHashMap<K, Vec<(usize, Occurrence<'a>)>> = FxHashMap::default();
        for old in self.old.drain(..) {
            available.entry(key(&old.1)).or_default().push(old);
        }
        self.new
            .retain(|(_, new)| available.get_mut(&key(new)).and_then(Vec::pop).is_none());
        self.old = available.into_values().flatten().collect();
    }
}
