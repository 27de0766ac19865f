infrastructure:
  templateRef: {apiVersion: demo.example.com/v1, kind: DemoCluster, name: demo}
  naming: {template: '{{ .cluster.nmae }}'}
# Look-alikes that stay quiet.
controlPlane:
  templateRef: {apiVersion: demo.example.com/v1, kind: DemoControlPlaneTemplate, name: demo}
  naming: {template: '{{ .cluster.name }}-{{ .random }}'}
#= error[reference-invalid] line 2 <DemoCluster>: `DemoCluster` is not a template kind, which must end in `Template`
#= error[reference-invalid] line 3 <.cluster.nmae>: this naming template fails: it reads a value that naming templates do not get
