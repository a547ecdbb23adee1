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
  {{- $annotations := deepCopy ($values.annotations | default dict) }}
  {{- /* Azure's load balancer would probe `/`, where 404 counts as down. Other clouds ignore the annotation. */}}
  {{- $probePath := "service.beta.kubernetes.io/azure-load-balancer-health-probe-request-path" }}
  {{- if and (eq $values.type "LoadBalancer") (not (hasKey $annotations $probePath)) }}
  {{- $_ := set $annotations $probePath "/healthz" }}
  {{- end }}
  {{- with $annotations }}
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
      targetPort: {{ include "portico.targetPort" (list $root (get $values.targetPorts $name)) }}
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

{{- range $suffix, $values := include "portico.trafficServices" . | fromYaml }}
{{- include "portico.trafficService" (list $ $suffix $values) }}
{{- end }}
