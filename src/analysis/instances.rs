//! Validates the instances of kro's definitions, and Crossplane's XRs and claims, as the API server
//! would.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::sync::LazyLock;

use crate::finding::{Diagnostic, Extent, Rule, Secrets};
use crate::front_end::{DeclaredApi, FrontEndResults, ValidationError, validate_part};
use crate::input::{Document, Index, LoadError, Lookup};
use crate::schema::notation::Tables;
use crate::schema::{Validator, ViolationKind};
use crate::text::wording;
use crate::value::{Map, Path, Value};

pub static RULE: Rule = Rule {
    id: "instance-invalid",
    on_by_default: true,
    summary: "An instance of a kro definition, an XR or a claim does not match its schema.",
    explanation: "\
        varscope applies the defaults and then validates the object as the API server does: \
        types, bounds, unknown fields and CEL rules. That includes the fields that Crossplane \
        adds, which differ between a claim and each scope of XR. The `status` is not checked.\n\n\
        This is an error. A missing field is a warning in an object that has a `status` or has no \
        `spec`, because the object may be a fragment. It is not reported when both are true, as \
        in the observed state that a test supplies. A version that the definition does not serve \
        is a warning too, and so is a value such as `$NAME` or `($name)`, which envsubst or \
        Chainsaw fills in.",
    example: "
 apiVersion: kro.run/v1alpha1
 kind: ResourceGraphDefinition
 metadata: {name: site}
 spec:
   schema: {apiVersion: v1alpha1, kind: Site, spec: {title: string | required=true}}
   resources:
     - id: page
       template: {apiVersion: v1, kind: ConfigMap, metadata: {name: '${schema.spec.title}'}}
 ---
 apiVersion: kro.run/v1alpha1
 kind: Site
 metadata: {name: home}
-spec: {titel: home}
+spec: {title: home}
",
};

static METADATA: LazyLock<Validator> =
    LazyLock::new(|| Validator::new(Tables::new(&[]).schema("ValidObjectMeta")));

/// Adds the findings on the instances to `results`. Returns the errors of the files that could not
/// be read.
pub fn check(index: &Index, results: &mut FrontEndResults) -> Vec<LoadError> {
    if results.apis.is_empty() {
        return Vec::new();
    }
    let checker = InstanceChecker::new(&results.apis, &index.secrets);
    let kinds: Vec<&str> = checker.versions.keys().map(|(kind, _)| *kind).collect();

    let mut count = 0;
    let check_instance = |(): &mut (), instance: Document| checker.check(&instance);
    let collect = |findings: Vec<Diagnostic>| {
        results.coverage.count(Extent::of(&findings));
        results.diagnostics.extend(findings);
        count += 1;
        ControlFlow::Continue(())
    };
    let (_, load_errors) = index.stream_any(&kinds, || (), check_instance, collect);

    results.counts_without_graph.push(("instance", count));
    load_errors
}

/// The declared kinds, ready to validate instances against.
struct InstanceChecker<'a> {
    /// The kinds by their `apiVersion` and name.
    kinds: Lookup<(String, String), Kind<'a>>,
    /// The served versions, by kind and group.
    versions: BTreeMap<(&'a str, &'a str), BTreeSet<&'a str>>,
    secrets: &'a Secrets,
}

/// One version of a declared kind.
struct Kind<'a> {
    api: &'a DeclaredApi,
    /// `None` if the schema is absent or invalid.
    validator: Option<Validator>,
}

impl<'a> InstanceChecker<'a> {
    fn new(apis: &'a [DeclaredApi], secrets: &'a Secrets) -> InstanceChecker<'a> {
        let mut kinds = Vec::new();
        let mut versions: BTreeMap<(&str, &str), BTreeSet<&str>> = BTreeMap::new();

        for api in apis {
            let key = (api.api_version.clone(), api.kind.clone());
            let validator = api.schema.clone().map(Validator::new);
            kinds.push((key, &api.document, Kind { api, validator }));

            let (group, version) = api.api_version.split_once('/').unwrap_or_default();
            versions
                .entry((&api.kind, group))
                .or_default()
                .insert(version);
        }

