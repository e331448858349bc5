# The nodes and workers alone, on a NATS and a PostgreSQL that somebody else runs. `make-secrets managed`
# takes their addresses and credentials.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: waystone
resources:
  - ../game
  - network.yaml
patches:
  - path: shard.yaml
  - path: worker.yaml
