{{- /* (list $ SUFFIX VALUES) */ -}}
{{- define "portico.trafficService" -}}
{{- $root := first . -}}
{{- $values := last . -}}
{{- $nodePorts := has $values.type (list "NodePort" "LoadBalancer") | ternary ($values.nodePorts | default dict) dict }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "portico.metadata" (list $root (index . 1) "controller" $values.labels (dig "external" "labels" dict $values)) | nindent 2 }}
  {{- with $values.annotations }}
  annotations: {{- include "portico.expandedMap" (list $root .) | nindent 4 }}
  {{- end }}
spec:
  type: {{ $values.type }}
  {{- include "portico.given" (prepend (include "portico.serviceFields" $root | splitList " ") $values) | indent 2 }}
  {{- if kindIs "bool" $values.allocateLoadBalancerNodePorts }}
  allocateLoadBalancerNodePorts: {{ $values.allocateLoadBalancerNodePorts }}
  {{- end }}
  selector: {{- include "portico.selector" (list $root "controller") | nindent 4 }}
  ports:
    {{- range $name, $isEnabled := dict "http" $values.enableHttp "https" $values.enableHttps }}
    {{- if $isEnabled }}
    - name: {{ $name }}
      port: {{ get $values.ports $name }}
      protocol: TCP
      targetPort: {{ get $values.targetPorts $name }}
      {{- if $values.appProtocol }}
      appProtocol: {{ $name }}
      {{- end }}
      {{- with get $nodePorts $name }}
      nodePort: {{ . }}
      {{- end }}
    {{- end }}
    {{- end }}
    {{- range (include "portico.streamPorts" $root | fromYaml).ports }}
    - name: {{ .name }}
      port: {{ .port }}
      protocol: {{ .protocol }}
      targetPort: {{ .name }}
      {{- with get (get $nodePorts (lower .protocol) | default dict) (toString .port) }}
      nodePort: {{ . }}
      {{- end }}
    {{- end }}
{{- end -}}

{{- $service := .Values.controller.service -}}
{{- if and $service.enabled $service.external.enabled }}
{{- include "portico.trafficService" (list . "controller" $service) }}
{{- end }}
{{- if and $service.enabled $service.internal.enabled }}
{{- $internal := mergeOverwrite (pick $service "ports" "targetPorts" "enableHttp" "enableHttps" "appProtocol" "labels" | deepCopy) $service.internal }}
{{- $_ := set $internal "type" ($service.internal.type | default $service.type) }}
{{- include "portico.trafficService" (list . "controller-internal" $internal) }}
{{- end }}
