# The proxy for one extension. docs/proxy.md lists the Secret and the ConfigMaps that it mounts.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: varscope-proxy
  namespace: varscope
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: &labels {app.kubernetes.io/name: varscope-proxy}
  template:
    metadata:
      labels: *labels
    spec:
      automountServiceAccountToken: false
      # The pause before the stop, the longest call, and the time to take its answer.
      terminationGracePeriodSeconds: 50
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: proxy
        image: varscope:0.2.0
        args:
        - proxy
        - --mode=audit
        - --listen=0.0.0.0:9443
        - --classes=/etc/varscope/classes
        - --tls-cert=/etc/varscope/tls/tls.crt
        - --tls-key=/etc/varscope/tls/tls.key
        - --upstream=https://my-extension.my-extension.svc
        - --upstream-ca=/etc/varscope/upstream/ca.crt
        ports:
        - {name: https, containerPort: 9443}
        readinessProbe:
          httpGet: {path: /readyz, port: https, scheme: HTTPS}
        livenessProbe:
          httpGet: {path: /healthz, port: https, scheme: HTTPS}
          timeoutSeconds: 5
          failureThreshold: 6
        lifecycle:
          # The Service must have let go of the Pod before it stops listening.
          preStop:
            sleep: {seconds: 5}
        resources:
          requests: {cpu: 50m, memory: 64Mi}
          limits: {memory: 512Mi}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        # No subPath: a kubelet does not update such a mount.
        volumeMounts:
        - {name: classes, mountPath: /etc/varscope/classes, readOnly: true}
        - {name: tls, mountPath: /etc/varscope/tls, readOnly: true}
        - {name: upstream, mountPath: /etc/varscope/upstream, readOnly: true}
      volumes:
      - {name: classes, configMap: {name: varscope-classes}}
      - {name: tls, secret: {secretName: varscope-proxy-tls}}
      - {name: upstream, configMap: {name: varscope-upstream-ca}}
---
apiVersion: v1
kind: Service
metadata:
  name: varscope-proxy
  namespace: varscope
spec:
  selector: {app.kubernetes.io/name: varscope-proxy}
  ports:
  - {name: https, port: 443, targetPort: https}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: varscope-proxy
  namespace: varscope
spec:
  minAvailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: varscope-proxy}
