# Two paths, a canary and TLS. Portico applies each edit when the file is saved.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: shop
  namespace: retail
  annotations:
    # Without this, plain HTTP is redirected to HTTPS.
    nginx.ingress.kubernetes.io/ssl-redirect: "false"
spec:
  tls:
    - hosts: [shop.example.com]
      # secretName: shop-tls
  rules:
    - host: shop.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend: { service: { name: web, port: { number: 80 } } }
          - path: /api
            pathType: Prefix
            backend: { service: { name: api, port: { number: 80 } } }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: shop-next
  namespace: retail
  annotations:
    nginx.ingress.kubernetes.io/canary: "true"
    # The percentage of requests for /api that go to api-next.
    nginx.ingress.kubernetes.io/canary-weight: "20"
spec:
  rules:
    - host: shop.example.com
      http:
        paths:
          - path: /api
            pathType: Prefix
            backend: { service: { name: api-next, port: { number: 80 } } }
---
apiVersion: v1
kind: Service
metadata: { name: web, namespace: retail }
spec:
  ports: [{ name: http, port: 80 }]
---
# In a cluster, Kubernetes writes the EndpointSlices.
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: { name: web, namespace: retail, labels: { kubernetes.io/service-name: web } }
addressType: IPv4
ports: [{ name: http, port: 9001 }]
endpoints: [{ addresses: [127.0.0.1] }]
---
apiVersion: v1
kind: Service
metadata: { name: api, namespace: retail }
spec:
  ports: [{ name: http, port: 80 }]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: { name: api, namespace: retail, labels: { kubernetes.io/service-name: api } }
addressType: IPv4
ports: [{ name: http, port: 9002 }]
endpoints: [{ addresses: [127.0.0.1] }]
---
apiVersion: v1
kind: Service
metadata: { name: api-next, namespace: retail }
spec:
  ports: [{ name: http, port: 80 }]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: { name: api-next, namespace: retail, labels: { kubernetes.io/service-name: api-next } }
addressType: IPv4
ports: [{ name: http, port: 9003 }]
endpoints: [{ addresses: [127.0.0.1] }]
