//! Follows `kubeadmconfig_types.go` and the webhooks of the control plane.

use super::{config_of, is_control_plane, spec_of};
use crate::capi::api::names::{check_metadata, is_subdomain};
use crate::capi::api::{Field, Objection, webhooks};
use crate::lang::gotemplate;
use crate::value::Value;

/// What the webhook refuses in a template with the fields of v1beta2.
pub fn objections(kind: &str, template: &Value) -> Vec<Objection> {
    Field::judge(template, |root| of_template(kind, &root))
}

fn of_template(kind: &str, root: &Field) -> Vec<Objection> {
    let mut found = Vec::new();
    let config = root.under(config_of(kind));
    check_metadata(&root.at("spec.template.metadata"), &mut found);
    check_config(&config, &mut found);
    if config.at("format").text() == Some("ignition") {
        check_ignition(&config, &mut found);
    } else if config.at("ignition").is_set()
        && (config.at("format").text().is_some() || !config.at("format").is_set())
    {
        found.push(
            config
                .at("ignition")
                .objection("`ignition` needs `format: ignition`"),
        );
    }
    if is_control_plane(kind) {
        check_control_plane(&root.under(spec_of(kind)), &config, &mut found);
    }
    found
}

fn not_both(holder: &Field, keys: [&str; 2], found: &mut Vec<Objection>) {
    if keys
        .iter()
        .all(|key| holder.value.get(key).is_some_and(Value::is_truthy))
    {
        found.push(holder.at(keys[1]).objection(format!(
            "`{}` and `{}` exclude each other",
            keys[0], keys[1]
        )));
    }
}

fn check_config(config: &Field, found: &mut Vec<Objection>) {
    let mut paths = rustc_hash::FxHashSet::default();
    for file in config.at("files").items() {
        not_both(&file, ["content", "contentFrom"], found);
        let path = file.at("path");
        if let Some(text) = path.value.as_str().filter(|text| !paths.insert(*text)) {
            found.push(path.objection(format!("there is already a file with the path `{text}`")));
        }
    }
    config
        .at("users")
        .items()
        .iter()
        .for_each(|user| not_both(user, ["passwd", "passwdFrom"], found));
    not_both(
        &config.at("joinConfiguration.discovery.file.kubeConfig.user"),
        ["authProvider", "exec"],
        found,
    );
    for layout in config
        .at("diskSetup.partitions")
        .items()
        .iter()
        .map(|partition| partition.at("diskLayout"))
    {
        if layout
            .items()
            .iter()
            .filter_map(|part| part.at("percentage").number())
            .sum::<f64>()
            > 100.0
        {
            found.push(layout.objection("the percentages of a disk add up to more than 100"));
        }
    }
}

fn check_ignition(config: &Field, found: &mut Vec<Objection>) {
    let mut refuse = |list: &str, key: &str, is_refused: fn(&Field) -> bool| {
        for field in config
            .at(list)
            .items()
            .iter()
            .map(|item| item.at(key))
            .filter(is_refused)
        {
            found.push(field.objection(format!(
                "`{key}: {}` cannot be used with `format: ignition`",
                field.value.brief()
            )));
        }
    };
    refuse("users", "inactive", |it| *it.value == Value::Bool(true));
    refuse("files", "encoding", |it| {
        it.text().is_some_and(|text| text.starts_with("gzip"))
    });
    refuse("diskSetup.partitions", "tableType", |it| {
        it.text().is_some_and(|text| text != "gpt")
    });
    refuse("diskSetup.filesystems", "replaceFS", |it| {
        it.text().is_some()
    });
    refuse("diskSetup.filesystems", "partition", |it| {
        it.text().is_some()
    });
    let commands = config.at("bootCommands");
    if commands.is_set() {
        found.push(commands.objection("`bootCommands` cannot be used with `format: ignition`"));
    }
}

