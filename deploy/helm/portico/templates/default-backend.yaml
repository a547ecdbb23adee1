{{- if include "portico.hasDefaultBackend" . -}}
{{- $values := .Values.defaultBackend -}}
{{- $registry := $values.image.registry | default (dig "image" "registry" "registry.k8s.io" (.Values.global | default dict)) -}}
{{- $repository := $values.image.repository | default (printf "%s/%s" $registry $values.image.image) -}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "portico.metadata" (list . "defaultbackend" "default-backend") | nindent 2 }}
spec:
  replicas: {{ $values.replicaCount }}
  revisionHistoryLimit: {{ .Values.revisionHistoryLimit }}
  selector:
    matchLabels: {{- include "portico.selector" (list . "default-backend") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "portico.labels" (list . "default-backend") | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      securityContext: {{- toYaml .Values.controller.podSecurityContext | nindent 8 }}
      {{- include "portico.placement" (list . "default-backend" $values) | indent 6 }}
      containers:
        - name: default-backend
          {{- include "portico.image" (list (merge (dict "repository" $repository) $values.image) "latest") | nindent 10 }}
          env: {{- toYaml $values.extraEnvs | nindent 12 }}
          ports:
            - { name: http, containerPort: {{ $values.port }} }
          readinessProbe:
            httpGet: { path: /healthz, port: http }
          volumeMounts: {{- toYaml $values.extraVolumeMounts | nindent 12 }}
          resources: {{- toYaml $values.resources | nindent 12 }}
          securityContext: {{- include "portico.containerSecurityContext" . | nindent 12 }}
      volumes: {{- include "portico.expand" (list . (toYaml $values.extraVolumes)) | nindent 8 }}
---
apiVersion: v1
kind: Service
metadata: {{- include "portico.metadata" (list . "defaultbackend" "default-backend") | nindent 2 }}
spec:
  selector: {{- include "portico.selector" (list . "default-backend") | nindent 4 }}
  ports:
    - { name: http, port: 80, targetPort: http }
{{- range $values.extraConfigMaps }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .name }}
  namespace: {{ include "portico.namespace" $ | quote }}
  labels: {{- include "portico.labels" (list $ "default-backend" .labels) | nindent 4 }}
data: {{- include "portico.textMap" .data | nindent 2 }}
{{- end }}
{{- end }}
