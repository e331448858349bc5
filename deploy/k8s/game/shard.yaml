apiVersion: apps/v1
kind: Deployment
metadata:
  name: shard
spec:
  # The autoscaler owns the number of replicas. One given here would shrink the cluster at each apply.
  selector:
    matchLabels: {app.kubernetes.io/name: shard}
  # A node that drains with no peer logs its players out, so a new one always comes first.
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  minReadySeconds: 5
  template:
    metadata:
      labels: {app.kubernetes.io/name: shard}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "7781"
    spec:
      # --drain-delay, --drain-timeout, and 15 s to leave the cluster and to say what was unsaved.
      terminationGracePeriodSeconds: 45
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
            matchLabels: {app.kubernetes.io/name: shard}
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: shard}
      containers:
        - name: shard
          image: waystone:dev
          command: [/bin/shard]
          args:
            - --node=$(POD_NAME)
            - --udp=:7777
            - --http=:7780
            - --admin=:7781
            - --key-file=/etc/waystone/key/cluster.key
            # Time for every kube-proxy to stop sending new flows here, before clients are told to make them.
            - --drain-delay=5s
            - --drain-timeout=25s
            - --log-format=json
          envFrom:
            - configMapRef: {name: shard}
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: NATS_PASSWORD
              valueFrom:
                secretKeyRef: {name: nats-node, key: password}
            - name: WAYSTONE_NATS
              value: tls://node:$(NATS_PASSWORD)@nats-0.nats:4222,tls://node:$(NATS_PASSWORD)@nats-1.nats:4222,tls://node:$(NATS_PASSWORD)@nats-2.nats:4222
            - name: WAYSTONE_NATS_CA
              value: /etc/waystone/nats/ca.crt
          ports:
            - {name: udp, containerPort: 7777, protocol: UDP}
            - {name: http, containerPort: 7780}
            - {name: admin, containerPort: 7781}
          # The admin port answers once the node has joined, which may wait 75 s for NATS to elect leaders.
          startupProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 10
            timeoutSeconds: 5
          # Slow to fail on purpose: kube-proxy cuts a Pod's UDP flows when it turns unready, and /readyz
          # fails from the start of a drain. Keep period × threshold above the grace period.
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 30
          # The program takes GOMAXPROCS and its memory limit from these limits.
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {cpu: "2", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            # With no subPath, a rotated key reaches a running node.
            - {name: key, mountPath: /etc/waystone/key, readOnly: true}
            - {name: nats, mountPath: /etc/waystone/nats, readOnly: true}
      volumes:
        - name: key
          secret: {secretName: cluster-key}
        - name: nats
          secret:
            secretName: nats-tls
            items: [{key: ca.crt, path: ca.crt}]
