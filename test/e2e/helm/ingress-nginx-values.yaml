# Values as a team has them for ingress-nginx's chart.
controller:
  image: { tag: v1.15.1 }
  replicaCount: 3
  minAvailable: 2
  keda: { enabled: false }
  allowSnippetAnnotations: true
  config:
    use-gzip: true
    hsts-max-age: 31536000
    otel-service-name: "{{ .Release.Name }}"
  addHeaders: { X-Frame-Options: DENY }
  extraArgs:
    default-ssl-certificate: $(POD_NAMESPACE)/wildcard
    enable-ssl-passthrough: ""
    enable-ssl-chain-completion: false
  podAnnotations: { prometheus.io/scrape: true, prometheus.io/port: 10254 }
  podSecurityContext: { fsGroup: 101 }
  resources:
    limits: { memory: 512Mi }
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: topology.kubernetes.io/zone
      whenUnsatisfiable: DoNotSchedule
      labelSelector:
        matchLabels:
          app.kubernetes.io/name: '{{ include "ingress-nginx.name" . }}'
          app.kubernetes.io/instance: "{{ .Release.Name }}"
          app.kubernetes.io/component: controller
  service:
    type: NodePort
    externalTrafficPolicy: Local
    targetPorts: { https: http }
    nodePorts: { http: 31080, https: "31443", tcp: { "5432": 31432 }, udp: { "53": 31053 } }
    internal: { enabled: true, type: ClusterIP }
  admissionWebhooks:
    patch: { enabled: true }
defaultBackend:
  enabled: true
  image: { repository: localhost/error-pages, tag: 1 }
tcp: { "5432": "data/postgres:5432" }
udp: { "53": "kube-system/kube-dns:53" }
