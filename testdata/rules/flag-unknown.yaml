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
#= warning[flag-unknown] line 11 </spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/max-pod>: for Cluster `c2`, kubelet v1.34 has no flag `--max-pod`, so it fails to start; did you mean `max-pods`?
#= warning[flag-unknown] line 22 </etc/cloud.conf>: for Cluster `c2`, kubelet v1.34 has no flag `--cloud-config`, so it fails to start; the flag was removed by v1.34
#= warning[flag-unknown] line 23 </var/audit>: for Cluster `c2`, kubelet v1.34 has no flag `--audit-log-path`, so it fails to start; the flag belongs to kube-apiserver
