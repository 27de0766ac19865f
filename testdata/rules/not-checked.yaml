variables:
- {name: a, required: false, schema: {openAPIV3Schema: {type: number, default: 1, x-kubernetes-validations: [{rule: "double('0x1p4') > self"}]}}}
patches:
- name: p
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ genPrivateKey "rsa" | b64enc }}'}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'n{{ .a }}'}}
- name: tangled
  definitions:
  - selector: *workers
    jsonPatches:
    - op: add
      path: /spec/template/spec/commands/-
      valueFrom:
        template: |
          run{{ if false }}{{ template "t0" }}{{ end }}
          {{- define "t0" }}{{ template "t1" }}{{ template "t1" }}{{ template "t1" }}{{ template "t1" }}{{ template "t1" }}{{ template "t1" }}{{ end }}
          {{- define "t1" }}{{ template "t2" }}{{ template "t2" }}{{ template "t2" }}{{ template "t2" }}{{ template "t2" }}{{ template "t2" }}{{ end }}
          {{- define "t2" }}{{ template "t3" }}{{ template "t3" }}{{ template "t3" }}{{ template "t3" }}{{ template "t3" }}{{ template "t3" }}{{ end }}
          {{- define "t3" }}{{ template "t4" }}{{ template "t4" }}{{ template "t4" }}{{ template "t4" }}{{ template "t4" }}{{ template "t4" }}{{ end }}
          {{- define "t4" }}{{ template "t5" }}{{ template "t5" }}{{ template "t5" }}{{ template "t5" }}{{ template "t5" }}{{ template "t5" }}{{ end }}
          {{- define "t5" }}{{ template "t6" }}{{ template "t6" }}{{ template "t6" }}{{ template "t6" }}{{ template "t6" }}{{ template "t6" }}{{ end }}
          {{- define "t6" }}{{ template "t7" }}{{ template "t7" }}{{ template "t7" }}{{ template "t7" }}{{ template "t7" }}{{ template "t7" }}{{ end }}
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
#= note[not-checked] line 8 <genPrivateKey "rsa">: for Cluster `c1`, patch `p` calls `genPrivateKey`, whose result differs on each run, so a fixed value is used
#= note[not-checked] line 18 <run{{ if false }}{{ template "t0" }}{{ end }}>: this template is too complex to analyze, so its reads are not checked
