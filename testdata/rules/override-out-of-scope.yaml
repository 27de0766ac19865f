variables:
- {name: site, required: false, scope: cluster, schema: {openAPIV3Schema: {type: string, default: a}}}
- {name: driver, required: false, scope: 'machineDeployment:gp*', schema: {openAPIV3Schema: {type: string, default: a}}}
patches:
- name: p
  definitions:
  - selector: *gpu
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {variable: 'site'}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {variable: 'driver'}}
---
topology:
  controlPlane: {variables: {overrides: [{name: site, value: a}]}}
  workers:
    machineDeployments:
    - {name: web, class: general, variables: {overrides: [{name: driver, value: b}]}}
---
# Look-alikes that stay quiet.
topology:
  variables: [{name: driver, value: b}]
  workers:
    machineDeployments:
    - {name: train, class: gpu, variables: {overrides: [{name: driver, value: c}]}}
#= error[override-out-of-scope] line 13 <site>: the control plane overrides `site` outside its scope
#=   help: the scope is `cluster`, so set the variable under `topology.variables`
#= error[override-out-of-scope] line 16 <driver>: MachineDeployment `web` overrides `driver` outside its scope
#=   help: the scope `machineDeployment:gp*` allows overrides on `machineDeployment:gpu`
