//! A commented first Cluster for a class.

use crate::capi::explore;
use crate::capi::model::{Class, PlaceId, PlaceKind, Variable};
use crate::capi::usage::AnalyzedClass;
use crate::text::wording::{self, printable};
use crate::value::Value;
use crate::yaml::emit::inline;

pub fn cluster(analyzed: &AnalyzedClass, name: &str) -> String {
    let class = &analyzed.class;
    let skeleton = explore::cluster_skeleton(class, &[]);
    let field = |keys: &[&str]| inline(skeleton.at(keys).unwrap_or(&Value::Null));
    let mut page = Page::default();
    page.comment(
        0,
        &format!(
            "A starter for class {}. Replace the example values, and uncomment what you need.",
            class.name()
        ),
    );
    page.line(0, &format!("apiVersion: {}", field(&["apiVersion"])));
    page.line(0, "kind: Cluster");
    page.line(0, "metadata:");
    page.line(2, &format!("name: {}", inline(&name.into())));
    class
        .document
        .namespace()
        .into_iter()
        .for_each(|namespace| page.line(2, &format!("namespace: {}", inline(&namespace.into()))));
    page.line(0, "spec:");
    page.line(2, "clusterNetwork:");
    for part in ["pods", "services"] {
        page.line(
            4,
            &format!(
                "{part}: {{cidrBlocks: {}}}",
                field(&["spec", "clusterNetwork", part, "cidrBlocks"])
            ),
        );
    }
    page.line(
        4,
        &format!(
            "serviceDomain: {}",
            field(&["spec", "clusterNetwork", "serviceDomain"])
        ),
    );
    page.line(2, "topology:");
    match skeleton.at(&["spec", "topology", "class"]) {
        Some(name) => page.line(4, &format!("class: {}", inline(name))),
        None => page.line(
            4,
            &format!("classRef: {{name: {}}}", inline(&class.name().into())),
        ),
    }
    page.line(
        4,
        &format!("version: {}", field(&["spec", "topology", "version"])),
    );
    page.variables(class);
    page.line(4, "controlPlane:");
    page.line(6, "replicas: 1");
    page.overrides(analyzed, Class::CONTROL_PLANE, 6);
    page.workers(analyzed);
    page.0
}

#[derive(Default)]
struct Page(String);

impl Page {
    fn line(&mut self, indent: usize, text: &str) {
        self.0 += &format!("{:indent$}{text}\n", "");
    }

    fn comment(&mut self, indent: usize, text: &str) {
        self.line(indent, &format!("# {}", printable(text)));
    }

    fn variables(&mut self, class: &Class) {
        let needed = explore::needed_values(class);
        if class.open {
            self.comment(
                4,
                "An extension defines more variables, which this list lacks.",
            );
        }
        if !class.variables.is_empty() {
            let key = "variables:";
            if needed.iter().any(Option::is_some) {
                self.line(4, key)
            } else {
                self.comment(4, key)
            }
        }
        for (variable, value) in class.variables.iter().zip(&needed) {
            self.comment(4, &description(variable, value.is_some()));
            match value {
                Some(value) => self.line(4, &setting(variable, value)),
                None => self.comment(4, &setting(variable, &example(variable))),
            }
        }
    }

    fn workers(&mut self, analyzed: &AnalyzedClass) {
        let places = &analyzed.class.places;
        if places.iter().any(|place| place.kind.is_worker()) {
            self.line(4, "workers:");
        }
        for kind in PlaceKind::WORKERS {
            for (position, (index, place)) in places
                .iter_enumerated()
                .filter(|(_, place)| place.kind == kind)
                .enumerate()
            {
                if position == 0 {
                    self.line(6, &format!("{}:", kind.list_field()));
                }
                let prefix = if kind == PlaceKind::MachinePool {
                    "pool"
                } else {
                    "workers"
                };
                self.line(6, &format!("- name: {prefix}-{}", position + 1));
                self.line(8, &format!("class: {}", inline(&(*place.class).into())));
                self.line(8, "replicas: 1");
                self.overrides(analyzed, index, 8);
            }
        }
    }

    /// Only the overrides that are both allowed and read.
    fn overrides(
        &mut self,
        AnalyzedClass { class, usage, .. }: &AnalyzedClass,
        place: PlaceId,
        indent: usize,
    ) {
        let all = class.variables.iter().zip(&usage.variables);
        let offered = all.filter(|(variable, usage)| {
            usage.reaches[place] && variable.may_override(&class.places[place])
        });
        for (position, (variable, _)) in offered.enumerate() {
            if position == 0 {
                self.comment(indent, "variables:");
                self.comment(indent, "  overrides:");
            }
            self.comment(
                indent,
                &format!("  {}", setting(variable, &example(variable))),
            );
        }
    }
}

fn setting(variable: &Variable, value: &Value) -> String {
    format!(
        "- {{name: {}, value: {}}}",
        inline(&(*variable.name).into()),
        inline(value)
    )
}

fn example(variable: &Variable) -> Value {
    variable
        .schema
        .default
        .clone()
        .unwrap_or_else(|| explore::minimal_value(variable))
}

fn description(variable: &Variable, is_set: bool) -> String {
    let schema = &variable.schema;
    let kind = match schema.choices() {
        [] => schema.type_label(),
        choices => format!(
            "one of {}",
            wording::join(choices.iter().map(inline).collect())
        ),
    };
    let need = match (
        variable.required && schema.default.is_none(),
        is_set,
        &schema.default,
    ) {
        (true, ..) => "required",
        (_, true, _) => "optional, but a patch needs it",
        (.., Some(_)) => "optional, with this default",
        _ => "optional",
    };
    let words: Vec<&str> = schema
        .description()
        .unwrap_or_default()
        .split_whitespace()
        .collect();
    format!(
        "{} ({kind}; {need}){}{}",
        variable.name,
        if words.is_empty() { "" } else { ": " },
        words.join(" ")
    )
}
