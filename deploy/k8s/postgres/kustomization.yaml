apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: waystone
labels:
  - pairs:
      app.kubernetes.io/part-of: waystone
    includeTemplates: true
resources:
  - postgres.yaml
  - network.yaml
