# Sends the controller's calls to the proxy. Apply it once the proxy is ready.
#
# Give it the name of the extension's own ExtensionConfig, which it replaces, and copy that one's `settings` and
# `namespaceSelector`. Classes call a handler as `handler.name`, so they then need no change.
apiVersion: runtime.cluster.x-k8s.io/v1beta2
kind: ExtensionConfig
metadata:
  name: my-extension
  annotations:
    runtime.cluster.x-k8s.io/inject-ca-from-secret: varscope/varscope-proxy-tls
spec:
  clientConfig:
    service:
      name: varscope-proxy
      namespace: varscope
      port: 443
