# A whole cluster: shard nodes, persistence workers, NATS and PostgreSQL. See docs/kubernetes.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: waystone
resources:
  - game
  - nats
  - postgres
