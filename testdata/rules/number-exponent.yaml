variables:
- {name: bytes, required: false, schema: {openAPIV3Schema: {type: integer, default: 2000000}}}
- {name: bounded, required: false, schema: {openAPIV3Schema: {type: integer, default: 1, maximum: 5000000}}}
- {name: free, required: false, schema: {openAPIV3Schema: {type: integer, default: 2}}}
patches:
- name: p
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'reserve {{ .bytes }}'}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'limit {{ .bounded }}'}}
# Look-alikes that stay quiet.
- name: fine
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ .bytes }}'}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'reserve {{ int64 .bytes }} {{ .free }}'}}
#= warning[number-exponent] line 10 <.bytes>: patch `p` prints a number as `2e+06`
#=   help: convert the number with `int64`
#= warning[number-exponent] line 11 <.bounded>: with `bounded` = 5000000, patch `p` prints a number as `5e+06`
#=   help: convert the number with `int64`
