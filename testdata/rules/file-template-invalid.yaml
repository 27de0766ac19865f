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
