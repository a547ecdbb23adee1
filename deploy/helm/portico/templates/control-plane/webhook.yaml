{{- if include "portico.hasWebhook" . -}}
{{- $values := .Values.controller.admissionWebhooks -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ include "portico.globalName" . }}
  labels: {{- include "portico.labels" (list . "control-plane" $values.labels) | nindent 4 }}
  {{- with $values.annotations }}
  annotations: {{- include "portico.textMap" . | nindent 4 }}
  {{- end }}
webhooks:
  - name: validate.portico.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: {{ $values.failurePolicy }}
    timeoutSeconds: {{ $values.timeoutSeconds }}
    rules:
      - apiGroups: [networking.k8s.io]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [ingresses]
    {{- if and .Values.controller.scope.enabled (not $values.namespaceSelector) }}
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: {{ include "portico.watchedNamespace" . | quote }}
    {{- end }}
    {{- include "portico.given" (list $values "namespaceSelector" "objectSelector") | indent 4 }}
    # The controller adds caBundle.
    clientConfig:
      service:
        name: {{ include "portico.nameOf" (list . "control-plane") }}
        namespace: {{ include "portico.namespace" . | quote }}
        path: /networking/v1/ingresses
{{- end }}
