{{/* Whether Envoy listens below port 1024. */}}
{{- define "portico.hasLowPort" -}}
{{- $ports := concat (values .Values.controller.containerPort) (keys .Values.tcp .Values.udp) -}}
{{- range $ports }}{{ if lt (int .) 1024 }}true{{ end }}{{ end -}}
{{- end -}}

{{- define "portico.envoyPodSecurityContext" -}}
{{- $values := .Values.controller -}}
{{- $context := $values.podSecurityContext | default dict | deepCopy -}}
{{- $sysctls := dict -}}
{{- if and (include "portico.hasLowPort" .) (not $values.hostNetwork) -}}
{{- $_ := set $sysctls "net.ipv4.ip_unprivileged_port_start" "0" -}}
{{- end -}}
{{- range $context.sysctls }}{{ $_ := set $sysctls .name .value }}{{ end -}}
{{- $entries := list -}}
{{- range $name, $value := mergeOverwrite $sysctls $values.sysctls -}}
{{- $entries = append $entries (dict "name" $name "value" (include "portico.text" $value)) -}}
{{- end -}}
{{- if $entries }}{{ $_ := set $context "sysctls" $entries }}{{ end -}}
{{- toYaml $context -}}
{{- end -}}

{{/* On the host's network no sysctl may open the low ports, and Kubernetes gives a capability only to root. */}}
{{- define "portico.envoySecurityContext" -}}
{{- $context := include "portico.containerSecurityContext" . | fromYaml -}}
{{- $context = mergeOverwrite $context (deepCopy .Values.controller.containerSecurityContext) -}}
{{- if and .Values.controller.hostNetwork (include "portico.hasLowPort" .) -}}
{{- $context = mergeOverwrite $context (dict "runAsUser" 0 "runAsNonRoot" false) -}}
{{- $_ := set $context.capabilities "add" (list "NET_BIND_SERVICE") -}}
{{- end -}}
{{- toYaml $context -}}
{{- end -}}

{{- define "portico.envoyPod" -}}
{{- $values := .Values.controller -}}
{{- $envoy := .Values.envoy -}}
{{- $timings := include "portico.probeTimings" . | splitList " " -}}
metadata:
  labels: {{- include "portico.labels" (list . "controller" $values.labels $values.podLabels) | nindent 4 }}
  annotations: {{- merge (dict) $values.podAnnotations (dict "kubectl.kubernetes.io/default-container" "envoy") | include "portico.textMap" | nindent 4 }}
