use std::sync::Arc;

use crate::crossplane::{composite, tables};
use crate::finding::{Diagnostic, Rule};
use crate::front_end::misfits;
use crate::input::Document;
use crate::lang::cel;
use crate::schema::{self, Schema};
use crate::value::{Map, Path};
use crate::yaml::Node;

pub const RULE: Rule = Rule {
    id: "crossplane-xrd-invalid",
    on_by_default: true,
    summary: "An XRD has a malformed field, or a CEL rule that Kubernetes refuses.",
    explanation: "\
        The XRD is refused, or the CRD that Crossplane makes from it, so this is an error. A rule under `spec` or \
        `status` must parse, type-check and stay within the cost budget. A field that Crossplane does not have is a \
        warning, unless it is a plain typo.",
    example: example!(
        "Namespaced",
        "               x-kubernetes-validations:\n\
        -                - rule: self.title.startswith('The')\n\
        +                - rule: self.title.startsWith('The')\n",
        r#"
   pipeline:
     - step: page
       functionRef: {name: function-patch-and-transform}
       input:
         apiVersion: pt.fn.crossplane.io/v1beta1
         kind: Resources
         resources:
           - name: page
             base: {apiVersion: v1, kind: ConfigMap}
             patches:
               - {fromFieldPath: spec.title, toFieldPath: data.title}
"#
    ),
};

pub fn check(xrd: &Document) -> Vec<Diagnostic> {
    let mut spec = xrd.root.get("spec").map_or_else(|| Map::new().into(), Node::to_value);
    let misfits = misfits(&tables::DEFINITION, &Path::of_keys(["spec"]), &mut spec);
    let mut found: Vec<_> = misfits.iter().map(|it| it.finding(&RULE, xrd, !it.may_be_of_other_release())).collect();
    for version in xrd.root.items_at(&["spec", "versions"]) {
        for part in ["spec", "status"] {
            if let Some(node) = version.at(&["schema", "openAPIV3Schema", "properties", part]) {
                check_rules(xrd, node, &Arc::new(Schema::from_node(node)), true, &mut found);
            }
        }
    }
    found
}

fn check_rules(xrd: &Document, node: &Node, schema: &Arc<Schema>, is_top: bool, found: &mut Vec<Diagnostic>) {
    if !schema.has_rules() {
        return;
    }
    // With `optionalOldSelf`, `oldSelf` has another type.
    let rules = node.items_at(&["x-kubernetes-validations"]).iter().filter(|it| it.get("optionalOldSelf").is_none());
    for written in rules.filter_map(|rule| rule.get("rule")).filter(|it| !it.is_unknown()) {
        let Some(text) = written.as_str().filter(|text| !is_top || !composite::may_name_machinery(text)) else {
            continue;
        };
        let fault = match cel::parse(text) {
            Ok(rule) => schema::rule_fault(&rule, schema),
            Err(error) => (!error.too_large).then(|| format!("does not parse: {}", error.message)),
        };
        found.extend(fault.map(|fault| RULE.error(xrd.locate(written.span), format!("the rule {fault}"))));
    }
    // A schema has its properties in the order of the file.
    let properties = node.get("properties").map_or(&[][..], Node::entries).iter().map(|entry| Some(&entry.value));
    let properties = properties.zip(schema.properties.iter().map(|(_, inner)| Some(inner)));
    let others =
        [(node.get("items"), schema.items.as_ref()), (node.get("additionalProperties"), schema.additional.as_ref())];
    for (node, schema) in properties.chain(others).filter_map(|(node, schema)| node.zip(schema)) {
        check_rules(xrd, node, schema, false, found);
    }
}
