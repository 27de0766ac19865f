patches:
- name: own-name
  definitions:
  - selector: {apiVersion: demo.example.com/v1, kind: DemoMachineTemplate, matchResources: {controlPlane: true}}
    jsonPatches:
    - {op: add, path: /spec/template/spec/tag, valueFrom: {template: '{{ toJson .builtin.controlPlane }}'}}
- name: each-other
  definitions:
  - selector: {apiVersion: demo.example.com/v1, kind: DemoMachineTemplate, matchResources: {machineDeploymentClass: {names: ["*"]}}}
    jsonPatches:
    - {op: add, path: /spec/template/spec/tag, valueFrom: {variable: builtin.machineDeployment.bootstrap.configRef.name}}
  # The class `general` has only one direction, which settles.
  - selector: *gpu
    jsonPatches:
    - {op: add, path: /spec/template/spec/tag, valueFrom: {variable: builtin.machineDeployment.infrastructureRef.name}}
# The objects of a MachinePool keep their names.
- name: pool
  definitions:
  - selector: {apiVersion: demo.example.com/v1, kind: DemoMachineTemplate, matchResources: {machinePoolClass: {names: [spot]}}}
    jsonPatches:
    - {op: add, path: /spec/template/spec/tag, valueFrom: {variable: builtin.machinePool.infrastructureRef.name}}
#= warning[rollout-endless] line 6 <.builtin.controlPlane>: `builtin.controlPlane.machineTemplate.infrastructureRef.name` changes whenever this `DemoMachineTemplate` is replaced, so writing it there makes the machines roll without end
#=   help: use the name of the Cluster or of the machine group instead
#= warning[rollout-endless] line 15 <builtin.machineDeployment.infrastructureRef.name>: `builtin.machineDeployment.infrastructureRef.name` changes whenever this `DemoConfigTemplate` is replaced, so writing it there makes the machines roll without end
#=   help: use the name of the Cluster or of the machine group instead
