//! The table of where each v1beta1 field went in v1beta2.
//!
//! Conversion, messages and `migrate` all read this one table, through `conversion`. Rows apply in
//! order, so the old path of a row includes the moves of the rows before it.

/// How the value of a field changes from v1beta1 to v1beta2.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ValueChange {
    /// The value stays the same.
    None,
    /// A duration becomes a number of seconds.
    Seconds,
    /// A map of flags becomes a list of names and values.
    Flags,
    /// A reference keeps only `apiVersion`, `kind` and `name`.
    TemplateRef,
    /// A reference keeps only `kind`, `name` and the API group.
    ObjectRef,
    /// The field does not exist in v1beta2.
    Dropped,
}

/// One field that moves. Its paths are keys joined by dots.
pub struct MoveRow {
    pub old: &'static str,
    pub new: &'static str,
    pub change: ValueChange,
}

/// The fields that move inside the objects at one path.
pub struct SectionRow {
    /// Keys joined by dots. `*` stands for each item of a list.
    pub within: &'static str,
    /// Several lists, so that sections can share one.
    pub moves: &'static [&'static [MoveRow]],
}

const fn section(within: &'static str, moves: &'static [&'static [MoveRow]]) -> SectionRow {
    SectionRow { within, moves }
}

const fn row(old: &'static str, new: &'static str, change: ValueChange) -> MoveRow {
    MoveRow { old, new, change }
}

const fn moved(old: &'static str, new: &'static str) -> MoveRow {
    row(old, new, ValueChange::None)
}

const fn seconds(old: &'static str, new: &'static str) -> MoveRow {
    row(old, new, ValueChange::Seconds)
}

const fn flags(path: &'static str) -> MoveRow {
    row(path, path, ValueChange::Flags)
}

const fn template_ref(old: &'static str, new: &'static str) -> MoveRow {
    row(old, new, ValueChange::TemplateRef)
}

const fn object_ref(old: &'static str, new: &'static str) -> MoveRow {
    row(old, new, ValueChange::ObjectRef)
}

const fn dropped(old: &'static str) -> MoveRow {
    row(old, "", ValueChange::Dropped)
}

const DELETION_TIMEOUTS: &[MoveRow] = &[
    seconds("nodeDrainTimeout", "deletion.nodeDrainTimeoutSeconds"),
    seconds(
        "nodeVolumeDetachTimeout",
        "deletion.nodeVolumeDetachTimeoutSeconds",
    ),
    seconds("nodeDeletionTimeout", "deletion.nodeDeletionTimeoutSeconds"),
];

/// The settings of a control plane or a MachineDeployment, in a class or in a Cluster.
const HEALTH_AND_ROLLOUT: &[MoveRow] = &[
    moved("machineHealthCheck", "healthCheck"),
    moved("healthCheck.enable", "healthCheck.enabled"),
    moved(
        "healthCheck.unhealthyConditions",
        "healthCheck.checks.unhealthyNodeConditions",
    ),
    moved(
        "healthCheck.unhealthyMachineConditions",
        "healthCheck.checks.unhealthyMachineConditions",
    ),
    seconds(
        "healthCheck.nodeStartupTimeout",
        "healthCheck.checks.nodeStartupTimeoutSeconds",
    ),
    moved(
        "healthCheck.maxUnhealthy",
        "healthCheck.remediation.triggerIf.unhealthyLessThanOrEqualTo",
    ),
    moved(
        "healthCheck.unhealthyRange",
        "healthCheck.remediation.triggerIf.unhealthyInRange",
    ),
    template_ref(
        "healthCheck.remediationTemplate",
        "healthCheck.remediation.templateRef",
    ),
    moved(
        "strategy.remediation.maxInFlight",
        "healthCheck.remediation.maxInFlight",
    ),
    moved("strategy.rollingUpdate.deletePolicy", "deletion.order"),
    moved("strategy", "rollout.strategy"),
];

const UNHEALTHY_CONDITION: &[MoveRow] = &[seconds("timeout", "timeoutSeconds")];

/// The templates of a class's control plane or of one of its worker classes.
const TEMPLATES: &[MoveRow] = &[
    moved("namingStrategy", "naming"),
    template_ref("ref", "templateRef"),
    template_ref(
        "machineInfrastructure.ref",
        "machineInfrastructure.templateRef",
    ),
    moved("template.metadata", "metadata"),
    moved("template.bootstrap", "bootstrap"),
    moved("template.infrastructure", "infrastructure"),
    template_ref("bootstrap.ref", "bootstrap.templateRef"),
    template_ref("infrastructure.ref", "infrastructure.templateRef"),
];

const CLASS_INFRASTRUCTURE: &[MoveRow] = &[
    template_ref("infrastructure.ref", "infrastructure.templateRef"),
    moved("infrastructureNamingStrategy", "infrastructure.naming"),
];

const VARIABLE_DEFINITION: &[MoveRow] = &[moved("metadata", "deprecatedV1Beta1Metadata")];

const EXTERNAL_PATCH: &[MoveRow] = &[
    moved("generateExtension", "generatePatchesExtension"),
    moved("validateExtension", "validateTopologyExtension"),
];

const CLUSTER_CLASS: &[SectionRow] = &[
    section("", &[CLASS_INFRASTRUCTURE]),
    section(
        "controlPlane",
        &[TEMPLATES, HEALTH_AND_ROLLOUT, DELETION_TIMEOUTS],
    ),
    section(
        "controlPlane.healthCheck.checks.unhealthyNodeConditions.*",
        &[UNHEALTHY_CONDITION],
    ),
    section(
        "controlPlane.healthCheck.checks.unhealthyMachineConditions.*",
        &[UNHEALTHY_CONDITION],
    ),
    section(
        "workers.machineDeployments.*",
        &[TEMPLATES, HEALTH_AND_ROLLOUT, DELETION_TIMEOUTS],
    ),
    section(
        "workers.machineDeployments.*.healthCheck.checks.unhealthyNodeConditions.*",
        &[UNHEALTHY_CONDITION],
    ),
    section(
        "workers.machineDeployments.*.healthCheck.checks.unhealthyMachineConditions.*",
        &[UNHEALTHY_CONDITION],
    ),
    section("workers.machinePools.*", &[TEMPLATES, DELETION_TIMEOUTS]),
    section("variables.*", &[VARIABLE_DEFINITION]),
    section("patches.*.external", &[EXTERNAL_PATCH]),
];

const CLUSTER_REFERENCES: &[MoveRow] = &[
    object_ref("controlPlaneRef", "controlPlaneRef"),
    object_ref("infrastructureRef", "infrastructureRef"),
];

const TOPOLOGY: &[MoveRow] = &[
    moved("class", "classRef.name"),
    moved("classNamespace", "classRef.namespace"),
    dropped("rolloutAfter"),
];

const VARIABLE_VALUE: &[MoveRow] = &[dropped("definitionFrom")];

const CLUSTER: &[SectionRow] = &[
    section("", &[CLUSTER_REFERENCES]),
    section("topology", &[TOPOLOGY]),
    section("topology.variables.*", &[VARIABLE_VALUE]),
    section(
        "topology.controlPlane",
        &[HEALTH_AND_ROLLOUT, DELETION_TIMEOUTS],
    ),
    section(
        "topology.controlPlane.variables.overrides.*",
        &[VARIABLE_VALUE],
    ),
    section(
        "topology.controlPlane.healthCheck.checks.unhealthyNodeConditions.*",
        &[UNHEALTHY_CONDITION],
    ),
    section(
        "topology.controlPlane.healthCheck.checks.unhealthyMachineConditions.*",
        &[UNHEALTHY_CONDITION],
    ),
    section(
        "topology.workers.machineDeployments.*",
        &[HEALTH_AND_ROLLOUT, DELETION_TIMEOUTS],
    ),
    section(
        "topology.workers.machineDeployments.*.variables.overrides.*",
        &[VARIABLE_VALUE],
    ),
    section(
        "topology.workers.machineDeployments.*.healthCheck.checks.unhealthyNodeConditions.*",
        &[UNHEALTHY_CONDITION],
    ),
    section(
        "topology.workers.machineDeployments.*.healthCheck.checks.unhealthyMachineConditions.*",
        &[UNHEALTHY_CONDITION],
    ),
    section("topology.workers.machinePools.*", &[DELETION_TIMEOUTS]),
    section(
        "topology.workers.machinePools.*.variables.overrides.*",
        &[VARIABLE_VALUE],
    ),
];

const KUBEADM_ROOT: &[MoveRow] = &[
    dropped("useExperimentalRetryJoin"),
    // v1beta2 has this timeout under `joinConfiguration` too. `kubeadm::stored` copies it there.
    seconds(
        "clusterConfiguration.apiServer.timeoutForControlPlane",
        "initConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds",
    ),
];

const TYPE_META: &[MoveRow] = &[dropped("apiVersion"), dropped("kind")];

const CLUSTER_CONFIGURATION: &[MoveRow] = &[
    dropped("clusterName"),
    dropped("kubernetesVersion"),
    dropped("networking"),
    flags("apiServer.extraArgs"),
    flags("controllerManager.extraArgs"),
    flags("scheduler.extraArgs"),
    flags("etcd.local.extraArgs"),
];

const NODE_REGISTRATION: &[MoveRow] = &[flags("nodeRegistration.kubeletExtraArgs")];

const BOOTSTRAP_TOKEN: &[MoveRow] = &[seconds("ttl", "ttlSeconds")];

const DISCOVERY: &[MoveRow] = &[seconds("discovery.timeout", "timeouts.tlsBootstrapSeconds")];

const KUBEADM_CONFIG: &[SectionRow] = &[
    section("", &[KUBEADM_ROOT]),
    section("clusterConfiguration", &[TYPE_META, CLUSTER_CONFIGURATION]),
    section("initConfiguration", &[TYPE_META, NODE_REGISTRATION]),
    section("initConfiguration.bootstrapTokens.*", &[BOOTSTRAP_TOKEN]),
    section(
        "joinConfiguration",
        &[TYPE_META, NODE_REGISTRATION, DISCOVERY],
    ),
];

const CONTROL_PLANE_ROOT: &[MoveRow] = &[
    moved("machineNamingStrategy", "machineNaming"),
    moved("remediationStrategy", "remediation"),
    seconds(
        "remediation.minHealthyPeriod",
        "remediation.minHealthyPeriodSeconds",
    ),
    seconds("remediation.retryPeriod", "remediation.retryPeriodSeconds"),
    moved("rolloutAfter", "rollout.after"),
    moved("rolloutBefore", "rollout.before"),
    moved("rolloutStrategy", "rollout.strategy"),
];

const MACHINE_TEMPLATE: &[MoveRow] = &[
    object_ref("infrastructureRef", "spec.infrastructureRef"),
    moved("readinessGates", "spec.readinessGates"),
    moved("taints", "spec.taints"),
    seconds("nodeDrainTimeout", "spec.deletion.nodeDrainTimeoutSeconds"),
    seconds(
        "nodeVolumeDetachTimeout",
        "spec.deletion.nodeVolumeDetachTimeoutSeconds",
    ),
    seconds(
        "nodeDeletionTimeout",
        "spec.deletion.nodeDeletionTimeoutSeconds",
    ),
];

const CONTROL_PLANE: &[SectionRow] = &[
    section("", &[CONTROL_PLANE_ROOT]),
    section("machineTemplate", &[MACHINE_TEMPLATE]),
];

/// Returns the lists of sections of a kind, each with the path that its sections are relative to.
pub fn of_kind(kind: &str) -> &'static [(&'static str, &'static [SectionRow])] {
    match kind {
        "ClusterClass" => &[("spec", CLUSTER_CLASS)],
        "Cluster" => &[("spec", CLUSTER)],
        "KubeadmConfig" => &[("spec", KUBEADM_CONFIG)],
        "KubeadmConfigTemplate" => &[("spec.template.spec", KUBEADM_CONFIG)],
        "KubeadmControlPlane" => &[
            ("spec", CONTROL_PLANE),
            ("spec.kubeadmConfigSpec", KUBEADM_CONFIG),
        ],
        "KubeadmControlPlaneTemplate" => &[
            ("spec.template.spec", CONTROL_PLANE),
            ("spec.template.spec.kubeadmConfigSpec", KUBEADM_CONFIG),
        ],
        _ => &[],
    }
}
