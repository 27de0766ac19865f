//! Writes a commented starter Cluster for a class, which `varscope init-cluster` prints.
//!
//! The text is written line by line, because a YAML emitter cannot write comments.

use crate::capi::explore;
use crate::capi::model::{Class, PlaceId, PlaceKind, Variable};
use crate::capi::usage::AnalyzedClass;
use crate::text::wording::{self, printable};
use crate::value::Value;
use crate::yaml::emit::inline;

/// Returns the YAML of a Cluster named `name`, with one group for each worker class.
///
/// The variables that it needs have example values. All others are commented out.
pub fn cluster(analyzed: &AnalyzedClass, name: &str) -> String {
    let mut writer = StarterWriter {
        analyzed,
        skeleton: explore::cluster_skeleton(&analyzed.class, &[]),
        text: String::new(),
    };
    writer.write_header(name);
    writer.line(0, "spec:");
    writer.write_cluster_network();
    writer.write_topology();
    writer.text
}

struct StarterWriter<'a> {
    analyzed: &'a AnalyzedClass,
    /// The smallest Cluster that exploration renders. Versions and networks are taken from it.
    skeleton: Value,
    text: String,
}

impl StarterWriter<'_> {
    fn write_header(&mut self, name: &str) {
        let class = &self.analyzed.class;
        let introduction = format!(
            "A starter Cluster for class {}. Replace the example values, and uncomment what you \
             need.",
            class.name()
        );
        self.comment(0, &introduction);

        let api_version = self.skeleton_field(&["apiVersion"]);
        self.line(0, &format!("apiVersion: {api_version}"));
        self.line(0, "kind: Cluster");
        self.line(0, "metadata:");
        self.line(2, &format!("name: {}", yaml_string(name)));
        if let Some(namespace) = class.document.namespace() {
            self.line(2, &format!("namespace: {}", yaml_string(namespace)));
        }
    }

    fn write_cluster_network(&mut self) {
        self.line(2, "clusterNetwork:");
        for network in ["pods", "services"] {
            let blocks = self.skeleton_field(&["spec", "clusterNetwork", network, "cidrBlocks"]);
            self.line(4, &format!("{network}: {{cidrBlocks: {blocks}}}"));
        }
        let domain = self.skeleton_field(&["spec", "clusterNetwork", "serviceDomain"]);
        self.line(4, &format!("serviceDomain: {domain}"));
    }

    fn write_topology(&mut self) {
        let class = &self.analyzed.class;
        self.line(2, "topology:");

        // v1beta1 names the class in `class`, and v1beta2 in `classRef`.
        let class_reference = match self.skeleton.at(&["spec", "topology", "class"]) {
            Some(name) => format!("class: {}", inline(name)),
            None => format!("classRef: {{name: {}}}", yaml_string(class.name())),
        };
        self.line(4, &class_reference);
        let version = self.skeleton_field(&["spec", "topology", "version"]);
        self.line(4, &format!("version: {version}"));

        self.write_variables();

        self.line(4, "controlPlane:");
        self.line(6, "replicas: 1");
        self.write_overrides(6, Class::CONTROL_PLANE);

        if class.places.iter().any(|place| place.kind.is_worker()) {
            self.line(4, "workers:");
        }
        for kind in PlaceKind::WORKERS {
            self.write_worker_groups(kind);
        }
    }

    fn write_variables(&mut self) {
        let class = &self.analyzed.class;
        let needed_values = explore::needed_values(class);
        if class.may_have_more_variables {
            self.comment(
                4,
                "An extension defines more variables, which are not listed here.",
            );
        }

        // A key with only comments below it would be null, so then it is commented out too.
        if needed_values.iter().any(Option::is_some) {
            self.line(4, "variables:");
        } else if !class.variables.is_empty() {
            self.comment(4, "variables:");
        }

        for (variable, needed_value) in class.variables.iter().zip(&needed_values) {
            self.comment(4, &describe(variable, needed_value.as_ref()));
            match needed_value {
                Some(value) => self.line(4, &list_item(variable, value)),
                None => self.comment(4, &list_item(variable, &example_value(variable))),
            }
        }
    }

    /// Writes one group for each worker class of a kind.
    fn write_worker_groups(&mut self, kind: PlaceKind) {
        let places = self.analyzed.class.places.iter_enumerated();
        let places: Vec<_> = places.filter(|(_, place)| place.kind == kind).collect();
        if places.is_empty() {
            return;
        }
        let name_prefix = match kind {
            PlaceKind::MachinePool => "pool",
            _ => "workers",
        };

        self.line(6, &format!("{}:", kind.list_field()));
        for (position, (place_id, place)) in places.into_iter().enumerate() {
            self.line(6, &format!("- name: {name_prefix}-{}", position + 1));
            self.line(8, &format!("class: {}", yaml_string(&place.class)));
            self.line(8, "replicas: 1");
            self.write_overrides(8, place_id);
        }
    }

    /// Writes, as comments, the overrides that are allowed in a place and that a patch reads there.
    fn write_overrides(&mut self, indent: usize, place_id: PlaceId) {
        let AnalyzedClass { class, usage, .. } = self.analyzed;
        let mut items = Vec::new();
        for (variable, usage) in class.variables.iter().zip(&usage.variables) {
            if usage.may_be_read_on[place_id] && variable.may_override(&class.places[place_id]) {
                items.push(list_item(variable, &example_value(variable)));
            }
        }
        if items.is_empty() {
            return;
        }

        self.comment(indent, "variables:");
        self.comment(indent, "  overrides:");
        for item in items {
            self.comment(indent, &format!("  {item}"));
        }
    }

    fn skeleton_field(&self, keys: &[&str]) -> String {
        inline(self.skeleton.at(keys).unwrap_or(&Value::Null))
    }

    fn line(&mut self, indent: usize, text: &str) {
        self.text.push_str(&format!("{:indent$}{text}\n", ""));
    }

    fn comment(&mut self, indent: usize, text: &str) {
        // A line break in text from the class must not end the comment.
        self.line(indent, &format!("# {}", printable(text)));
    }
}

fn yaml_string(text: &str) -> String {
    inline(&Value::from(text))
}

/// Formats one item of a `variables` or `overrides` list.
fn list_item(variable: &Variable, value: &Value) -> String {
    let name = yaml_string(&variable.name);
    format!("- {{name: {name}, value: {}}}", inline(value))
}

fn example_value(variable: &Variable) -> Value {
    match &variable.schema.default {
        Some(default) => default.clone(),
        None => explore::minimal_value(variable),
    }
}

/// Describes a variable on one line, such as `zone (string; required): Where the machines run.`
fn describe(variable: &Variable, needed_value: Option<&Value>) -> String {
    let schema = &variable.schema;
    let type_label = if schema.enum_values().is_empty() {
        schema.type_label()
    } else {
        let choices = schema.enum_values().iter().map(inline).collect();
        format!("one of {}", wording::join(choices))
    };
    let necessity = if variable.required && schema.default.is_none() {
        "required"
    } else if needed_value.is_some() {
        "optional, but a patch needs it"
    } else if schema.default.is_some() {
        "optional, with this default"
    } else {
        "optional"
    };
    let summary = format!("{} ({type_label}; {necessity})", variable.name);

    let description = schema.description().unwrap_or_default();
    let words: Vec<&str> = description.split_whitespace().collect();
    if words.is_empty() {
        summary
    } else {
        format!("{summary}: {}", words.join(" "))
    }
}
