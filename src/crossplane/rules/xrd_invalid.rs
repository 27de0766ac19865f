use crate::crossplane::tables;
use crate::crossplane::xrd::{self, XrScope};
use crate::finding::{Diagnostic, Rule};
use crate::front_end::misfits;
use crate::input::Document;
use crate::schema::{self, FaultKind, SchemaFault};
use crate::text::Span;
use crate::value::Path;
use crate::yaml::{Entry, Node};

pub const RULE: Rule = Rule {
    id: "crossplane-xrd-invalid",
    on_by_default: true,
    summary: "An XRD has a malformed field, or a schema that Kubernetes refuses.",
    explanation: "\
        The XRD is refused, or it is admitted and never becomes established, because the API server refuses the CRD that \
        Crossplane makes from it. Both are errors. Each schema must be structural, its defaults must fit, and its CEL \
        rules must parse, type-check and stay within the cost budget.\n\n\
        These are warnings: a field that Crossplane does not have, unless it is a plain typo; a keyword that is dropped; \
        a version without a schema, which Crossplane documents as allowed; and a part that is missing from what may be a patch or a test's assertion.",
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

/// Also gives whether the API server takes its schemas.
pub fn check(xrd: &Document) -> (Vec<Diagnostic>, bool) {
    let Some(mut spec) = xrd.root.get("spec").map(Node::to_value) else {
        return (
            vec![
                RULE.warning(xrd.location(), "the XRD has no `spec`, and is not checked")
                    .into_gap(),
            ],
            false,
        );
    };
    let mut found = Vec::new();
    for version in xrd
        .root
        .items_at(&["spec", "versions"])
        .iter()
        .filter(|version| version.is_map())
    {
        match xrd::written_schema(version) {
            Some(written) => check_schema(xrd, &written, &mut found),
            None if version
                .deepest(&Path::of_keys(["schema", "openAPIV3Schema"]))
                .1
                .is_unknown() =>
            {
                let message =
                    "this version is not checked, because a placeholder stands for its schema";
                found.push(RULE.note(xrd.locate(version.deepest(&[]).0), message));
            }
            None => {
                let message = "this version has no schema, and Crossplane makes no CRD without one";
                found.push(
                    RULE.warning(xrd.locate(version.deepest(&[]).0), message)
                        .into_gap(),
                );
            }
        }
    }
    let is_sound = !found.iter().any(Diagnostic::is_error);

    // A patch may lack the group. What has a status is a test's assertion, or has been admitted.
    let is_whole = spec.get("group").is_some() && xrd.root.get("status").is_none();
    let misfits = misfits(&tables::DEFINITION, &Path::of_keys(["spec"]), &mut spec);
    found.extend(
        misfits
            .iter()
            .map(|misfit| misfit.finding(&RULE, xrd, misfit.is_certain(is_whole))),
    );
    if is_whole && misfits.is_empty() {
        found.extend(
            conflicts(xrd)
                .into_iter()
                .map(|(span, message)| RULE.error(xrd.locate(span), message)),
        );
    }
    // An XR and its claim share most of their faults.
    found.sort_by(Diagnostic::order);
    found.dedup_by(|a, b| a.order(b).is_eq());
    (found, is_sound)
}

fn check_schema(xrd: &Document, written: &Node, found: &mut Vec<Diagnostic>) {
    let finding = |fault: SchemaFault| match fault.kind {
        FaultKind::NotChecked => RULE.note(xrd.locate(fault.span), fault.message),
        _ => RULE.error_if(fault.certain, xrd.locate(fault.span), fault.message),
    };
    for role in xrd::roles(xrd).filter_map(|(role, _)| role) {
        found.extend(
            schema::lint_crd(&xrd::crd_schema(written, role))
                .into_iter()
                .map(finding),
        );
    }
    let dropped = |entry: &Entry, place: &str| {
        let message = format!(
            "`{}` has no effect, because Crossplane drops it from {place}",
            entry.key
        );
        RULE.warning(xrd.locate(entry.key_span), message)
    };
    for field in written.get("properties").map_or(&[][..], Node::entries) {
        if !matches!(
            field.key.as_str(),
            "apiVersion" | "kind" | "metadata" | "spec" | "status"
        ) {
            found.push(
                dropped(field, "the top of the schema")
                    .with_help("put it under `spec` or `status`"),
            );
        }
    }
    let levels = [
        (Some(written), xrd::KEPT_AT_TOP, "the top of the schema"),
        (
            written.at(&["properties", "spec"]),
            xrd::KEPT_IN_SPEC,
            "`spec` itself",
        ),
        (
            written.at(&["properties", "status"]),
            xrd::KEPT_IN_STATUS,
            "`status` itself",
        ),
    ];
    for (level, kept, place) in levels {
        for entry in level
            .map_or(&[][..], Node::entries)
            .iter()
            .filter(|entry| !kept.contains(&entry.key.as_str()))
        {
            found.extend(schema::lint_dropped(entry).into_iter().map(finding));
            if matches!(entry.key.as_str(), "allOf" | "anyOf" | "oneOf" | "not") {
                found.push(dropped(entry, place).with_help("write a CEL rule instead"));
            }
        }
    }
}

/// Fields that are each well-formed, and do not go together.
fn conflicts(xrd: &Document) -> Vec<(Span, String)> {
    let mut found = Vec::new();
    let Some(spec) = xrd.root.get("spec") else {
        return found;
    };
    let known = |keys: &[&str]| {
        xrd.root
            .at(keys)
            .filter(|it| !it.is_unknown())
            .and_then(Node::as_str)
    };
    let mut add = |keys: &[&str], message: String| {
        found.push((
            xrd.root.span_of(&Path::of_keys(keys.iter().copied())),
            message,
        ));
    };
    if let Some(group) = known(&["spec", "group"]) {
        let wanted = known(&["spec", "names", "plural"]).map(|plural| format!("{plural}.{group}"));
        if !group.contains('.') {
            add(
                &["spec", "group"],
                "the group must be a domain with at least one dot".to_owned(),
            );
        } else if let Some((_, wanted)) = known(&["metadata", "name"])
            .zip(wanted)
            .filter(|(name, wanted)| name != wanted)
        {
            add(
                &["metadata", "name"],
                format!("the name must be `{wanted}`, from `names.plural` and `group`"),
            );
        }
    }
    let is_v2 = xrd.api_version().ends_with("/v2");
    let is_legacy = XrScope::of(xrd).is_none_or(|scope| scope == XrScope::LegacyCluster) && !is_v2;
    if is_v2 && XrScope::of(xrd) == Some(XrScope::LegacyCluster) {
        add(
            &["spec", "scope"],
            "the scope `LegacyCluster` needs `apiextensions.crossplane.io/v1`".to_owned(),
        );
    } else if !is_legacy {
        for key in ["claimNames", "connectionSecretKeys"]
            .into_iter()
            .filter(|key| spec.get(key).is_some())
        {
            add(
                &["spec", key],
                format!("`{key}` is only for the scope `LegacyCluster`"),
            );
        }
    }
    for key in ["kind", "plural", "singular", "listKind"] {
        let name = known(&["spec", "claimNames", key]).filter(|name| !name.is_empty());
        if name.is_some() && name == known(&["spec", "names", key]) {
            add(
                &["spec", "claimNames", key],
                format!("the claim has the same `{key}` as the XR"),
            );
        }
    }
    let flags = spec
        .items_at(&["versions"])
        .iter()
        .map(|version| version.get("referenceable")?.as_bool());
    let count = flags
        .collect::<Option<Vec<bool>>>()
        .map(|flags| flags.into_iter().filter(|flag| *flag).count());
    if let Some(count) = count.filter(|count| *count != 1) {
        add(
            &["spec", "versions"],
            format!("exactly one version must be `referenceable`, but {count} are"),
        );
    }
    found
}
