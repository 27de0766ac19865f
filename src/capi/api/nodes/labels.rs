//! The labels that a kubelet may not set on its own node.

/// The labels of Kubernetes itself that a kubelet may set.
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

/// Returns the first key in a list such as `a=1,b=2` that a kubelet may not set.
pub fn first_reserved(labels: &str) -> Option<&str> {
    labels
        .split(',')
        .filter_map(|label| label.split_once('='))
        .map(|(key, _value)| key.trim())
        .find(|key| is_reserved(key))
}

fn is_reserved(key: &str) -> bool {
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
