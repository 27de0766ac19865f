//! The checks of the MachineDeployment and MachinePool webhooks that the Cluster webhook does not
//! repeat (`internal/webhooks/{machinedeployment,machinepool}.go`).
//!
//! The controller generates these objects after the Cluster is admitted. Each setting comes from
//! the group in the Cluster if that has it, and otherwise from its worker class.

use super::group::{AUTOSCALER_MAX_SIZE, AUTOSCALER_MIN_SIZE, GroupKind};
use crate::capi::api::{Field, FieldError};
use crate::text::wording;

const CONTROL_PLANE_TAINT: &str = "node-role.kubernetes.io/control-plane";

const SKIP_PREFLIGHT_CHECKS: &str = "machineset.cluster.x-k8s.io/skip-preflight-checks";

const PREFLIGHT_CHECKS: [&str; 5] = [
    "All",
    "ControlPlaneIsStable",
    "ControlPlaneVersionSkew",
    "KubeadmVersionSkew",
    "KubernetesVersionSkew",
];

/// The object that a setting of a worker group comes from.
#[derive(Clone, Copy)]
pub enum Origin {
    Cluster,
    Class,
}

/// A worker group of a Cluster, and its worker class, both in their v1beta2 form.
pub struct Worker<'a> {
    pub kind: GroupKind,
    pub in_cluster: &'a Field<'a>,
    pub in_class: &'a Field<'a>,
}

type Errors = Vec<(Origin, FieldError)>;

impl<'a> Worker<'a> {
    /// Returns the errors for which the generated MachineDeployment or MachinePool is rejected.
    pub fn validate(&self) -> Errors {
        let mut errors = Vec::new();
        if self.kind == GroupKind::ControlPlane {
            return errors;
        }

        self.check_taints(&mut errors);
        self.check_autoscaler_sizes(&mut errors);
        self.check_min_ready_seconds(&mut errors);
        if self.kind == GroupKind::MachineDeployment {
            self.check_rolling_update(&mut errors);
            self.check_preflight_checks(&mut errors);
        }
        errors
    }

    fn setting(&self, keys: &[&str]) -> (Origin, Field<'a>) {
        let field = self.in_cluster.at_keys(keys);
        // An empty annotation in the Cluster still overrides that of the class.
        if field.is_set() || field.value.as_str().is_some() {
            (Origin::Cluster, field)
        } else {
            (Origin::Class, self.in_class.at_keys(keys))
        }
    }

    fn annotation(&self, key: &str) -> (Origin, Field<'a>) {
        self.setting(&["metadata", "annotations", key])
    }

    fn check_taints(&self, errors: &mut Errors) {
        let (origin, taints) = self.setting(&["taints"]);
        for taint in taints.items() {
            if self.kind == GroupKind::MachinePool {
                errors.push((origin, taint.error("a MachinePool cannot have taints")));
                return;
            }

            let key = taint.at("key");
            if key.known_text() == Some(CONTROL_PLANE_TAINT) {
                let message = format!("a worker cannot have the taint `{CONTROL_PLANE_TAINT}`");
                errors.push((origin, key.error(message)));
            }
        }
    }

    /// The defaulting webhook reads the sizes only if both are there and `replicas` is not.
    fn check_autoscaler_sizes(&self, errors: &mut Errors) {
        let sizes = [AUTOSCALER_MIN_SIZE, AUTOSCALER_MAX_SIZE].map(|key| self.annotation(key));
        let has_both = sizes.iter().all(|(_, size)| size.value.as_str().is_some());
        if !has_both || self.in_cluster.at("replicas").is_set() {
            return;
        }

        for (origin, size) in sizes {
            let is_empty = size.value.as_str() == Some("");
            let is_no_integer = |text: &str| text.parse::<i32>().is_err();
            if is_empty || size.known_text().is_some_and(is_no_integer) {
                let text = size.value.to_short_json();
                let message = format!("the autoscaler's size must be an integer, but is {text}");
                errors.push((origin, size.error(message)));
            }
        }
    }

    /// v1beta1 accepts a negative number, and the v1beta2 object that is generated does not.
    fn check_min_ready_seconds(&self, errors: &mut Errors) {
        let (origin, seconds) = self.setting(&["minReadySeconds"]);
        if seconds.number().is_some_and(|number| number < 0.0) {
            let error = seconds.error("`minReadySeconds` cannot be negative");
            errors.push((origin, error));
        }
    }

    fn check_rolling_update(&self, errors: &mut Errors) {
        let (origin, rollout) = self.setting(&["rollout"]);
        let strategy = rollout.at("strategy");
        let surge = strategy.at("rollingUpdate.maxSurge");

        // `maxUnavailable` gets its default only in a rolling update.
        let strategy_type = strategy.at("type").value.as_str();
        let is_rolling_update = strategy_type.is_none_or(|name| name == "RollingUpdate");
        let has_unavailable = strategy.at("rollingUpdate.maxUnavailable").is_set();
        if is_rolling_update && surge.number() == Some(0.0) && !has_unavailable {
            let message = "`maxSurge` is 0 and `maxUnavailable` defaults to 0, but one of them \
                           must be above 0";
            errors.push((origin, surge.error(message)));
        }
    }

    fn check_preflight_checks(&self, errors: &mut Errors) {
        let (origin, skipped) = self.annotation(SKIP_PREFLIGHT_CHECKS);
        let Some(text) = skipped.known_text() else {
            return;
        };

        let mut names = text.split(',').map(str::trim);
        if let Some(name) = names.find(|name| !PREFLIGHT_CHECKS.contains(name)) {
            let choices = wording::list(PREFLIGHT_CHECKS);
            let message = format!("`{name}` is not one of the preflight checks {choices}");
            errors.push((origin, skipped.error(message)));
        }
    }
}
