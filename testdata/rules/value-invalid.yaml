variables:
- {name: zone, required: false, schema: {openAPIV3Schema: {type: string, enum: [north, south], default: north}}}
- {name: tag, required: false, schema: {openAPIV3Schema: {type: string, default: a}}}
- {name: count, required: false, schema: {openAPIV3Schema: {type: integer, minimum: 1, default: 1, multipleOf: 2}}}
- {name: proxy, required: false, schema: {openAPIV3Schema: {type: object, default: {url: http}, required: [url], properties: {url: {type: string}}, x-kubernetes-validations: [{rule: "self.url.startsWith('http')", message: url must start with http}]}}}
patches:
- name: p
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ .zone }} {{ .tag }} {{ .count }} {{ .proxy.url }}'}}
---
topology:
  variables:
  - {name: zone, value: nroth}
  - {name: tag, value: no}
  - {name: count, value: 0}
  - {name: proxy, value: {url: http, uri: x}}
  workers:
    machineDeployments:
    - {name: web, class: general, variables: {overrides: [{name: proxy, value: {url: ftp}}]}}
---
# Look-alikes that stay quiet.
topology:
  variables: [{name: tag, value: 'no'}, {name: count, value: 3}, {name: zone, value: '${ZONE}'}, {name: proxy, value: '${PROXY}'}]
---
# An entry without a value gets the default.
topology:
  variables: [{name: tag}]
  workers:
    machineDeployments:
    - {name: web, class: general, variables: {overrides: [{name: zone}]}}
#= error[schema-invalid] line 4 <multipleOf>: in variable `count`, `multipleOf` has no effect in a variable's schema
#= error[value-invalid] line 15 <nroth>: `zone` must be one of "north" and "south", but is "nroth"
#=   help: did you mean `north`?
#= error[value-invalid] line 16 <no>: `tag` must be a string, but is the boolean false
#=   help: quote the value to keep it a string
#= error[value-invalid] line 17 <0>: `count` must be at least 1, but is 0
#= error[value-invalid] line 18 <uri>: `proxy` has no field `uri`
#=   help: did you mean `url`?
#= error[value-invalid] line 21 <proxy>: `proxy` fails a validation rule: url must start with http
