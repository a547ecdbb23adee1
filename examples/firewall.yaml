# The firewall in front of anything on port 3000. In a clone:
#   npm run build:waf
#   PORTICO_WAF=$PWD/waf/bin/portico-waf portico up examples/firewall.yaml
#   curl 'http://guarded.localhost:8080/?q=socks'
#   curl 'http://guarded.localhost:8080/?q=<script>alert(1)</script>'    # 403
apiVersion: portico.dev/v1alpha1
kind: RoutePolicy
metadata:
  name: firewall
spec:
  firewall:
    mode: Block
    coreRuleSet: true
    rules: |
      # This field holds HTML.
      SecRuleUpdateTargetByTag attack-xss "!ARGS:article"
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: guarded
  annotations:
    portico.dev/policy: firewall
spec:
  rules:
    - host: guarded.localhost
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: guarded, port: { number: 3000 } }
---
apiVersion: v1
kind: Service
metadata:
  name: guarded
spec:
  type: ExternalName
  externalName: 127.0.0.1
