//! What Cluster API admits in a kubeadm configuration, and a node then stops on.

pub mod flags;
mod jinja;

use super::{Field, Objection, kubeadm};
use crate::value::{Text, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hazard {
    Flag { program: &'static str, name: Text },
    Label,
    Jinja,
}

/// Each with the list of its flags.
const PROGRAMS: [(&str, &str); 5] = [
    (
        "kubelet",
        "joinConfiguration.nodeRegistration.kubeletExtraArgs",
    ),
    (
        "kubelet",
        "initConfiguration.nodeRegistration.kubeletExtraArgs",
    ),
    ("kube-apiserver", "clusterConfiguration.apiServer.extraArgs"),
    (
        "kube-controller-manager",
        "clusterConfiguration.controllerManager.extraArgs",
    ),
    ("kube-scheduler", "clusterConfiguration.scheduler.extraArgs"),
];

/// Those of a template with the fields of v1beta2. Flags are judged only for a `minor` version of Kubernetes.
pub fn hazards(kind: &str, template: &Value, minor: Option<u64>) -> Vec<(Hazard, Objection)> {
    Field::judge(template, |root| {
        of_config(kind, &root.under(kubeadm::config_of(kind)), minor)
    })
}

fn of_config(kind: &str, config: &Field, minor: Option<u64>) -> Vec<(Hazard, Objection)> {
    // A worker neither initialises a cluster nor runs its components.
    let programs = if kubeadm::is_control_plane(kind) {
        &PROGRAMS[..]
    } else {
        &PROGRAMS[..1]
    };
    let mut found = Vec::new();
    for (program, flag) in programs.iter().flat_map(|(program, list)| {
        config
            .at(list)
            .items()
            .into_iter()
            .map(move |it| (*program, it))
    }) {
        let name = flag.at("name");
        if let Some((text, minor)) = name.text().zip(minor)
            && let Some(message) = flags::fault(program, text, minor)
        {
            found.push((
                Hazard::Flag {
                    program,
                    name: text.into(),
                },
                name.objection(message),
            ));
        }
        if program == "kubelet" && name.value.as_str() == Some("node-labels") {
            let value = flag.at("value");
            let mut keys = value
                .value
                .as_str()
                .unwrap_or_default()
                .split(',')
                .filter_map(|it| Some(it.split_once('=')?.0.trim()));
            if let Some(key) = keys.find(|key| is_reserved_label(key)) {
                found.push((
                    Hazard::Label,
                    value.objection(format!(
                        "the kubelet exits when it is given the node label `{key}`"
                    )),
                ));
            }
        }
    }
    if config
        .at("format")
        .value
        .as_str()
        .is_none_or(|format| format == "cloud-config")
    {
        let files = config
            .at("files")
            .items()
            .into_iter()
            .filter(|file| !file.at("encoding").is_set() && !file.at("contentFormat").is_set());
        let commands = ["bootCommands", "preKubeadmCommands", "postKubeadmCommands"]
            .map(|list| config.at(list).items());
        let mut scanner = jinja::Scanner::default();
        for text in files
            .map(|file| file.at("content"))
            .chain(commands.into_iter().flatten())
        {
            if let Some(part) = text.value.as_str().and_then(|text| scanner.fault(text)) {
                let message =
                    format!("cloud-init reads this text as Jinja, which cannot parse `{part}`");
                found.push((Hazard::Jinja, text.objection(message)));
            }
        }
    }
    found
}

/// Of the labels of Kubernetes itself, a kubelet may give its node only a few.
fn is_reserved_label(key: &str) -> bool {
    const ALLOWED: [&str; 10] = [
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
    let prefix = format!(".{}", key.split_once('/').map_or("", |(prefix, _)| prefix));
    let is_under = |domains: [&str; 2]| domains.iter().any(|domain| prefix.ends_with(domain));
    is_under([".kubernetes.io", ".k8s.io"])
        && !is_under([".node.kubernetes.io", ".kubelet.kubernetes.io"])
        && !ALLOWED.contains(&key)
}
