//! Where each field of v1beta1 went in v1beta2. Conversion, messages and `migrate` all read this one table.

/// What happens to a value on its way.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Change {
    None,
    /// A duration becomes a number of seconds.
    Seconds,
    /// A map of flags becomes a list of names and values.
    Flags,
    /// Only `apiVersion`, `kind` and `name` are left.
    TemplateRef,
    /// Only `kind`, `name` and the group are left.
    ObjectRef,
    Dropped,
}

/// The old keys, the new keys and the change. Keys have dots between them.
pub type Move = (&'static str, &'static str, Change);

/// Moves within the objects at a path, in which `*` is each item of a list. They happen in order.
pub type Section = (&'static str, &'static [&'static [Move]]);

use Change::{Dropped, Flags, None as Same, ObjectRef, Seconds, TemplateRef};

const TIMEOUTS: &[Move] = &[
    (
        "nodeDrainTimeout",
        "deletion.nodeDrainTimeoutSeconds",
        Seconds,
    ),
    (
        "nodeVolumeDetachTimeout",
        "deletion.nodeVolumeDetachTimeoutSeconds",
        Seconds,
    ),
    (
        "nodeDeletionTimeout",
        "deletion.nodeDeletionTimeoutSeconds",
        Seconds,
    ),
];

const GROUP: &[Move] = &[
    ("machineHealthCheck", "healthCheck", Same),
    ("healthCheck.enable", "healthCheck.enabled", Same),
    (
        "healthCheck.unhealthyConditions",
        "healthCheck.checks.unhealthyNodeConditions",
        Same,
    ),
    (
        "healthCheck.unhealthyMachineConditions",
        "healthCheck.checks.unhealthyMachineConditions",
        Same,
    ),
    (
        "healthCheck.nodeStartupTimeout",
        "healthCheck.checks.nodeStartupTimeoutSeconds",
        Seconds,
    ),
    (
        "healthCheck.maxUnhealthy",
        "healthCheck.remediation.triggerIf.unhealthyLessThanOrEqualTo",
        Same,
    ),
    (
        "healthCheck.unhealthyRange",
        "healthCheck.remediation.triggerIf.unhealthyInRange",
        Same,
    ),
    (
        "healthCheck.remediationTemplate",
        "healthCheck.remediation.templateRef",
        TemplateRef,
    ),
    (
        "strategy.remediation.maxInFlight",
        "healthCheck.remediation.maxInFlight",
        Same,
    ),
    (
        "strategy.rollingUpdate.deletePolicy",
        "deletion.order",
        Same,
    ),
    ("strategy", "rollout.strategy", Same),
];

const CONDITION: &[&[Move]] = &[&[("timeout", "timeoutSeconds", Seconds)]];

const TEMPLATES: &[Move] = &[
    ("namingStrategy", "naming", Same),
    ("ref", "templateRef", TemplateRef),
    (
        "machineInfrastructure.ref",
        "machineInfrastructure.templateRef",
        TemplateRef,
    ),
    ("template.metadata", "metadata", Same),
    ("template.bootstrap", "bootstrap", Same),
    ("template.infrastructure", "infrastructure", Same),
    ("bootstrap.ref", "bootstrap.templateRef", TemplateRef),
    (
        "infrastructure.ref",
        "infrastructure.templateRef",
        TemplateRef,
    ),
];

const CLASS: &[Section] = &[
    (
        "",
        &[&[
            (
                "infrastructure.ref",
                "infrastructure.templateRef",
                TemplateRef,
            ),
            (
                "infrastructureNamingStrategy",
                "infrastructure.naming",
                Same,
            ),
        ]],
    ),
    ("controlPlane", &[TEMPLATES, GROUP, TIMEOUTS]),
    (
        "controlPlane.healthCheck.checks.unhealthyNodeConditions.*",
        CONDITION,
    ),
    (
        "controlPlane.healthCheck.checks.unhealthyMachineConditions.*",
        CONDITION,
    ),
    (
        "workers.machineDeployments.*",
        &[TEMPLATES, GROUP, TIMEOUTS],
    ),
    (
        "workers.machineDeployments.*.healthCheck.checks.unhealthyNodeConditions.*",
        CONDITION,
    ),
    (
        "workers.machineDeployments.*.healthCheck.checks.unhealthyMachineConditions.*",
        CONDITION,
    ),
    ("workers.machinePools.*", &[TEMPLATES, TIMEOUTS]),
    (
        "variables.*",
        &[&[("metadata", "deprecatedV1Beta1Metadata", Same)]],
    ),
    (
        "patches.*.external",
        &[&[
            ("generateExtension", "generatePatchesExtension", Same),
            ("validateExtension", "validateTopologyExtension", Same),
        ]],
    ),
];

const VALUE: &[&[Move]] = &[&[("definitionFrom", "", Dropped)]];

const CLUSTER: &[Section] = &[
    (
        "",
        &[&[
            ("controlPlaneRef", "controlPlaneRef", ObjectRef),
            ("infrastructureRef", "infrastructureRef", ObjectRef),
        ]],
    ),
    (
        "topology",
        &[&[
            ("class", "classRef.name", Same),
            ("classNamespace", "classRef.namespace", Same),
            ("rolloutAfter", "", Dropped),
        ]],
    ),
    ("topology.variables.*", VALUE),
    ("topology.controlPlane", &[GROUP, TIMEOUTS]),
    ("topology.controlPlane.variables.overrides.*", VALUE),
    (
        "topology.controlPlane.healthCheck.checks.unhealthyNodeConditions.*",
        CONDITION,
    ),
    (
        "topology.controlPlane.healthCheck.checks.unhealthyMachineConditions.*",
        CONDITION,
    ),
    ("topology.workers.machineDeployments.*", &[GROUP, TIMEOUTS]),
    (
        "topology.workers.machineDeployments.*.variables.overrides.*",
        VALUE,
    ),
    (
        "topology.workers.machineDeployments.*.healthCheck.checks.unhealthyNodeConditions.*",
        CONDITION,
    ),
    (
        "topology.workers.machineDeployments.*.healthCheck.checks.unhealthyMachineConditions.*",
        CONDITION,
    ),
    ("topology.workers.machinePools.*", &[TIMEOUTS]),
    (
        "topology.workers.machinePools.*.variables.overrides.*",
        VALUE,
    ),
];

const HEADER: &[Move] = &[("apiVersion", "", Dropped), ("kind", "", Dropped)];
const NODE: &[Move] = &[(
    "nodeRegistration.kubeletExtraArgs",
    "nodeRegistration.kubeletExtraArgs",
    Flags,
)];

/// v1beta2 has this timeout twice, here and under `joinConfiguration`.
pub const API_TIMEOUT: Move = (
    "clusterConfiguration.apiServer.timeoutForControlPlane",
    "initConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds",
    Seconds,
);

const CONFIG: &[Section] = &[
    (
        "",
        &[&[("useExperimentalRetryJoin", "", Dropped), API_TIMEOUT]],
    ),
    (
        "clusterConfiguration",
        &[
            HEADER,
            &[
                ("clusterName", "", Dropped),
                ("kubernetesVersion", "", Dropped),
                ("networking", "", Dropped),
                ("apiServer.extraArgs", "apiServer.extraArgs", Flags),
                (
                    "controllerManager.extraArgs",
                    "controllerManager.extraArgs",
                    Flags,
                ),
                ("scheduler.extraArgs", "scheduler.extraArgs", Flags),
                ("etcd.local.extraArgs", "etcd.local.extraArgs", Flags),
            ],
        ],
    ),
    ("initConfiguration", &[HEADER, NODE]),
    (
        "initConfiguration.bootstrapTokens.*",
        &[&[("ttl", "ttlSeconds", Seconds)]],
    ),
    (
        "joinConfiguration",
        &[
            HEADER,
            NODE,
            &[("discovery.timeout", "timeouts.tlsBootstrapSeconds", Seconds)],
        ],
    ),
];

const CONTROL_PLANE: &[Section] = &[
    (
        "",
        &[&[
            ("machineNamingStrategy", "machineNaming", Same),
            ("remediationStrategy", "remediation", Same),
            (
                "remediation.minHealthyPeriod",
                "remediation.minHealthyPeriodSeconds",
                Seconds,
            ),
            (
                "remediation.retryPeriod",
                "remediation.retryPeriodSeconds",
                Seconds,
            ),
            ("rolloutAfter", "rollout.after", Same),
            ("rolloutBefore", "rollout.before", Same),
            ("rolloutStrategy", "rollout.strategy", Same),
        ]],
    ),
    (
        "machineTemplate",
        &[&[
            ("infrastructureRef", "spec.infrastructureRef", ObjectRef),
            ("readinessGates", "spec.readinessGates", Same),
            ("taints", "spec.taints", Same),
            (
                "nodeDrainTimeout",
                "spec.deletion.nodeDrainTimeoutSeconds",
                Seconds,
            ),
            (
                "nodeVolumeDetachTimeout",
                "spec.deletion.nodeVolumeDetachTimeoutSeconds",
                Seconds,
            ),
            (
                "nodeDeletionTimeout",
                "spec.deletion.nodeDeletionTimeoutSeconds",
                Seconds,
            ),
        ]],
    ),
];

/// The sections of a kind, each list with the path that its own paths start from.
pub fn of(kind: &str) -> &'static [(&'static str, &'static [Section])] {
    match kind {
        "ClusterClass" => &[("spec", CLASS)],
        "Cluster" => &[("spec", CLUSTER)],
        "KubeadmConfig" => &[("spec", CONFIG)],
        "KubeadmConfigTemplate" => &[("spec.template.spec", CONFIG)],
        "KubeadmControlPlane" => &[("spec", CONTROL_PLANE), ("spec.kubeadmConfigSpec", CONFIG)],
        "KubeadmControlPlaneTemplate" => &[
            ("spec.template.spec", CONTROL_PLANE),
            ("spec.template.spec.kubeadmConfigSpec", CONFIG),
        ],
        _ => &[],
    }
}
