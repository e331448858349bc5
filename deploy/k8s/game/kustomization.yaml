apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: waystone
labels:
  - pairs:
      app.kubernetes.io/part-of: waystone
    includeTemplates: true
resources:
  - namespace.yaml
  - shard.yaml
  - services.yaml
  - worker.yaml
  - scaling.yaml
  - network.yaml
configMapGenerator:
  # Any flag of a node can be set here, as WAYSTONE_<FLAG>. A change rolls the nodes.
  - name: shard
    literals:
      - WAYSTONE_ADVERTISE_UDP=udp.example.com:7777
      - WAYSTONE_ADVERTISE_HTTP=https://play.example.com
