infrastructure:
  templateRef: {apiVersion: demo.example.com/v1, kind: DemoClusterTemplate, name: other}
# Look-alikes that stay quiet.
controlPlane:
  templateRef: {apiVersion: demo.example.com/v1, kind: DemoControlPlaneTemplate, name: '${NAME:=a}'}
---
apiVersion: demo.example.com/v1
kind: DemoControlPlaneTemplate
metadata: {name: '${NAME}'}
#= note[templates-missing] line 2 <other>: not rendered, because not found or defined more than once: `DemoClusterTemplate/other`
#=   help: add the class's templates to the inputs
