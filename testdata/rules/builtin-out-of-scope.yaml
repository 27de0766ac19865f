patches:
- name: copy
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {variable: 'builtin.controlPlane.name'}}
- name: tested
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ if .builtin.machinePool }}x{{ end }}'}}
- name: mixed
  definitions:
  - selector: *machines
    jsonPatches:
    - {op: add, path: /spec/template/spec/size, valueFrom: {template: '{{ .builtin.machineDeployment.class }}'}}
# Look-alikes that stay quiet.
- name: guarded
  definitions:
  - selector: *machines
    jsonPatches:
    - {op: add, path: /spec/a, valueFrom: {template: '{{ with .builtin.machineDeployment }}{{ .class }}{{ end }}'}}
- name: switched
  enabledIf: '{{ hasKey .builtin "controlPlane" }}'
  definitions:
  - selector: *machines
    jsonPatches:
    - {op: add, path: /spec/b, valueFrom: {variable: builtin.controlPlane.name}}
#= error[builtin-out-of-scope] line 6 <controlPlane>: `builtin.controlPlane` does not exist on `machineDeployment:general` and `machineDeployment:gpu`
#=   help: only the templates of a control plane have this builtin
#= warning[builtin-out-of-scope] line 11 <.machinePool>: `builtin.machinePool` does not exist on `machineDeployment:general` and `machineDeployment:gpu`
#=   help: only the templates of a MachinePool have this builtin
#= error[builtin-out-of-scope] line 16 <.machineDeployment>: `builtin.machineDeployment` does not exist on `controlPlane`
#=   help: only the templates of a MachineDeployment have this builtin
#= warning[write-discarded] line 22 </spec/a>: this write has no effect, because the controller uses only `/spec/template/spec`
#= warning[write-discarded] line 28 </spec/b>: this write has no effect, because the controller uses only `/spec/template/spec`
