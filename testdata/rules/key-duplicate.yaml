variables:
- {name: a, required: false, schema: {openAPIV3Schema: &text {type: string, default: x, default: z}}}
- {name: c, required: false, schema: {openAPIV3Schema: *text, openAPIV3Schema: *text}}
# Look-alikes that stay quiet.
- {name: b, required: false, schema: {openAPIV3Schema: {<<: *text, default: w}}}
patches:
- name: p
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ .a }}{{ .b }}{{ .c }}'}}
#= warning[key-duplicate] line 2 <default>: the key `default` is written again below, so this value is lost
#= warning[key-duplicate] line 3 <openAPIV3Schema>: the key `openAPIV3Schema` is written again below, so this value is lost
