//! Objects are stored as v1beta2. One that is written or read as v1beta1 passes through Go's types on the way, which
//! drop what is empty and supply some empty sections.

use super::{config_of, is_control_plane, spec_of};
use crate::capi::api::{Version, conversion};
use crate::value::{Map, Value};

const HEALTH_TIMEOUT: &str = "controlPlaneComponentHealthCheckSeconds";

/// For each object of v1beta1, the sections that it is always printed with.
const SUPPLIED: [(&[&str], &[&str]); 4] = [
    (
        &["clusterConfiguration"],
        &[
            "apiServer",
            "controllerManager",
            "dns",
            "etcd",
            "networking",
            "scheduler",
        ],
    ),
    (
        &["initConfiguration"],
        &["localAPIEndpoint", "nodeRegistration"],
    ),
    (&["joinConfiguration"], &["discovery", "nodeRegistration"]),
    (
        &["joinConfiguration", "controlPlane"],
        &["localAPIEndpoint"],
    ),
];

/// An object that was written in one version, as it is read in another or the same.
pub fn stored(kind: &str, object: &Value, written: Version, read: Version) -> Value {
    let mut object = object.clone();
    let config = config_of(kind);
    let under = |keys: &[&'static str]| [config, keys].concat();
    if written == Version::V1beta1 {
        if is_control_plane(kind)
            && object
                .at(&[spec_of(kind), &["rolloutStrategy"]].concat())
                .is_none()
        {
            let strategy = Value::map([
                ("type", "RollingUpdate".into()),
                ("rollingUpdate", Value::map([("maxSurge", Value::Int(1))])),
            ]);
            object.set_at(&[spec_of(kind), &["rolloutStrategy"]].concat(), strategy);
        }
        conversion::convert(kind, &mut object, Version::V1beta2);
        if let Some(seconds) = object
            .at(&under(&["initConfiguration", "timeouts", HEALTH_TIMEOUT]))
            .cloned()
        {
            object.set_at(
                &under(&["joinConfiguration", "timeouts", HEALTH_TIMEOUT]),
                seconds,
            );
        }
    }
    if written == Version::V1beta1 || read == Version::V1beta1 {
        tidy(&mut object);
    }
    if read == Version::V1beta1 {
        conversion::convert(kind, &mut object, Version::V1beta1);
        for section in ["initConfiguration", "joinConfiguration"] {
            object.take_at(&under(&[section, "timeouts"]));
        }
        tidy(&mut object);
        let mut supply = |parent: &[&str], names: &[&str], is_forced: bool| {
            for keys in names.iter().map(|name| [parent, &[name]].concat()) {
                if (is_forced || object.at(parent).is_some_and(|it| it.as_map().is_some()))
                    && object.at(&keys).is_none()
                {
                    object.set_at(&keys, Map::new().into());
                }
            }
        };
        supply(
            &config[..config.len() - 1],
            &config[config.len() - 1..],
            true,
        );
        supply(&["spec", "template"], &["metadata"], false);
        supply(
            &[spec_of(kind), &["machineTemplate"]].concat(),
            &["metadata"],
            false,
        );
        SUPPLIED
            .iter()
            .for_each(|(parent, names)| supply(&under(parent), names, false));
    }
    object
}

/// Drops from a `spec` what Go leaves out when it prints one.
fn tidy(object: &mut Value) {
    object
        .as_map_mut()
        .and_then(|map| map.get_mut("spec"))
        .into_iter()
        .for_each(|spec| drop_empty(spec, "spec"));
}

fn drop_empty(value: &mut Value, own_key: &str) {
    const FREE_MAPS: [&str; 6] = [
        "labels",
        "annotations",
        "featureGates",
        "config",
        "extraArgs",
        "kubeletExtraArgs",
    ];
    const PLAIN_FLAGS: [&str; 6] = [
        "append",
        "readOnly",
        "strict",
        "unsafeSkipCAVerification",
        "insecureSkipTLSVerify",
        "provideClusterInfo",
    ];
    if FREE_MAPS.contains(&own_key) {
        return;
    }
    value
        .as_list_mut()
        .into_iter()
        .flatten()
        .for_each(|item| drop_empty(item, ""));
    let Some(map) = value.as_map_mut() else {
        return;
    };
    map.retain(|key, field| {
        drop_empty(field, key);
        match (key.as_str(), &*field) {
            // Empty, these still mean something: no taint, and a node of the control plane.
            ("taints", Value::List(_)) => own_key == "nodeRegistration" || field.is_truthy(),
            ("controlPlane", Value::Map(_)) => true,
            (_, Value::Bool(flag)) => *flag || !PLAIN_FLAGS.contains(&key.as_str()),
            (_, Value::Int(0)) => key != "bindPort" && !key.ends_with("Days"),
            _ => field.is_truthy(),
        }
    });
}

/// What the webhook of KubeadmControlPlane fills in, before the schema is checked.
pub fn default_control_plane(spec: &mut Value, version: Version) {
    let strategy: &[&str] = if version == Version::V1beta1 {
        &["rolloutStrategy"]
    } else {
        &["rollout", "strategy"]
    };
    let is_malformed = |keys: &[&str]| {
        (1..keys.len()).any(|end| {
            spec.at(&keys[..end])
                .is_some_and(|it| it.as_map().is_none())
        })
    };
    let (kind, surge) = (
        [strategy, &["type"]].concat(),
        [strategy, &["rollingUpdate", "maxSurge"]].concat(),
    );
    if is_malformed(&surge) || spec.as_map().is_none() {
        return;
    }
    if !spec.at(&kind).is_some_and(Value::is_truthy) {
        spec.set_at(&kind, "RollingUpdate".into());
    }
    if spec.at(&surge).is_none() {
        spec.set_at(&surge, Value::Int(1));
    }
}

/// What two objects have in common when the controllers take them for the same.
pub fn normal_form(kind: &str, object: &Value, version: Version) -> Value {
    let mut object = stored(kind, object, version, Version::V1beta2);
    tidy(&mut object);
    object
}
