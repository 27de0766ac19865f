use crate::capi::api::names;
use crate::capi::rules::prelude::*;
use crate::capi::topology::Builtins;
use crate::lang::gotemplate::NoteKind;

pub static RULE: Rule = Rule {
    id: "reference-invalid",
    on_by_default: true,
    summary: "A class refers to a template in a way that Cluster API refuses.",
    explanation: "
The kind must end in `Template`, and the `apiVersion` must be well formed. A naming template has only Go's own
functions and the names that it is given, and must give a valid name. Always an error.
",
    example: "
 infrastructure:
   templateRef:
     apiVersion: demo.example.com/v1
-    kind: DemoCluster
+    kind: DemoClusterTemplate
     name: demo
",
};

pub const CHECK: Check = Check::of(&RULE).refusing().class(check);

fn check(AnalyzedClass { class, .. }: &AnalyzedClass, found: &mut Findings) {
    let known = |word: &Word| !word.is_empty() && !placeholder::occurs_in(word);
    for template in &class.templates {
        if known(&template.kind)
            && template
                .kind
                .strip_suffix("Template")
                .is_none_or(str::is_empty)
        {
            let message = format!(
                "the kind `{}` is not a template, whose kind ends in `Template`",
                template.kind
            );
            found.push(RULE.error(class.locate(template.kind.span), message));
        }
        if known(&template.api_version) && template.api_version.matches('/').count() > 1 {
            let message = format!(
                "`{}` is not of the form `group/version`",
                template.api_version
            );
            found.push(RULE.error(class.locate(template.api_version.span), message));
        }
    }
    for place in &class.places {
        let Some((node, parsed)) = place.naming.as_ref().filter(|(node, _)| !node.is_unknown())
        else {
            continue;
        };
        let data = Builtins::naming_data(place.kind, "cluster", "group");
        let fault = match parsed
            .as_ref()
            .map_err(Clone::clone)
            .and_then(|template| template.execute(&data))
        {
            Err(error) => Some((error.span, error.message)),
            Ok(output) => match output
                .notes
                .iter()
                .find(|note| note.kind == NoteKind::NoValue)
            {
                Some(note) => Some((note.span, "it is given no such value".to_owned())),
                None if names::is_subdomain(&Builtins::shortened(output.text.clone())) => None,
                None => Some((
                    Span::new(0, node.as_str().map_or(0, str::len)),
                    format!("it gives `{}`, which is not a valid name", output.text),
                )),
            },
        };
        if let Some((span, cause)) = fault {
            found.push(RULE.error(
                class.document.source.locate_within(node, span),
                format!("this naming template fails: {cause}"),
            ));
        }
    }
}
