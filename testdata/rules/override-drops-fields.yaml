variables:
- {name: disk, required: false, schema: {openAPIV3Schema: {type: object, default: {}, properties: {size: {type: integer}, kind: {type: string, default: ssd}, note: {type: string}}}}}
patches:
- name: p
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ .disk.size | default 1 }} {{ .disk.kind }}'}}
---
topology:
  variables: [{name: disk, value: {size: 1, kind: hdd}}]
  workers:
    machineDeployments:
    - {name: web, class: general, variables: {overrides: [{name: disk, value: {note: x}}]}}
---
# Look-alikes that stay quiet.
topology:
  variables: [{name: disk, value: {size: 1, kind: ssd, note: unread}}]
  workers:
    machineDeployments:
    - {name: web, class: general, variables: {overrides: [{name: disk, value: {size: 2}}]}}
#= warning[override-drops-fields] line 14 <disk>: this override replaces all of `disk`, so it drops `size` and `kind` from the top-level value
#=   help: repeat the fields that this group should keep
