# These allow the usual ports at any address. Narrow them with `to: [{ipBlock: {cidr: …}}]`.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-nats
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: In, values: [shard, persist-worker]}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 4222}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-postgres
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: persist-worker}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 5432}]
