use crate::capi::rules::prelude::*;
use crate::capi::topology::json_patch;

pub static RULE: Rule = Rule {
    id: "patch-overwrites",
    on_by_default: true,
    summary: "A patch discards what an earlier patch wrote, or the template's own list or map.",
    explanation: "
`add` on a path that exists replaces what is there; it never merges or appends. A `replace` of the template's own
value, and a special case that follows a general one, are taken as meant. A warning.
",
    example: "
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
       value: mount
 - name: finish
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
-      path: /spec/template/spec/commands
-      value: [reboot]
+      path: /spec/template/spec/commands/-
+      value: reboot
",
};

pub const CHECK: Check = Check::of(&RULE).problem(describe);

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let Fault::Overwrites { earlier } = failure.problem.fault else {
        return None;
    };
    let operation = &class.operations[failure.problem.operation?];
    let (what, place, help) = match earlier.map(|earlier| &class.operations[earlier]) {
        Some(earlier) if earlier.patch == operation.patch => (
            "what it wrote earlier".to_owned(),
            class.locate(earlier.path.span),
            "remove one of the two, or write only the part that changes",
        ),
        Some(earlier) => (
            format!("what patch `{}` wrote", class.patches[earlier.patch].name),
            class.locate(earlier.path.span),
            "write only the part that changes, or run this patch first",
        ),
        None => {
            let own = class.templates[failure.template]
                .stored
                .as_ref()?
                .location_of(&operation.pointer);
            let stored = &class.templates[failure.template].stored.as_ref()?.object;
            if json_patch::get(stored, &operation.pointer).is_some_and(|old| old.as_map().is_some())
            {
                (
                    "the template's own keys".to_owned(),
                    own,
                    "add one key at a time, or say `replace` if they are meant to go",
                )
            } else {
                (
                    "the template's own items".to_owned(),
                    own,
                    "append with `/-`, or say `replace` if they are meant to go",
                )
            }
        }
    };
    let finding = RULE.warning(
        failure.location(class),
        failure.says(class, format!("discards {what}")),
    );
    Some(finding.with_label(place, "this is lost").with_help(help))
}
