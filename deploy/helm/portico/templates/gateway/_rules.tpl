{{- define "portico.gatewayClassRules" -}}
- apiGroups: [gateway.networking.k8s.io]
  resources: [gatewayclasses]
  verbs: [get, list, watch]
- apiGroups: [gateway.networking.k8s.io]
  resources: [gatewayclasses/status]
  verbs: [patch]
{{- end -}}

{{/* For the namespaces that are watched. */}}
{{- define "portico.gatewayRules" -}}
{{- $withStatus := list "gateways" "listenersets" "httproutes" "grpcroutes" "tlsroutes" "tcproutes" "udproutes" "backendtlspolicies" -}}
- apiGroups: [gateway.networking.k8s.io]
  resources: [{{ join ", " $withStatus }}, referencegrants]
  verbs: [get, list, watch]
- apiGroups: [gateway.networking.k8s.io]
  resources: [{{ join "/status, " $withStatus }}/status]
  verbs: [patch]
- apiGroups: [portico.dev]
  resources: [routepolicies]
  verbs: [get, list, watch]
- apiGroups: [portico.dev]
  resources: [routepolicies/status]
  verbs: [patch]
{{- range $group, $resources := dict "" "secrets, serviceaccounts, services" "apps" "deployments" "autoscaling" "horizontalpodautoscalers" "policy" "poddisruptionbudgets" }}
- apiGroups: [{{ quote $group }}]
  resources: [{{ $resources }}]
  verbs: [get, list, watch, create, patch, delete]
{{- end }}
{{- end -}}
