patches:
- name: version
  definitions:
  - selector: {apiVersion: demo.example.com/v0, kind: DemoConfigTemplate, matchResources: {machineDeploymentClass: {names: [general, gpu]}}}
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, value: x}
- name: kind
  definitions:
  - selector: {apiVersion: demo.example.com/v1, kind: DemoConfgTemplate, matchResources: {machineDeploymentClass: {names: [gpu]}}}
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, value: x}
- name: class
  definitions:
  - selector: {apiVersion: demo.example.com/v1, kind: DemoConfigTemplate, matchResources: {machineDeploymentClass: {names: [gpus, 'g*u']}}}
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, value: x}
- name: part
  definitions:
  - selector: {apiVersion: demo.example.com/v1, kind: DemoConfigTemplate, matchResources: {controlPlane: true, machineDeploymentClass: {names: [gpu]}}}
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, value: x}
- name: none
  definitions:
  - selector: {apiVersion: demo.example.com/v1, kind: DemoConfigTemplate, matchResources: {controlPlane: false}}
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, value: x}
# Look-alikes that stay quiet.
- name: fine
  definitions:
  - selector: {apiVersion: demo.example.com/v1, kind: DemoConfigTemplate, matchResources: {machineDeploymentClass: {names: ['*pu', 'gen*', '${CLASS}']}}}
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, value: x}
#= error[selector-no-match] line 4 <demo.example.com/v0>: the class uses `DemoConfigTemplate` in version `demo.example.com/v1`, so this selector does not match it
#= error[selector-no-match] line 9 <DemoConfgTemplate>: MachineDeployment class `gpu` has no template of kind `DemoConfgTemplate`
#=   help: did you mean `DemoConfigTemplate`?
#= error[selector-no-match] line 14 <gpus>: no MachineDeployment class matches `gpus`
#=   help: did you mean `gpu`?
#= error[selector-no-match] line 14 <'g*u'>: `g*u` can contain only one `*`, at the start or the end
#= error[selector-no-match] line 19 <controlPlane>: the control plane has no template of kind `DemoConfigTemplate`
#=   help: its templates are `DemoControlPlaneTemplate` and `DemoMachineTemplate`
#= error[selector-no-match] line 24 <selector>: this selector matches no part of a Cluster
#=   help: enable at least one entry under `matchResources`
