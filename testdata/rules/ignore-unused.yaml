variables:
- name: zone # varscope: ignore[variable-unused] it is read by now
  required: false
  schema: {openAPIV3Schema: {type: string, default: a}}
# varscope: ignore[variable-unused, scope-missing] the second rule is off

- name: rack
  required: false
  schema: {openAPIV3Schema: {type: string}}
patches:
- name: setup
  definitions:
  - selector: *workers
    jsonPatches:
    - op: add
      path: /spec/template/spec/commands/-
      valueFrom:
        template: | # varscope: ignore[variable-undefined]
          join {{ .zone }}
          {{ .nowhere }}
---
topology:
  classRef: {name: elsewhere}
  variables:
  - {name: zone, value: 1} # varscope: ignore[value-invalid] the class is not in sight
#= warning[ignore-unused] line 2 <variable-unused>: there is no `variable-unused` finding here to ignore
#=   help: remove the rule from the comment, or move the comment to the line of the finding
#= warning[class-missing] line 23 <elsewhere>: class `elsewhere` was not found, so this Cluster's values are not checked
#=   help: the choices are `demo`
