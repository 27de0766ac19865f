//! Finds kubeadm configuration that Cluster API admits, but that keeps a node from starting.

pub mod flags;
mod jinja;

use super::{Field, FieldError, kubeadm};
use crate::value::{Text, Value};

/// The reason why a node would not start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NodeProblem {
    /// A program is given a flag that it does not have.
    UnknownFlag { program: &'static str, name: Text },
    /// The kubelet is given a node label that it may not set.
    Label,
    /// cloud-init cannot parse a file or a command as Jinja.
    Jinja,
}

/// A list of flags in a `KubeadmConfigSpec`, and the program that receives them.
struct FlagList {
    program: &'static str,
    path: &'static str,
}

const JOINING_KUBELET: FlagList = FlagList {
    program: "kubelet",
    path: "joinConfiguration.nodeRegistration.kubeletExtraArgs",
};

/// A worker neither initializes a cluster nor runs the components of the control plane.
const WORKER_FLAG_LISTS: &[FlagList] = &[JOINING_KUBELET];

const CONTROL_PLANE_FLAG_LISTS: &[FlagList] = &[
    JOINING_KUBELET,
    FlagList {
        program: "kubelet",
        path: "initConfiguration.nodeRegistration.kubeletExtraArgs",
    },
    FlagList {
        program: "kube-apiserver",
        path: "clusterConfiguration.apiServer.extraArgs",
    },
    FlagList {
        program: "kube-controller-manager",
        path: "clusterConfiguration.controllerManager.extraArgs",
    },
    FlagList {
        program: "kube-scheduler",
        path: "clusterConfiguration.scheduler.extraArgs",
    },
];

/// The labels of Kubernetes itself that a kubelet may set on its node.
const KUBELET_LABELS: [&str; 10] = [
    "kubernetes.io/hostname",
    "kubernetes.io/os",
    "kubernetes.io/arch",
    "beta.kubernetes.io/os",
    "beta.kubernetes.io/arch",
    "beta.kubernetes.io/instance-type",
    "topology.kubernetes.io/zone",
    "topology.kubernetes.io/region",
    "failure-domain.beta.kubernetes.io/zone",
    "failure-domain.beta.kubernetes.io/region",
];

/// Returns the problems of a kubeadm template in its v1beta2 form.
///
/// Flags are checked only if the `minor` version of Kubernetes is known.
pub fn find_problems(
    kind: &str,
    template: &Value,
    minor: Option<u64>,
) -> Vec<(NodeProblem, FieldError)> {
    let flag_lists = if kubeadm::is_control_plane(kind) {
        CONTROL_PLANE_FLAG_LISTS
    } else {
        WORKER_FLAG_LISTS
    };

    Field::run_check(template, |root| {
        let config = root.at_keys(kubeadm::config_keys(kind));
        let mut problems = Vec::new();
        for list in flag_lists {
            for flag in config.at(list.path).items() {
                check_flag(list.program, &flag, minor, &mut problems);
            }
        }
        check_jinja(&config, &mut problems);
        problems
    })
}

fn check_flag(
    program: &'static str,
    flag: &Field,
    minor: Option<u64>,
    problems: &mut Vec<(NodeProblem, FieldError)>,
) {
    let name_field = flag.at("name");
    let Some(name) = name_field.known_text() else {
        return;
    };

    if let Some(minor) = minor
        && let Some(message) = flags::unknown_flag_message(program, name, minor)
    {
        let name = name.into();
        problems.push((
            NodeProblem::UnknownFlag { program, name },
            name_field.error(message),
        ));
    }

    if program == "kubelet" && name == "node-labels" {
        let labels = flag.at("value");
        if let Some(key) = labels.value.as_str().and_then(first_reserved_label) {
            let message = format!("the kubelet exits when it is given the node label `{key}`");
            problems.push((NodeProblem::Label, labels.error(message)));
        }
    }
}

/// Returns the first key in a list such as `a=1,b=2` that a kubelet may not set.
fn first_reserved_label(labels: &str) -> Option<&str> {
    labels
        .split(',')
        .filter_map(|label| label.split_once('='))
        .map(|(key, _value)| key.trim())
        .find(|key| is_reserved_label(key))
}

fn is_reserved_label(key: &str) -> bool {
    let Some((prefix, _name)) = key.split_once('/') else {
        return false;
    };
    let is_in = |domain: &str| match prefix.strip_suffix(domain) {
        Some(subdomain) => subdomain.is_empty() || subdomain.ends_with('.'),
        None => false,
    };

    let belongs_to_kubernetes = is_in("kubernetes.io") || is_in("k8s.io");
    let is_open_to_kubelet = is_in("node.kubernetes.io")
        || is_in("kubelet.kubernetes.io")
        || KUBELET_LABELS.contains(&key);
    belongs_to_kubernetes && !is_open_to_kubelet
}

/// cloud-init renders its whole configuration as a Jinja template, files and commands included.
fn check_jinja(config: &Field, problems: &mut Vec<(NodeProblem, FieldError)>) {
    let format = config.at("format").value.as_str();
    if format.is_some_and(|format| format != "cloud-config") {
        return;
    }

    let mut texts = Vec::new();
    for file in config.at("files").items() {
        // With either field, Jinja does not see the content as it is written here.
        if !file.at("encoding").is_set() && !file.at("contentFormat").is_set() {
            texts.push(file.at("content"));
        }
    }
    for list in ["bootCommands", "preKubeadmCommands", "postKubeadmCommands"] {
        texts.extend(config.at(list).items());
    }

    let mut scanner = jinja::Scanner::default();
    for field in texts {
        if let Some(text) = field.value.as_str()
            && let Some(tag) = scanner.first_invalid_tag(text)
        {
            let message =
                format!("cloud-init reads this text as Jinja, which cannot parse `{tag}`");
            problems.push((NodeProblem::Jinja, field.error(message)));
        }
    }
}
