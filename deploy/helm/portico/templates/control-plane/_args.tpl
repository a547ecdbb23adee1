{{- define "portico.publishedService" -}}
{{- $service := .Values.controller.service -}}
{{- $own := printf "%s/%s" (include "portico.namespace" .) (include "portico.controller.fullname" .) -}}
{{- if not .Values.controller.publishService.enabled -}}
{{- else if .Values.controller.publishService.pathOverride -}}
{{- .Values.controller.publishService.pathOverride -}}
{{- else if and $service.enabled $service.external.enabled -}}
{{- $own -}}
{{- else if and $service.enabled $service.internal.enabled -}}
{{- include "portico.namespace" . }}/{{ include "portico.nameOf" (list . "controller-internal") -}}
{{- end -}}
{{- end -}}

{{/* Those of controller.extraEnvs that extraArgs refer to, directly or through a later variable, as YAML. */}}
{{- define "portico.envsOfArgs" -}}
{{- $references := toJson .Values.controller.extraArgs -}}
{{- $taken := list "POD_NAME" "POD_NAMESPACE" -}}
{{- range .Values.controlPlane.extraEnvs }}{{ $taken = append $taken .name }}{{ end -}}
{{- $needed := list -}}
{{- range reverse (.Values.controller.extraEnvs | default list) -}}
{{- if and (contains (printf "$(%s)" .name) $references) (not (has .name $taken)) -}}
{{- $needed = prepend $needed . -}}
{{- $references = print $references .value -}}
{{- end -}}
{{- end -}}
{{- with $needed }}{{ toYaml . }}{{ end -}}
{{- end -}}

{{- define "portico.serveArgs" -}}
{{- $controller := .Values.controller -}}
{{- $namespace := include "portico.namespace" . -}}
- serve
- --log-level={{ .Values.controlPlane.logLevel }}
- --ads-address=:{{ .Values.controlPlane.ports.ads }}
- --healthz-port={{ include "portico.controlPlaneHealthPort" . }}
- --tls-secret={{ $namespace }}/{{ include "portico.nameOf" (list . "control-plane-tls") }}
- --envoy-tls-secret={{ $namespace }}/{{ include "portico.nameOf" (list . "envoy-tls") }}
- --tls-names={{ include "portico.controlPlaneHost" . }}
- --tls-lifetime={{ .Values.controlPlane.certificateLifetime }}
- --http-port={{ $controller.containerPort.http }}
- --https-port={{ (include "portico.containerPorts" . | fromYaml).https }}
{{- if include "portico.isTlsOffloaded" . }}
- --tls-offloaded
{{- end }}
- --admin-port={{ .Values.envoy.adminPort }}
- --sidecar-port={{ .Values.envoy.sidecarPort }}
- --envoy-healthz-port={{ $controller.metrics.port }}
{{- if or (has "IPv6" $controller.service.ipFamilies) (hasSuffix "DualStack" $controller.service.ipFamilyPolicy) }}
- --ipv6
{{- end }}
{{- if include "portico.hasFirewall" . }}
- --waf-socket=/run/portico/waf.sock
{{- end }}
{{- if .Values.envoy.inlineFilterChains }}
- --inline-filter-chains
{{- end }}
- --cluster-domain={{ .Values.clusterDomain | default "cluster.local" }}
- --controller-class={{ include "portico.controllerClass" . }}
- --ingress-class={{ include "portico.legacyClass" . }}
{{- if include "portico.sharesControllerId" . }}
- --ingress-class-only
{{- end }}
{{- /* By name, so that the classes are served even where a new controllerValue could not be applied to them. */}}
{{- $hasOtherNames := ne (include "portico.classNames" .) (include "portico.legacyClass" .) }}
{{- if or (include "portico.createsClasses" .) (and $hasOtherNames (include "portico.sharesControllerId" .)) }}
- --ingress-class-names={{ include "portico.classNames" . }}
{{- end }}
{{- if or $controller.ingressClassByName (include "portico.isMigrating" .) }}
- --ingress-class-by-name
{{- end }}
{{- if $controller.watchIngressWithoutClass }}
- --watch-ingress-without-class
{{- end }}
{{- if $controller.scope.enabled }}
- --watch-namespace={{ include "portico.watchedNamespace" . }}
{{- else if $controller.scope.namespaceSelector }}
- {{ print "--watch-namespace-selector=" $controller.scope.namespaceSelector | quote }}
{{- end }}
- --configmap={{ $namespace }}/{{ include "portico.controller.fullname" . }}
{{- range $protocol := list "tcp" "udp" }}
{{- if get $.Values $protocol }}
- --{{ $protocol }}-services-configmap={{ $namespace }}/{{ include "portico.nameOf" (list $ $protocol) }}
{{- end }}
{{- end }}
{{- if include "portico.hasDefaultBackend" . }}
- --default-backend-service={{ $namespace }}/{{ include "portico.nameOf" (list . "defaultbackend") }}
{{- end }}
{{- if not (hasKey $controller.extraArgs "publish-status-address") }}
{{- with include "portico.publishedService" . }}
- --publish-service={{ . }}
{{- end }}
{{- end }}
{{- if include "portico.servesGateways" . }}
- --gateway-api
- --gateway-controller-name={{ include "portico.gatewayControllerName" . }}
- --gateway-template=/run/portico-gateway/template.json
{{- with .Values.gatewayAPI.sharedGateway }}
- --shared-gateway={{ . }}
{{- end }}
{{- end }}
- --election-id={{ include "portico.electionID" . }}
{{- with $controller.electionTTL }}
- --election-ttl={{ . }}
{{- end }}
{{- if $controller.disableLeaderElection }}
- --disable-leader-election
{{- end }}
{{- with include "portico.takenLease" . }}
- --take-over-lease={{ . }}
{{- end }}
{{- if include "portico.hasWebhook" . }}
- --validating-webhook=:{{ $controller.admissionWebhooks.port }}
- --validating-webhook-configuration={{ include "portico.globalName" . }}
{{- end }}
{{- if $controller.enableTopologyAwareRouting }}
- --enable-topology-aware-routing
{{- end }}
{{- if $controller.metrics.enabled }}
- --enable-metrics
{{- end }}
{{- $ignored := (include "portico.ignoredFlags" . | fromYaml).flags | splitList " " }}
{{- range $flag, $value := $controller.extraArgs }}
{{- if not (has $flag $ignored) }}
- {{ list (print "--" $flag) (include "portico.text" $value) | compact | join "=" | quote }}
{{- end }}
{{- end }}
{{- /* Last, so that no extraArgs brought over from ingress-nginx can undo it. */}}
{{- if eq .Values.migration.mode "sideBySide" }}
- --update-status=false
{{- end }}
{{- end -}}
