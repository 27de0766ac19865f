//! Loading EnvironmentConfigs, which function-environment-configs and `spec.environment` spell alike.

use super::text_at;
use crate::crossplane::environment;
use crate::crossplane::model::{Composition, Content, Lookup, Object, Reader, Target};
use crate::value::Path;
use crate::yaml::Node;

impl<'a> Composition<'a> {
    pub(super) fn load_configs(&mut self, spec: &'a Node) {
        if let Some(entry) = spec.entry("defaultData") {
            self.supply(Path::default(), Content::Data(&entry.value), entry.key_span);
        }
        spec.items_at(&["environmentConfigs"])
            .iter()
            .for_each(|entry| self.load_config(entry));
    }

    fn load_config(&mut self, entry: &'a Node) {
        if let (Some(api_version), None) =
            (entry.get("apiVersion"), environment::namespace_of(entry))
        {
            self.lookups.push(Lookup {
                api_version: api_version.as_str().unwrap_or_default().into(),
                kind: entry
                    .str_at(&["kind"])
                    .unwrap_or("EnvironmentConfig")
                    .into(),
                span: api_version.span,
            });
        }
        if entry.str_at(&["type"]) == Some("Selector") {
            let labels = entry.items_at(&["selector", "matchLabels"]);
            labels.iter().for_each(|label| self.read_label(label));
            if let Some(order) = entry.at(&["selector", "sortByFieldPath"]) {
                self.field_path(
                    order,
                    entry.str_at(&["selector", "mode"]) == Some("Multiple"),
                );
            }
            if labels.is_empty() {
                return;
            }
        }
        let named = entry
            .at(&["ref", "name"])
            .or(entry.get("type"))
            .unwrap_or(entry);
        match text_at(entry, "toFieldPath").map(|node| self.field_path(node, true)) {
            Some(None) => self.supply(Path::default(), Content::Unknown, named.span),
            at => self.supply(
                at.flatten().unwrap_or_default().path,
                Content::Configs(entry),
                named.span,
            ),
        }
    }

    fn read_label(&mut self, label: &'a Node) {
        let node = match (
            label.str_at(&["type"]),
            text_at(label, "valueFromFieldPath"),
        ) {
            (Some("Value"), _) | (_, None) => return,
            (None | Some("FromCompositeFieldPath"), Some(node)) => node,
            _ => return self.give_up(),
        };
        match self.field_path(node, true) {
            Some(parsed) => {
                let from = self.spelt(node, parsed);
                self.reads.push(self.plain_read(
                    Object::Composite,
                    from,
                    Reader::Selector,
                    Target::Environment,
                ));
            }
            None => self.give_up(),
        }
    }
}
