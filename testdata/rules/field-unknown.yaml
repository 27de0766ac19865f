variables:
- {name: a, required: false, default: b, schema: {openAPIV3Schema: {type: string, default: a}}}
- {name: b, requierd: true, schema: {openAPIV3Schema: {type: string, default: a}}}
# Look-alikes that stay quiet.
- {name: c, required: false, scope: cluster, schema: {openAPIV3Schema: {type: string, default: a}}}
patches:
- name: p
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ .a }}{{ .b }}{{ .c }}'}}
  enableIf: 'true'
---
topology:
  controlPlane: {variables: {override: []}, nodeDrainTimeout: 1m, overrides: [], version: v1.34.0}
#= error[field-unknown] line 2 <default>: `spec.variables[0]` has no field `default`
#=   help: move the field inside `schema.openAPIV3Schema`
#= error[field-invalid] line 3 <name>: `variables[1]` is missing the required field `required`
#= error[field-unknown] line 3 <requierd>: `spec.variables[1]` has no field `requierd`
#=   help: did you mean `required`?
#= error[field-unknown] line 12 <enableIf>: `spec.patches[0]` has no field `enableIf`
#=   help: did you mean `enabledIf`?
#= error[field-invalid] line 15 <variables>: `variables` must not be empty
#= error[field-unknown] line 15 <override>: `spec.topology.controlPlane.variables` has no field `override`
#=   help: did you mean `overrides`?
#= error[field-unknown] line 15 <nodeDrainTimeout>: `spec.topology.controlPlane` has no field `nodeDrainTimeout`
#=   help: this is a v1beta1 field; use `deletion.nodeDrainTimeoutSeconds` with a number of seconds
#= error[field-unknown] line 15 <overrides>: `spec.topology.controlPlane` has no field `overrides`
#=   help: move the field inside `variables`
#= error[field-unknown] line 15 <version>: `spec.topology.controlPlane` has no field `version`
#=   help: the field belongs at a higher level, as `spec.topology.version`