fn check_control_plane(spec: &Field, config: &Field, found: &mut Vec<Objection>) {
    check_metadata(&spec.at("machineTemplate.metadata"), found);
    webhooks::check_taints(&spec.at("machineTemplate.spec.taints"), found);
    let cluster = config.at("clusterConfiguration");
    not_both(&cluster.at("etcd"), ["local", "external"], found);
    let (dns, etcd) = (
        cluster.at("dns.imageTag"),
        cluster.at("etcd.local.imageTag"),
    );
    for tag in [&dns, &etcd] {
        if tag.text().is_some_and(|text| {
            !text
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        }) {
            found.push(tag.objection(format!("{} is not the tag of an image", tag.value.brief())));
        }
    }
    if dns.text().is_some_and(|text| !is_loose_version(text)) {
        found.push(dns.objection(format!(
            "the tag of CoreDNS must be a version, but is {}",
            dns.value.brief()
        )));
    }
    let [init, join] = ["initConfiguration", "joinConfiguration"].map(|it| {
        config
            .at(it)
            .at("timeouts.controlPlaneComponentHealthCheckSeconds")
    });
    if init.value != join.value && init.value.as_str().or(join.value.as_str()).is_none() {
        let message = "`controlPlaneComponentHealthCheckSeconds` must be the same for `initConfiguration` and `joinConfiguration`";
        found.push(if join.is_set() { join } else { init }.objection(message));
    }
    let surge = spec.at("rollout.strategy.rollingUpdate.maxSurge");
    if surge
        .number()
        .or(surge.text().and_then(|text| text.parse().ok()))
        .is_some_and(|count| count != 0.0 && count != 1.0)
    {
        found.push(surge.objection("`maxSurge` of the control plane must be 0 or 1"));
    }
    let [validity, authority] = [
        "certificateValidityPeriodDays",
        "caCertificateValidityPeriodDays",
    ]
    .map(|it| cluster.at(it));
    if validity
        .number()
        .is_some_and(|days| days > authority.number().unwrap_or(3650.0))
    {
        found.push(
            validity.objection("certificates cannot be valid for longer than their authority"),
        );
    }
    // The minimum of seven days is in the schema of v1beta2 alone, so it does not hold for v1beta1.
    let expiry = spec.at("rollout.before.certificatesExpiryDays");
    if expiry
        .number()
        .zip(validity.number())
        .is_some_and(|(days, valid)| days >= valid)
    {
        found.push(expiry.objection(
            "`certificatesExpiryDays` must be less than `certificateValidityPeriodDays`",
        ));
    }
    let naming = spec.at("machineNaming.template");
    found.extend(
        naming
            .text()
            .and_then(naming_fault)
            .map(|cause| naming.objection(format!("this naming template {cause}"))),
    );
}

/// Up to three numbers, of which only the third may have more behind it.
fn is_loose_version(tag: &str) -> bool {
    let parts: Vec<&str> = tag
        .strip_prefix('v')
        .unwrap_or(tag)
        .splitn(3, '.')
        .collect();
    let is_number = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    parts.iter().enumerate().all(|(position, part)| {
        is_number(if position == 2 {
            part.split(['-', '_']).next().unwrap_or(part)
        } else {
            part
        })
    })
}

fn naming_fault(text: &str) -> Option<String> {
    if !text.contains("{{ .random }}") {
        return Some("must hold `{{ .random }}`".to_owned());
    }
    let named = |name: &str| Value::map([("name", name.into())]);
    let data = Value::map([
        ("cluster", named("a")),
        ("kubeadmControlPlane", named("b")),
        ("random", "xxxxx".into()),
    ]);
    let options = gotemplate::Options {
        without_sprig: true,
        ..Default::default()
    };
    match gotemplate::parse(text, &options).and_then(|template| template.execute(&data)) {
        Ok(output) => (!is_subdomain(&output.text))
            .then(|| format!("gives `{}`, which is not a valid name", output.text)),
        Err(error) => Some(format!("fails: {}", error.message)),
    }
}
