variables:
- {name: spare, required: false, schema: {openAPIV3Schema: {type: string}}}
- {name: quoted, required: false, schema: {openAPIV3Schema: {type: string}}}
# Look-alikes that stay quiet.
- {name: tested, required: false, schema: {openAPIV3Schema: {type: string}}}
- {name: indexed, required: false, schema: {openAPIV3Schema: {type: string, default: a}}}
- {name: passed, required: false, schema: {openAPIV3Schema: {type: string, default: a}}}
patches:
- name: p
  enabledIf: '{{ if .tested }}true{{ end }}'
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ ".quoted" }} {{ index . "indexed" }} {{ define "t" }}{{ .passed }}{{ end }}{{ template "t" . }}'}}
#= warning[variable-unused] line 2 <spare>: no patch reads variable `spare`
#=   help: the variable changes no template; remove it, or add a patch that reads it
#= warning[variable-unused] line 3 <quoted>: no patch reads variable `quoted`
#=   help: the variable changes no template; remove it, or add a patch that reads it
