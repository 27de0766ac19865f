variables:
- {name: driver, required: false, schema: {openAPIV3Schema: {type: string, default: a}}}
- {name: token, required: false, schema: {openAPIV3Schema: {type: string}}}
- name: sizes
  required: false
  schema:
    openAPIV3Schema:
      type: object
      default: {head: a, pool: b}
      required: [head, pool]
      properties: {head: {type: string}, pool: {type: string}}
- {name: image, required: false, schema: {openAPIV3Schema: {type: string}}}
- {name: swap, required: false, schema: {openAPIV3Schema: {type: boolean}}}
- {name: swapSize, required: false, schema: {openAPIV3Schema: {type: string, default: a}}}
patches:
- name: p
  enabledIf: '{{ if .token }}true{{ end }}'
  definitions:
  - selector: *gpu
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {variable: 'driver'}}
- name: all
  definitions:
  - selector: *machines
    jsonPatches:
    - op: add
      path: /spec/template/spec/size
      valueFrom: {template: '{{ if .builtin.controlPlane }}{{ .sizes.head }}{{ else }}{{ .sizes.pool }}{{ end }}'}
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/image, valueFrom: {template: '{{ .image | default "plain" }}'}}
    - {op: add, path: /spec/template/spec/swap, valueFrom: {template: 'size{{ if .swap }} {{ .swapSize }}{{ end }}'}}
- name: cuda
  definitions:
  - selector: *gpu
    jsonPatches:
    - {op: add, path: /spec/template/spec/image, value: cuda}
---
topology:
  workers:
    machineDeployments:
    - {name: web, class: general, variables: {overrides: [{name: driver, value: b}]}}
    - {name: fields, class: general, variables: {overrides: [{name: sizes, value: {head: c, pool: b}}]}}
    - {name: disabled, class: gpu, variables: {overrides: [{name: driver, value: b}]}}
    - {name: guarded, class: general, variables: {overrides: [{name: swapSize, value: b}]}}
    - {name: overwritten, class: gpu, variables: {overrides: [{name: image, value: b}]}}
---
# Look-alikes that stay quiet.
topology:
  variables: [{name: token, value: '${T:=x}'}]
  workers:
    machineDeployments:
    - {name: web, class: general, variables: {overrides: [{name: driver, value: a}, {name: token, value: '${T}'}]}}
    - {name: train, class: gpu, variables: {overrides: [{name: driver, value: b}, {name: token, value: z}]}}
    - {name: fields, class: general, variables: {overrides: [{name: sizes, value: {head: c, pool: d}}]}}
    - {name: guarded, class: general, variables: {overrides: [{name: swapSize, value: b}, {name: swap, value: true}]}}
    - {name: explicit, class: general, variables: {overrides: [{name: image, value: plain}, {name: swap, value: false}]}}
#= warning[override-no-effect] line 42 <driver>: this override has no effect: no patch reads `driver` on `machineDeployment:general`
#=   help: the variable is read only on `machineDeployment:gpu`
#= warning[override-no-effect] line 43 <sizes>: this override has no effect: no patch reads `sizes.head` on `machineDeployment:general`
#=   help: the fields that are read there have the top-level values
#= warning[override-no-effect] line 44 <driver>: this override has no effect: patch `p`, which reads `driver`, is disabled
#=   help: set the values that enable the patch, or remove the override
#= warning[override-no-effect] line 45 <swapSize>: this override has no effect: patch `all` gives the same result without it
#=   help: check the conditions around the read, or remove the override
#= warning[override-no-effect] line 46 <image>: this override has no effect: patch `cuda` overwrites what `image` sets on `machineDeployment:gpu`
#=   help: override what that patch reads instead, or remove the override
