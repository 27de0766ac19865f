variables:
- {name: a, required: false, schema: {openAPIV3Schema: {type: string, default: a}}}
patches:
- name: p
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ if .a }}x'}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ now }}'}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ toYaml .a }}'}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ qoute .a }}'}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ $x }}'}}
# Look-alikes that stay quiet.
- name: fine
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ range $$i := until 2 }}{{ $$i }}{{ end }}'}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ ${FUNCTION} .a }}'}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ "{{ ds.name }}" | quote }}'}}
#= error[template-syntax] line 8 <if>: this template does not parse: `if` has no `end`
#= error[template-syntax] line 9 <now>: this template does not parse: function `now` is not available: it is not one of sprig's hermetic functions
#= error[template-syntax] line 10 <toYaml>: this template does not parse: function `toYaml` is not defined
#=   help: `toYaml` is a Helm function; use `toJson`, since JSON is valid YAML
#= error[template-syntax] line 11 <qoute>: this template does not parse: function `qoute` is not defined
#=   help: did you mean `quote`?
#= error[template-syntax] line 12 <$x>: this template does not parse: variable `$x` is not declared
#= note[not-checked] line 19 <'{{ ${FUNCTION} .a }}'>: this code contains a placeholder, so its reads and output are unknown
#=   help: give the placeholder a value with `--set NAME=VALUE`
