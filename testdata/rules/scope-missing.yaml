variables:
- {name: a, required: false, schema: {openAPIV3Schema: {type: string, default: a}}}
# Look-alikes that stay quiet.
- {name: b, required: false, scope: cluster, schema: {openAPIV3Schema: {type: string, default: a}}}
patches:
- name: p
  definitions:
  - selector: *gpu
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ .a }}{{ .b }}'}}
#= warning[scope-missing] line 2 <a>: variable `a` has no scope
#=   help: the inferred scope is `machineDeployment:gpu`; `varscope tag --write` adds it
