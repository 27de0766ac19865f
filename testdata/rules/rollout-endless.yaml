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
