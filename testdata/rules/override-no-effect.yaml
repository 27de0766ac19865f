variables:
- {name: driver, required: false, schema: {openAPIV3Schema: {type: string, default: a}}}
- {name: token, required: false, schema: {openAPIV3Schema: {type: string}}}
patches:
- name: p
  enabledIf: '{{ if .token }}true{{ end }}'
  definitions:
  - selector: *gpu
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {variable: 'driver'}}
---
topology:
  workers:
    machineDeployments:
    - {name: web, class: general, variables: {overrides: [{name: driver, value: b}]}}
---
# Look-alikes that stay quiet.
topology:
  variables: [{name: token, value: '${T:=x}'}]
  workers:
    machineDeployments:
    - {name: web, class: general, variables: {overrides: [{name: driver, value: a}, {name: token, value: '${T}'}]}}
    - {name: train, class: gpu, variables: {overrides: [{name: driver, value: b}, {name: token, value: z}]}}
#= warning[override-no-effect] line 15 <driver>: this override has no effect: no patch reads `driver` on `machineDeployment:general`
#=   help: the variable is read only on `machineDeployment:gpu`
