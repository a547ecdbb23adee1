name: default/web:80
type: EDS
eds_cluster_config:
  eds_config:
    ads: {}
    resource_api_version: V3
    initial_fetch_timeout: 0s
connect_timeout: 5s
per_connection_buffer_limit_bytes: 32767
circuit_breakers:
  thresholds:
    - max_connections: 1073741824
      max_pending_requests: 1073741824
      max_requests: 1073741824
      max_retries: 1073741824
common_lb_config:
  healthy_panic_threshold:
    value: 1
  update_merge_window: 0s
outlier_detection:
  consecutive_5xx: 3
  base_ejection_time: 30s
  max_ejection_percent: 50
  enforcing_success_rate: 0
typed_extension_protocol_options:
  envoy.extensions.upstreams.http.v3.HttpProtocolOptions:
    "@type": HttpProtocolOptions
    common_http_protocol_options:
      idle_timeout: 60s
      max_requests_per_connection: 10000
      max_headers_count: 1000
    explicit_http_config:
      http_protocol_options:
        header_key_format:
          stateful_formatter:
            name: case
            typed_config:
              "@type": PreserveCaseFormatterConfig
              forward_reason_phrase: true
              formatter_type_on_envoy_headers: PROPER_CASE
    outlier_detection:
      error_matcher:
        http_response_headers_match:
          headers:
            - name: proxy-status
              string_match:
                exact: portico; error=destination_unavailable
