- name: "certificate shop @secure #c14d2d437961d36d"
  filters:
    - name: secure
      config_discovery:
        config_source:
          ads: {}
          resource_api_version: V3
          initial_fetch_timeout: 0s
        type_urls:
          - type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
  transport_socket:
    name: tls
    typed_config:
      "@type": DownstreamTlsContext
      common_tls_context:
        tls_params:
          tls_minimum_protocol_version: TLSv1_2
          tls_maximum_protocol_version: TLSv1_3
          ecdh_curves:
            - X25519
            - P-256
            - P-384
            - P-521
        alpn_protocols:
          - h2
          - http/1.1
        tls_certificate_sds_secret_configs:
          - name: certificate shop
            sds_config:
              ads: {}
              resource_api_version: V3
              initial_fetch_timeout: 0s
      disable_stateful_session_resumption: true
      disable_stateless_session_resumption: true
  transport_socket_connect_timeout: 60s
- name: "passthrough app @secure #89399c776fe8fdde"
  filters:
    - name: tcp_proxy
      typed_config:
        "@type": TcpProxy
        stat_prefix: passthrough
        cluster: app
        max_connect_attempts: 3
        idle_timeout: 60s
