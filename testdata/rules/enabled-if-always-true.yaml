variables:
- {name: volume, required: false, schema: {openAPIV3Schema: {type: integer, minimum: 1, default: 40}}}
- {name: mode, required: false, schema: {openAPIV3Schema: {type: string, enum: [a, b], default: a}}}
- {name: spare, required: false, schema: {openAPIV3Schema: {type: integer, minimum: 0, default: 40}}}
- {name: zone, required: true, schema: {openAPIV3Schema: {type: string, minLength: 1}}}
- {name: subnet, required: false, schema: {openAPIV3Schema: {type: string, format: cidr, default: 10.0.0.0/8}}}
patches:
- name: redundant
  enabledIf: '{{ if .subnet }}true{{ end }}'
  definitions:
  - selector: *workers
    jsonPatches: [{op: add, path: /spec/template/spec/subnet, valueFrom: {variable: subnet}}]
- name: bound
  enabledIf: '{{ if .volume }}true{{ end }}'
  definitions:
  - selector: *workers
    jsonPatches: [{op: add, path: /spec/template/spec/bound, value: 1}]
- name: choice
  enabledIf: '{{ if or .spare .mode }}true{{ end }}'
  definitions:
  - selector: *workers
    jsonPatches: [{op: add, path: /spec/template/spec/choice, value: 1}]
# These can be off, or do not look optional.
- name: zero
  enabledIf: '{{ if and .spare .volume }}true{{ end }}'
  definitions:
  - selector: *workers
    jsonPatches: [{op: add, path: /spec/template/spec/zero, value: 1}]
- name: needed
  enabledIf: '{{ if .zone }}true{{ end }}'
  definitions:
  - selector: *workers
    jsonPatches: [{op: add, path: /spec/template/spec/needed, value: 1}]
#= note[enabled-if-always-true] line 9 <{{ if .subnet }}true{{ end }}>: patch `redundant` is always enabled, because no Cluster can make `subnet` empty
#=   help: remove the default, or allow an empty value in the schema
#= warning[enabled-if-always-true] line 14 <{{ if .volume }}true{{ end }}>: patch `bound` is always enabled, because no Cluster can make `volume` empty
#=   help: remove the default, or allow an empty value in the schema
#= warning[enabled-if-always-true] line 19 <{{ if or .spare .mode }}true{{ end }}>: patch `choice` is always enabled, because no Cluster can make `mode` empty
#=   help: remove the default, or allow an empty value in the schema
