{{- include "portico.validate" . -}}
{{- $values := .Values.controlPlane -}}
{{- $healthPort := include "portico.controlPlaneHealthPort" . -}}
{{- $annotations := deepCopy ($values.podAnnotations | default dict) -}}
{{- if include "portico.servesGateways" . -}}
{{- /* The controller reads the template once, as it starts. */ -}}
{{- $_ := set $annotations "checksum/gateway-template" (include "portico.gatewayTemplate" . | sha256sum) -}}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "portico.metadata" (list . "control-plane" "control-plane") | nindent 2 }}
spec:
  replicas: {{ $values.replicaCount }}
  revisionHistoryLimit: {{ .Values.revisionHistoryLimit }}
  strategy:
    rollingUpdate: { maxUnavailable: {{ $values.hostNetwork | ternary 1 0 }}, maxSurge: 1 }
  selector:
    matchLabels: {{- include "portico.selector" (list . "control-plane") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "portico.labels" (list . "control-plane" $values.podLabels) | nindent 8 }}
      {{- with $annotations }}
      annotations: {{- include "portico.textMap" . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "portico.serviceAccountName" . }}
      automountServiceAccountToken: true
      enableServiceLinks: false
      {{- include "portico.given" (list $values "hostNetwork") | indent 6 }}
      securityContext: {{- toYaml $values.podSecurityContext | nindent 8 }}
      {{- include "portico.placement" (list . "control-plane" $values) | indent 6 }}
      containers:
        - name: controller
          {{- include "portico.image" (list .Values.image .Chart.AppVersion) | nindent 10 }}
          args: {{- include "portico.serveArgs" . | nindent 12 }}
          env:
            {{- include "portico.podIdentity" . | nindent 12 }}
            {{- with include "portico.envsOfArgs" . }}{{ . | nindent 12 }}{{ end }}
            {{- with $values.extraEnvs }}{{ toYaml . | nindent 12 }}{{ end }}
          ports:
            - { name: ads, containerPort: {{ $values.ports.ads }} }
            - { name: {{ .Values.controller.metrics.portName }}, containerPort: {{ $healthPort }} }
            {{- if include "portico.hasWebhook" . }}
            - { name: webhook, containerPort: {{ .Values.controller.admissionWebhooks.port }} }
            {{- end }}
          readinessProbe:
            httpGet: { path: /readyz, port: {{ $healthPort }} }
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: {{ $healthPort }} }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          {{- with $values.shutdownDelaySeconds }}
          lifecycle:
            preStop:
              exec:
                command: [sleep, {{ quote . }}]
          {{- end }}
          resources: {{- toYaml $values.resources | nindent 12 }}
          securityContext: {{- include "portico.containerSecurityContext" . | nindent 12 }}
      {{- if include "portico.servesGateways" . }}
          volumeMounts:
            - { name: gateway-template, mountPath: /run/portico-gateway, readOnly: true }
      volumes:
        - name: gateway-template
          configMap: { name: {{ include "portico.nameOf" (list . "gateway-template") }} }
      {{- end }}
{{- if gt (int $values.replicaCount) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "portico.metadata" (list . "control-plane" "control-plane") | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "portico.selector" (list . "control-plane") | nindent 6 }}
{{- end }}
