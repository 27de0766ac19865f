//! The releases of Cluster API that varscope knows, and the API versions that they serve.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::Deserialize;

use super::names::parse_kubernetes_version;

/// A minor release of Cluster API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "String")]
#[non_exhaustive]
pub enum Release {
    /// Cluster API v1.12.
    V1_12,
    /// Cluster API v1.13.
    V1_13,
    /// Cluster API v1.14.
    V1_14,
    /// Any release after [`Release::NEWEST`]. It is treated like that one, except that an unknown
    /// field is only a warning.
    Newer,
}

impl Release {
    /// Every known release, newest first.
    pub const ALL: [Release; 3] = [Release::V1_14, Release::V1_13, Release::V1_12];
    /// The newest known release.
    pub const NEWEST: Release = Release::ALL[0];
    /// The releases that count if the user names none, newest first. v1.12 is only in maintenance.
    pub(crate) const SUPPORTED: [Release; 2] = [Release::V1_14, Release::V1_13];

    /// The name, such as `v1.13`.
    pub fn name(self) -> &'static str {
        match self {
            Release::V1_12 => "v1.12",
            Release::V1_13 => "v1.13",
            Release::V1_14 => "v1.14",
            Release::Newer => "v1.15 or later",
        }
    }

    /// Whether the controller copies labels and annotations into a template before the patches
    /// run, and keeps what the patches make of them.
    pub(crate) fn keeps_patched_metadata(release: Option<Release>) -> bool {
        release >= Some(Release::V1_14)
    }

    /// The minor versions of Kubernetes that a release supports in workload clusters, from
    /// `docs/book/src/reference/versions.md`. Those of a newer release are an estimate.
    pub(crate) fn kubernetes_minors(release: Option<Release>) -> RangeInclusive<u64> {
        match release {
            Some(Release::V1_12) => 29..=36,
            Some(Release::V1_13) | None => 30..=36,
            Some(Release::V1_14) => 31..=36,
            Some(Release::Newer) => 32..=37,
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Release {
    type Err = String;

    /// Parses `v1.14` or `v1.14.2`. The `v` is optional.
    fn from_str(name: &str) -> Result<Release, String> {
        let version = parse_kubernetes_version(name)
            .or_else(|| parse_kubernetes_version(&format!("{name}.0")));
        match version {
            Some([1, 12, _]) => Ok(Release::V1_12),
            Some([1, 13, _]) => Ok(Release::V1_13),
            Some([1, 14, _]) => Ok(Release::V1_14),
            Some([1, minor, _]) if minor > 14 => Ok(Release::Newer),
            _ => Err(format!(
                "`{name}` is not a supported Cluster API release: use v1.12 or later, such as \
                 v1.14 or v1.14.2"
            )),
        }
    }
}

impl TryFrom<String> for Release {
    type Error = String;

    fn try_from(name: String) -> Result<Release, String> {
        name.parse()
    }
}

/// An API version of Cluster API's own kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Version {
    V1beta1,
    V1beta2,
}

impl Version {
    /// Parses a name such as `v1beta2`.
    pub fn from_name(name: &str) -> Option<Version> {
        match name {
            "v1beta1" => Some(Version::V1beta1),
            "v1beta2" => Some(Version::V1beta2),
            _ => None,
        }
    }

    /// Returns the version in an `apiVersion` of any group.
    pub fn from_api_version(api_version: &str) -> Option<Version> {
        let (_group, version) = api_version.split_once('/')?;
        Version::from_name(version)
    }

    pub fn name(self) -> &'static str {
        match self {
            Version::V1beta1 => "v1beta1",
            Version::V1beta2 => "v1beta2",
        }
    }

    /// Returns the version that this one converts to.
    pub fn other(self) -> Version {
        match self {
            Version::V1beta1 => Version::V1beta2,
            Version::V1beta2 => Version::V1beta1,
        }
    }
}
