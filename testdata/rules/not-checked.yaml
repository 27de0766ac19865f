variables:
- {name: a, required: false, schema: {openAPIV3Schema: {type: number, default: 1, x-kubernetes-validations: [{rule: "double('0x1p4') > self"}]}}}
patches:
- name: p
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ genPrivateKey "rsa" | b64enc }}'}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'n{{ .a }}'}}
# Look-alikes that stay quiet.
- name: fine
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ sha256sum "x" }}'}}
---
topology:
  workers: {machineDeployments: [{name: web, class: general}]}
#= note[not-checked] line 2 <1>: in variable `a`, the default is not checked against `double('0x1p4') > self`: a hexadecimal fraction is not supported
#= note[not-checked] line 8 <genPrivateKey "rsa">: for Cluster `c1`, patch `p` calls `genPrivateKey`, whose result differs on each run, so a stand-in takes its place
