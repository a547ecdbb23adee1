title: A capture that a rewrite moves into the query stays one parameter
source:
  - nginx src/http/ngx_http_script.c
backends: { web: {} }
objects:
  - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata:
      name: a
      annotations:
        nginx.ingress.kubernetes.io/configuration-snippet: rewrite ^/item/(.*)$ /show?name=$1 break;
    spec:
      ingressClassName: nginx
      rules:
        - host: capture.test
          http:
            paths:
              - { path: /, pathType: Prefix, backend: { service: { name: web, port: { number: 80 } } } }
steps:
  - request: { url: http://capture.test/item/a%26admin=1 }
    expect: { path: /show?name=a%26admin=1 }
  - request: { url: http://capture.test/item/c++ }
    expect: { path: /show?name=c%2B%2B }
