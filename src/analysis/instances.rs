//! Checks the instances of kro's definitions, and Crossplane's XRs and claims, as the API server would.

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
    summary: "An instance of a kro definition, an XR or a claim does not fit the schema of its kind.",
    explanation: "
It is defaulted and then validated as the API server does it: types, bounds, unknown fields and CEL rules. That covers
the fields that Crossplane adds, which differ between a claim and each scope of XR. Its `status` is not checked.

An error. A missing field is a warning in an object that has a `status` or no `spec`, which may be only a part of one,
as in the assertion of a test. So is a version that its definition does not serve, and a value such as `$NAME` or
`($name)`, which envsubst or Chainsaw fills in.
",
    example: "
 apiVersion: kro.run/v1alpha1
 kind: ResourceGraphDefinition
 metadata: {name: site}
 spec:
   schema: {apiVersion: v1alpha1, kind: Site, spec: {title: string | required=true}}
   resources:
   - {id: page, template: {apiVersion: v1, kind: ConfigMap, metadata: {name: '${schema.spec.title}'}}}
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

/// Adds the findings on instances, and returns what kept others from being read.
pub fn check(index: &Index, all: &mut FrontEndResults) -> Vec<LoadError> {
    if all.apis.is_empty() {
        return Vec::new();
    }
    let validators: Vec<_> = all
        .apis
        .iter()
        .map(|api| api.schema.clone().map(Validator::new))
        .collect();
    let named = all.apis.iter().enumerate();
    let named = named.map(|(position, api)| {
        (
            (api.api_version.clone(), api.kind.clone()),
            &api.document,
            position,
        )
    });
    let lookup = Lookup::new(named, |&at| {
        all.apis[at]
            .schema
            .as_ref()
            .map(|it| it.keywords.clone())
            .unwrap_or_default()
    });
    let mut versions: BTreeMap<(&str, &str), BTreeSet<&str>> = BTreeMap::new();
    for api in &all.apis {
        let (group, version) = api.api_version.split_once('/').unwrap_or_default();
        versions
            .entry((&api.kind, group))
            .or_default()
            .insert(version);
    }
    let kinds: Vec<&str> = versions.keys().map(|(kind, _)| *kind).collect();

    let visit = |(): &mut (), instance: Document| {
        let served = versions.get(&(instance.kind(), instance.group()))?;
        let nearest = lookup.find(
            &(
                instance.api_version().to_owned(),
                instance.kind().to_owned(),
            ),
            None,
            &instance,
        );
        let verdicts = nearest.into_iter().map(|&at| {
            findings(
                &instance,
                &all.apis[at],
                validators[at].as_ref(),
                &index.secrets,
            )
        });
        // Among editions that are equally near, the one that fits best decides.
        let best =
            verdicts.min_by_key(|found| (found.iter().any(Diagnostic::is_error), found.len()));
        Some(best.unwrap_or_else(|| vec![of_other_version(&instance, served)]))
    };
    let (mut diagnostics, mut coverage, mut count) = (Vec::new(), all.coverage, 0);
    let take = |found: Vec<Diagnostic>| {
        coverage.count(Extent::of(&found));
        diagnostics.extend(found);
        count += 1;
        ControlFlow::Continue(())
    };
    let (_, load_errors) = index.stream_any(&kinds, || (), visit, take);
    all.diagnostics.extend(diagnostics);
    all.coverage = coverage;
    all.counts_without_graph.push(("instance", count));
    load_errors
}

fn of_other_version(instance: &Document, served: &BTreeSet<&str>) -> Diagnostic {
    let served = wording::join(
        served
            .iter()
            .map(|version| format!("`{version}`"))
            .collect(),
    );
    let message = format!(
        "this object is not checked, because `{}` is served only as {served}",
        instance.kind()
    );
    RULE.warning(
        instance.locate(instance.root.span_of(&Path::from_keys(["apiVersion"]))),
        message,
    )
    .into_gap()
}

fn findings(
    instance: &Document,
    api: &DeclaredApi,
    validator: Option<&Validator>,
    secrets: &Secrets,
) -> Vec<Diagnostic> {
    let Some(validator) = validator else {
        let message =
            "this object is not checked, because the schema of its kind is broken or absent";
        return vec![RULE.note(instance.location(), message)];
    };
    let mut object = instance.root.to_value();
    // SOPS takes its own field out when it decrypts.
    object.take_at(&["sops"]);
    let is_whole = instance.root.get("spec").is_some() && instance.root.get("status").is_none();
    // The kind's schema and its rules see only the names in `metadata`.
    let mut metadata = object
        .take_at(&["metadata"])
        .filter(|it| !it.is_null())
        .unwrap_or_else(|| Map::new().into());
    let mut all = validate_part(&METADATA, &Path::from_keys(["metadata"]), &mut metadata);
    let names =
        ["name", "generateName"].map(|key| Some((key, metadata.get(key)?.as_str()?.into())));
    object.set_at(&["metadata"], Value::map(names.into_iter().flatten()));
    all.extend(validate_part(validator, &[], &mut object));

    let finding = |misfit: ValidationError| {
        let is_certain =
            is_whole || !matches!(misfit.kind, ViolationKind::Required | ViolationKind::Rule);
        let text = instance
            .root
            .deepest_node(&misfit.path)
            .1
            .as_str()
            .unwrap_or_default();
        let is_filled_in_later = text.starts_with("($")
            || text
                .split('$')
                .skip(1)
                .any(|it| it.starts_with(char::is_uppercase));
        misfit
            .to_finding(&RULE, instance, is_certain && !is_filled_in_later)
            .with_label(api.document.location(), "its kind is declared here")
    };
    validator
        .schema()
        .visit_passwords(&object, &mut |password| {
            secrets.add(password, Secrets::MASK)
        });
    all.into_iter().map(finding).collect()
}
