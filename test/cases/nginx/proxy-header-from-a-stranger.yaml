title: A PROXY header names the client only when it comes from proxy-real-ip-cidr
source:
  - ingress-nginx rootfs/etc/nginx/template/nginx.tmpl
config: { use-proxy-protocol: "true", proxy-real-ip-cidr: 10.200.0.0/28 }
backends: { web: {} }
objects:
  - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata:
      name: web
      annotations: { nginx.ingress.kubernetes.io/whitelist-source-range: 192.0.2.0/24 }
    spec:
      ingressClassName: nginx
      rules:
        - host: stranger.test
          http:
            paths:
              - { path: /, pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
steps:
  - request: { url: http://stranger.test/, proxyProtocol: { client: 192.0.2.44 } }
    expect: { status: 200, saw: { x-real-ip: 192.0.2.44 } }
  - request: { url: http://stranger.test/, from: 10.200.7.7, proxyProtocol: { client: 192.0.2.44 } }
    expect: { status: 403, backend: null }
