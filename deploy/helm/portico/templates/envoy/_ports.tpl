{{/*
The named ports of Envoy's container, as YAML. Behind a load balancer that ends TLS, ingress-nginx's values give `https`
the number of `http`. nginx goes on listening for TLS on 443 there, and so does Envoy.
*/}}
{{- define "portico.containerPorts" -}}
{{- $ports := dict -}}
{{- range $name, $port := .Values.controller.containerPort }}{{ $_ := set $ports $name (int $port) }}{{ end -}}
{{- if eq $ports.http $ports.https }}{{ $_ := set $ports "https" 443 }}{{ end -}}
{{- toYaml $ports -}}
{{- end -}}

{{/* (list $ TARGET_PORT): `http` if it leads to the number of that port, and else the target as it is. */}}
{{- define "portico.targetPort" -}}
{{- $ports := (first .).Values.controller.containerPort -}}
{{- $target := include "portico.text" (last .) -}}
{{- if eq (get $ports $target | default $target | int) (int $ports.http) }}http{{ else }}{{ $target }}{{ end -}}
{{- end -}}

{{/* Whether all that reaches Envoy's HTTP port is HTTPS that a load balancer has decrypted. */}}
{{- define "portico.isTlsOffloaded" -}}
{{- $controller := .Values.controller -}}
{{- $sources := dict -}}
{{- range $service := include "portico.trafficServices" . | fromYaml -}}
{{- range $name, $isEnabled := dict "http" $service.enableHttp "https" $service.enableHttps -}}
{{- if and $isEnabled (eq (include "portico.targetPort" (list $ (get $service.targetPorts $name))) "http") -}}
{{- $_ := set $sources $name true -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{- if and $sources.https (not (or $sources.http $controller.hostNetwork $controller.hostPort.enabled)) }}true{{ end -}}
{{- end -}}

{{/* The values of each Service that leads to Envoy, by the suffix of its name, as YAML. */}}
{{- define "portico.trafficServices" -}}
{{- $service := .Values.controller.service -}}
{{- $services := dict -}}
{{- if and $service.enabled $service.external.enabled }}{{ $_ := set $services "controller" $service }}{{ end -}}
{{- if and $service.enabled $service.internal.enabled -}}
{{- $internal := mergeOverwrite (pick $service "ports" "targetPorts" "enableHttp" "enableHttps" "appProtocol" "labels" | deepCopy) $service.internal -}}
{{- $_ := set $internal "type" ($service.internal.type | default $service.type) -}}
{{- $_ := set $services "controller-internal" $internal -}}
{{- end -}}
{{- toYaml $services -}}
{{- end -}}