        let comparable_content = |kind: &Kind| match &kind.api.schema {
            Some(schema) => schema.keywords.clone(),
            None => Value::Null,
        };
        InstanceChecker {
            kinds: Lookup::new(kinds, comparable_content),
            versions,
            secrets,
        }
    }

    /// Returns the findings on an object, or `None` if no definition declares its kind.
    fn check(&self, instance: &Document) -> Option<Vec<Diagnostic>> {
        let served = self.versions.get(&(instance.kind(), instance.group()))?;
        let key = (
            instance.api_version().to_owned(),
            instance.kind().to_owned(),
        );

        // Among declarations that are equally near, the one that fits best decides.
        let nearest = self.kinds.find(&key, None, instance);
        let best = nearest
            .into_iter()
            .map(|kind| self.validate(instance, kind))
            .min_by_key(|findings| (findings.iter().any(Diagnostic::is_error), findings.len()));
        Some(best.unwrap_or_else(|| vec![report_other_version(instance, served)]))
    }

    fn validate(&self, instance: &Document, kind: &Kind) -> Vec<Diagnostic> {
        let Some(validator) = &kind.validator else {
            let message =
                "this object is not checked, because the schema of its kind is invalid or absent";
            return vec![RULE.note(instance.location(), message)];
        };

        let mut object = instance.root.to_value();
        // SOPS removes its own field when it decrypts.
        object.take_at(&["sops"]);
        let mut errors = validate_metadata(&mut object);
        errors.extend(validate_part(validator, &[], &mut object));

        let mut mask = |password: &Value| self.secrets.add(password, Secrets::MASK);
        validator.schema().visit_passwords(&object, &mut mask);

        let mut findings = Vec::new();
        for finding in report_all(instance, &errors) {
            let declaration = kind.api.document.location();
            findings.push(finding.with_label(declaration, "its kind is declared here"));
        }
        findings
    }
}

/// Returns the findings for the errors of one instance. A mapping with only unknown keys was
/// written for another schema, which is one cause and gets one finding.
fn report_all(instance: &Document, errors: &[ValidationError]) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    let mut unknown_by_mapping: BTreeMap<Path, Vec<Diagnostic>> = BTreeMap::new();

    for error in errors {
        let Some(finding) = report(instance, error) else {
            continue;
        };
        // An obvious typo is a cause of its own.
        if error.may_exist_in_other_release() {
            let mapping = error.path.prefix(error.path.len().saturating_sub(1));
            unknown_by_mapping.entry(mapping).or_default().push(finding);
        } else {
            findings.push(finding);
        }
    }

    for (path, mut unknown) in unknown_by_mapping {
        let (_, mapping) = instance.root.deepest_node(&path);
        if unknown.len() < mapping.entries().len() {
            findings.extend(unknown);
            continue;
        }
        unknown.sort_by(Diagnostic::order);
        let merged = unknown
            .into_iter()
            .reduce(|first, other| first.also_at(other.location));
        findings.extend(merged);
    }
    findings
}

/// Validates the metadata of an object, and leaves in it only what the kind's schema and rules see.
fn validate_metadata<'a>(object: &mut Value) -> Vec<ValidationError<'a>> {
    let mut metadata = match object.take_at(&["metadata"]) {
        None | Some(Value::Null) => Map::new().into(),
        Some(metadata) => metadata,
    };
    let errors = validate_part(&METADATA, &Path::from_keys(["metadata"]), &mut metadata);

    let mut names = Map::new();
    for key in ["name", "generateName"] {
        if let Some(name @ Value::Str(_)) = metadata.get(key) {
            names.insert(key, name.clone());
        }
    }
    object.set_at(&["metadata"], names.into());
    errors
}

fn report(instance: &Document, error: &ValidationError) -> Option<Diagnostic> {
    let has_spec = instance.root.get("spec").is_some();
    let has_status = instance.root.get("status").is_some();
    let may_be_about_absence = matches!(error.kind, ViolationKind::Required | ViolationKind::Rule);

    // An object with nothing but a status describes observed state, and is never applied.
    if may_be_about_absence && has_status && !has_spec {
        return None;
    }
    let may_be_fragment = may_be_about_absence && (has_status || !has_spec);
    let (_, node) = instance.root.deepest_node(&error.path);
    let is_certain = !may_be_fragment && !node.as_str().is_some_and(is_filled_in_later);
    Some(error.to_finding(&RULE, instance, is_certain))
}

/// Returns whether a text holds a binding of Chainsaw, or a variable for envsubst.
fn is_filled_in_later(text: &str) -> bool {
    let mut after_dollar_signs = text.split('$').skip(1);
    text.starts_with("($") || after_dollar_signs.any(|rest| rest.starts_with(char::is_uppercase))
}

fn report_other_version(instance: &Document, served: &BTreeSet<&str>) -> Diagnostic {
    let message = format!(
        "this object is not checked, because `{}` is served only as {}",
        instance.kind(),
        wording::list(served)
    );
    let span = instance.root.span_of(&Path::from_keys(["apiVersion"]));
    RULE.warning(instance.locate(span), message).into_gap()
}
