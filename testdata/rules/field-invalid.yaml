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
#= error[field-invalid] line 2 <maybe>: `required` must be a boolean, but is the string "maybe"
#= error[field-invalid] line 3 <name>: `variables[1]` is missing the required field `required`
#= error[field-invalid] line 4 <name>: `variables[2]` is missing the required field `required`
#= error[field-invalid] line 7 <patches>: `patches` must be a list, but is an object
#= error[field-invalid] line 10 <variables>: `variables` must be a list, but is an object
#= error[field-invalid] line 11 <1.34>: `version` must be a string, but is the number 1.34
#=   help: quote the value to keep it a string
