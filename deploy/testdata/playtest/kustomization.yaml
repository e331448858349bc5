# The base, open to guests, which is what bots are.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: waystone
resources:
  - ../../k8s
configMapGenerator:
  - name: shard
    behavior: merge
    literals:
      - WAYSTONE_GUESTS=true
