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
#= warning[path-missing] line 8 <ntp>: patch `parent` may fail, because `DemoConfigTemplate/demo` has no `/spec/template/spec/ntp`
#=   help: add it to the template, or in an earlier operation. The API server may supply it as a default; pass the template's CRD to check
#= warning[path-missing] line 14 <comands>: patch `target` may fail, because `DemoConfigTemplate/demo` has no `/spec/template/spec/comands`
#=   help: did you mean `commands`? The API server may supply it as a default; pass the template's CRD to check
#= warning[path-missing] line 15 <users>: patch `target` may fail, because `DemoConfigTemplate/demo` has no `/spec/template/spec/users`
#=   help: use `add`, which also replaces an existing value. The API server may supply it as a default; pass the template's CRD to check
#= warning[path-missing] line 26 <files>: with `flag` = true, patch `append` may fail, because `DemoConfigTemplate/demo` has no `/spec/template/spec/files`
#=   help: add it to the template, or in an earlier operation. The API server may supply it as a default; pass the template's CRD to check
