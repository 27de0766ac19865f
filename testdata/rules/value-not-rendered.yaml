variables:
- {name: zone, required: false, schema: {openAPIV3Schema: {type: string, default: a}}}
- {name: audit, required: false, scope: controlPlane, schema: {openAPIV3Schema: {type: string, default: a}}}
patches:
- name: p
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, value: 'join {{ .zone }}'}
    - {op: add, path: /spec/template/spec/files, value: [{content: '{{ .builtin.cluster.name }}'}]}
# Look-alikes that stay quiet.
    - {op: add, path: /spec/template/spec/commands/-, value: 'hostname {{ ds.meta_data.zone }}'}
    - {op: add, path: /spec/template/spec/image, value: 'base-{{ .K8sVersion }}'}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'join {{ .zone }}'}}
    - {op: add, path: /spec/template/spec/commands/-, value: 'render {{ .audit }}'}
  - selector: *controlPlane
    jsonPatches:
    - {op: add, path: /spec/template/spec/audit, valueFrom: {variable: audit}}
#= warning[value-not-rendered] line 9 <.zone>: `value` is not a template, so `zone` is never filled in
#=   help: use `valueFrom.template` instead of `value`
#= warning[value-not-rendered] line 10 <.builtin.cluster.name>: `value` is not a template, so `builtin.cluster.name` is never filled in
#=   help: use `valueFrom.template` instead of `value`
