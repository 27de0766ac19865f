workers:
  machineDeployments:
  - {class: general, bootstrap: *config, infrastructure: *machine}
  - class: careful
    bootstrap: *config
    infrastructure: *machine
    naming: {template: '{{ .cluster.name }}-workers'}
    rollout: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0}}}
  machinePools:
  - {class: spot, bootstrap: *config, infrastructure: *machine}
---
topology:
  workers:
    machineDeployments:
    - {name: a, class: general, taints: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule, propagation: Always}]}
    - {name: b, class: general, metadata: {annotations: {machineset.cluster.x-k8s.io/skip-preflight-checks: all}}}
    - name: c
      class: general
      metadata:
        annotations:
          cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: one
          cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: '5'
    - {name: d, class: careful}
    - {name: e, class: careful}
    machinePools:
    - {name: f, class: spot, taints: [{key: spot, effect: NoSchedule, propagation: Always}]}
# Look-alikes that stay quiet.
---
topology:
  workers:
    machineDeployments:
    - {name: a, class: general, taints: [{key: spot, effect: NoSchedule, propagation: Always}]}
    - {name: b, class: general, metadata: {annotations: {machineset.cluster.x-k8s.io/skip-preflight-checks: 'All, KubeadmVersionSkew'}}}
    - {name: c, class: general, metadata: {annotations: {cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: one}}}
    - {name: d, class: careful, rollout: {strategy: {type: OnDelete}}}
#= error[object-rejected] line 8 <0>: the generated MachineDeployment is rejected: `maxSurge` is 0 and `maxUnavailable` defaults to 0, but one of them must be above 0
#= error[object-rejected] line 15 <node-role.kubernetes.io/control-plane>: the generated MachineDeployment is rejected: a worker cannot have the taint `node-role.kubernetes.io/control-plane`
#= error[object-rejected] line 16 <all>: the generated MachineDeployment is rejected: `all` is not one of the preflight checks `All`, `ControlPlaneIsStable`, `ControlPlaneVersionSkew`, `KubeadmVersionSkew` and `KubernetesVersionSkew`
#= error[object-rejected] line 21 <one>: the generated MachineDeployment is rejected: the autoscaler's size must be an integer, but is "one"
#= error[object-rejected] line 24 <e>: MachineDeployment `d` and MachineDeployment `e` both get the name `c1-workers` from their naming templates
#=   help: add `{{ .random }}` to the naming template
#= error[object-rejected] line 26 <key>: the generated MachinePool is rejected: a MachinePool cannot have taints
