controlPlane:
  machineInfrastructure: *machine
  templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: demo}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {name: demo}
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration:
          controllerManager: {extraArgs: [{name: node-cidr-mask-size-ipv4, value: '26'}]}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: crowded}
spec:
  clusterNetwork:
    pods: {cidrBlocks: [10.0.0.0/24, 'fd00::/64']}
  topology:
    classRef: {name: demo}
    version: v1.34.0
    workers:
      machineDeployments:
      - {name: web, class: general, metadata: {annotations: {cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: '4'}}}
# Four subnets hold four nodes.
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: full}
spec:
  clusterNetwork:
    pods: {cidrBlocks: [10.0.0.0/24, 'fd00::/48']}
  topology:
    classRef: {name: demo}
    version: v1.34.0
    workers: {machineDeployments: [{name: web, class: general, replicas: 3}]}
#= warning[pod-network-too-small] line 20 <10.0.0.0/24>: the pod network `10.0.0.0/24` has a /26 subnet for 4 nodes, but the Cluster has 5 nodes
#=   help: use a larger network, or set `node-cidr-mask-size` on kube-controller-manager
#= warning[pod-network-too-small] line 20 <'fd00::/64'>: the pod network `fd00::/64` has a /64 subnet for 1 node, but the Cluster has 5 nodes
#=   help: use a larger network, or set `node-cidr-mask-size` on kube-controller-manager
