//! The releases of Cluster API that varscope knows, and the API versions that they serve.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

/// A minor release of Cluster API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "String")]
#[non_exhaustive]
pub enum Release {
    /// Cluster API v1.13.
    V1_13,
    /// Cluster API v1.14.
    V1_14,
}

impl Release {
    /// Every known release, newest first.
    pub const ALL: [Release; 2] = [Release::V1_14, Release::V1_13];
    /// The newest known release.
    pub const NEWEST: Release = Release::ALL[0];

    /// The name, such as `v1.13`.
    pub fn name(self) -> &'static str {
        match self {
            Release::V1_13 => "v1.13",
            Release::V1_14 => "v1.14",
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

    fn from_str(name: &str) -> Result<Release, String> {
        for release in Release::ALL {
            if release.name() == name {
                return Ok(release);
            }
        }
        Err(format!(
            "`{name}` is not a supported Cluster API release: use v1.13 or v1.14"
        ))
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
