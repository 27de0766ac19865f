variables:
- {name: flag, required: false, schema: {openAPIV3Schema: {type: boolean}}}
patches:
- name: parent
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/ntp/enabled, value: true}
    - {op: add, path: /spec/template/spec/ntp/servers, value: []}
- name: target
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: replace, path: /spec/template/spec/comands, value: []}
    - {op: replace, path: /spec/template/spec/users, value: []}
- name: maybe
  enabledIf: '{{ not .flag }}'
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/files, value: []}
- name: append
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/files/-, value: a}
# Look-alikes that stay quiet.
- name: built
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/disk, value: {}}
    - {op: add, path: /spec/template/spec/disk/size, value: 1}
- name: unknown
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/extra, value: '${EXTRA}'}
    - {op: add, path: /spec/template/spec/extra/key, value: 1}
#= warning[path-missing] line 8 <ntp>: patch `parent` fails because `/spec/template/spec/ntp` does not exist in `DemoConfigTemplate/demo`
#=   help: add the field to the template, or create it in an earlier operation. The API server may default the field; pass the template's CRD to check that
#= warning[path-missing] line 14 <comands>: patch `target` fails because `/spec/template/spec/comands` does not exist in `DemoConfigTemplate/demo`
#=   help: did you mean `commands`? The API server may default the field; pass the template's CRD to check that
#= warning[path-missing] line 15 <users>: patch `target` fails because `/spec/template/spec/users` does not exist in `DemoConfigTemplate/demo`
#=   help: use `add`, which also replaces an existing value. The API server may default the field; pass the template's CRD to check that
#= warning[path-missing] line 26 <files>: with `flag` = true, patch `append` fails because `/spec/template/spec/files` does not exist in `DemoConfigTemplate/demo`
#=   help: add the field to the template, or create it in an earlier operation. The API server may default the field; pass the template's CRD to check that
