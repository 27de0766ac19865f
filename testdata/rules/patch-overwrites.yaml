variables:
- {name: flag, required: false, schema: {openAPIV3Schema: {type: boolean}}}
- {name: groups, required: false, schema: {openAPIV3Schema: {type: array, items: {type: string}}}}
- {name: groupIDs, required: false, schema: {openAPIV3Schema: {type: array, items: {type: string}}}}
patches:
- name: first
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, value: a}
    - {op: add, path: /spec/template/spec/size, value: small}
- name: list
  enabledIf: '{{ .flag }}'
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands, value: [b]}
- name: scalar
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/size, value: large}
- name: own
  definitions:
  - selector: *controlPlane
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands, value: [c]}
# Alternative ways to set one field give only a note.
- name: byName
  enabledIf: '{{ if .groups }}true{{ end }}'
  definitions:
  - selector: *machines
    jsonPatches:
    - {op: add, path: /spec/template/spec/groups, valueFrom: {variable: groups}}
- name: byID
  enabledIf: '{{ if .groupIDs }}true{{ end }}'
  definitions:
  - selector: *machines
    jsonPatches:
    - {op: add, path: /spec/template/spec/groups, valueFrom: {template: '[{{ range .groupIDs }}{id: "{{ b64enc . }}"},{{ end }}]'}}
# Look-alikes that stay quiet.
- name: general
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/image, value: plain}
- name: special
  definitions:
  - selector: *gpu
    jsonPatches:
    - {op: add, path: /spec/template/spec/image, value: cuda}
- name: optional
  enabledIf: '{{ .flag }}'
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/image, value: other}
- name: meant
  definitions:
  - selector: *machines
    jsonPatches:
    - {op: replace, path: /spec/template/spec/size, value: medium}
#= warning[patch-overwrites] line 17 </spec/template/spec/commands>: with `flag` = true, patch `list` discards what patch `first` wrote
#=   help: write only the part that changes, or run this patch first
#= warning[patch-overwrites] line 22 </spec/template/spec/size>: patch `scalar` discards what patch `first` wrote
#=   help: write only the part that changes, or run this patch first
#= warning[patch-overwrites] line 27 </spec/template/spec/commands>: patch `own` discards the template's own items
#=   help: append with `/-`, or use `replace` to remove them on purpose
#= note[patch-overwrites] line 40 </spec/template/spec/groups>: with `groups` = ["example"] and `groupIDs` = ["example"], patch `byID` discards what patch `byName` wrote
#=   help: write only the part that changes, or run this patch first
