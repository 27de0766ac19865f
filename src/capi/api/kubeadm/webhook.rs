//! The checks of the kubeadm providers' validating webhooks.
//!
//! It follows `kubeadmconfig_types.go` and the webhooks of the control plane.

use rustc_hash::FxHashSet;

use super::kinds::{config_keys, is_control_plane, spec_keys};
use crate::capi::api::names::{check_metadata, is_dns_subdomain, parse_naming_template};
use crate::capi::api::webhooks::check_taints;
use crate::capi::api::{Field, FieldError};
use crate::value::{TextMode, Value};

const DEFAULT_CA_VALIDITY_DAYS: f64 = 3650.0;

/// Returns the errors that the webhook reports for a template in its v1beta2 form.
pub fn validate_template(kind: &str, template: &Value, text_mode: TextMode) -> Vec<FieldError> {
    Field::run_check(template, text_mode, |root| check_template(kind, &root))
}

fn check_template(kind: &str, root: &Field) -> Vec<FieldError> {
    let mut errors = Vec::new();
    let config = root.at_keys(config_keys(kind));

    check_metadata(&root.at("spec.template.metadata"), &mut errors);
    check_config(&config, &mut errors);
    check_format(&config, &mut errors);
    if is_control_plane(kind) {
        check_control_plane(&root.at_keys(spec_keys(kind)), &config, &mut errors);
    }
    errors
}

/// Checks that at most one of two fields is set.
fn check_exclusive(parent: &Field, first: &str, second: &str, errors: &mut Vec<FieldError>) {
    let is_set = |key| parent.value.get(key).is_some_and(Value::is_truthy);
    if is_set(first) && is_set(second) {
        let message = format!("`{first}` and `{second}` cannot both be set");
        errors.push(parent.at(second).error(message));
    }
}

fn check_config(config: &Field, errors: &mut Vec<FieldError>) {
    let mut seen_paths = FxHashSet::default();
    for file in config.at("files").items() {
        check_exclusive(&file, "content", "contentFrom", errors);

        let path = file.at("path");
        if let Some(text) = path.value.as_str()
            && !seen_paths.insert(text)
        {
            errors.push(path.error(format!("there is already a file with the path `{text}`")));
        }
    }

    for user in config.at("users").items() {
        check_exclusive(&user, "passwd", "passwdFrom", errors);
    }

    let discovery_user = config.at("joinConfiguration.discovery.file.kubeConfig.user");
    check_exclusive(&discovery_user, "authProvider", "exec", errors);

    for partition in config.at("diskSetup.partitions").items() {
        let layout = partition.at("diskLayout");
        let total: f64 = layout
            .items()
            .iter()
            .filter_map(|part| part.at("percentage").number())
            .sum();
        if total > 100.0 {
            errors.push(
                layout.error("the partition percentages of this disk add up to more than 100"),
            );
        }
    }
}

fn check_format(config: &Field, errors: &mut Vec<FieldError>) {
    let format = config.at("format");
    if format.known_text() == Some("ignition") {
        return check_ignition(config, errors);
    }

    // A placeholder may turn out to be `ignition`.
    let is_format_unknown = format.is_set() && format.known_text().is_none();
    let ignition = config.at("ignition");
    if ignition.is_set() && !is_format_unknown {
        errors.push(ignition.error("`ignition` requires `format: ignition`"));
    }
}

/// Reports the cloud-init settings that Ignition does not support.
fn check_ignition(config: &Field, errors: &mut Vec<FieldError>) {
    let mut reject = |list: &str, key: &str, is_unsupported: fn(&Field) -> bool| {
        for item in config.at(list).items() {
            let field = item.at(key);
            if is_unsupported(&field) {
                let value = field.value.to_short_json();
                let message = format!("`{key}: {value}` cannot be used with `format: ignition`");
                errors.push(field.error(message));
            }
        }
    };
    let is_true = |field: &Field| *field.value == Value::Bool(true);
    let is_gzip = |field: &Field| {
        field
            .known_text()
            .is_some_and(|text| text.starts_with("gzip"))
    };
    let is_not_gpt = |field: &Field| field.known_text().is_some_and(|text| text != "gpt");
    let has_text = |field: &Field| field.known_text().is_some();

    reject("users", "inactive", is_true);
    reject("files", "encoding", is_gzip);
    reject("diskSetup.partitions", "tableType", is_not_gpt);
    reject("diskSetup.filesystems", "replaceFS", has_text);
    reject("diskSetup.filesystems", "partition", has_text);

    let commands = config.at("bootCommands");
    if commands.is_set() {
        errors.push(commands.error("`bootCommands` cannot be used with `format: ignition`"));
    }
}

