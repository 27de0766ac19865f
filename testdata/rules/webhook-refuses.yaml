kubernetesVersions: [v1.32.0, v1.34.0]
workers:
  machineDeployments:
  - class: general
    infrastructure: *machine
    bootstrap: {templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: demo}}
patches:
- name: p
  definitions:
  - selector: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, matchResources: {machineDeploymentClass: {names: [general]}}}
    jsonPatches:
    - {op: add, path: /spec/template/spec/files/-, value: {path: /a, content: two}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: demo}
spec:
  template:
    spec:
      files: [{path: /a, content: one}]
      users: [{name: a, passwd: b, passwdFrom: {secret: {name: c, key: d}}}]
---
clusterNetwork: {pods: {cidrBlocks: [10.0.0.0/33, 'fd00::/8']}}
topology:
  controlPlane: {healthCheck: {enabled: true}, metadata: {labels: {a b: c}}}
  workers:
    machineDeployments:
    - name: web
      class: general
      replicas: 2
      metadata: {annotations: {cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "1"}}
      healthCheck: {checks: {nodeStartupTimeoutSeconds: 10}}
      rollout: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: ""}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlaneTemplate
metadata: {name: v1beta1-has-no-minimum}
spec:
  template:
    spec:
      kubeadmConfigSpec: {clusterConfiguration: {certificateValidityPeriodDays: 30}}
      rolloutBefore: {certificatesExpiryDays: 5}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlaneTemplate
metadata: {name: rolls-for-ever}
spec:
  template:
    spec:
      kubeadmConfigSpec: {clusterConfiguration: {certificateValidityPeriodDays: 30}}
      rolloutBefore: {certificatesExpiryDays: 30}
#= error[webhook-refuses] line 1 <v1.34.0>: a minor version is missing between `v1.32.0` and `v1.34.0`
#= error[webhook-refuses] line 12 </spec/template/spec/files/->: patch `p` produces a `KubeadmConfigTemplate` that the webhook rejects: there is already a file with the path `/a`
#= error[webhook-refuses] line 21 <passwdFrom>: `passwd` and `passwdFrom` cannot both be set
#= error[webhook-refuses] line 23 <10.0.0.0/33>: `10.0.0.0/33` is not a CIDR such as `10.0.0.0/16`
#= error[webhook-refuses] line 25 <true>: this health check is enabled, but neither the Cluster nor its class defines it
#= error[webhook-refuses] line 30 <2>: a MachineDeployment cannot set `replicas` when its annotations enable autoscaling
#= error[webhook-refuses] line 32 <10>: the node startup timeout must be at least 30 seconds, or 0 to disable it
#= error[webhook-refuses] line 33 <"">: "" is neither an unquoted number nor a percentage such as `20%`
#= error[webhook-refuses] line 51 <30>: `certificatesExpiryDays` must be less than `certificateValidityPeriodDays`
