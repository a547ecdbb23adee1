title: $http_x_real_ip and $http_x_request_id hold what the client sent, not what the proxy adds
source:
  - ingress-nginx rootfs/etc/nginx/template/nginx.tmpl
backends: { web: {} }
objects:
  - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata:
      name: a
      annotations:
        nginx.ingress.kubernetes.io/configuration-snippet: proxy_set_header X-Edge-Client $http_x_real_ip;
    spec:
      ingressClassName: nginx
      rules:
        - host: own-ip.test
          http:
            paths:
              - { path: /, pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
  - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata:
      name: b
      annotations:
        nginx.ingress.kubernetes.io/configuration-snippet: if ($http_x_request_id = "") { return 403; }
    spec:
      ingressClassName: nginx
      rules:
        - host: own-id.test
          http:
            paths:
              - { path: /, pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
steps:
  - request: { url: http://own-ip.test/, headers: { x-real-ip: 192.0.2.5 } }
    expect: { saw: { x-edge-client: 192.0.2.5 } }
  - request: { url: http://own-id.test/ }
    expect: { status: 403 }