fn check_control_plane(spec: &Field, config: &Field, errors: &mut Vec<FieldError>) {
    let cluster_config = config.at("clusterConfiguration");

    check_metadata(&spec.at("machineTemplate.metadata"), errors);
    check_taints(&spec.at("machineTemplate.spec.taints"), errors);
    check_exclusive(&cluster_config.at("etcd"), "local", "external", errors);
    check_image_tags(&cluster_config, errors);
    check_health_timeouts(config, errors);
    check_max_surge(&spec.at("rollout.strategy.rollingUpdate.maxSurge"), errors);
    check_certificate_periods(spec, &cluster_config, errors);
    check_naming_template(&spec.at("machineNaming.template"), errors);
}

fn check_image_tags(cluster_config: &Field, errors: &mut Vec<FieldError>) {
    let dns_tag = cluster_config.at("dns.imageTag");
    check_image_tag(&dns_tag, errors);
    check_image_tag(&cluster_config.at("etcd.local.imageTag"), errors);

    if dns_tag
        .known_text()
        .is_some_and(|text| !is_loose_version(text))
    {
        let tag = dns_tag.value.to_short_json();
        let message = format!("the CoreDNS image tag must be a version, but is {tag}");
        errors.push(dns_tag.error(message));
    }
}

fn check_image_tag(tag: &Field, errors: &mut Vec<FieldError>) {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    if tag
        .known_text()
        .is_some_and(|text| !text.chars().all(is_allowed))
    {
        errors.push(tag.error(format!(
            "{} is not a valid image tag",
            tag.value.to_short_json()
        )));
    }
}

/// Whether a tag is up to three numbers, of which only the third may have a suffix.
fn is_loose_version(tag: &str) -> bool {
    let mut parts = tag.strip_prefix('v').unwrap_or(tag).splitn(3, '.');
    let major = parts.next().unwrap_or_default();
    let minor = parts.next().unwrap_or_default();
    let patch_and_suffix = parts.next().unwrap_or_default();
    let patch = patch_and_suffix
        .split(['-', '_'])
        .next()
        .unwrap_or_default();

    let has_only_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    has_only_digits(major) && has_only_digits(minor) && has_only_digits(patch)
}

fn check_health_timeouts(config: &Field, errors: &mut Vec<FieldError>) {
    let init = config.at("initConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds");
    let join = config.at("joinConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds");

    // A string is a placeholder, or an error that the schema reports.
    let has_string = init.value.as_str().is_some() || join.value.as_str().is_some();
    if init.value == join.value || has_string {
        return;
    }

    let field = if join.is_set() { join } else { init };
    errors.push(field.error(
        "`controlPlaneComponentHealthCheckSeconds` must be the same for `initConfiguration` and \
         `joinConfiguration`",
    ));
}

fn check_max_surge(surge: &Field, errors: &mut Vec<FieldError>) {
    let count = surge.number().or_else(|| surge.known_text()?.parse().ok());
    if count.is_some_and(|count| count != 0.0 && count != 1.0) {
        errors.push(surge.error("`maxSurge` of the control plane must be 0 or 1"));
    }
}

fn check_certificate_periods(spec: &Field, cluster_config: &Field, errors: &mut Vec<FieldError>) {
    let validity = cluster_config.at("certificateValidityPeriodDays");
    let Some(valid_days) = validity.number() else {
        return;
    };

    let ca_validity = cluster_config.at("caCertificateValidityPeriodDays");
    if valid_days > ca_validity.number().unwrap_or(DEFAULT_CA_VALIDITY_DAYS) {
        let message = "certificates cannot be valid for longer than their CA certificate";
        errors.push(validity.error(message));
    }

    // The minimum of seven days is only in the schema of v1beta2, so v1beta1 does not have it.
    let expiry = spec.at("rollout.before.certificatesExpiryDays");
    if expiry.number().is_some_and(|days| days >= valid_days) {
        let message = "`certificatesExpiryDays` must be less than `certificateValidityPeriodDays`";
        errors.push(expiry.error(message));
    }
}

/// Renders the template for the names of Machines with sample data, and checks the result.
fn check_naming_template(naming: &Field, errors: &mut Vec<FieldError>) {
    let Some(text) = naming.known_text() else {
        return;
    };
    if !text.contains("{{ .random }}") {
        errors.push(naming.error("this naming template must contain `{{ .random }}`"));
        return;
    }

    let sample_data = Value::map([
        ("cluster", Value::map([("name", "a".into())])),
        ("kubeadmControlPlane", Value::map([("name", "b".into())])),
        ("random", "xxxxx".into()),
    ]);
    let rendered = parse_naming_template(text).and_then(|template| template.execute(&sample_data));
    let message = match rendered {
        Ok(output) if is_dns_subdomain(&output.text) => return,
        Ok(output) => format!(
            "this naming template produces `{}`, which is not a valid name",
            output.text
        ),
        Err(error) => format!("this naming template fails: {}", error.message),
    };
    errors.push(naming.error(message));
}
