# Waystone's Pods may look up names. All else is refused unless another policy allows it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: only-dns
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/part-of: waystone}
  policyTypes: [Ingress, Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: shard
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: shard}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: 7777, protocol: UDP}, {port: 7780}]
  egress:
    # The identity provider, for --jwks-url or the game's own Authenticate.
    - ports: [{port: 443}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: metrics
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: In, values: [shard, persist-worker]}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {waystone/metrics: allowed}
      ports: [{port: 7781}]
