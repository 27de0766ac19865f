variables:
- {name: a, required: maybe, schema: {openAPIV3Schema: {type: string}}}
- {name: b}
- {name: 7}
# Look-alikes that stay quiet.
- {name: c, required: '${REQUIRED}', schema: {openAPIV3Schema: {type: string}}}
patches: {name: p}
---
topology:
  variables: {a: b}
  version: 1.34
#= error[field-invalid] at <maybe>: `required` must be true or false, but this is a string
#= error[field-invalid] at <name>: a variable needs `schema`
#= error[field-invalid] at <7>: `name` must be a string, but this is an integer
#= error[field-invalid] at <{name: p}>: `patches` must be a list, but this is an object
#= error[field-invalid] at <{a: b}>: `variables` must be a list, but this is an object
#= error[field-invalid] at <1.34>: `version` must be a string, but this is a number
