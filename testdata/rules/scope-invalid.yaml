variables:
- {name: a, required: false, scope: controlplanes, schema: {openAPIV3Schema: {type: string, default: a}}}
- {name: b, required: false, scope: 'machineDeployment:tpu-*', schema: {openAPIV3Schema: {type: string, default: a}}}
- {name: c, required: false, scope: workers, schema: {openAPIV3Schema: {type: string, default: a, x-metadata: {annotations: {varscope/scope: cluster}}}}}
- {name: d, required: false, scope: [], schema: {openAPIV3Schema: {type: string, default: a}}}
- {name: e, required: false, schema: {openAPIV3Schema: {type: object, default: {}, properties: {f: {type: string, x-metadata: {annotations: {varscope/scope: cluster}}}}}}}
- {name: i, required: false, schema: {openAPIV3Schema: {type: string, default: a, x-metadata: {annotations: {varscope/scopes: cluster, shop/scope: a}}}}}
- {name: j, required: false, deprecatedV1Beta1Metadata: {annotations: {varscope/scope: cluster}}, schema: {openAPIV3Schema: {type: string, default: a}}}
# Look-alikes that stay quiet.
- {name: g, required: false, scope: ['machineDeployment:g*', cluster], schema: {openAPIV3Schema: {type: string, default: a, x-metadata: {annotations: {varscope/scope: 'cluster, machineDeployment:g*'}}}}}
- {name: h, required: false, scope: '${SCOPE}', schema: {openAPIV3Schema: {type: string, default: a}}}
patches:
- name: p
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ list .a .b .c .d .e .g .h .i .j | toJson | b64enc }}'}}
#= error[scope-invalid] line 2 <controlplanes>: `controlplanes` is not a scope
#=   help: did you mean `controlPlane`?
#= error[scope-invalid] line 3 <machineDeployment:tpu-*>: no MachineDeployment class matches `tpu-*`
#=   help: the choices are `general` and `gpu`
#= error[scope-invalid] line 4 <workers>: `c` has the scope `workers` here, and `cluster` elsewhere
#= error[scope-invalid] line 5 <[]>: the scope of `d` must be one or more tags, as a string or a list
#= error[scope-invalid] line 6 <cluster>: a scope belongs to a whole variable, not to one of its fields
#=   help: move the annotation to the top of `openAPIV3Schema`
#= warning[scope-invalid] line 7 <varscope/scopes>: `varscope/scopes` is not recognized here, so it sets no scope
#=   help: to set a variable's scope, put `varscope/scope` under `schema.openAPIV3Schema.x-metadata.annotations`
#= warning[scope-invalid] line 8 <varscope/scope>: `varscope/scope` is not recognized here, so it sets no scope
#=   help: to set a variable's scope, put `varscope/scope` under `schema.openAPIV3Schema.x-metadata.annotations`
