# Prometheus alert rules. docs/monitoring.md says what to do for each.
groups:
  - name: waystone
    rules:
      - alert: WaystoneNodeUnready
        expr: waystone_ready == 0
        for: 3m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} takes no players"
      - alert: WaystoneTicksOverrun
        expr: rate(waystone_tick_overruns_total[5m]) / rate(waystone_tick_seconds_count[5m]) > 0.01
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Over 1% of the ticks of {{ $labels.scene }} on {{ $labels.instance }} are late"
      - alert: WaystoneLoginsTurnedAway
        expr: rate(waystone_logins_refused_total{reason=~"full|isolated|auth_unavailable|internal"}[5m]) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} turns logins away: {{ $labels.reason }}"
      - alert: WaystonePacketLoss
        expr: rate(waystone_loss_ratio_sum[5m]) / rate(waystone_loss_ratio_count[5m]) > 0.05 and waystone_connections >= 20
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The clients of {{ $labels.instance }} lose over 5% of their packets"
      - alert: WaystoneRewindBudgetSpent
        expr: rate(waystone_commands_refused_total{reason="rewind_budget"}[5m]) / ignoring (reason) rate(waystone_commands_total[5m]) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} refuses over 5% of commands for the rewind budget"
      - alert: WaystoneMessagesDropped
        expr: rate(waystone_messages_dropped_total{reason=~"mailbox_full|queue_full|outbox_full|bus_failed|no_owner"}[2m]) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} drops messages between actors: {{ $labels.reason }}"
      - alert: WaystonePanics
        expr: increase(waystone_panics_total[10m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "An actor on {{ $labels.instance }} has panicked"
      - alert: WaystoneSavesRefused
        expr: increase(waystone_saves_refused_total[10m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "The database has refused a save of {{ $labels.instance }}"
      - alert: WaystonePagesUnconfirmed
        expr: waystone_oldest_dirty_page_seconds > 15
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "Waypoints on {{ $labels.instance }} are not being saved"
      - alert: WaystoneConfirmationsSlow
        expr: histogram_quantile(0.99, rate(waystone_confirmation_seconds_bucket[5m])) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Confirmations of {{ $labels.what }} on {{ $labels.instance }} take over a second"
      - alert: WaystoneNoWorker
        expr: absent(waystone_worker_queue_depth)
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "No persistence worker is running, so nothing is saved"
      - alert: WaystoneWorkerErrors
        expr: rate(waystone_worker_errors_total[1m]) > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "The worker {{ $labels.instance }} keeps failing"
      - alert: WaystoneWorkerOverloaded
        expr: rate(waystone_worker_requests_dropped_total{reason=~"full|stale"}[2m]) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The worker {{ $labels.instance }} drops requests"
      - alert: WaystonePostsWaiting
        expr: max without (instance, pod) (waystone_worker_oldest_post_seconds) > 300
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "A post has been due for over 5 minutes"
      - alert: WaystonePostsParked
        expr: max without (instance, pod) (waystone_worker_posts_parked) > 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} posts are parked"
