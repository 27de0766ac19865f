workers:
  machineDeployments:
  - class: general
    infrastructure: *machine
    bootstrap: {templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: demo}}
patches:
- name: p
  definitions:
  - selector: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, matchResources: {machineDeploymentClass: {names: [general]}}}
    jsonPatches:
    - {op: add, path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/max-pod, value: "9"}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata: {name: demo}
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
            cloud-config: /etc/cloud.conf
            audit-log-path: /var/audit
            node_ip: 192.0.2.1
---
topology:
  version: v1.34.0
  workers: {machineDeployments: [{name: web, class: general}]}
# A removed flag stays removed, and nothing else is known of this version.
---
topology:
  version: v1.99.0
  workers: {machineDeployments: [{name: web, class: general}]}
#= warning[flag-unknown] line 11 <max-pod>: for Cluster `c2`, kubelet has no flag `--max-pod`, so it fails to start
#=   help: did you mean `max-pods`?
#= warning[flag-unknown] line 22 </etc/cloud.conf>: for Cluster `c2` and 1 other, kubelet has no flag `--cloud-config` since v1.34, so it fails to start
#=   help: remove it, or set it in a patch whose `enabledIf` tests the version with `semverCompare`
#= warning[flag-unknown] line 23 </var/audit>: for Cluster `c2`, kubelet has no flag `--audit-log-path`, so it fails to start
#=   help: it is a flag of kube-apiserver
