# Two policies for gateway.yaml. Run `portico up examples/gateway.yaml examples/route-policy.yaml`, and then:
#   curl http://shop.localhost:8080/admin                   # 401
#   curl -u ada:secret http://shop.localhost:8080/admin
apiVersion: portico.dev/v1alpha1
kind: RoutePolicy
metadata:
  name: staff
spec:
  addresses:
    allow: [127.0.0.0/8, "::1"]
  basicAuth:
    secretRef: { name: staff }
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: admin
spec:
  parentRefs:
    - name: edge
  hostnames:
    - shop.localhost
  rules:
    - matches:
        - path: { type: PathPrefix, value: /admin }
      filters:
        - type: ExtensionRef
          extensionRef: { group: portico.dev, kind: RoutePolicy, name: staff }
      backendRefs:
        - { name: shop, port: 80 }
---
# This one holds for every route of the Gateway.
apiVersion: portico.dev/v1alpha1
kind: RoutePolicy
metadata:
  name: limits
spec:
  targetRefs:
    - { group: gateway.networking.k8s.io, kind: Gateway, name: edge }
  rateLimit:
    limits:
      - { requests: 100, per: Second }
  requestBody:
    maxSize: 8Mi
---
apiVersion: v1
kind: Secret
metadata:
  name: staff
stringData:
  # From `htpasswd -nB ada`, with the password "secret".
  auth: ada:$2y$05$a7QTTgXo1ouZd831ZArvj.A00lSrcfqXx7KQwQ8JDg5CRKgC/RhWa
