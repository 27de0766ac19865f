//! Where the templates of each bootstrap and control plane provider keep the flags of the
//! Kubernetes components, and how to read those flags.

use crate::capi::api::Field;
use crate::value::Value;

/// Where every template keeps its settings. The paths in this file start there.
pub const SETTINGS_PATH: &str = "spec.template.spec";

/// A Kubernetes component that takes flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Component {
    ApiServer,
    ControllerManager,
    Scheduler,
    Kubelet,
}

impl Component {
    pub const ALL: [Component; 4] = [
        Component::ApiServer,
        Component::ControllerManager,
        Component::Scheduler,
        Component::Kubelet,
    ];

    /// The name of its program.
    pub fn name(self) -> &'static str {
        match self {
            Component::ApiServer => "kube-apiserver",
            Component::ControllerManager => "kube-controller-manager",
            Component::Scheduler => "kube-scheduler",
            Component::Kubelet => "kubelet",
        }
    }
}

/// A field that holds flags, and the component that receives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FlagList {
    pub component: Component,
    /// The dotted path of the field. It is the same in every API version.
    pub path: &'static str,
}

const fn list(component: Component, path: &'static str) -> FlagList {
    FlagList { component, path }
}

/// A worker does not initialize a cluster, so its other lists are never used.
const KUBEADM_WORKER: &[FlagList] = &[list(
    Component::Kubelet,
    "joinConfiguration.nodeRegistration.kubeletExtraArgs",
)];

const KUBEADM_CONTROL_PLANE: &[FlagList] = &[
    list(
        Component::Kubelet,
        "kubeadmConfigSpec.initConfiguration.nodeRegistration.kubeletExtraArgs",
    ),
    list(
        Component::Kubelet,
        "kubeadmConfigSpec.joinConfiguration.nodeRegistration.kubeletExtraArgs",
    ),
    list(
        Component::ApiServer,
        "kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs",
    ),
    list(
        Component::ControllerManager,
        "kubeadmConfigSpec.clusterConfiguration.controllerManager.extraArgs",
    ),
    list(
        Component::Scheduler,
        "kubeadmConfigSpec.clusterConfiguration.scheduler.extraArgs",
    ),
];

const RKE2_WORKER: &[FlagList] = &[list(Component::Kubelet, "agentConfig.kubelet.extraArgs")];

const RKE2_CONTROL_PLANE: &[FlagList] = &[
    list(Component::Kubelet, "agentConfig.kubelet.extraArgs"),
    list(Component::ApiServer, "serverConfig.kubeAPIServer.extraArgs"),
    list(
        Component::ControllerManager,
        "serverConfig.kubeControllerManager.extraArgs",
    ),
    list(Component::Scheduler, "serverConfig.kubeScheduler.extraArgs"),
];

const K3S_WORKER: &[FlagList] = &[list(Component::Kubelet, "agentConfig.kubeletArgs")];

const K3S_CONTROL_PLANE: &[FlagList] = &[
    list(
        Component::Kubelet,
        "kthreesConfigSpec.agentConfig.kubeletArgs",
    ),
    // This field alone is in the singular.
    list(
        Component::ApiServer,
        "kthreesConfigSpec.serverConfig.kubeAPIServerArg",
    ),
    list(
        Component::ControllerManager,
        "kthreesConfigSpec.serverConfig.kubeControllerManagerArgs",
    ),
    list(
        Component::Scheduler,
        "kthreesConfigSpec.serverConfig.kubeSchedulerArgs",
    ),
];

const KAMAJI_CONTROL_PLANE: &[FlagList] = &[
    list(Component::ApiServer, "apiServer.extraArgs"),
    list(Component::ControllerManager, "controllerManager.extraArgs"),
    list(Component::Scheduler, "scheduler.extraArgs"),
];

