//! Built-in schemas for the kinds of Kubernetes and of the common Cluster API providers.
//!
//! `scripts/providers/tables.py` writes each table here, in the notation of `schema::notation`. A
//! table starts with comments that name its provider and list its kinds. Only those comments are
//! read until a schema is needed.

#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::{Arc, LazyLock, OnceLock};

use super::model::Schema;
use super::notation::Tables;

const TABLES: [&str; 20] = [
    include_str!("aws.table"),
    include_str!("azure.table"),
    include_str!("docker.table"),
    include_str!("gcp.table"),
    include_str!("harvester.table"),
    include_str!("hetzner.table"),
    include_str!("ibmcloud.table"),
    include_str!("ionoscloud.table"),
    include_str!("k0smotron.table"),
    include_str!("k3s.table"),
    include_str!("kamaji.table"),
    include_str!("kubernetes.table"),
    include_str!("kubevirt.table"),
    include_str!("metal3.table"),
    include_str!("nutanix.table"),
    include_str!("oci.table"),
    include_str!("openstack.table"),
    include_str!("proxmox.table"),
    include_str!("rke2.table"),
    include_str!("vsphere.table"),
];

/// The provider that the table of Kubernetes' own kinds names.
const KUBERNETES: &str = "Kubernetes";

/// The kinds of all tables, sorted by name.
static KINDS: LazyLock<Vec<BuiltinKind>> = LazyLock::new(|| {
    let mut kinds = Vec::new();
    for table in TABLES {
        read_header(table, &mut kinds);
    }
    kinds.sort_by_key(|kind| kind.name);
    kinds
});

/// One API version of a kind that has a built-in schema.
pub struct BuiltinKind {
    pub api_version: &'static str,
    name: &'static str,
    source: Source,
    table: &'static str,
    schema: OnceLock<Arc<Schema>>,
}

/// Where a built-in schema comes from. It displays as "the AWS provider v2.11.1".
#[derive(Clone, Copy, Debug)]
pub struct Source {
    provider: &'static str,
    /// The newest release that serves the kind in this API version.
    release: &'static str,
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Source { provider, release } = *self;
        if provider == KUBERNETES {
            write!(formatter, "{provider} {release}")
        } else {
            write!(formatter, "the {provider} provider {release}")
        }
    }
}

impl BuiltinKind {
    /// The schema of a whole object of this kind. It is built on first use.
    pub fn schema(&self) -> Arc<Schema> {
        let schema = self.schema.get_or_init(|| {
            // Each definition of a kind has its API version as its mark.
            let mark_applies = |mark: &str| Some(mark == self.api_version);
            Arc::new(Tables::new(&[self.table]).schema_with(self.name, &mark_applies))
        });
        schema.clone()
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Whether this is one of Kubernetes' own kinds, as opposed to a provider's.
    pub fn is_kubernetes(&self) -> bool {
        self.source.provider == KUBERNETES
    }
}

/// Finds a kind by its exact `apiVersion` and name.
pub fn find(api_version: &str, kind: &str) -> Option<&'static BuiltinKind> {
    named(kind)
        .iter()
        .find(|builtin| builtin.api_version == api_version)
}

/// Returns the kinds that have this name, in any API group and version.
pub fn named(kind: &str) -> &'static [BuiltinKind] {
    let start = KINDS.partition_point(|builtin| builtin.name < kind);
    let end = KINDS.partition_point(|builtin| builtin.name <= kind);
    &KINDS[start..end]
}

/// Reads the lines `# provider: NAME` and `# kinds: RELEASE API_VERSION KIND...` of a table.
fn read_header(table: &'static str, kinds: &mut Vec<BuiltinKind>) {
    let mut provider = "";
    for comment in table.lines().map_while(|line| line.strip_prefix("# ")) {
        if let Some(name) = comment.strip_prefix("provider: ") {
            provider = name;
        }

        let mut words = comment.split(' ');
        if words.next() == Some("kinds:")
            && let Some(release) = words.next()
            && let Some(api_version) = words.next()
        {
            kinds.extend(words.map(|name| BuiltinKind {
                api_version,
                name,
                source: Source { provider, release },
                table,
                schema: OnceLock::new(),
            }));
        }
    }
}
