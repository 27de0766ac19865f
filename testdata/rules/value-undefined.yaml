variables:
- {name: zone, required: true, schema: {openAPIV3Schema: {type: string, default: a}}}
patches:
- name: p
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {variable: 'zone'}}
---
topology:
  variables: [{name: zoen, value: x}]
  workers:
    machineDeployments:
    - {name: web, class: general, variables: {overrides: [{name: colour, value: x}]}}
---
# Look-alikes that stay quiet.
topology:
  variables: [{name: '${NAME}', value: x}]
#= error[value-undefined] line 11 <zoen>: class `demo` has no variable `zoen`
#=   help: did you mean `zone`?
#= error[value-undefined] line 14 <colour>: class `demo` has no variable `colour`
#=   help: the choices are `zone`
#= note[not-checked] line 18 <'${NAME}'>: this value is a placeholder, so it is not checked
#=   help: give the placeholder a value with `--set NAME=VALUE`
