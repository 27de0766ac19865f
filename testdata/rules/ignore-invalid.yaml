variables:
# varscope: is the tool that checks this file
- name: zone # varscope: ignore
  schema: # varscope: ignroe[variable-unused]
    openAPIV3Schema: # varscope: ignore[]
      type: string # varscope: ignore[variable-unused
      default: "a # varscope: ignore"
      description: |
        # varscope: ignore[nothing]
- name: rack # varscope: ignore[variable-unused, varible-undefined] one of two is right
  schema: {openAPIV3Schema: {type: string}}
patches:
- name: setup
  definitions:
  - selector: *workers
    jsonPatches:
    - op: add
      path: /spec/template/spec/commands/-
      valueFrom: {template: 'join {{ .zone }}'}
