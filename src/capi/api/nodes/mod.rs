//! Finds configuration that Cluster API admits, but that keeps a node from starting.
//!
//! `distributions` reads the flags out of a provider's template, and `flags` judges them by
//! `table`. `labels`, `jinja` and `file_template` each know one other reason why a node fails.

mod distributions;
mod file_template;
mod flags;
mod jinja;
mod labels;
mod table;

pub use distributions::{Component, Flag, SETTINGS_PATH, flag_lists, flags_in, flags_of};
pub use flags::RejectedFlag;

use super::{Field, FieldError, kubeadm};
use crate::lang::gotemplate::NoteKind;
use crate::value::{TextMode, Value};

/// The reason why a node would not start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NodeProblem {
    /// A component is given a flag, a feature gate or a cloud provider that it does not have.
    UnknownFlag(Box<RejectedFlag>),
    /// The kubelet is given a node label that it may not set.
    Label,
    /// cloud-init cannot parse a file or a command as Jinja.
    Jinja,
    /// The bootstrap provider cannot render a file with `contentFormat: Template`.
    FileTemplate,
}

/// The problems of a template, each with the field that has it.
type Problems = Vec<(NodeProblem, FieldError)>;

/// Returns the problems of a template, in any API version of its kind.
///
/// Flags are checked only if the `minor` version of Kubernetes is known.
pub fn find_problems(
    kind: &str,
    template: &Value,
    text_mode: TextMode,
    minor: Option<u64>,
) -> Problems {
    if flag_lists(kind).is_empty() {
        return Vec::new();
    }

    Field::run_check(template, text_mode, |root| {
        let mut problems = Vec::new();
        let flags = flags_in(kind, &root);
        if let Some(minor) = minor {
            check_flags(&flags, minor, &mut problems);
        }
        check_labels(kind, &root, &flags, &mut problems);
        if kind.starts_with("Kubeadm") {
            check_texts(&root.at_keys(kubeadm::config_keys(kind)), &mut problems);
        }
        problems
    })
}

/// Returns only the problems with flags that a template has in Kubernetes v1.`minor`.
pub fn find_flag_problems(
    kind: &str,
    template: &Value,
    text_mode: TextMode,
    minor: u64,
) -> Problems {
    Field::run_check(template, text_mode, |root| {
        let mut problems = Vec::new();
        check_flags(&flags_in(kind, &root), minor, &mut problems);
        problems
    })
}

fn check_flags(all_flags: &[Flag], minor: u64, problems: &mut Problems) {
    for flag in all_flags {
        for rejected in flags::rejections(flag, all_flags, minor) {
            let error = rejected.field_in(flag).error(rejected.message());
            problems.push((NodeProblem::UnknownFlag(Box::new(rejected)), error));
        }
    }
}

fn check_labels(kind: &str, template: &Field, flags: &[Flag], problems: &mut Problems) {
    let mut check = |field: &Field, labels: &str| {
        if let Some(key) = labels::first_reserved(labels) {
            let message = format!("the kubelet exits when it is given the node label `{key}`");
            problems.push((NodeProblem::Label, field.error(message)));
        }
    };

    for flag in flags {
        if flag.list.component == Component::Kubelet && flag.is("node-labels") {
            check(&flag.value_field, flag.value);
        }
    }
    if let Some(path) = distributions::node_labels_path(kind) {
        for label in template.at(SETTINGS_PATH).at(path).items() {
            check(&label, label.value.as_str().unwrap_or_default());
        }
    }
}

/// Checks the files and commands of a `KubeadmConfigSpec`.
fn check_texts(config: &Field, problems: &mut Problems) {
    // cloud-init renders its whole configuration as a Jinja template. Ignition does not.
    let format = config.at("format").value.as_str();
    let uses_jinja = format.is_none_or(|format| format == "cloud-config");
    let mut scanner = jinja::Scanner::default();
    let mut scan = |field: &Field, text: &str, problems: &mut Problems| {
        if uses_jinja && let Some(tag) = scanner.first_invalid_tag(text, field.text_mode) {
            let message =
                format!("cloud-init reads this text as Jinja, which cannot parse `{tag}`");
            problems.push((NodeProblem::Jinja, field.error(message)));
        }
    };

    for file in config.at("files").items() {
        let content = file.at("content");
        let text = content.value.as_str().unwrap_or_default();
        let is_encoded = file.at("encoding").is_set();
        match file.at("contentFormat").value.as_str() {
            None | Some("Raw") if !is_encoded => scan(&content, text, problems),
            Some("Template") => {
                if let Some(rendered) = render_file(&content, text, problems)
                    && !is_encoded
                {
                    scan(&content, &rendered, problems);
                }
            }
            _ => {}
        }
    }
    for list in ["bootCommands", "preKubeadmCommands", "postKubeadmCommands"] {
        for command in config.at(list).items() {
            let text = command.value.as_str().unwrap_or_default();
            scan(&command, text, problems);
        }
    }
}

/// Returns what the bootstrap provider makes of a file's template, or else records why it fails.
fn render_file(content: &Field, text: &str, problems: &mut Problems) -> Option<String> {
    if content.text_mode.has_placeholder(text) {
        return None;
    }

    let message = match file_template::render(text) {
        Ok(output) => {
            let mut notes = output.notes.iter();
            if !notes.any(|note| note.kind == NoteKind::NoValue) {
                return Some(output.text);
            }
            "the bootstrap provider writes `<no value>` into this file".to_owned()
        }
        Err(error) => format!(
            "the bootstrap provider cannot render this file: {}",
            error.message
        ),
    };
    problems.push((NodeProblem::FileTemplate, content.error(message)));
    None
}
