variables:
- {name: zone, required: false, schema: {openAPIV3Schema: {type: string}}}
- {name: flag, required: false, schema: {openAPIV3Schema: {type: boolean, default: false}}}
- {name: disk, required: false, schema: {openAPIV3Schema: {type: object, default: {size: 1}, properties: {size: {type: integer}}}}}
- {name: users, required: false, schema: {openAPIV3Schema: {type: array, items: {type: object, required: [name], properties: {name: {type: string}, key: {type: string}}}}}}
- {name: key, required: false, schema: {openAPIV3Schema: {type: string}}}
- name: proxy
  required: false
  schema:
    openAPIV3Schema:
      type: object
      required: [url]
      properties: {url: {type: string}, user: {type: string}, port: {type: integer}}
      x-kubernetes-validations: [{rule: "self.url.startsWith('http')"}, {rule: has(self.port)}]
patches:
- name: only-a-rule-requires-the-port
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'use {{ with .proxy }}{{ .user }}:{{ .port }}{{ end }}'}}
- name: copy
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {variable: 'zone'}}
- name: wrong-guard
  enabledIf: '{{ .flag }}'
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'join {{ .zone }}'}}
- name: field
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'size {{ .disk.size }}'}}
- name: item
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ range .users }}{{ .name }} {{ .key | b64enc }}{{ end }}'}}
- name: network
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ index .builtin.cluster.network.pods 0 }}'}}
- name: met
  definitions:
  - selector: *controlPlane
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'add {{ .key }}'}}
# Look-alikes that stay quiet.
- name: switched
  enabledIf: '{{ if and .flag .zone }}true{{ end }}'
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {variable: 'zone'}}
- name: guarded
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ with .zone }}{{ . }}{{ end }} {{ .zone | default "a" }} {{ if hasKey . "zone" }}{{ .zone }}{{ end }}'}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ dig "size" 1 .disk }} {{ .zone | quote }} # {{ .zone }}'}}
---
topology:
  version: v1.34.0
---
topology:
  version: v1.34.0
---
# Look-alikes that stay quiet.
topology:
  variables: [{name: key, value: k}, {name: zone, value: z}]
#= warning[value-absent] line 20 <.user>: with `proxy.user` unset, patch `only-a-rule-requires-the-port` prints `<no value>` instead of `proxy.user`
#=   help: give `proxy.user` a default, list it under `required`, or guard the read
#= warning[value-absent] line 25 <zone>: with `zone` unset, patch `copy` fails because `zone` is not set
#=   help: set `required: true` on `zone`, give it a default, or guard the read
#= warning[value-absent] line 36 <.disk.size>: with `disk.size` unset, patch `field` prints `<no value>` instead of `disk.size`
#=   help: give `disk.size` a default, list it under `required`, or guard the read
#= warning[value-absent] line 41 <.key>: with `users[*].key` unset, patch `item` fails because `users[*].key` is not set
#=   help: give `users[*].key` a default, list it under `required`, or guard the read
#= warning[value-absent] line 46 <index .builtin.cluster.network.pods 0>: with `builtin.cluster.network` unset, patch `network` fails because `builtin.cluster.network.pods[0]` is not set
#=   help: not every Cluster has `builtin.cluster.network`; guard the read with `if` or `with`
#= error[value-absent] line 51 <.key>: for Cluster `c1` and 1 other, patch `met` prints `<no value>` instead of `key`
#=   help: set `required: true` on `key`, give it a default, or guard the read
