variables:
- {name: count, required: false, schema: {openAPIV3Schema: {type: integer, default: 2}}}
- {name: proxy, required: false, schema: {openAPIV3Schema: {type: object, default: {url: u}, required: [url], properties: {url: {type: string}}}}}
patches:
- name: p
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'n={{ printf "%d" .count }}'}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'use {{ .proxy }}'}}
# Look-alikes that stay quiet.
- name: fine
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ printf "%v %d" .count (int .count) }} 100%!'}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ toJson .proxy }}'}}
#= warning[output-garbled] line 9 <printf "%d" .count>: patch `p` prints `%!d(float64=2)`
#=   help: match the verb to the type; numbers from variables are float64
#= warning[output-garbled] line 10 <.proxy>: patch `p` prints `map[url:u]`
#=   help: convert the object with `toJson`
