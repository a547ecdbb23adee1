# Prometheus rules. The chart narrows each ingress_class matcher to its own release.
groups:
  - name: portico
    rules:
      - alert: PorticoControllerDown
        expr: absent(portico_synced{ingress_class!=""} == 1)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No controller is ready. Envoy serves what it has, follows no change, and cannot be replaced.
      - alert: PorticoWatchDown
        expr: portico_watch_connected{ingress_class!=""} == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.controller_pod }} cannot watch {{ $labels.kind }}, so changes to them do not arrive."
      - alert: PorticoNoLeader
        expr: max by (controller_namespace, ingress_class) (portico_leader{ingress_class!=""}) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: No replica holds the Lease, so no status or events are written.
      - alert: PorticoConfigurationRejected
        expr: increase(portico_nacks_total{ingress_class!=""}[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: Envoy refused some {{ $labels.kind }}. The log of {{ $labels.controller_pod }} names them.
      - alert: PorticoEnvoyLagging
        expr: portico_envoys_lagging{ingress_class!=""} > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} Envoys of {{ $labels.controller_pod }} do not acknowledge changes."
      - alert: PorticoEnvoyDisconnected
        expr: envoy_control_plane_connected_state{ingress_class!=""} == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: >-
            {{ $labels.controller_namespace }}/{{ $labels.controller_pod }} reaches no controller, and serves a
            configuration that is growing old.
      - alert: PorticoRoutesClosed
        expr: max by (controller_namespace, ingress_class) (portico_objects_with_closed_routes{ingress_class!=""}) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} objects have a guard that cannot be built, so their routes refuse traffic. Run portico check."
      - alert: PorticoCertificateExpiring
        expr: >-
          min by (controller_namespace, ingress_class, secret)
          (portico_certificate_expiry_timestamp_seconds{ingress_class!=""}) - time() < 7 * 86400
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: The certificate in {{ $labels.secret }} expires within a week.
      - alert: PorticoOwnCertificateNotRenewed
        expr: portico_control_certificate_remaining_ratio{ingress_class!=""} < 0.25
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.controller_pod }} has not renewed the certificates for Envoy. Its log says why."
      - alert: PorticoHighErrorRate
        expr: >-
          sum by (controller_namespace, ingress_class) (rate(envoy_http_downstream_rq_xx{ingress_class!="",envoy_response_code_class="5"}[5m]))
          / sum by (controller_namespace, ingress_class) (rate(envoy_http_downstream_rq_xx{ingress_class!=""}[5m])) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: More than 5% of the responses of the Envoys in {{ $labels.controller_namespace }} are server errors.
      - alert: PorticoFirewallDown
        expr: portico_waf_up{ingress_class!=""} == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The firewall of {{ $labels.controller_pod }} does not answer, so routes on which it blocks give 503.
