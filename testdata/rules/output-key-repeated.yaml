variables:
- {name: secure, required: true, schema: {openAPIV3Schema: {type: boolean}}}
- {name: left, required: true, schema: {openAPIV3Schema: {type: string}}}
- {name: right, required: true, schema: {openAPIV3Schema: {type: string}}}
patches:
- name: files
  definitions:
  - selector: *workers
    jsonPatches:
    - op: add
      path: /spec/template/spec/files
      valueFrom:
        template: |
          - path: /etc/motd
            mode: '0644'
            {{- if .secure }}
            mode: '0600'
            {{- end }}
    # Look-alikes that stay quiet: a key in both branches, and keys that come from values.
    - op: add
      path: /spec/template/spec/settings
      valueFrom:
        template: |
          {{ if .secure }}port: 443{{ else }}port: 80{{ end }}
          x{{ .left }}: 1
          x{{ .right }}: 2
#= warning[output-key-repeated] line 17 <mode>: patch `files` prints the key `mode` twice in one mapping, so one value is lost
#=   help: check the indentation, and that each list item starts with `-`
