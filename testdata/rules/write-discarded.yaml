patches:
- name: p
  definitions:
  - selector: *controlPlane
    jsonPatches:
    - {op: add, path: /spec/template/spec/version, value: v1.30.0}
    - {op: add, path: /spec/template/spec/replicas, value: 3}
    - {op: add, path: /spec/template/metadata, value: {labels: {a: b}}}
    - {op: add, path: /spec/size, value: 3}
    # A look-alike that stays quiet.
    - {op: add, path: /spec/template/spec/versionOfAddOn, value: v1}
---
topology:
  controlPlane: {replicas: 1}
#= warning[write-discarded] line 6 </spec/template/spec/version>: this write has no effect, because the controller restores `version`
#= warning[write-discarded] line 7 </spec/template/spec/replicas>: this write has no effect for a Cluster that sets the field, because the controller restores `replicas`
#= warning[write-discarded] line 8 </spec/template/metadata>: this write has no effect before Cluster API v1.14, which is the first to keep the metadata of a patched template
#= warning[write-discarded] line 9 </spec/size>: this write has no effect, because the controller uses only `/spec/template/spec`
