workers:
  machineDeployments:
  - class: general
    infrastructure: *machine
    bootstrap: {templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: demo}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: demo}
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - {name: node-labels, value: "node.kubernetes.io/a=b,topology.kubernetes.io/zone=a,notkubernetes.io/a=b,a.k8s.io/role=b"}
#= warning[node-label-refused] line 16 <"node.kubernetes.io/a=b,topology.kubernetes.io/zone=a,notkubernetes.io/a=b,a.k8s.io/role=b">: the kubelet exits when it is given the node label `a.k8s.io/role`
#=   help: set the label in the `metadata` of the machine group instead
