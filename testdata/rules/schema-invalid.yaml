variables:
- {name: a, required: false, schema: {openAPIV3Schema: {type: integer, minimum: 1, default: 0}}}
- {name: b, required: false, schema: {openAPIV3Schema: {type: text}}}
- {name: c, required: false, schema: {openAPIV3Schema: {type: array}}}
- {name: d, required: false, schema: {openAPIV3Schema: {type: string, enum: [x, 1]}}}
- {name: mixed, required: false, schema: {openAPIV3Schema: {x-kubernetes-int-or-string: true, x-kubernetes-validations: [{rule: "1 in [self, 2]"}]}}}
# Look-alikes that stay quiet.
- {name: e, required: false, schema: {openAPIV3Schema: {type: integer, default: '${COUNT}'}}}
- {name: f, required: false, schema: {openAPIV3Schema: {x-kubernetes-int-or-string: true, default: 10%}}}
- {name: alike, required: false, schema: {openAPIV3Schema: {x-kubernetes-int-or-string: true, x-kubernetes-validations: [{rule: "1 in [self, dyn(2)]"}]}}}
patches:
- name: p
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: '{{ list .a .b .c .d .e .f .mixed .alike | toJson | b64enc }}'}}
#= error[schema-invalid] line 2 <0>: in variable `a`, the default must be at least 1, but is 0
#= error[schema-invalid] line 3 <text>: in variable `b`, the type must be `string`, `integer`, `number`, `boolean`, `array` or `object`, but is `text`
#= error[schema-invalid] line 4 <array>: in variable `c`, an array needs `items`
#= error[schema-invalid] line 5 <1>: in variable `d`, the enum value must be a string, but is the number 1
#= error[schema-invalid] line 6 <"1 in [self, 2]">: in variable `mixed`, the rule mixes `dyn` and `int` in one literal
