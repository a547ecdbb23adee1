# A Gateway and a route. Start anything on port 3000, run `portico up examples/gateway.yaml`, and then:
#   curl http://shop.localhost:8080/api/cart
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: edge
spec:
  gatewayClassName: portico
  listeners:
    - name: web
      protocol: HTTP
      port: 80
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: shop
spec:
  parentRefs:
    - name: edge
  hostnames:
    - shop.localhost
  rules:
    - matches:
        - path: { type: PathPrefix, value: /api }
      filters:
        - type: URLRewrite
          urlRewrite:
            path: { type: ReplacePrefixMatch, replacePrefixMatch: / }
      backendRefs:
        - { name: shop, port: 80 }
      timeouts:
        request: 10s
---
apiVersion: v1
kind: Service
metadata:
  name: shop
spec:
  ports:
    - { name: http, port: 80 }
---
# In a cluster, Kubernetes makes this from the Service's selector.
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  name: shop
  labels:
    kubernetes.io/service-name: shop
addressType: IPv4
ports:
  - { name: http, port: 3000 }
endpoints:
  - addresses: [127.0.0.1]
