patches:
- name: p
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ .builtin.cluster.version }}'}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ if eq .builtin.cluster.network.ipFamily "IPv6" }}x{{ end }}'}}
    - {op: add, path: /spec/template/spec/meta, valueFrom: {variable: 'builtin.cluster.metadata'}}
# Look-alikes that stay quiet.
- name: fine
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/topology, valueFrom: {variable: 'builtin.cluster.topology'}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ .builtin.cluster.uid }} {{ .builtin.cluster.metadata.labels.team | default "x" }}'}}
#= error[builtin-undefined] line 6 <.version>: `builtin.cluster.version` does not exist
#=   help: the choices are `name`, `namespace`, `uid`, `metadata`, `topology` and `network`
#= warning[builtin-undefined] line 7 <.ipFamily>: only older releases of Cluster API have `builtin.cluster.network.ipFamily`
#= error[builtin-undefined] line 8 <builtin.cluster.metadata>: Cluster API does not accept `builtin.cluster.metadata` in `valueFrom.variable`
#=   help: use `valueFrom.template` instead
