use crate::capi::rules::prelude::*;
use crate::value::{Path, Step};

pub static RULE: Rule = Rule {
    id: "override-drops-fields",
    on_by_default: true,
    summary: "An override leaves out fields that the top-level value sets.",
    explanation: "
An override replaces the whole variable and is never merged with it. Only fields that a patch reads on that machine
group are reported. A warning.
",
    example: "
 variables:
 - name: disk
   required: true
   schema:
     openAPIV3Schema:
       type: object
       properties: {size: {type: integer}, encrypted: {type: boolean}}
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
       valueFrom: {template: 'format {{ toJson .disk | b64enc }}'}
 ---
 topology:
   variables:
   - {name: disk, value: {size: 20, encrypted: true}}
   workers:
     machineDeployments:
     - name: web
       class: general
       variables:
         overrides:
-        - {name: disk, value: {size: 80}}
+        - {name: disk, value: {size: 80, encrypted: true}}
",
};

pub const CHECK: Check = Check::of(&RULE).cluster(check);

fn check(subject: &ClusterUnderCheck, found: &mut Findings) {
    let ClusterUnderCheck {
        class,
        usage,
        cluster,
        values,
    } = subject;
    for Override {
        given,
        variable,
        place,
        value,
        ..
    } in subject.overrides()
    {
        let (Some(written), Some(top)) = (
            given.value.filter(|node| node.is_map()),
            &values.top[variable],
        ) else {
            continue;
        };
        let (declared, used) = (&class.variables[variable], &usage.variables[variable]);
        if !used.reaches[place] || !declared.may_override(&class.places[place]) {
            continue;
        }
        let Some(source) = cluster.variables.iter().find(|top| top.name == given.name) else {
            continue;
        };
        let mut dropped = Vec::new();
        source.value.into_iter().for_each(|set| {
            find_dropped(
                set,
                top,
                written,
                value,
                &mut Path::of_keys([given.name]),
                &mut dropped,
            )
        });
        dropped.retain(|path| usage.reads_field(variable, path, place));
        if !dropped.is_empty() {
            let message = format!(
                "this override replaces all of `{}`, and so loses {} of the top-level value",
                given.name,
                wording::list(dropped.iter().map(|path| Path(path[1..].to_vec())))
            );
            let finding = RULE.warning(cluster.document.locate(given.name_span), message);
            found.push(
                finding
                    .with_label(
                        cluster.document.locate(source.name_span),
                        "the top-level value",
                    )
                    .with_help("repeat the fields that this group should keep"),
            );
        }
    }
}

/// The fields of `set` that `written` lacks, and that defaulting does not bring back with the same value.
fn find_dropped(
    set: &Node,
    top: &Value,
    written: &Node,
    own: &Value,
    path: &mut Path,
    dropped: &mut Vec<Path>,
) {
    for entry in set.entries() {
        let Some(top) = top.get(&entry.key).filter(|top| !top.is_null()) else {
            continue;
        };
        path.0.push(Step::Key(entry.key.clone()));
        match (written.entry(&entry.key), own.get(&entry.key)) {
            (Some(inner), Some(own)) if inner.value.is_map() => {
                find_dropped(&entry.value, top, &inner.value, own, path, dropped)
            }
            (None, own) if own != Some(top) => dropped.push(path.clone()),
            _ => {}
        }
        path.0.pop();
    }
}
