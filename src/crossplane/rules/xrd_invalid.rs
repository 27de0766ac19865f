//! Validates an XRD: its own fields, and the CRDs that Crossplane generates from it.

use super::check::{Check, Hook, XrdFindings};
use super::example::example;
use crate::crossplane::scope::XrScope;
use crate::crossplane::{tables, xrd};
use crate::finding::{Diagnostic, Rule};
use crate::front_end::validate_part;
use crate::input::Document;
use crate::schema::{self, SchemaProblem, SchemaProblemKind};
use crate::value::Path;
use crate::yaml::{Entry, Node};

pub const CHECK: Check = Check::new(&RULE, Hook::Xrd(check));

const RULE: Rule = Rule {
    id: "crossplane-xrd-invalid",
    on_by_default: true,
    summary: "An XRD has a malformed field, or a schema that Kubernetes rejects.",
    explanation: "\
        Either the XRD is rejected, or it is admitted and never becomes established because the \
        API server rejects the CRD that Crossplane generates from it. Both are errors. Each \
        schema must be structural, its defaults must be valid, and its CEL rules must parse, \
        type-check and stay within the cost budget.\n\n\
        These cases are warnings: an unknown field, unless it is an obvious typo; a keyword \
        that Crossplane drops; a version without a schema, which Crossplane documents as \
        allowed; and a missing field in a document that may be a patch or a test assertion.",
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

/// The top-level fields that the CRD has. Crossplane drops any others.
const TOP_LEVEL_FIELDS: [&str; 5] = ["apiVersion", "kind", "metadata", "spec", "status"];

fn check(document: &Document, results: &mut XrdFindings) {
    let Some(spec) = document.root.get("spec") else {
        let finding = RULE.warning(
            document.location(),
            "the XRD has no `spec`, and is not checked",
        );
        results.diagnostics.push(finding.into_gap());
        return;
    };

    let mut checker = Checker {
        document,
        spec,
        findings: Vec::new(),
    };
    for version in spec.items_at(&["versions"]) {
        if version.is_map() {
            checker.check_version(version);
        }
    }
    results.has_invalid_schema = checker.findings.iter().any(Diagnostic::is_error);

    checker.check_fields();
    results.diagnostics.extend(checker.findings);
}

struct Checker<'a> {
    document: &'a Document,
    spec: &'a Node,
    findings: Vec<Diagnostic>,
}

impl<'a> Checker<'a> {
    fn check_version(&mut self, version: &Node) {
        if let Some(source) = xrd::source_schema(version) {
            self.check_generated_crds(&source);
            self.check_dropped_parts(&source);
            return;
        }

        let (span, _) = version.deepest_node(&[]);
        let location = self.document.locate(span);
        let (_, nearest) = version.deepest_node(&Path::from_keys(["schema", "openAPIV3Schema"]));
        if nearest.is_unknown() {
            let message = "this version is not checked, because its schema is a placeholder";
            self.findings.push(RULE.note(location, message));
        } else {
            let message = "this version has no schema, so Crossplane cannot generate a CRD";
            self.findings
                .push(RULE.warning(location, message).into_gap());
        }
    }

    fn check_generated_crds(&mut self, source: &Node) {
        for offered in xrd::offered_kinds(self.document) {
            if let Some(role) = offered.role {
                for error in schema::lint_crd(&xrd::crd_schema(source, role)) {
                    self.report_schema_error(error);
                }
            }
        }
    }

    /// Checks the parts of a schema that Crossplane does not copy to the CRD.
    fn check_dropped_parts(&mut self, source: &Node) {
        let top = "the top of the schema";
        for field in source
            .get("properties")
            .map(Node::entries)
            .unwrap_or_default()
        {
            if !TOP_LEVEL_FIELDS.contains(&field.key.as_str()) {
                self.report_dropped(field, top, "put it under `spec` or `status`");
            }
        }

        self.check_dropped_keywords(source, xrd::KEPT_AT_TOP, top);
        if let Some(spec) = source.at(&["properties", "spec"]) {
            self.check_dropped_keywords(spec, xrd::KEPT_IN_SPEC, "`spec` itself");
        }
        if let Some(status) = source.at(&["properties", "status"]) {
            self.check_dropped_keywords(status, xrd::KEPT_IN_STATUS, "`status` itself");
        }
    }

    /// Checks the keywords of one level of the schema, which messages call `place`.
    fn check_dropped_keywords(&mut self, level: &Node, kept_keywords: &[&str], place: &str) {
        for keyword in level.entries() {
            if kept_keywords.contains(&keyword.key.as_str()) {
                continue;
            }
            // Crossplane decodes a keyword before it drops it, so the keyword must be well-formed.
            for error in schema::lint_dropped_keyword(keyword) {
                self.report_schema_error(error);
            }
            if matches!(keyword.key.as_str(), "allOf" | "anyOf" | "oneOf" | "not") {
                self.report_dropped(keyword, place, "write a CEL rule instead");
            }
        }
    }

