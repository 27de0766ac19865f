---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: old}
spec: {topology: {class: demo, version: v1.34.0}}
---
# A look-alike that stays quiet: a provider keeps its own versions.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: MetalMachineTemplate
metadata: {name: demo}
#= warning[version-old] line 2 <cluster.x-k8s.io/v1beta1>: this Cluster uses v1beta1
#=   help: `varscope migrate` converts it to v1beta2
