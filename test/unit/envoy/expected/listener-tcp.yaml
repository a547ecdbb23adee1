- - filters:
      - name: db
        config_discovery:
          config_source:
            ads: {}
            resource_api_version: V3
            initial_fetch_timeout: 0s
          type_urls:
            - type.googleapis.com/envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy
- name: db
  typed_config:
    "@type": TcpProxy
    stat_prefix: db
    cluster: app
    max_connect_attempts: 3
    idle_timeout: 600s
