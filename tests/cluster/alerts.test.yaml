# For `promtool test rules`. The first hour has only the troubles of an ordinary day: one replica is
# down, policies refuse calls, and a queue or the database hiccups. In the second, everything breaks.
rule_files: [../../charts/cloche/monitoring/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="cloche-gateway", pod="a"}', values: 1x59 0x60}
      - {series: 'up{job="cloche-gateway", pod="b"}', values: 0x120}
      - {series: 'up{job="cloche-egress"}', values: 1x59 0x60}
      - {series: 'cloche_controller_leader{pod="a"}', values: 1x59 0x60}
      - {series: 'cloche_controller_leader{pod="b"}', values: 0x120}
      - {series: 'cloche_audit_chain_broken', values: 0x59 1x60}
      - {series: 'cloche_audit_events_lost_total', values: _x75 3x45}
      - {series: 'cloche_egress_verdicts_lost_total', values: 7x74 9x45}
      - {series: 'cloche_store_errors_total{part="database"}', values: 0x45 1x13 1+5x60}
      - {series: 'cloche_tool_call_seconds_count{code="ok"}', values: 0+100x120}
      - {series: 'cloche_tool_call_seconds_count{code="blocked_by_policy"}', values: 0+100x120}
      - {series: 'cloche_tool_call_seconds_count{code="unavailable"}', values: 0+1x59 60+50x60}
      - {series: 'cloche_controller_reconciles_total{outcome="ok"}', values: 0+100x120}
      - {series: 'cloche_controller_reconciles_total{outcome="error"}', values: 0+1x59 60+50x60}
      - {series: 'cloche_controller_session_endings_total{reason="Idle"}', values: 0+5x120}
      - {series: 'cloche_controller_session_endings_total{reason="NetworkPolicyNotEnforced"}', values: _x75 1x45}
      - {series: 'cloche_controller_queued_sessions{namespace="a"}', values: 0x44 4x9 0x4 4x60}
      - {series: 'cloche_controller_warm_browsers{policy="shop"}', values: 2x59 0x60}
      - {series: 'cloche_controller_warm_browsers_wanted{policy="shop"}', values: 2x120}
      - {series: 'cloche_controller_warm_browsers{policy="cold"}', values: 0x120}
      - {series: 'cloche_controller_warm_browsers_wanted{policy="cold"}', values: 0x120}
    promql_expr_test:
      - expr: max_over_time(ALERTS{alertstate="firing"}[40m])
        eval_time: 59m
        exp_samples: []
      - expr: max without (alertstate) (ALERTS{alertstate="firing"})
        eval_time: 80m
        exp_samples:
          - {labels: '{alertname="ClocheGatewayDown", severity="critical"}', value: 1}
          - {labels: '{alertname="ClocheProxyDown", severity="critical"}', value: 1}
          - {labels: '{alertname="ClocheNoLeader", severity="critical"}', value: 1}
          - {labels: '{alertname="ClocheAuditChainBroken", severity="critical"}', value: 1}
          - {labels: '{alertname="ClocheAuditEventsLost", severity="critical"}', value: 1}
          - {labels: '{alertname="ClocheVerdictsLost", severity="warning"}', value: 1}
          - {labels: '{alertname="ClocheStoreFailing", severity="critical", part="database"}', value: 1}
          - {labels: '{alertname="ClocheCallsFailing", severity="warning"}', value: 1}
          - {labels: '{alertname="ClocheReconcilesFailing", severity="warning"}', value: 1}
          - {labels: '{alertname="ClocheIsolationNotEnforced", severity="critical"}', value: 1}
          - {labels: '{alertname="ClocheSessionsQueued", severity="warning", namespace="a"}', value: 1}
          - {labels: '{alertname="ClocheNoWarmBrowsers", severity="warning", policy="shop"}', value: 1}
      # What was lost once does not ring for ever.
      - expr: ALERTS{alertname=~".*Lost|ClocheIsolationNotEnforced"}
        eval_time: 100m
        exp_samples: []
