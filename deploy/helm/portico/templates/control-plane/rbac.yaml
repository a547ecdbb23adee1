{{- define "portico.servingRules" -}}
- apiGroups: [networking.k8s.io]
  resources: [ingresses]
  verbs: [get, list, watch]
{{- if ne .Values.migration.mode "sideBySide" }}
- apiGroups: [networking.k8s.io]
  resources: [ingresses/status]
  verbs: [patch]
{{- end }}
- apiGroups: [""]
  resources: [services]
  verbs: [list, watch]
- apiGroups: [discovery.k8s.io]
  resources: [endpointslices]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [secrets, configmaps]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [events]
  verbs: [get, create, patch]
{{- if include "portico.servesGateways" . }}
{{ include "portico.gatewayRules" . }}
{{- end }}
{{- end -}}

{{- /* (list $ NAME NAMESPACE RULES): a role and its binding, cluster-wide if the namespace is empty. */ -}}
{{- define "portico.grant" -}}
{{- $root := first . -}}
{{- $namespace := index . 2 -}}
{{- $kind := empty $namespace | ternary "ClusterRole" "Role" -}}
{{- $labels := include "portico.labels" (list $root "control-plane") | fromYaml -}}
{{- $metadata := dict "name" (index . 1) "labels" $labels -}}
{{- if $namespace }}{{ $_ := set $metadata "namespace" $namespace }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{- toYaml $metadata | nindent 2 }}
rules: {{- last . | trim | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{- toYaml $metadata | nindent 2 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ index . 1 | quote }} }
subjects:
  - kind: ServiceAccount
    name: {{ include "portico.serviceAccountName" $root }}
    namespace: {{ include "portico.namespace" $root | quote }}
{{- end -}}

{{- define "portico.clusterRules" -}}
- apiGroups: [networking.k8s.io]
  resources: [ingressclasses]
  verbs: [get, list, watch]
# For the zones that Envoys are in.
- apiGroups: [""]
  resources: [nodes]
  verbs: [list, watch]
{{- if not .Values.controller.scope.enabled }}
{{ include "portico.servingRules" . }}
{{- end }}
{{- if include "portico.servesGateways" . }}
{{ include "portico.gatewayClassRules" . }}
{{- end }}
{{- if or (include "portico.servesGateways" .) .Values.controller.scope.namespaceSelector (hasKey .Values.controller.extraArgs "watch-namespace-selector") }}
- apiGroups: [""]
  resources: [namespaces]
  verbs: [list, watch]
{{- end }}
{{- if include "portico.hasWebhook" . }}
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingwebhookconfigurations]
  resourceNames: [{{ include "portico.globalName" . }}]
  verbs: [get, update]
{{- end }}
{{- end -}}

{{- define "portico.ownRules" -}}
- apiGroups: [""]
  resources: [secrets]
  resourceNames:
    - {{ include "portico.nameOf" (list . "control-plane-tls") }}
    - {{ include "portico.nameOf" (list . "envoy-tls") }}
  verbs: [get, update]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ include "portico.electionID" . }}]
  verbs: [get, update]
# A name cannot limit `create`.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
{{- if .Values.controller.scope.enabled }}
# The settings, the default certificate and the published Service may lie outside the watched namespace.
- apiGroups: [""]
  resources: [configmaps, secrets, services]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [events]
  verbs: [get, create, patch]
{{- end }}
{{- end -}}

{{- define "portico.takeoverRules" -}}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ base . }}]
  verbs: [patch]
{{- end -}}

{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "portico.serviceAccountName" . }}
  namespace: {{ include "portico.namespace" . | quote }}
  labels: {{- include "portico.labels" (list . "control-plane") | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{- include "portico.textMap" . | nindent 4 }}
  {{- end }}
{{- end }}
{{- if .Values.rbac.create }}
{{- $global := include "portico.globalName" . }}
{{- include "portico.grant" (list . (include "portico.fullname" .) (include "portico.namespace" .) (include "portico.ownRules" .)) }}
{{- if not .Values.rbac.scope }}
{{- include "portico.grant" (list . $global "" (include "portico.clusterRules" .)) }}
{{- end }}
{{- with include "portico.watchedNamespace" . }}
{{- include "portico.grant" (list $ $global . (include "portico.servingRules" $)) }}
{{- end }}
{{- with include "portico.takenLease" . }}
{{- include "portico.grant" (list $ (print $global ".lease") (dir .) (include "portico.takeoverRules" .)) }}
{{- end }}
{{- end }}
