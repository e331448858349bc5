# Native clients. WAYSTONE_ADVERTISE_UDP names this Service's address.
apiVersion: v1
kind: Service
metadata:
  name: shard-udp
spec:
  type: LoadBalancer
  # With Local, a rolling update would change the cloud balancer's targets, and that can move live flows.
  externalTrafficPolicy: Cluster
  # A client gets to another node by dialling the same address from a new port.
  sessionAffinity: None
  selector: {app.kubernetes.io/name: shard}
  ports:
    - {name: udp, port: 7777, targetPort: udp, protocol: UDP}
---
# Logins, WebSockets and the game's page. A login's answer holds a secret, so this is for an Ingress
# or a Gateway with TLS, which WAYSTONE_ADVERTISE_HTTP names.
apiVersion: v1
kind: Service
metadata:
  name: shard-http
spec:
  selector: {app.kubernetes.io/name: shard}
  ports:
    - {name: http, port: 80, targetPort: http}
