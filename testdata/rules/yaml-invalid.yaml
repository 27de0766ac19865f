variables:
- {name: spare, required: false, schema: {openAPIV3Schema: {type: string}}}
---
topology:
  variables: [{name: spare
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
	name: tabbed
---
# Look-alikes that stay quiet.
apiVersion: v1
kind: Secret
data: [broken
---
apiVersion: postgresql.example.com/v1
kind: Cluster
spec: {broken
#= warning[variable-unused] line 2 <spare>: no patch reads variable `spare`
#=   help: the variable changes no template; remove it, or add a patch that reads it
#= error[yaml-invalid] line 5 <{>: cannot read this document: unclosed bracket '{'
#= error[yaml-invalid] line 10 <	>: cannot read this document: a tab is used for indentation, but YAML allows only spaces
