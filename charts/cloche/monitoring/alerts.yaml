# The chart narrows each installation matcher to its own release.
groups:
  - name: cloche
    rules:
      - alert: ClocheGatewayDown
        expr: absent(up{installation=~".*", job="cloche-gateway"} == 1)
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: No gateway answers, so every call fails. Run cloche doctor --cluster.
      - alert: ClocheProxyDown
        expr: absent(up{installation=~".*", job="cloche-egress"} == 1)
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: No egress proxy answers, so no page loads. Run cloche doctor --cluster.
      - alert: ClocheNoLeader
        expr: absent(cloche_controller_leader{installation=~".*"} == 1)
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: No controller leads, so sessions neither start nor end. Run cloche doctor --cluster.
      - alert: ClocheAuditChainBroken
        expr: max by (installation) (cloche_audit_chain_broken{installation=~".*"}) > 0
        labels: {severity: critical}
        annotations:
          summary: The audit trail was changed or damaged. Run cloche audit verify.
      # A counter may first appear at its first event, which increase() does not see.
      - alert: ClocheAuditEventsLost
        expr: |
          sum by (installation) (
            (cloche_audit_events_lost_total{installation=~".*"}
              unless cloche_audit_events_lost_total{installation=~".*"} offset 15m)
            or increase(cloche_audit_events_lost_total{installation=~".*"}[15m])
          ) > 0
        labels: {severity: critical}
        annotations:
          summary: A gateway could not store some audit events. Check the database.
      - alert: ClocheVerdictsLost
        expr: |
          sum by (installation) (
            (cloche_egress_verdicts_lost_total{installation=~".*"}
              unless cloche_egress_verdicts_lost_total{installation=~".*"} offset 15m)
            or increase(cloche_egress_verdicts_lost_total{installation=~".*"}[15m])
          ) > 0
        labels: {severity: warning}
        annotations:
          summary: Some of the proxy's verdicts did not reach the audit. They are in the proxy's log.
      - alert: ClocheStoreFailing
        expr: sum by (installation, part) (rate(cloche_store_errors_total{installation=~".*"}[2m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The store keeps failing. The gateway's log names the cause.
      - alert: ClocheCallsFailing
        expr: |
          sum by (installation) (rate(cloche_tool_call_seconds_count{installation=~".*", code=~"internal|unavailable"}[5m]))
          / sum by (installation) (rate(cloche_tool_call_seconds_count{installation=~".*"}[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of tool calls fail as internal or unavailable. See the gateway's log.
      - alert: ClocheReconcilesFailing
        expr: |
          sum by (installation) (rate(cloche_controller_reconciles_total{installation=~".*", outcome="error"}[5m]))
          / sum by (installation) (rate(cloche_controller_reconciles_total{installation=~".*"}[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 10% of reconciles fail. See the controller's log.
      - alert: ClocheIsolationNotEnforced
        expr: |
          sum by (installation) (
            (cloche_controller_session_endings_total{installation=~".*", reason="NetworkPolicyNotEnforced"}
              unless cloche_controller_session_endings_total{installation=~".*"} offset 15m)
            or increase(cloche_controller_session_endings_total{installation=~".*", reason="NetworkPolicyNotEnforced"}[15m])
          ) > 0
        labels: {severity: critical}
        annotations:
          summary: A session failed because its node ignores NetworkPolicy. Check the network plugin.
      - alert: ClocheSessionsQueued
        expr: max by (installation, namespace) (cloche_controller_queued_sessions{installation=~".*"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Sessions keep waiting for room. Raise limits.maxSessions or the namespace's quota.
      - alert: ClocheNoWarmBrowsers
        expr: |
          cloche_controller_warm_browsers{installation=~".*"} == 0
          and cloche_controller_warm_browsers_wanted{installation=~".*"} > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A policy has no warm browser ready. See its status.warm, or raise warmBrowsers.
