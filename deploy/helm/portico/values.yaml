# Values under `controller` have ingress-nginx's names and meanings. They describe the pods that carry traffic, which
# here run Envoy. The pods that read the cluster and configure Envoy are under `controlPlane`.
# The notes that Helm prints after an install name every value that was given and has no effect.

# Portico's own image. In a clone it names no registry: build the Dockerfile, and push or load the result.
image:
  repository: localhost/portico
  # The chart's appVersion if empty.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

nameOverride: ""
fullnameOverride: ""
namespaceOverride: ""
commonLabels: {}
# The cluster's DNS domain, which completes NAME.NAMESPACE.svc in auth-url and mirror-target.
clusterDomain: cluster.local
revisionHistoryLimit: 10

migration:
  # none:       serve a class of Portico's own.
  # sideBySide: serve ingress-nginx's class on another address. Write no status, and refuse nothing.
  # cutOver:    serve ingress-nginx's class, and publish Portico's address in the Ingresses.
  mode: none
  # ingress-nginx's Lease, such as ingress-nginx/ingress-nginx-leader. In cutOver Portico holds it, which stops
  # ingress-nginx from writing status until the mode changes back.
  lease: ""

controlPlane:
  replicaCount: 2
  logLevel: info
  # How long the certificates between the controller, Envoy and the API server last. They renew themselves.
  certificateLifetime: 2160h
  # How long a stopping replica goes on answering, while its Service still leads to it.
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
  # Spread over nodes and zones if empty.
  topologySpreadConstraints: []
  # controller.priorityClassName if empty.
  priorityClassName: ""
  # For API servers that cannot reach pods' addresses, and so cannot call the webhook otherwise.
  hostNetwork: false
  # With Envoy on the host's network too, `health` becomes 10244 if it equals controller.metrics.port.
  ports: { ads: 18000, health: 10254 }
  # The controller makes its Lease if the chart does not. Argo CD leaves Leases out, and warns of one in a chart.
  createLease: true
  extraEnvs: []

envoy:
  image:
    repository: envoyproxy/envoy
    # distroless-v1.40.0 works too.
    tag: v1.40.0
    digest: ""
    pullPolicy: IfNotPresent
  # Worker threads. `auto` takes controller.config.worker-processes, or else the CPU limit of controller.resources, or
  # else its CPU request but at least 2. With 0, Envoy chooses by the number of cores.
  concurrency: auto
  logLevel: warn
  # Client connections in each pod, beyond which new ones are refused.
  maxConnections: 50000
  # Put certificates' filter chains in the listener instead of using FCDS. Each change then holds memory for an hour.
  inlineFilterChains: false
  # How long a stopping pod stays unready before it drains, so that load balancers notice.
  drainDelaySeconds: 10
  # Both are on the pod's loopback. Two releases on one host network need different ones.
  adminPort: 10245
  sidecarPort: 10246
  # The disk space that uploads without a length may take in each pod, while the sidecar waits for their end.
  spoolLimitMib: 10240
  sidecarResources:
    requests: { cpu: 10m, memory: 80Mi }

# The web application firewall, a container in each of Envoy's pods: see docs/firewall.md.
waf:
  # It also runs if controller.config has enable-modsecurity.
  enabled: false
  # It uses as many cores as its CPU limit has, or all without one.
  resources:
    requests: { cpu: 100m, memory: 128Mi }

# Gateway API. Each Gateway gets Envoys and a Service of its own, in its namespace: see docs/gateway-pods.md.
gatewayAPI:
  # This lets the controller write Deployments, Services and Secrets in every namespace that it watches.
  enabled: false
  # NAMESPACE/NAME of one Gateway that gets no pods or Service, and is served on the Ingresses' address.
  sharedGateway: ""
  className: portico
  # If empty: portico.dev/gateway-controller, followed by /CLASS unless the class is `portico`. No two releases may
  # share one, and Kubernetes does not let it change once the class exists.
  controllerName: ""
  # With `auto` the GatewayClass is made if the cluster has its CRD. `helm template` cannot know, and needs `true`.
  createClass: auto
  # The CRD of RoutePolicy, which is upgraded with the chart and never deleted. With `auto` it is left alone if another
  # release or kubectl has installed it.
  installPolicyCRD: auto
  # For every Gateway, unless a parametersRef says otherwise. It takes the same keys as that ConfigMap.
  defaults:
    replicas: 1
    serviceType: LoadBalancer
    resources:
      requests: { cpu: 100m, memory: 128Mi }
    nodeSelector:
      kubernetes.io/os: linux
  podAnnotations: {}
  podLabels: {}
  serviceAnnotations: {}

