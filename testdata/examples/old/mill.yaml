# A class and a Cluster on v1beta1, for `varscope migrate`.
apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata: {name: mill}
spec:
  infrastructure:
    ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: MetalClusterTemplate, name: mill}
  controlPlane:
    ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, name: mill}
    machineInfrastructure: &machines
      ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: MetalMachineTemplate, name: mill}
    # Long enough for etcd to hand over.
    nodeDrainTimeout: 2m
  workers:
    machineDeployments:
    - class: stone
      machineHealthCheck:
        maxUnhealthy: 40% # never most of them
        unhealthyConditions:
        - {type: Ready, status: Unknown, timeout: 5m}
      template:
        bootstrap:
          ref: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: mill}
        infrastructure: *machines
  variables:
  - name: pods
    required: false
    schema: {openAPIV3Schema: {type: string, default: "60", enum: ["60", "110"]}}
  patches:
  - name: pods
    definitions:
    - selector:
        apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
        kind: KubeadmConfigTemplate
        matchResources: {machineDeploymentClass: {names: [stone]}}
      jsonPatches:
      - op: add
        path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/max-pods
        valueFrom: {variable: pods}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlaneTemplate
metadata: {name: mill}
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration:
          apiServer:
            timeoutForControlPlane: 5m
            extraArgs:
              # The auditors ask for this.
              profiling: "false"
              audit-log-maxage: "30"
          scheduler: {}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata: {name: mill}
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs: {cloud-provider: external}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: MetalClusterTemplate
metadata: {name: mill}
spec: {template: {spec: {loadBalancer: internal}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: MetalMachineTemplate
metadata: {name: mill}
spec: {template: {spec: {cores: 4}}}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: river}
spec:
  topology:
    class: mill
    version: v1.34.0
    controlPlane: {}
    workers:
      machineDeployments:
      - {name: east, class: stone, nodeDeletionTimeout: 30s}
