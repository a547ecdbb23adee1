{{/* For each map in the values, the keys that the chart reads. A test holds this to values.yaml. */}}
{{- define "portico.knownValues" -}}
"": image imagePullSecrets nameOverride fullnameOverride namespaceOverride commonLabels clusterDomain revisionHistoryLimit migration
  controlPlane envoy waf gatewayAPI admissionPolicy controller defaultBackend rbac serviceAccount tcp udp portNamePrefix
controller: ingressClassResource ingressClass ingressClassByName watchIngressWithoutClass scope publishService
  electionID electionTTL disableLeaderElection config configAnnotations allowSnippetAnnotations addHeaders
  enableTopologyAwareRouting proxySetHeaders extraArgs kind replicaCount minAvailable maxUnavailable unhealthyPodEvictionPolicy autoscaling
  autoscalingTemplate updateStrategy minReadySeconds progressDeadlineSeconds terminationGracePeriodSeconds resources
  livenessProbe readinessProbe annotations labels podAnnotations podLabels podSecurityContext containerSecurityContext
  sysctls nodeSelector tolerations affinity topologySpreadConstraints priorityClassName runtimeClassName containerPort
  hostNetwork hostPort dnsPolicy dnsConfig hostAliases extraEnvs extraVolumes extraVolumeMounts extraContainers
  extraInitContainers networkPolicy service admissionWebhooks metrics
controller.ingressClassResource: name enabled default annotations controllerValue aliases parameters
controller.scope: enabled namespace namespaceSelector
controller.autoscaling: enabled annotations minReplicas maxReplicas targetCPUUtilizationPercentage
  targetMemoryUtilizationPercentage behavior
controller.livenessProbe: {{ include "portico.probeTimings" . }}
controller.readinessProbe: {{ include "portico.probeTimings" . }}
controller.service: enabled external internal type annotations labels enableHttp enableHttps ports targetPorts
  nodePorts appProtocol allocateLoadBalancerNodePorts {{ include "portico.serviceFields" . }}
controller.service.internal: enabled type annotations labels enableHttp enableHttps ports targetPorts
  nodePorts appProtocol allocateLoadBalancerNodePorts {{ include "portico.serviceFields" . }}
controller.admissionWebhooks: enabled failurePolicy timeoutSeconds port annotations labels namespaceSelector
  objectSelector
controller.metrics: enabled port portName service serviceMonitor prometheusRule dashboard
controller.metrics.service: enabled annotations labels servicePort
controller.metrics.serviceMonitor: enabled additionalLabels annotations namespace namespaceSelector scrapeInterval
  scrapeTimeout honorLabels jobLabel targetLabels relabelings metricRelabelings sampleLimit
controller.metrics.prometheusRule: enabled additionalLabels annotations namespace rules
defaultBackend: enabled image port replicaCount resources nodeSelector tolerations extraEnvs extraVolumes
  extraVolumeMounts extraConfigMaps
defaultBackend.image: registry image repository tag digest pullPolicy
rbac: create scope
serviceAccount: create name annotations
{{- end -}}

{{- define "portico.probeTimings" -}}
initialDelaySeconds periodSeconds timeoutSeconds successThreshold failureThreshold
{{- end -}}

{{- define "portico.serviceFields" -}}
clusterIP clusterIPs externalIPs loadBalancerIP loadBalancerSourceRanges loadBalancerClass externalTrafficPolicy healthCheckNodePort sessionAffinity trafficDistribution ipFamilyPolicy ipFamilies
{{- end -}}

{{/* ingress-nginx's flags that `portico serve` lacks or that the chart sets. They are left out of extraArgs. */}}
{{- define "portico.ignoredFlags" -}}
flags: election-id v vmodule alsologtostderr logtostderr certificate-authority sync-period sync-rate-limit profiling profiler-port
  profiler-address health-check-path health-check-timeout healthz-port healthz-host update-status-on-shutdown
  status-update-interval report-node-internal-ip-address enable-annotation-validation enable-ssl-chain-completion
  metrics-per-undefined-host time-buckets length-buckets size-buckets bucket-factor max-buckets exclude-socket-metrics
  monitor-max-batch-size ssl-passthrough-proxy-port default-server-port status-port stream-port disable-full-test
  internal-logger-address shutdown-grace-period post-shutdown-grace-period deep-inspect dynamic-configuration-retries
  disable-sync-events maxmind-mirror maxmind-license-key maxmind-edition-ids
  maxmind-retries-count maxmind-retries-timeout stderrthreshold add_dir_header one_output skip_headers skip_log_headers
  log_backtrace_at log_dir log_file log_file_max_size
{{- end -}}

{{/* The paths of the values that have no effect, with a space between two. */}}
{{- define "portico.ignoredValues" -}}
{{- $ignored := list -}}
{{- range $path, $keys := include "portico.knownValues" . | fromYaml -}}
{{- $section := $.Values | toYaml | fromYaml -}}
{{- range splitList "." $path | compact }}{{ $section = get $section . | default dict }}{{ end -}}
{{- range $key, $value := $section -}}
{{- $isEmptyGlobal := and (eq $key "global") (not $value) -}}
{{- if not (or $isEmptyGlobal (has $key (splitList " " $keys))) -}}
{{- $ignored = append $ignored (list $path $key | compact | join ".") -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{- range (include "portico.ignoredFlags" . | fromYaml).flags | splitList " " -}}
{{- if hasKey $.Values.controller.extraArgs . }}{{ $ignored = append $ignored (print "controller.extraArgs." .) }}{{ end -}}
{{- end -}}
{{- if and .Values.defaultBackend.enabled (not (include "portico.hasDefaultBackend" .)) -}}
{{- $ignored = append $ignored "defaultBackend.enabled" -}}
{{- end -}}
{{- if and .Values.controller.electionID (include "portico.isMigrating" .) -}}
{{- $ignored = append $ignored "controller.electionID" -}}
{{- end -}}
{{- sortAlpha $ignored | join " " -}}
{{- end -}}
