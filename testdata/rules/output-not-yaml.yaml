variables:
- {name: name, required: true, schema: {openAPIV3Schema: {type: string}}}
- {name: mode, required: false, schema: {openAPIV3Schema: {type: string, enum: [plain, '*star'], default: plain}}}
- {name: extra, required: false, schema: {openAPIV3Schema: {type: string}}}
patches:
- name: always
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '[{{ .name }}'}}
- name: sometimes
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ .mode }}'}}
# Look-alikes that stay quiet.
- name: quoted
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ .mode | quote }}'}}
- name: snippet
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/a, valueFrom: {template: "b: 1\n{{ with .extra }}{{ . }}{{ end }}"}}
#= error[output-not-yaml] line 10 <[{{ .name }}>: patch `always` fails because this template's output is not valid YAML: unclosed bracket '['
#=   help: the error is at `[example`; `quote` and `toJson` always produce valid YAML
#= warning[output-not-yaml] line 15 <{{ .mode }}>: with `mode` = "*star", patch `sometimes` fails because this template's output is not valid YAML: while parsing node, found unknown anchor
#=   help: the error is at `*star`; `quote` and `toJson` always produce valid YAML
#= warning[write-discarded] line 26 </spec/a>: this write has no effect, because the controller uses only `/spec/template/spec`
