apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: shard
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shard}
  minReplicas: 2
  maxReplicas: 16
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
  # Each node that goes moves its players, so shrink late and by one at a time.
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 600
      policies: [{type: Pods, value: 1, periodSeconds: 120}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: persist-worker
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: persist-worker}
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: shard
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: shard}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: persist-worker
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: persist-worker}