spec:
  automountServiceAccountToken: false
  enableServiceLinks: false
  terminationGracePeriodSeconds: {{ $values.terminationGracePeriodSeconds }}
  {{- /* Envoy finds the controller by its Service's name, so it needs the cluster's DNS. */}}
  {{- if eq $values.dnsPolicy "None" }}
  dnsPolicy: None
  {{- else }}
  dnsPolicy: {{ $values.hostNetwork | ternary "ClusterFirstWithHostNet" "ClusterFirst" }}
  {{- end }}
  {{- include "portico.given" (list $values "hostNetwork" "dnsConfig" "hostAliases" "runtimeClassName") | indent 2 }}
  securityContext: {{- include "portico.envoyPodSecurityContext" . | nindent 4 }}
  {{- include "portico.placement" (list . "controller" $values) | indent 2 }}
  initContainers:
    {{- with $values.extraInitContainers }}{{ include "portico.expand" (list $ (toYaml .)) | nindent 4 }}{{ end }}
    - name: bootstrap
      {{- include "portico.image" (list .Values.image .Chart.AppVersion) | nindent 6 }}
      args:
        - bootstrap
        - --output=json
        - --output-file=/run/portico/bootstrap.json
        - --ads-address={{ include "portico.controlPlaneHost" . }}:{{ .Values.controlPlane.ports.ads }}
        - --tls-dir=/run/secrets/portico
        - --node-id=$(POD_NAME)
        - --admin-port={{ $envoy.adminPort }}
        - --max-connections={{ int $envoy.maxConnections }}
        {{- if dig "limits" "memory" "" ($values.resources | default dict) }}
        - --memory-limit-mib=$(MEMORY_LIMIT_MIB)
        {{- end }}
      env:
        {{- include "portico.podIdentity" . | nindent 8 }}
        - name: MEMORY_LIMIT_MIB
          valueFrom:
            resourceFieldRef: { containerName: envoy, resource: limits.memory, divisor: 1Mi }
      volumeMounts:
        - { name: portico-run, mountPath: /run/portico }
      resources: {{- toYaml $envoy.sidecarResources | nindent 8 }}
      securityContext: {{- include "portico.containerSecurityContext" . | nindent 8 }}
    # It starts before Envoy and stops after it.
    - name: sidecar
      restartPolicy: Always
      {{- include "portico.image" (list .Values.image .Chart.AppVersion) | nindent 6 }}
      args:
        - sidecar
        - --admin-port={{ $envoy.adminPort }}
        - --sidecar-port={{ $envoy.sidecarPort }}
        - --healthz-port={{ $values.metrics.port }}
        - --ingress-class={{ include "portico.legacyClass" . }}
        - --controller-class={{ include "portico.controllerClass" . }}
        - --drain-file=/run/portico/draining
        - --drain-delay={{ $envoy.drainDelaySeconds }}
        - --drain-timeout={{ sub $values.terminationGracePeriodSeconds (add $envoy.drainDelaySeconds 5) | max 0 }}
      env: {{- include "portico.podIdentity" . | nindent 8 }}
      ports:
        - { name: {{ $values.metrics.portName }}, containerPort: {{ $values.metrics.port }} }
      startupProbe:
        httpGet: { path: /livez, port: {{ $values.metrics.port }} }
        periodSeconds: 1
        failureThreshold: 60
      livenessProbe:
        httpGet: { path: /livez, port: {{ $values.metrics.port }} }
        timeoutSeconds: 5
      volumeMounts:
        - { name: portico-run, mountPath: /run/portico }
      resources: {{- toYaml $envoy.sidecarResources | nindent 8 }}
      securityContext: {{- include "portico.containerSecurityContext" . | nindent 8 }}
  containers:
    - name: envoy
      {{- include "portico.image" (list $envoy.image "") | nindent 6 }}
      command: [envoy]
      args:
        - --config-path
        - /run/portico/bootstrap.json
        - --log-level
        - {{ $envoy.logLevel | quote }}
        {{- with $envoy.concurrency }}
        - --concurrency
        - {{ . | quote }}
        {{- end }}
        - --disable-hot-restart
        - --drain-time-s
        - "3600"
        - --drain-strategy
        - gradual
        - --file-flush-interval-msec
        - "200"
        - --reject-unknown-dynamic-fields
        - --log-format-escaped
        {{- /* `misc` warns of a work-in-progress API for each host with error pages. */}}
        - --component-log-level
        - misc:error
      {{- with $values.extraEnvs }}
      env: {{- toYaml . | nindent 8 }}
      {{- end }}
      ports:
        {{- range $name := list "http" "https" }}
        - name: {{ $name }}
          containerPort: {{ get $values.containerPort $name }}
          {{- if $values.hostPort.enabled }}
          hostPort: {{ get $values.hostPort.ports $name }}
          {{- end }}
        {{- end }}
        {{- range (include "portico.streamPorts" . | fromYaml).ports }}
        - name: {{ .name }}
          containerPort: {{ .port }}
          protocol: {{ .protocol }}
          {{- if $values.hostPort.enabled }}
          hostPort: {{ .port }}
          {{- end }}
        {{- end }}
      readinessProbe:
        httpGet: { path: /readyz, port: {{ $values.metrics.port }} }
        {{- include "portico.given" (prepend $timings $values.readinessProbe) | indent 8 }}
      livenessProbe:
        httpGet: { path: /healthz, port: {{ $values.metrics.port }} }
        {{- include "portico.given" (prepend $timings $values.livenessProbe) | indent 8 }}
      lifecycle:
        # SIGTERM ends Envoy at once. The file asks the sidecar to drain it, and goes when that is done.
        preStop:
          exec:
            command:
              - sh
              - -c
              - touch /run/portico/draining && while [ -e /run/portico/draining ]; do sleep 1; done
      volumeMounts:
        - { name: portico-run, mountPath: /run/portico }
        - { name: portico-tls, mountPath: /run/secrets/portico, readOnly: true }
        {{- with $values.extraVolumeMounts }}{{ toYaml . | nindent 8 }}{{ end }}
      resources: {{- toYaml $values.resources | nindent 8 }}
      securityContext: {{- include "portico.envoySecurityContext" . | nindent 8 }}
    {{- with $values.extraContainers }}{{ include "portico.expand" (list $ (toYaml .)) | nindent 4 }}{{ end }}
  volumes:
    - name: portico-run
      emptyDir: { sizeLimit: 1Mi }
    # With `items`, the kubelet starts the pod only once the controller has filled the Secret.
    - name: portico-tls
      secret:
        secretName: {{ include "portico.nameOf" (list . "envoy-tls") }}
        items:
          {{- range list "ca.crt" "tls.crt" "tls.key" }}
          - { key: {{ . }}, path: {{ . }} }
          {{- end }}
    {{- with $values.extraVolumes }}{{ toYaml . | nindent 4 }}{{ end }}
{{- end -}}