# A ValidatingAdmissionPolicy that refuses an Ingress without a known class. It needs Kubernetes 1.30, and covers the
# whole cluster, so enable it in one release.
admissionPolicy:
  enabled: false
  # The classes that exist besides this release's.
  otherClasses: []
  # For a class, the only namespaces that may use it: {public: [shop, blog]}
  namespaces: {}

controller:
  ingressClassResource:
    # If empty: controller.ingressClass, or else `portico`, or `nginx` during a migration.
    name: ""
    enabled: true
    default: false
    annotations: {}
    # If empty, the release serves that class and its aliases. If set, it also serves every class with this controller.
    # Kubernetes does not let it change once the class exists.
    controllerValue: ""
    aliases: []
    parameters: {}
  # The class in the legacy annotation. The IngressClass's name if empty.
  ingressClass: ""
  ingressClassByName: false
  watchIngressWithoutClass: false
  scope:
    enabled: false
    # The release's if empty.
    namespace: ""
    namespaceSelector: ""
  publishService:
    enabled: true
    pathOverride: ""
  electionID: ""
  electionTTL: ""
  disableLeaderElection: false

  # The ConfigMap of settings.
  config: {}
  configAnnotations: {}
  allowSnippetAnnotations: false
  # Obey the EndpointSlices' hints for zones. A Service's trafficDistribution holds without it.
  enableTopologyAwareRouting: false
  addHeaders: {}
  proxySetHeaders: {}
  # Flags for `portico serve`. An empty value gives a bare flag.
  extraArgs: {}

  # Deployment or DaemonSet.
  kind: Deployment
  replicaCount: 2
  # The disruption budget. maxUnavailable is used unless minAvailable is set.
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
  # Only the timings are taken from these.
  livenessProbe: { periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 12 }
  readinessProbe: { periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 3 }
  annotations: {}
  labels: {}
  podAnnotations: {}
  podLabels: {}
  # Where the platform assigns users, as OpenShift does, set runAsUser and runAsGroup to null here and in controlPlane.
  # runAsNonRoot and the id 65532 go on the chart's own containers, so that an extra one can be root.
  podSecurityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    seccompProfile: { type: RuntimeDefault }
  # Added to Envoy's, which has a read-only root and no capabilities.
  containerSecurityContext: {}
  sysctls: {}
  nodeSelector:
    kubernetes.io/os: linux
  tolerations: []
  affinity: {}
  # Spread over nodes and zones if empty.
  topologySpreadConstraints: []
  priorityClassName: ""
  runtimeClassName: ""
  # Further names may be added, for a port that `http-snippet` opens.
  containerPort: { http: 80, https: 443 }
  hostNetwork: false
  hostPort:
    enabled: false
    ports: { http: 80, https: 443 }
  # Envoy needs the cluster's DNS, and gets it with every policy but None.
  dnsPolicy: ClusterFirst
  dnsConfig: {}
  hostAliases: []
  # For Envoy's container. The controller also gets those that extraArgs refer to as $(NAME).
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
    # A LoadBalancer also gets Azure's annotation for the probe's path, /healthz, unless it is set here.
    annotations: {}
    labels: {}
    enableHttp: true
    enableHttps: true
    ports: { http: 80, https: 443 }
    targetPorts: { http: http, https: https }
    nodePorts: { http: "", https: "", tcp: {}, udp: {} }
    appProtocol: true
    # These go into the Service's spec as they are.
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
    # A second Service. It takes the keys above, and the first one's type, ports and targetPorts unless it has its own.
    internal:
      enabled: false

  admissionWebhooks:
    enabled: true
    # With Fail, no Ingress in the cluster can be changed while the controller is down or gone.
    failurePolicy: Ignore
    timeoutSeconds: 5
    port: 8443
    annotations: {}
    labels: {}
    namespaceSelector: {}
    objectSelector: {}

  metrics:
    # Turns on request metrics, and makes a Service for each workload's metrics.
    enabled: false
    # The port of Envoy's pods for probes and metrics.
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
    # The alerts of files/alerts.yaml, and any in `rules`.
    prometheusRule:
      enabled: false
      additionalLabels: {}
      annotations: {}
      namespace: ""
      rules: []
    # files/dashboard.json in a ConfigMap, for Grafana's sidecar.
    dashboard:
      enabled: false
      labels: { grafana_dashboard: "1" }

# Envoy answers 404 itself, so a backend is deployed only if an image is named, such as one with error pages.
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
  # With controller.scope.enabled: grant nothing cluster-wide. There is then no webhook.
  scope: false
serviceAccount:
  create: true
  name: ""
  annotations: {}

# Port to namespace/service:port.
tcp: {}
udp: {}
portNamePrefix: ""
