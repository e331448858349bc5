apiVersion: apps/v1
kind: Deployment
metadata:
  name: persist-worker
spec:
  # The autoscaler owns the number of replicas.
  selector:
    matchLabels: {app.kubernetes.io/name: persist-worker}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels: {app.kubernetes.io/name: persist-worker}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "7781"
    spec:
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: persist-worker}
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: persist-worker}
      containers:
        - name: persist-worker
          image: waystone:dev
          command: [/bin/persist-worker]
          args:
            - --name=$(POD_NAME)
            - --admin=:7781
            - --log-format=json
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: NATS_PASSWORD
              valueFrom:
                secretKeyRef: {name: nats-worker, key: password}
            - name: WAYSTONE_NATS
              value: tls://worker:$(NATS_PASSWORD)@nats-0.nats:4222,tls://worker:$(NATS_PASSWORD)@nats-1.nats:4222,tls://worker:$(NATS_PASSWORD)@nats-2.nats:4222
            - name: WAYSTONE_NATS_CA
              value: /etc/waystone/nats/ca.crt
            - name: WAYSTONE_STORE
              valueFrom:
                secretKeyRef: {name: postgres, key: url}
          ports:
            - {name: admin, containerPort: 7781}
          # The admin port answers once the schema is up to date, and a migration may be long.
          startupProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 1
            failureThreshold: 600
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
            timeoutSeconds: 2
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {cpu: "1", memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: nats, mountPath: /etc/waystone/nats, readOnly: true}
      volumes:
        - name: nats
          secret:
            secretName: nats-tls
            items: [{key: ca.crt, path: ca.crt}]