/// Returns the lists of flags in a kind of template. Most kinds have none.
pub fn flag_lists(kind: &str) -> &'static [FlagList] {
    match kind {
        "KubeadmConfigTemplate" => KUBEADM_WORKER,
        "KubeadmControlPlaneTemplate" => KUBEADM_CONTROL_PLANE,
        "RKE2ConfigTemplate" => RKE2_WORKER,
        "RKE2ControlPlaneTemplate" => RKE2_CONTROL_PLANE,
        "KThreesConfigTemplate" => K3S_WORKER,
        "KThreesControlPlaneTemplate" => K3S_CONTROL_PLANE,
        "KamajiControlPlaneTemplate" => KAMAJI_CONTROL_PLANE,
        _ => &[],
    }
}

/// Returns the path of the list that a provider turns into the kubelet's `--node-labels`.
pub fn node_labels_path(kind: &str) -> Option<&'static str> {
    match kind {
        "RKE2ConfigTemplate" | "RKE2ControlPlaneTemplate" | "KThreesConfigTemplate" => {
            Some("agentConfig.nodeLabels")
        }
        "KThreesControlPlaneTemplate" => Some("kthreesConfigSpec.agentConfig.nodeLabels"),
        _ => None,
    }
}

/// One flag in a template.
pub struct Flag<'a> {
    pub list: FlagList,
    /// The name, without the dashes in front of it.
    pub name: &'a str,
    /// Empty if the flag has no value, or one that is not a string.
    pub value: &'a str,
    pub name_field: Field<'a>,
    pub value_field: Field<'a>,
}

impl Flag<'_> {
    /// Whether the flag has this name. The components accept an underscore in place of a dash.
    pub fn is(&self, name: &str) -> bool {
        let as_dash = |byte: u8| if byte == b'_' { b'-' } else { byte };
        self.name.bytes().map(as_dash).eq(name.bytes())
    }
}

/// Returns the flags of a template whose names are known, in any API version of its kind.
pub fn flags_in<'a>(kind: &str, template: &Field<'a>) -> Vec<Flag<'a>> {
    flags_in_lists(flag_lists(kind).iter(), template)
}

/// Like [`flags_in`], for the flags of one component.
pub fn flags_of<'a>(component: Component, kind: &str, template: &Field<'a>) -> Vec<Flag<'a>> {
    let lists = flag_lists(kind).iter();
    flags_in_lists(lists.filter(|list| list.component == component), template)
}

fn flags_in_lists<'a>(
    lists: impl Iterator<Item = &'static FlagList>,
    template: &Field<'a>,
) -> Vec<Flag<'a>> {
    let settings = template.at(SETTINGS_PATH);
    let mut flags = Vec::new();
    for &list in lists {
        let field = settings.at(list.path);
        // kubeadm's v1beta1 has a map from names to values.
        for (name, value_field) in field.entries() {
            flags.push(named_flag(list, name, value_field.clone(), value_field));
        }
        for item in field.items() {
            flags.extend(read_item(list, item));
        }
    }

    flags.retain(|flag| !flag.name.is_empty() && !template.text_mode.has_placeholder(flag.name));
    flags
}

fn named_flag<'a>(
    list: FlagList,
    name: &'a str,
    name_field: Field<'a>,
    value_field: Field<'a>,
) -> Flag<'a> {
    Flag {
        list,
        name,
        value: value_field.value.as_str().unwrap_or_default(),
        name_field,
        value_field,
    }
}

/// Reads `{name: a, value: b}` as kubeadm's v1beta2 has it, or `a=b` as the other providers do.
fn read_item(list: FlagList, item: Field) -> Option<Flag> {
    let Value::Str(text) = item.value else {
        let name_field = item.at("name");
        let name = name_field.value.as_str()?;
        return Some(named_flag(list, name, name_field, item.at("value")));
    };

    // Anything else may be the value of the flag before it.
    if !text.starts_with('-') && !text.contains('=') {
        return None;
    }
    let (name, value) = text.split_once(['=', ' ']).unwrap_or((text, ""));
    Some(Flag {
        list,
        // k3s and RKE2 take `a+=b` and `a-=b`, which add to the default value.
        name: name.trim_start_matches('-').trim_end_matches(['+', '-']),
        value,
        name_field: item.clone(),
        value_field: item,
    })
}
