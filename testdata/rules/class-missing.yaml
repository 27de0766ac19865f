---
topology:
  classRef: {name: dmeo}
---
topology:
  classRef: {name: 'x-${CLASS}'}
---
# Look-alikes that stay quiet.
topology:
  classRef: {name: demo, namespace: any}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: plain}
spec: {infrastructureRef: {apiGroup: demo.example.com, kind: DemoCluster, name: plain}}
#= warning[class-missing] line 3 <dmeo>: class `dmeo` was not found, so this Cluster's values are not checked
#=   help: did you mean `demo`?
#= note[class-missing] line 6 <'x-${CLASS}'>: this Cluster's values are not checked, because a placeholder names its class
#=   help: give the placeholder a value with `--set NAME=VALUE`
