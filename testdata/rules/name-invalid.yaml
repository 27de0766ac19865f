variables:
- {name: a, required: false, schema: {openAPIV3Schema: {type: string, default: a}}}
- {name: a, required: false, schema: {openAPIV3Schema: {type: string, default: a}}}
- {name: builtin, required: false, schema: {openAPIV3Schema: {type: string, default: a}}}
- {name: x.z, required: false, schema: {openAPIV3Schema: {type: string, default: a}}}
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
#= error[name-invalid] line 3 <a>: there is already a variable named `a`
#= error[name-invalid] line 4 <builtin>: the name `builtin` is reserved
#= error[name-invalid] line 5 <x.z>: the variable name `x.z` must not contain a dot
#=   help: use an object variable with a field instead
#= error[name-invalid] line 7 <inline>: the patch name `inline` is reserved
#= error[name-invalid] line 17 <p>: there is already a patch named `p`
