variables:
- {name: proxy, required: true, schema: {openAPIV3Schema: {type: string}}}
patches:
- name: proxy
  definitions:
  - selector: *workers
    jsonPatches:
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'export HTTP_PROXY= {{ .proxy }}'}}
    - op: add
      path: /spec/template/spec/script
      valueFrom:
        template: |
          "#!/bin/sh\n {{ if .proxy }}NO_PROXY= {{ .proxy }}{{ end }}"
    # Look-alikes that stay quiet.
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'export A= {{- .proxy }} B={{ .proxy }}'}}
    - {op: add, path: /spec/template/spec/commands/-, valueFrom: {template: 'LANG= sort --key= {{ .proxy }}'}}
    - {op: add, path: /spec/template/spec/settings, valueFrom: {template: 'proxy= {{ .proxy }}'}}
#= warning[assignment-split] line 8 <{{>: the space after `HTTP_PROXY=` is kept, so the shell sets `HTTP_PROXY` to nothing
#=   help: remove the space, or start the action with `{{-`
#= warning[assignment-split] line 13 <{{>: the space after `NO_PROXY=` is kept, so the shell sets `NO_PROXY` to nothing
#=   help: remove the space, or start the action with `{{-`
