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
    - {op: add, path: /spec/template/spec/preKubeadmCommands/-, value: 'kubectl get -o go-template={{range .items}}{{ $a }}'}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: demo}
spec:
  template:
    spec:
      preKubeadmCommands:
      - echo ${#all[@]}
      # Look-alikes that stay quiet.
      - echo {{ ds.meta_data.hostname | lower }} {a,b} '{"a":{"b":1}}'
      - echo {% raw %}{{.State}}{% endraw %}
      files: [{path: /a, encoding: base64, content: "{{.}}"}]
#= warning[jinja-invalid] line 11 </spec/template/spec/preKubeadmCommands/->: cloud-init reads this text as Jinja, which cannot parse `{{ $a }}`
#=   help: put the text between `{% raw %}` and `{% endraw %}`
#= warning[jinja-invalid] line 20 <echo ${#all[@]}>: cloud-init reads this text as Jinja, which cannot parse `{#all[@]}`
#=   help: put the text between `{% raw %}` and `{% endraw %}`
