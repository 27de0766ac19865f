variables:
- {name: count, required: false, schema: {openAPIV3Schema: {type: integer, default: 2}}}
- {name: name, required: false, schema: {openAPIV3Schema: {type: string, default: a}}}
- {name: limit, required: false, schema: {openAPIV3Schema: {type: integer}}}
- {name: either, required: false, schema: {openAPIV3Schema: {x-kubernetes-int-or-string: true, default: a}}}
patches:
- name: p
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ eq .count 2 }}'}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ range .name }}x{{ end }}'}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ $n := .count }}{{ $n | upper }}'}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ indent .count "x" }}'}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ gt (len .name) 1.5 }}'}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ eq .limit 2 }}'}}
# Look-alikes that stay quiet.
- name: fine
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ eq .count 2.0 }} {{ eq (int .count) 2 }} {{ gt (add .count 1) 2 }} {{ indent 2 .name }} {{ range until 2 }}x{{ end }}'}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ if kindIs "string" .either }}{{ upper .either }}{{ end }}'}}
#= error[type-mismatch] line 11 <.count 2>: `eq` cannot compare `.count` (a float64) with `2` (an integer)
#=   help: every number from a variable is a float64; convert it with `int`, or write the constant as `1.0`
#= error[type-mismatch] line 12 <.name>: `range` cannot iterate over `.name` (a string)
#= error[type-mismatch] line 13 <$n>: `upper` takes a string, not `$n` (a float64)
#=   help: convert the value with `toString`
#= error[type-mismatch] line 14 <.count>: `indent` takes an integer, not `.count` (a float64)
#=   help: every number from a variable is a float64; convert it with `int`
#= error[type-mismatch] line 15 <(len .name) 1.5>: `gt` cannot compare `(len .name)` (an integer) with `1.5` (a float64)
#=   help: every number from a variable is a float64; convert it with `int`, or write the constant as `1.0`
#= warning[type-mismatch] line 16 <.limit 2>: `eq` cannot compare `.limit` (a float64) with `2` (an integer)
#=   help: every number from a variable is a float64; convert it with `int`, or write the constant as `1.0`
