default/web:80:
  cluster_name: default/web:80
  endpoints:
    - lb_endpoints:
        - endpoint:
            address:
              socket_address:
                address: 10.0.0.1
                port_value: 8080