    fn report_schema_error(&mut self, error: SchemaProblem) {
        let location = self.document.locate(error.span);
        self.findings.push(match error.kind {
            SchemaProblemKind::NotChecked => RULE.note(location, error.message),
            _ => RULE.error_if(error.causes_rejection, location, error.message),
        });
    }

    fn report_dropped(&mut self, entry: &Entry, place: &str, help: &str) {
        let key = &entry.key;
        let message = format!("`{key}` has no effect, because Crossplane drops it from {place}");
        let finding = RULE.warning(self.document.locate(entry.key_span), message);
        self.findings.push(finding.with_help(help));
    }

    /// Checks the fields of the XRD outside its schemas.
    fn check_fields(&mut self) {
        let document = self.document;
        let mut spec = self.spec.to_value();
        // A patch may lack the group. An XRD with a status is a test's assertion, or has already
        // been admitted.
        let is_complete = spec.get("group").is_some() && document.root.get("status").is_none();

        let errors = validate_part(&tables::XRD, &Path::from_keys(["spec"]), &mut spec);
        for error in &errors {
            self.findings
                .push(error.to_finding(&RULE, document, error.is_certain(is_complete)));
        }

        // These checks compare fields with each other, and need each of them to be valid.
        if is_complete && errors.is_empty() {
            self.check_group_and_name();
            self.check_legacy_fields();
            self.check_claim_names();
            self.check_referenceable_version();
        }
    }

    fn check_group_and_name(&mut self) {
        let Some(group) = self.literal(&["spec", "group"]) else {
            return;
        };
        if !group.contains('.') {
            let message = "the group must be a domain with at least one dot";
            self.report_at(&["spec", "group"], message);
        } else if let Some(plural) = self.literal(&["spec", "names", "plural"])
            && let Some(name) = self.literal(&["metadata", "name"])
        {
            let expected = format!("{plural}.{group}");
            if name != expected {
                let message =
                    format!("the name must be `{expected}`, from `names.plural` and `group`");
                self.report_at(&["metadata", "name"], message);
            }
        }
    }

    /// Checks the fields that only a legacy XR may have.
    fn check_legacy_fields(&mut self) {
        let scope = XrScope::of(self.document);
        let is_v2 = self.document.api_version().ends_with("/v2");
        if is_v2 && scope == Some(XrScope::LegacyCluster) {
            let message = "the scope `LegacyCluster` needs `apiextensions.crossplane.io/v1`";
            self.report_at(&["spec", "scope"], message);
            return;
        }

        let may_be_legacy = !is_v2 && matches!(scope, None | Some(XrScope::LegacyCluster));
        for key in ["claimNames", "connectionSecretKeys"] {
            if !may_be_legacy && self.spec.get(key).is_some() {
                let message = format!("`{key}` is only for the scope `LegacyCluster`");
                self.report_at(&["spec", key], message);
            }
        }
    }

    fn check_claim_names(&mut self) {
        for key in ["kind", "plural", "singular", "listKind"] {
            if let Some(name) = self.literal(&["spec", "claimNames", key])
                && !name.is_empty()
                && self.literal(&["spec", "names", key]) == Some(name)
            {
                let message = format!("the claim has the same `{key}` as the XR");
                self.report_at(&["spec", "claimNames", key], message);
            }
        }
    }

    fn check_referenceable_version(&mut self) {
        let mut count = 0;
        for version in self.spec.items_at(&["versions"]) {
            // With a placeholder in place of the flag, the count is unknown.
            let Some(is_referenceable) = version.get("referenceable").and_then(Node::as_bool)
            else {
                return;
            };
            count += usize::from(is_referenceable);
        }
        if count != 1 {
            let message = format!("exactly one version must be `referenceable`, but {count} are");
            self.report_at(&["spec", "versions"], message);
        }
    }

    /// Returns the string at `keys`, unless it holds a placeholder.
    fn literal(&self, keys: &[&str]) -> Option<&'a str> {
        let node = self.document.root.at(keys)?;
        if node.is_unknown() {
            None
        } else {
            node.as_str()
        }
    }

    fn report_at(&mut self, keys: &[&str], message: impl Into<String>) {
        let span = self
            .document
            .root
            .span_of(&Path::from_keys(keys.iter().copied()));
        self.findings
            .push(RULE.error(self.document.locate(span), message));
    }
}
