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

{{- define "portico.controllerClass" -}}
{{- $fallback := include "portico.isMigrating" . | empty | ternary "portico.dev/controller" "k8s.io/ingress-nginx" -}}
{{- .Values.controller.ingressClassResource.controllerValue | default $fallback -}}
{{- end -}}

{{/* Releases share the default controller id, so one that has it must keep to its class's name. */}}
{{- define "portico.servesOneClass" -}}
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
{{- $class := .Values.controller.ingressClassResource -}}
{{- if and .Values.rbac.scope (not .Values.controller.scope.enabled) -}}
{{- fail "rbac.scope grants access to one namespace only. Set controller.scope.enabled=true as well." -}}
{{- end -}}
{{- $hasSeveralNames := or $class.aliases (ne (include "portico.className" .) (include "portico.legacyClass" .)) -}}
{{- if and $hasSeveralNames (include "portico.servesOneClass" .) -}}
{{- fail "A release with aliases, or whose controller.ingressClass differs from controller.ingressClassResource.name, needs a controller id of its own. Set controller.ingressClassResource.controllerValue, such as example.com/internal." -}}
{{- end -}}
{{- $own := list .Values.controller.containerPort.http .Values.controller.containerPort.https .Values.controller.metrics.port .Values.envoy.adminPort .Values.envoy.sidecarPort -}}
{{- range $port := $own -}}
{{- if hasKey $.Values.tcp (include "portico.text" $port) -}}
{{- fail (printf "tcp: Envoy's pod uses port %d itself. Choose another." (int $port)) -}}
{{- end -}}
{{- end -}}
{{- end -}}
