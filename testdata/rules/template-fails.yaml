variables:
- {name: version, required: false, schema: {openAPIV3Schema: {type: string}}}
- {name: mode, required: false, schema: {openAPIV3Schema: {type: string, default: a}}}
patches:
- name: endless
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ define "r" }}{{ template "r" }}{{ end }}{{ template "r" }}'}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ repeat 99999999 "x" }}'}}
- name: refusing
  definitions:
  - selector: *controlPlane
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ if eq .mode "b" }}{{ fail "mode b is gone" }}{{ end }}'}}
# Look-alikes that stay quiet.
- name: made-up
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ with .version }}{{ semverCompare "> 1" . }}{{ end }}'}}
---
topology:
  variables: [{name: mode, value: b}]
#= error[template-fails] line 9 <{{ template "r" }}>: patch `endless` fails: templates call each other more than 1024 levels deep
#= error[template-fails] line 10 <repeat 99999999 "x">: patch `endless` fails: the template produces more than 16 MiB of text
#= error[template-fails] line 15 <fail "mode b is gone">: for Cluster `c1`, patch `refusing` fails: mode b is gone
