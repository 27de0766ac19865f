apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: orchard
spec:
  schema:
    apiVersion: v1alpha1
    kind: Orchard
  resources:
    - id: empty
    - id: both
      template: {apiVersion: v1, kind: ConfigMap, metadata: {name: both}}
      externalRef: {apiVersion: v1, kind: ConfigMap, metadata: {name: both}}
    - id: kindless
      template: {apiVersion: v1, metadata: {name: kindless}}
    - id: looped
      externalRef:
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: looped}
      forEach: [{row: "${[1]}"}]
    - id: single
      includeWhen: ${true}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: single
    - id: paired
      forEach:
        - {row: "${['a']}", column: "${['b']}"}
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: ${row}-${column}
    - id: flat
      externalRef: {apiVersion: v1, kind: ConfigMap, name: flat}
    - id: fine
      externalRef:
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: fine}
      forEach: []
    - id: kinds
      template:
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: &name "${schema.metadata.name}"}
        spec: {group: *name}
---
apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: patch
spec:
  resources:
    - id: ${schema.spec.anything}
#= error[kro-resource-invalid] line 10 <empty>: a resource needs a `template` or an `externalRef`
#= error[kro-resource-invalid] line 13 <externalRef>: `externalRef` cannot be combined with `template`
#= error[kro-resource-invalid] line 15 <template>: `spec.resources[2].template` is missing the required field `kind`
#= error[kro-resource-invalid] line 21 <forEach>: `forEach` cannot be combined with `externalRef`
#= error[kro-resource-invalid] line 23 <includeWhen>: `includeWhen` must be a list
#= error[kro-resource-invalid] line 31 <row>: `spec.resources[5].forEach[0]` must have at most 1 field, but has 2
#= warning[kro-resource-invalid] line 38 <externalRef>: the `externalRef` has its `name` outside `metadata`
#=   help: move `name` and `namespace` under `metadata`
#= error[kro-resource-invalid] line 49 <"${schema.metadata.name}">: in a CRD, expressions are allowed only in `metadata`
#= warning[kro-resource-invalid] line 55 <patch>: the definition has no `spec.schema`, and is not checked
