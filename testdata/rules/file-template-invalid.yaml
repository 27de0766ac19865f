apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: demo}
spec:
  template:
    spec:
      files:
      - path: /sprig
        contentFormat: Template
        content: '{{ .controlPlane.version | upper }}'
      - path: /builtin
        contentFormat: Template
        content: '{{ .cluster }}'
      # Jinja sees the rendered text, and the content of a raw file.
      - path: /fine
        contentFormat: Template
        content: '{{ .controlPlane.version }} {{ "{{ ds.meta_data.hostname }}" }}'
      - path: /raw
        contentFormat: Raw
        content: '{{ .controlPlane.version }}'
#= warning[field-unknown] line 9 <contentFormat>: `spec.template.spec.files[0].contentFormat` requires Cluster API v1.14 or later
#=   help: set your Cluster API release with `--release`, or with `release` in varscope.yaml
#= error[file-template-invalid] line 10 <'{{ .controlPlane.version | upper }}'>: the bootstrap provider cannot render this file: function `upper` is not built into Go, and sprig functions are not available here
#=   help: use only Go's built-in functions and `.controlPlane.version`
#= warning[field-unknown] line 12 <contentFormat>: `spec.template.spec.files[1].contentFormat` requires Cluster API v1.14 or later
#=   help: set your Cluster API release with `--release`, or with `release` in varscope.yaml
#= error[file-template-invalid] line 13 <'{{ .cluster }}'>: the bootstrap provider writes `<no value>` into this file
#=   help: use only Go's built-in functions and `.controlPlane.version`
#= warning[field-unknown] line 16 <contentFormat>: `spec.template.spec.files[2].contentFormat` requires Cluster API v1.14 or later
#=   help: set your Cluster API release with `--release`, or with `release` in varscope.yaml
#= warning[field-unknown] line 19 <contentFormat>: `spec.template.spec.files[3].contentFormat` requires Cluster API v1.14 or later
#=   help: set your Cluster API release with `--release`, or with `release` in varscope.yaml
#= warning[jinja-invalid] line 20 <'{{ .controlPlane.version }}'>: cloud-init reads this text as Jinja, which cannot parse `{{ .controlPlane.version }}`
#=   help: put the text between `{% raw %}` and `{% endraw %}`
