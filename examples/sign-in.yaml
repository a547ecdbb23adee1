# A token for /orders and a sign-in for /account, beside gateway.yaml. Put in your provider's issuer, and register the
# client `shop` there with the redirect URI http://shop.localhost:8080/oauth2/default/sign-in/callback. Then:
#   portico up examples/gateway.yaml examples/sign-in.yaml
#   curl -i http://shop.localhost:8080/orders               # 401
#   curl -H "Authorization: Bearer $TOKEN" http://shop.localhost:8080/orders
# and open http://shop.localhost:8080/account in a browser.
apiVersion: portico.dev/v1alpha1
kind: RoutePolicy
metadata:
  name: token
spec:
  jwt:
    providers:
      - issuer: http://localhost:4000
        audiences: [shop]
        remoteJWKS: { uri: "http://localhost:4000/jwks" }
        claimToHeaders:
          - { claim: sub, header: X-User }
---
apiVersion: portico.dev/v1alpha1
kind: RoutePolicy
metadata:
  name: sign-in
spec:
  oidc:
    provider: { issuer: "http://localhost:4000" }
    clientID: shop
    clientSecret: { name: shop-client }
    claimToHeaders:
      - { claim: sub, header: X-User }
---
apiVersion: v1
kind: Secret
metadata:
  name: shop-client
stringData:
  client-secret: replace-this
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: signed-in
spec:
  parentRefs:
    - name: edge
  hostnames:
    - shop.localhost
  rules:
    - matches:
        - path: { type: PathPrefix, value: /orders }
      filters:
        - type: ExtensionRef
          extensionRef: { group: portico.dev, kind: RoutePolicy, name: token }
      backendRefs:
        - { name: shop, port: 80 }
    - matches:
        - path: { type: PathPrefix, value: /account }
      filters:
        - type: ExtensionRef
          extensionRef: { group: portico.dev, kind: RoutePolicy, name: sign-in }
      backendRefs:
        - { name: shop, port: 80 }
