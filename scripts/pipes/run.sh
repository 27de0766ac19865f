#!/usr/bin/env bash
# Runs the kubectl, kustomize and helm commands of docs/pipes.md. Each must find the faults of examples/shop.
# Usage: scripts/pipes/run.sh BINARY. Programs that are missing come from conda-forge, through micromamba.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
binary=$(realpath -e "$1")
work=$(mktemp -d)
servers=()
trap '[ ${#servers[@]} -eq 0 ] || kill -KILL "${servers[@]}"; wait 2>/dev/null; rm -rf "$work"' EXIT
cd "$work"

missing=()
for pair in kustomize:kustomize helm:kubernetes-helm kubectl:kubernetes-client kube-apiserver:kubernetes-server etcd:etcd; do
  command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
done
[ ${#missing[@]} -eq 0 ] || micromamba create --yes --quiet --prefix "$work/tools" --channel conda-forge "${missing[@]}"
mkdir -p bin overlays/prod chart/templates
ln -s "$binary" bin/varscope
export PATH="$work/bin:$PATH:$work/tools/bin" KUBECONFIG="$work/kubeconfig" KUBECACHEDIR="$work/cache"

cp "$root"/examples/shop/*.yaml .
cp ./*.yaml overlays/prod
echo '{namespace: prod, resources: [class.yaml, store-1.yaml, store-2.yaml]}' >overlays/prod/kustomization.yaml

echo '{apiVersion: v2, name: shop, version: 1.0.0}' >chart/Chart.yaml
echo 'site: porto' >chart/values.yaml
cp store-1.yaml chart/templates
# shellcheck disable=SC2016 # The backticks are Helm's.
sed -E 's/\{\{[^}]*\}\}/{{`&`}}/g' class.yaml >chart/templates/class.yaml
sed 's/value: porto/value: "{{ .Values.site }}"/' store-2.yaml >chart/templates/store-2.yaml

free_port() { python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'; }
store="http://127.0.0.1:$(free_port)" port=$(free_port) token=$(openssl rand -hex 16)
etcd --data-dir etcd --listen-client-urls "$store" --advertise-client-urls "$store" \
  --listen-peer-urls "http://127.0.0.1:$(free_port)" &>etcd.log &
servers+=($!)
openssl genrsa -out accounts.key 2048 2>/dev/null
echo "$token,tester,1,system:masters" >tokens.csv
kube-apiserver --etcd-servers "$store" --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port "$port" \
  --endpoint-reconciler-type none --cert-dir certificates --token-auth-file tokens.csv \
  --service-cluster-ip-range 10.0.0.0/24 --service-account-issuer test \
  --service-account-key-file accounts.key --service-account-signing-key-file accounts.key &>server.log &
servers+=($!)
cat >kubeconfig <<END
current-context: test
contexts: [{name: test, context: {cluster: test, user: test}}]
clusters: [{name: test, cluster: {server: "https://127.0.0.1:$port", certificate-authority: certificates/apiserver.crt}}]
users: [{name: test, user: {token: "$token"}}]
END
for attempt in {1..120}; do
  kubectl get --raw /readyz &>/dev/null && break
  [ "$attempt" -lt 120 ] || { tail etcd.log server.log; exit 1; }
  sleep 1
done

# These keep any field. What matters here is the list and the metadata that a server and kubectl add.
define() {
  kubectl create -f - >/dev/null <<END
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: $3.$1
  annotations: {api-approved.kubernetes.io: "unapproved, for a test"}
spec:
  group: $1
  scope: Namespaced
  names: {kind: $2, plural: $3}
  versions:
  - {name: v1beta2, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
END
}
define cluster.x-k8s.io ClusterClass clusterclasses
define cluster.x-k8s.io Cluster clusters
define bootstrap.cluster.x-k8s.io KubeadmConfigTemplate kubeadmconfigtemplates
define controlplane.cluster.x-k8s.io KubeadmControlPlaneTemplate kubeadmcontrolplanetemplates
define infrastructure.cluster.x-k8s.io MetalClusterTemplate metalclustertemplates
define infrastructure.cluster.x-k8s.io MetalMachineTemplate metalmachinetemplates
kubectl wait --for condition=Established --timeout 120s crd --all >/dev/null
kubectl apply -f class.yaml -f store-1.yaml -f store-2.yaml >/dev/null

mapfile -t commands < <(grep -E '^(kubectl|kustomize|helm) .*\| varscope' "$root/docs/pipes.md")
[ ${#commands[@]} -gt 0 ]
for command in "${commands[@]}"; do
  output=$(bash -c "$command" 2>&1) || true
  if [[ "$output" != *"error[override-out-of-scope]"*"checked 1 ClusterClass and 2 Clusters: 1 error, 1 warning"* ]]; then
    printf 'FAILED %s\n%s\n' "$command" "$output"
    exit 1
  fi
  echo "ok $command"
done
