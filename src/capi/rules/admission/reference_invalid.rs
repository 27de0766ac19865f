//! Checks a class's references to templates, and its naming templates.

use crate::capi::api::names;
use crate::capi::model::{Class, Place, SpannedText, TemplateRef};
use crate::capi::rules::check::Check;
use crate::capi::topology::naming;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::lang::gotemplate::NoteKind;
use crate::text::Span;

pub static RULE: Rule = Rule {
    id: "reference-invalid",
    on_by_default: true,
    summary: "A class has an invalid template reference or naming template.",
    explanation: "
The kind in a reference must end in `Template`, and its `apiVersion` must be well formed. A naming
template can use only Go's built-in functions and the values that Cluster API passes to it, and it
must produce a valid name. This is always an error.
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

pub const CHECK: Check = Check::new(&RULE).blocks_admission().on_class(check);

fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    for template in &class.templates {
        check_reference(class, template, findings);
    }
    for place in &class.places {
        findings.extend(check_naming_template(class, place));
    }
}

fn check_reference(class: &Class, template: &TemplateRef, findings: &mut Vec<Diagnostic>) {
    let is_known =
        |word: &SpannedText| !word.is_empty() && !class.text_mode().has_placeholder(word);

    let kind = &template.kind;
    if is_known(kind) && kind.strip_suffix("Template").is_none_or(str::is_empty) {
        let message = format!("`{kind}` is not a template kind, which must end in `Template`");
        findings.push(RULE.error(class.locate(kind.span), message));
    }

    let api_version = &template.api_version;
    if is_known(api_version) && api_version.matches('/').count() > 1 {
        let message = format!("`{api_version}` is not of the form `group/version`");
        findings.push(RULE.error(class.locate(api_version.span), message));
    }
}

/// Runs a place's naming template on sample names, and checks the name that it gives.
fn check_naming_template(class: &Class, place: &Place) -> Option<Diagnostic> {
    let (node, parsed) = place.naming.as_ref()?;
    if node.is_unknown() {
        return None;
    }
    let error_at = |span: Span, reason: &str| {
        let location = class.document.source.locate_within(node, span);
        Some(RULE.error(location, format!("this naming template fails: {reason}")))
    };

    let template = match parsed {
        Ok(template) => template,
        Err(error) => return error_at(error.span, &error.message),
    };
    let output = match template.execute(&naming::template_data(place.kind, "cluster", "group")) {
        Ok(output) => output,
        Err(error) => return error_at(error.span, &error.message),
    };

    if let Some(note) = output
        .notes
        .iter()
        .find(|note| note.kind == NoteKind::NoValue)
    {
        return error_at(
            note.span,
            "it reads a value that naming templates do not get",
        );
    }
    if !names::is_dns_subdomain(&naming::truncate(output.text.clone())) {
        let whole_template = Span::new(0, node.as_str().map_or(0, str::len));
        let reason = format!("its output `{}` is not a valid name", output.text);
        return error_at(whole_template, &reason);
    }
    None
}
