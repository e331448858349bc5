apiVersion: apps/v1
kind: Deployment
metadata:
  name: shard
  namespace: waystone
spec:
  template:
    spec:
      containers:
        - name: shard
          env:
            - {name: NATS_PASSWORD, $patch: delete}
            - {name: WAYSTONE_NATS_CA, $patch: delete}
            - name: WAYSTONE_NATS
              value: null
              valueFrom:
                secretKeyRef: {name: nats-node, key: url}
            - name: WAYSTONE_NATS_CREDS
              value: /etc/waystone/nats/user.creds
      volumes:
        - name: nats
          secret:
            secretName: nats-node
            items: [{key: user.creds, path: user.creds}]
