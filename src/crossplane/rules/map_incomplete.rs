//! Finds the `map` transforms that lack a value which their input can have.

use rustc_hash::FxHashSet;

use super::check::{Check, Hook};
use super::example::example;
use crate::crossplane::analyzed::AnalyzedComposition;
use crate::crossplane::model::Composition;
use crate::crossplane::transforms::Applied;
use crate::finding::{Diagnostic, Rule};
use crate::text::wording;
use crate::value::{Value, placeholder};

pub const CHECK: Check = Check::new(&RULE, Hook::Composition(check));

const RULE: Rule = Rule {
    id: "crossplane-map-incomplete",
    on_by_default: true,
    summary: "A `map` transform lacks a value of the field's `enum`, or its default.",
    explanation: "\
        The step fails for an XR whose value is not a key of the map. This is a warning, \
        because such an XR may be meant for another Composition. Add the key, or use a `match` \
        transform with a fallback.",
    example: example!(
        "Namespaced",
        "                 theme: {type: string, enum: [light, dark]}\n",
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
               - fromFieldPath: spec.theme
                 toFieldPath: data.background
                 transforms:
                   - type: map
-                    map: {light: white}
+                    map: {light: white, dark: black}
"#
    ),
};

fn check(analyzed: &AnalyzedComposition, findings: &mut Vec<Diagnostic>) {
    let composition = &analyzed.composition;
    for patch in &composition.patches {
        for applied in &analyzed.trace(patch).transforms {
            if applied.name() == "map" {
                findings.extend(check_map(composition, applied));
            }
        }
    }
}

fn check_map(composition: &Composition, applied: &Applied) -> Option<Diagnostic> {
    let map = applied.transform.entry("map")?;
    let pairs = map.value.entries();
    // A placeholder may stand for any key, or for the whole map.
    if pairs.is_empty() || pairs.iter().any(|pair| placeholder::occurs_in(&pair.key)) {
        return None;
    }

    let keys: FxHashSet<&str> = pairs.iter().map(|pair| pair.key.as_str()).collect();
    let choices = applied.input.choices.iter().filter_map(Value::as_str);
    let mut missing: Vec<&str> = choices.filter(|choice| !keys.contains(choice)).collect();
    missing.sort_unstable();
    missing.dedup();
    if missing.is_empty() {
        return None;
    }

    let message = format!(
        "this map lacks {}, so the patch fails on such a value",
        wording::list(&missing)
    );
    let finding = RULE.warning(composition.locate(map.key_span), message);

    let default = applied
        .input
        .schema
        .and_then(|schema| schema.default.as_ref()?.as_str());
    match default {
        Some(default) if missing.contains(&default) => Some(finding.with_help(format!(
            "`{default}` is the default, so this affects every XR that omits the field"
        ))),
        _ => Some(finding),
    }
}
