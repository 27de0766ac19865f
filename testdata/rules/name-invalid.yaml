variables:
- {name: a, schema: {openAPIV3Schema: {type: string, default: a}}}
- {name: a, schema: {openAPIV3Schema: {type: string, default: a}}}
- {name: builtin, schema: {openAPIV3Schema: {type: string, default: a}}}
- {name: x.z, schema: {openAPIV3Schema: {type: string, default: a}}}
patches:
- name: inline
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ .a }}'}}
- name: p
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'one'}}
- name: p
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'two'}}
# Look-alikes that stay quiet.
- name: a
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'three'}}
#= error[name-invalid] at <a>: there is already a variable named `a`
#= error[name-invalid] at <builtin>: the name `builtin` is reserved
#= error[name-invalid] at <x.z>: the name of variable `x.z` cannot hold a dot
#=   help: make it a field of an object variable
#= error[name-invalid] at <inline>: the patch name `inline` is reserved
#= error[name-invalid] at <p>: there is already a patch named `p`
