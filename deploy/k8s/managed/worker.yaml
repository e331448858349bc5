apiVersion: apps/v1
kind: Deployment
metadata:
  name: persist-worker
  namespace: waystone
spec:
  template:
    spec:
      containers:
        - name: persist-worker
          env:
            - {name: NATS_PASSWORD, $patch: delete}
            - {name: WAYSTONE_NATS_CA, $patch: delete}
            - name: WAYSTONE_NATS
              value: null
              valueFrom:
                secretKeyRef: {name: nats-worker, key: url}
            - name: WAYSTONE_NATS_CREDS
              value: /etc/waystone/nats/user.creds
      volumes:
        - name: nats
          secret:
            secretName: nats-worker
            items: [{key: user.creds, path: user.creds}]
