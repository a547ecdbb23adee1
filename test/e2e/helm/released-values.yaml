# The defaults of the first released chart. `helm upgrade --reuse-values` puts them in place of today's.
image:
  repository: localhost/portico
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []
nameOverride: ""
fullnameOverride: ""
namespaceOverride: ""
commonLabels: {}
revisionHistoryLimit: 10
migration:
  mode: none
  lease: ""
controlPlane:
  replicaCount: 2
  logLevel: info
  certificateLifetime: 2160h
  shutdownDelaySeconds: 5
  resources:
    requests: { cpu: 100m, memory: 128Mi }
  podAnnotations: {}
  podLabels: {}
  podSecurityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    seccompProfile: { type: RuntimeDefault }
  nodeSelector:
    kubernetes.io/os: linux
  tolerations: []
  affinity: {}
  topologySpreadConstraints: []
  priorityClassName: ""
  hostNetwork: false
  ports: { ads: 18000, health: 10254 }
  extraEnvs: []
envoy:
  image:
    repository: envoyproxy/envoy
    tag: v1.40.0
    digest: ""
    pullPolicy: IfNotPresent
  concurrency: 2
  logLevel: warn
  maxConnections: 50000
  drainDelaySeconds: 10
  adminPort: 10245
  sidecarPort: 10246
  sidecarResources:
    requests: { cpu: 10m, memory: 80Mi }
admissionPolicy:
  enabled: false
  otherClasses: []
  namespaces: {}
controller:
  ingressClassResource:
    name: ""
    enabled: true
    default: false
    annotations: {}
    controllerValue: ""
    aliases: []
    parameters: {}
  ingressClass: ""
  ingressClassByName: false
  watchIngressWithoutClass: false
  scope:
    enabled: false
    namespace: ""
    namespaceSelector: ""
  publishService:
    enabled: true
    pathOverride: ""
  electionID: ""
  electionTTL: ""
  disableLeaderElection: false
  config: {}
  configAnnotations: {}
  allowSnippetAnnotations: false
  addHeaders: {}
  proxySetHeaders: {}
  extraArgs: {}
  kind: Deployment
  replicaCount: 2
  minAvailable: null
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: ""
  autoscaling:
    enabled: false
    annotations: {}
    minReplicas: 2
    maxReplicas: 11
    targetCPUUtilizationPercentage: 50
    targetMemoryUtilizationPercentage: null
    behavior: {}
  autoscalingTemplate: []
  updateStrategy: {}
  minReadySeconds: 0
  progressDeadlineSeconds: 0
  terminationGracePeriodSeconds: 300
  resources:
    requests: { cpu: 100m, memory: 128Mi }
  livenessProbe: { periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 12 }
  readinessProbe: { periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 3 }
  annotations: {}
  labels: {}
  podAnnotations: {}
  podLabels: {}
  podSecurityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    seccompProfile: { type: RuntimeDefault }
  containerSecurityContext: {}
  sysctls: {}
  nodeSelector:
    kubernetes.io/os: linux
  tolerations: []
  affinity: {}
  topologySpreadConstraints: []
  priorityClassName: ""
  runtimeClassName: ""
  containerPort: { http: 80, https: 443 }
  hostNetwork: false
  hostPort:
    enabled: false
    ports: { http: 80, https: 443 }
  dnsPolicy: ClusterFirst
  dnsConfig: {}
  hostAliases: []
  extraEnvs: []
  extraVolumes: []
  extraVolumeMounts: []
  extraContainers: []
  extraInitContainers: []
  networkPolicy:
    enabled: false
  service:
    enabled: true
    external:
      enabled: true
      labels: {}
    type: LoadBalancer
    annotations: {}
    labels: {}
    enableHttp: true
    enableHttps: true
    ports: { http: 80, https: 443 }
    targetPorts: { http: http, https: https }
    nodePorts: { http: "", https: "", tcp: {}, udp: {} }
    appProtocol: true
    clusterIP: ""
    clusterIPs: []
    externalIPs: []
    loadBalancerIP: ""
    loadBalancerSourceRanges: []
    loadBalancerClass: ""
    allocateLoadBalancerNodePorts: null
    externalTrafficPolicy: ""
    healthCheckNodePort: null
    sessionAffinity: ""
    trafficDistribution: ""
    ipFamilyPolicy: ""
    ipFamilies: []
    internal:
      enabled: false
  admissionWebhooks:
    enabled: true
    failurePolicy: Ignore
    timeoutSeconds: 5
    port: 8443
    annotations: {}
    labels: {}
    namespaceSelector: {}
    objectSelector: {}
  metrics:
    enabled: false
    port: 10254
    portName: metrics
    service:
      enabled: true
      annotations: {}
      labels: {}
      servicePort: 10254
    serviceMonitor:
      enabled: false
      additionalLabels: {}
      annotations: {}
      namespace: ""
      namespaceSelector: {}
      scrapeInterval: 30s
      scrapeTimeout: ""
      honorLabels: false
      jobLabel: ""
      targetLabels: []
      relabelings: []
      metricRelabelings: []
      sampleLimit: 0
    prometheusRule:
      enabled: false
      additionalLabels: {}
      annotations: {}
      namespace: ""
      rules: []
    dashboard:
      enabled: false
      labels: { grafana_dashboard: "1" }
defaultBackend:
  enabled: false
  image: { registry: "", image: "", repository: "", tag: "", digest: "", pullPolicy: IfNotPresent }
  port: 8080
  replicaCount: 1
  resources: {}
  nodeSelector:
    kubernetes.io/os: linux
  tolerations: []
  extraEnvs: []
  extraVolumes: []
  extraVolumeMounts: []
  extraConfigMaps: []
rbac:
  create: true
  scope: false
serviceAccount:
  create: true
  name: ""
  annotations: {}
tcp: {}
udp: {}
portNamePrefix: ""
