{{/* What several values decide together. A template that stands for a condition gives "true" or nothing. */}}

{{- define "portico.isMigrating" -}}
{{- if ne .Values.migration.mode "none" }}true{{ end -}}
{{- end -}}

{{- define "portico.givenLegacyClass" -}}
{{- get .Values.controller.extraArgs "ingress-class" | default .Values.controller.ingressClass -}}
{{- end -}}

{{- define "portico.className" -}}
{{- $fallback := include "portico.isMigrating" . | empty | ternary "portico" "nginx" -}}
{{- coalesce .Values.controller.ingressClassResource.name (include "portico.givenLegacyClass" .) $fallback -}}
{{- end -}}

{{- define "portico.legacyClass" -}}
{{- include "portico.givenLegacyClass" . | default (include "portico.className" .) -}}
{{- end -}}

{{/* The IngressClass and its aliases, by commas. */}}
{{- define "portico.classNames" -}}
{{- prepend .Values.controller.ingressClassResource.aliases (include "portico.className" .) | join "," -}}
{{- end -}}

{{/* During a migration the class is ingress-nginx's. */}}
{{- define "portico.createsClasses" -}}
{{- if and .Values.controller.ingressClassResource.enabled (not (include "portico.isMigrating" .)) }}true{{ end -}}
{{- end -}}

{{- define "portico.controllerClass" -}}
{{- $fallback := include "portico.isMigrating" . | empty | ternary "portico.dev/controller" "k8s.io/ingress-nginx" -}}
{{- .Values.controller.ingressClassResource.controllerValue | default $fallback -}}
{{- end -}}

{{/* Releases share the default controller id, so one that has it must keep to its classes' names. */}}
{{- define "portico.sharesControllerId" -}}
{{- if has .Values.controller.ingressClassResource.controllerValue (list "" "portico.dev/controller") }}true{{ end -}}
{{- end -}}

{{- define "portico.watchedNamespace" -}}
{{- if .Values.controller.scope.enabled -}}
{{- .Values.controller.scope.namespace | default "$(POD_NAMESPACE)" | replace "$(POD_NAMESPACE)" (include "portico.namespace" .) -}}
{{- end -}}
{{- end -}}

{{- define "portico.hasWebhook" -}}
{{- if and .Values.controller.admissionWebhooks.enabled (not .Values.rbac.scope) (ne .Values.migration.mode "sideBySide") }}true{{ end -}}
{{- end -}}

{{- define "portico.takenLease" -}}
{{- if eq .Values.migration.mode "cutOver" }}{{ .Values.migration.lease }}{{ end -}}
{{- end -}}

{{- define "portico.hasDefaultBackend" -}}
{{- with .Values.defaultBackend -}}
{{- $isStock := hasPrefix "defaultbackend" (base (.image.repository | default .image.image | default "defaultbackend")) -}}
{{- if and .enabled (not $isStock) }}true{{ end -}}
{{- end -}}
{{- end -}}

{{- define "portico.sharesHostNetwork" -}}
{{- if and .Values.controller.hostNetwork .Values.controlPlane.hostNetwork }}true{{ end -}}
{{- end -}}

{{/* Both workloads have 10254 by default, which only one of them can have on a node. */}}
{{- define "portico.controlPlaneHealthPort" -}}
{{- $port := int .Values.controlPlane.ports.health -}}
{{- if and (include "portico.sharesHostNetwork" .) (eq $port (int .Values.controller.metrics.port)) }}10244{{ else }}{{ $port }}{{ end -}}
{{- end -}}

{{/* An upgrade with --reuse-values may bring no `gatewayAPI` at all. */}}
{{- define "portico.servesGateways" -}}
{{- if (.Values.gatewayAPI).enabled }}true{{ end -}}
{{- end -}}

{{- define "portico.gatewayClassName" -}}
{{- .Values.gatewayAPI.className | default "portico" -}}
{{- end -}}

{{/* Releases with different classes get different names, so that neither serves the other's Gateways. */}}
{{- define "portico.gatewayControllerName" -}}
{{- $class := include "portico.gatewayClassName" . -}}
{{- $suffix := eq $class "portico" | ternary "" (print "/" $class) -}}
{{- .Values.gatewayAPI.controllerName | default (print "portico.dev/gateway-controller" $suffix) -}}
{{- end -}}

{{- define "portico.createsGatewayClass" -}}
{{- $choice := toString .Values.gatewayAPI.createClass -}}
{{- $hasCrd := .Capabilities.APIVersions.Has "gateway.networking.k8s.io/v1/GatewayClass" -}}
{{- if or (eq $choice "true") (and $hasCrd (ne $choice "false")) }}true{{ end -}}
{{- end -}}

{{/* The TCP and UDP services, under `ports`. */}}
{{- define "portico.streamPorts" -}}
ports:
{{- range $protocol := list "tcp" "udp" }}
{{- range $port, $_ := get $.Values $protocol }}
  - name: {{ list $.Values.portNamePrefix $port $protocol | compact | join "-" }}
    port: {{ $port }}
    protocol: {{ upper $protocol }}
{{- end }}
{{- end }}
{{- end -}}

{{- define "portico.validate" -}}
{{- include "portico.checkUpgrade" . -}}
{{- if and .Values.rbac.scope (not .Values.controller.scope.enabled) -}}
{{- fail "rbac.scope grants access to one namespace only. Set controller.scope.enabled=true as well." -}}
{{- end -}}
{{- if and .Values.rbac.scope (include "portico.servesGateways" .) -}}
{{- fail "Gateway API needs to read GatewayClasses and Namespaces, which rbac.scope forbids. Set rbac.scope=false; controller.scope still confines all else." -}}
{{- end -}}
{{- if and (.Values.gatewayAPI).sharedGateway (not (include "portico.servesGateways" .)) -}}
{{- fail "gatewayAPI.sharedGateway needs Gateway API, and the rights that go with it. Set gatewayAPI.enabled=true as well." -}}
{{- end -}}
{{- $own := concat (include "portico.containerPorts" . | fromYaml | values) (list .Values.controller.metrics.port .Values.envoy.adminPort .Values.envoy.sidecarPort) -}}
{{- range $port := $own -}}
{{- if hasKey $.Values.tcp (include "portico.text" $port) -}}
{{- fail (printf "tcp: Envoy's pod uses port %d itself. Choose another." (int $port)) -}}
{{- end -}}
{{- end -}}
{{- end -}}
