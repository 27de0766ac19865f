variables:
- {name: a, required: false, schema: {openAPIV3Schema: {type: string, default: a}}}
patches:
- name: empty
- {name: idle, external: {discoverVariablesExtension: discover.demo}}
- name: p
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: copy, path: /spec/template/spec/a, value: 1}
    - {op: add, path: /metadata/labels, value: {}}
    - {op: add, path: /spec/template/spec/commands/1, value: x}
    - {op: remove, path: /spec/template/spec/commands/0}
    - {op: add, path: /spec/template/spec/b}
    - {op: add, path: /spec/c, value: 1, valueFrom: {variable: a}}
    - {op: add, path: /spec/d, valueFrom: {}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {variable: '.a'}}
# Look-alikes that stay quiet.
- name: fine
  definitions:
  - selector: *controlPlane
    jsonPatches:
    - {op: add, path: /spec/template/spec/e, value: ""}
    - {op: add, path: /spec/template/spec/f, value: false}
    - {op: remove, path: /spec/template/spec/e}
    - {op: add, path: /spec/template/spec/commands/0, value: x}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata: {name: old}
spec:
  infrastructure: {ref: {apiVersion: example.com/v1, kind: OldClusterTemplate, name: old}}
  controlPlane: {ref: {apiVersion: example.com/v1, kind: OldControlPlaneTemplate, name: old}}
  patches:
  - {name: empty, definitions: []}
  - {name: outside, definitions: [], external: {generateExtension: generate.it}}
#= error[patch-invalid] line 4 <empty>: patch `empty` needs `definitions` or `external`
#= note[not-checked] line 5 <idle>: the external patch `idle` was not run, so its changes and errors are not checked
#=   help: run it with `--patcher idle=COMMAND`, or give its variables with `--variables discover.demo=FILE`
#= error[patch-invalid] line 5 <idle>: patch `idle` names no GeneratePatches or ValidateTopology extension
#= error[patch-invalid] line 10 <copy>: Cluster API does not support the operation `copy`
#=   help: the choices are `add`, `replace` and `remove`
#= error[patch-invalid] line 11 </metadata/labels>: the path of a patch must start with `/spec`
#= error[patch-invalid] line 12 <1>: a list index in a path must be `0` or `-`
#= error[patch-invalid] line 13 <0>: only `add` can have a list index in its path
#= error[patch-invalid] line 14 <op>: this operation needs `value` or `valueFrom`
#= warning[write-discarded] line 15 </spec/c>: this write has no effect, because the controller uses only `/spec/template/spec`
#= error[patch-invalid] line 15 <valueFrom>: an operation cannot have both `value` and `valueFrom`
#= warning[write-discarded] line 16 </spec/d>: this write has no effect, because the controller uses only `/spec/template/spec`
#= error[patch-invalid] line 16 <valueFrom>: `valueFrom` needs exactly one of `variable` and `template`
#= error[patch-invalid] line 17 <.>: `.a` is not a valid variable path
#=   help: use the form `name.field[0].field`, without a leading dot or braces
#= note[templates-missing] line 32 <old>: not rendered, because not found or defined more than once: `OldClusterTemplate/old` and `OldControlPlaneTemplate/old`
#=   help: add the class's templates to the inputs
#= error[patch-invalid] line 35 <empty>: patch `empty` needs `definitions` or `external`
#= note[not-checked] line 36 <outside>: the external patch `outside` was not run, so its changes and errors are not checked
#=   help: run it with `--patcher outside=COMMAND`
