variables:
- {name: a, required: false, scope: [controlPlane, 'machineDeployment:gpu'], schema: {openAPIV3Schema: {type: string, default: a}}}
- {name: unused, required: false, scope: workers, schema: {openAPIV3Schema: {type: string, default: a}}}
# Look-alikes that stay quiet.
- {name: b, required: false, scope: workers, schema: {openAPIV3Schema: {type: string, default: a}}}
- {name: c, required: false, scope: cluster, schema: {openAPIV3Schema: {type: string, default: a}}}
patches:
- name: p
  definitions:
  - selector: *gpu
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ .a }}{{ .b }}{{ .c }}'}}
#= warning[scope-too-wide] line 2 <controlPlane>: no patch reads `a` on a place that `controlPlane` covers
#=   help: the variable is read on `machineDeployment:gpu`
#= warning[variable-unused] line 3 <unused>: no patch reads variable `unused`
#=   help: the variable changes no template; remove it, or add a patch that reads it
