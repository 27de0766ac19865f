variables:
- {name: zone, required: false, schema: {openAPIV3Schema: {type: string, enum: [north, south]}}}
- {name: flag, required: false, schema: {openAPIV3Schema: {type: boolean}}}
- {name: text, required: false, schema: {openAPIV3Schema: {type: string}}}
patches:
- name: enum
  enabledIf: '{{ .zone }}'
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'x'}}
- name: word
  enabledIf: '{{ if .flag }}enabled{{ end }}'
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'x'}}
- name: quoted
  enabledIf: '{{ if .flag }}"true"{{ end }}'
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'x'}}
- name: twice
  enabledIf: '{{ if .flag }}true{{ end }}{{ if .zone }}true{{ end }}'
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'x'}}
- name: last-operand
  enabledIf: '{{ and .flag .zone }}'
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'x'}}
- name: stray-brace
  enabledIf: '{{ if .flag }}true{{ end }}}'
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'x'}}
# Look-alikes that stay quiet.
- name: both
  enabledIf: '{{ and .zone .flag }}'
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'x'}}
- name: either
  enabledIf: '{{ or .flag .zone }}'
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'x'}}
- name: flag
  enabledIf: '{{ .flag }}'
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'x'}}
- name: text
  enabledIf: '{{ .text }}'
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'x'}}
- name: spelt
  enabledIf: '{{ if .flag }}yes{{ end }}'
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'x'}}
- name: parked
  enabledIf: 'false'
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'x'}}
#= warning[enabled-if-never-true] line 7 <{{ .zone }}>: patch `enum` never runs, because its `enabledIf` cannot output `true`
#=   help: use the form `{{ if CONDITION }}true{{ end }}`
#= warning[enabled-if-never-true] line 13 <{{ if .flag }}enabled{{ end }}>: patch `word` never runs, because its `enabledIf` cannot output `true`
#=   help: use the form `{{ if CONDITION }}true{{ end }}`
#= warning[enabled-if-never-true] line 19 <{{ if .flag }}"true"{{ end }}>: patch `quoted` never runs, because its `enabledIf` cannot output `true`
#=   help: use the form `{{ if CONDITION }}true{{ end }}`
#= warning[enabled-if-never-true] line 25 <{{ if .flag }}true{{ end }}{{ if .zone }}true{{ end }}>: with `zone` = "north" and `flag` = true, patch `twice` does not run, because its `enabledIf` outputs `truetrue`
#=   help: join the conditions with `or`
#= warning[enabled-if-never-true] line 31 <{{ and .flag .zone }}>: patch `last-operand` never runs, because its `enabledIf` cannot output `true`
#=   help: use the form `{{ if CONDITION }}true{{ end }}`
#= warning[enabled-if-never-true] line 37 <{{ if .flag }}true{{ end }}}>: with `flag` = true, patch `stray-brace` does not run, because its `enabledIf` outputs `true}`
#=   help: the output must be exactly `true`
#= warning[output-not-yaml] line 37 <{{ if .flag }}true{{ end }}}>: patch `stray-brace` fails because this template's output is not valid YAML: misplaced bracket
#=   help: the error is at `}`; `quote` and `toJson` always produce valid YAML
