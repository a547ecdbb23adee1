name: a.test
key:
  fragments:
    - string_key: a.test
route_configuration:
  validate_clusters: false
  request_headers_to_remove:
    - x-portico-scope
    - x-portico-uri
    - x-portico-host
    - x-portico-query
    - x-portico-sent-proto
    - x-portico-chain
    - x-portico-subject
    - x-portico-peer
    - x-portico-seen
    - x-portico-restart
    - x-envoy-external-address
  virtual_hosts:
    - name: a.test
      domains:
        - "*"
      request_body_buffer_limit: 393216
      include_is_timeout_retry_header: true
      routes:
        - name: test
          match:
            prefix: /
          route:
            cluster: app
            path_rewrite: "%DYNAMIC_METADATA(portico:raw)%"
            timeout: 0s
            idle_timeout: 61s
            retry_policy:
              per_try_timeout: 60s
      typed_per_filter_config:
        second-lookup:
          "@type": FilterConfig
          disabled: true
        seldom-used:
          "@type": FilterConfig
          disabled: true
        error-pages:
          "@type": FilterConfig
          disabled: true
        limits:
          "@type": FilterConfig
          disabled: true
        policy:
          "@type": FilterConfig
          disabled: true
        spool:
          "@type": FilterConfig
          disabled: true
