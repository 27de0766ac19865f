//! Checks the instances of kro's definitions, and Crossplane's XRs and claims, as the API server would.

use std::ops::ControlFlow;

use crate::finding::{Diagnostic, Extent, Rule};
use crate::front_end::{Api, Definitions, Misfit, misfits};
use crate::input::{Document, Index, Lookup};
use crate::schema::{Validator, ViolationKind};
use crate::value::{Map, Path};

pub static RULE: Rule = Rule {
    id: "instance-invalid",
    on_by_default: true,
    summary: "An instance of a kro definition, an XR or a claim does not fit the schema of its kind.",
    explanation: "
Its `spec` is defaulted and then validated as the API server does it: types, bounds, unknown fields and CEL rules.

An error. A missing field is a warning in an object that has a `status` or no `spec`, which may be only a part of one,
as in the assertion of a test.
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

pub fn check(index: &Index, all: &mut Definitions) {
    let validators: Vec<Option<Validator>> = all.apis.iter().map(|api| api.spec.clone().map(Validator::new)).collect();
    let named = all
        .apis
        .iter()
        .enumerate()
        .map(|(position, api)| ((api.api_version.clone(), api.kind.clone()), &api.document, position));
    let lookup = Lookup::new(named, |&position| {
        all.apis[position].spec.as_ref().map(|it| it.keywords.clone()).unwrap_or_default()
    });
    let kinds = Vec::from_iter(std::collections::BTreeSet::from_iter(all.apis.iter().map(|api| &*api.kind)));
    let visit = |(): &mut (), instance: Document| {
        let nearest = lookup.find(&(instance.api_version().to_owned(), instance.kind().to_owned()), None, &instance);
        let verdicts = nearest
            .iter()
            .map(|&&position| Some(findings(&instance, &all.apis[position], validators[position].as_ref()?)));
        // Among editions that are equally near, the one that fits best decides.
        let unknown = || {
            vec![RULE.note(
                instance.location(),
                "this object is not checked, because the schema of its kind is broken or absent",
            )]
        };
        verdicts
            .map(|found| found.unwrap_or_else(unknown))
            .min_by_key(|found| (found.iter().any(Diagnostic::is_error), found.len()))
    };
    let (mut diagnostics, mut coverage, mut count) = (Vec::new(), all.coverage, 0);
    if !kinds.is_empty() {
        index.stream_any(
            &kinds,
            || (),
            visit,
            |found| {
                coverage.count(Extent::of(&found));
                diagnostics.extend(found);
                count += 1;
                ControlFlow::Continue(())
            },
        );
    }
    all.diagnostics.extend(diagnostics);
    (all.coverage, all.instances) = (coverage, count);
}

fn findings(instance: &Document, api: &Api, validator: &Validator) -> Vec<Diagnostic> {
    let (schema, written) = (validator.schema(), instance.root.get("spec"));
    let mut spec = written.map_or_else(|| Map::new().into(), |it| it.to_value());
    api.machinery.iter().for_each(|key| drop(spec.take_at(&[key])));
    let is_whole = written.is_some() && instance.root.get("status").is_none();
    let finding = |misfit: Misfit| {
        let is_certain = is_whole || !matches!(misfit.kind, ViolationKind::Required | ViolationKind::Rule);
        misfit.finding(&RULE, instance, is_certain).with_label(api.document.location(), "its kind is declared here")
    };
    let mut found: Vec<Diagnostic> =
        misfits(validator, &Path::of_keys(["spec"]), &mut spec).into_iter().map(finding).collect();
    let mut secrets = crate::finding::Secrets::default();
    schema.passwords_in(&spec, &mut |password| secrets.add(password, crate::finding::Secrets::MASK));
    found.iter_mut().for_each(|finding| secrets.mask(finding));
    found
}
