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
