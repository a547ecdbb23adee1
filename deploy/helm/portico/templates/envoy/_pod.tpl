{{- define "portico.envoyPodAnnotations" -}}
{{- $annotations := merge (dict) .Values.controller.podAnnotations (dict "kubectl.kubernetes.io/default-container" "envoy") -}}
{{- /* Without this, the pod's emptyDirs keep the cluster autoscaler from removing its node. */ -}}
{{- $evictable := "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes" -}}
{{- $_ := set $annotations $evictable (list (get $annotations $evictable) "portico-run" "portico-spool" | compact | join ",") -}}
{{- include "portico.textMap" $annotations -}}
{{- end -}}

{{/* It is also every Gateway's pod, for which portico.gatewayPod calls it with other values and `isForGateway`. */}}
{{- define "portico.envoyPod" -}}
{{- $component := .isForGateway | default false | ternary "gateway" "controller" -}}
{{- $values := .Values.controller -}}
{{- $envoy := .Values.envoy -}}
{{- $timings := include "portico.probeTimings" . | splitList " " -}}
metadata:
  labels: {{- include "portico.labels" (list . $component $values.labels $values.podLabels) | nindent 4 }}
  annotations: {{- include "portico.envoyPodAnnotations" . | nindent 4 }}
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
  {{- include "portico.placement" (list . $component $values) | indent 2 }}
  initContainers:
    {{- with $values.extraInitContainers }}{{ include "portico.extraContainers" (list $ .) | nindent 4 }}{{ end }}
    - name: bootstrap
      {{- include "portico.image" (list .Values.image .Chart.AppVersion) | nindent 6 }}
      args:
        - bootstrap
        - --output=json
        - --output-file=/run/portico/bootstrap.json
        - --ads-address={{ include "portico.controlPlaneHost" . }}:{{ .Values.controlPlane.ports.ads }}
        - --tls-dir=/run/secrets/portico
        - --node-id=$(POD_NAME)
        - --zone=$(POD_ZONE)
        - --node-name=$(NODE_NAME)
        - --admin-port={{ $envoy.adminPort }}
        {{- if .isForGateway }}
        - --for-gateway
        {{- else }}
        - --http-port={{ $values.containerPort.http }}
        - --https-port={{ (include "portico.containerPorts" . | fromYaml).https }}
        {{- end }}
        - --sidecar-port={{ $envoy.sidecarPort }}
        - --healthz-port={{ $values.metrics.port }}
        - --detect-ip-families
        - --spool
        - --ejection-pipe=/run/portico/ejections
        - --max-connections={{ int $envoy.maxConnections }}
        - --memory-limit-mib=$(MEMORY_LIMIT_MIB)
      env:
        {{- include "portico.podIdentity" . | nindent 8 }}
        # Only newer clusters copy this label from the node. Without it, the controller reads the node's own.
        - name: POD_ZONE
          valueFrom:
            fieldRef: { fieldPath: "metadata.labels['topology.kubernetes.io/zone']" }
        - name: NODE_NAME
          valueFrom:
            fieldRef: { fieldPath: spec.nodeName }
        # The limit that the pod really has, which may be a LimitRange's. Without one, it is the node's memory.
        - name: MEMORY_LIMIT_MIB
          valueFrom:
            resourceFieldRef: { containerName: envoy, resource: limits.memory, divisor: 1Mi }
      volumeMounts:
        - { name: portico-run, mountPath: /run/portico }
      resources: {{- toYaml $envoy.sidecarResources | nindent 8 }}
      securityContext: {{- include "portico.sidecarSecurityContext" . | nindent 8 }}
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
        {{- if .isForGateway }}
        - --for-gateway
        {{- end }}
        - --spool-limit-mib={{ $envoy.spoolLimitMib | default 10240 | int }}
        - --ejection-pipe=/run/portico/ejections
        {{- if include "portico.hasFirewall" . }}
        - --waf-metrics-socket=/run/portico/waf-metrics.sock
        {{- end }}
        - --drain-pipe=/run/portico/drain.json
        - --drain-delay={{ $envoy.drainDelaySeconds }}
        - --drain-timeout={{ sub $values.terminationGracePeriodSeconds (add $envoy.drainDelaySeconds 5) | max 0 }}
      env:
        {{- include "portico.podIdentity" . | nindent 8 }}
        - { name: TMPDIR, value: /run/portico-spool }
      ports:
        - { name: {{ $values.metrics.portName }}, containerPort: {{ $values.metrics.port }} }
      # No startupProbe: with one on a sidecar, some kubelets of 1.35 never restart a crashed Envoy.
      livenessProbe:
        httpGet: { path: /livez, port: {{ $values.metrics.port }} }
        timeoutSeconds: 5
        failureThreshold: 6
      volumeMounts:
        - { name: portico-run, mountPath: /run/portico }
        - { name: portico-spool, mountPath: /run/portico-spool }
      resources: {{- toYaml $envoy.sidecarResources | nindent 8 }}
      securityContext: {{- include "portico.sidecarSecurityContext" . | nindent 8 }}
    {{- if include "portico.hasFirewall" . }}{{ include "portico.firewallContainer" . | nindent 4 }}{{ end }}
  containers:
    - name: envoy
      {{- include "portico.image" (list $envoy.image "") | nindent 6 }}
      command: [envoy]
      args:
        - --config-path
        - /run/portico/bootstrap.json
        - --log-level
        - {{ $envoy.logLevel | quote }}
        {{- with include "portico.concurrency" . | int }}
        - --concurrency
        - {{ . | quote }}
        {{- end }}
        - --disable-hot-restart
        {{- /* Envoy keeps each replaced listener for this long. Only inline filter chains need the time. */}}
        - --drain-time-s
        - {{ $envoy.inlineFilterChains | default false | ternary "3600" "20" | quote }}
        - --drain-strategy
        - gradual
        - --file-flush-interval-msec
        - "200"
        - --reject-unknown-dynamic-fields
        - --log-format-escaped
        {{- /* `misc` warns of a work-in-progress API for each host with error pages. */}}
        {{- /* `oauth2` logs each refused request with its query, which may hold a sign-in's code. */}}
        - --component-log-level
        - misc:error,oauth2:critical
      {{- with $values.extraEnvs }}
      env: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- /* A Gateway's pod names no ports, so that a change of listeners does not replace it. */}}
      {{- if not .isForGateway }}
      ports:
        {{- range $name, $port := include "portico.containerPorts" . | fromYaml }}
        - name: {{ $name }}
          containerPort: {{ $port }}
          {{- if $values.hostPort.enabled }}
          hostPort: {{ get $values.hostPort.ports $name | default $port }}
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
      {{- end }}
      readinessProbe:
        httpGet: { path: /readyz, port: {{ $values.metrics.port }} }
        {{- include "portico.given" (prepend $timings $values.readinessProbe) | indent 8 }}
      livenessProbe:
        httpGet: { path: /healthz, port: {{ $values.metrics.port }} }
        {{- include "portico.given" (prepend $timings $values.livenessProbe) | indent 8 }}
      lifecycle:
        # SIGTERM ends Envoy at once, so the sidecar drains it first. This file is a named pipe: opening it asks for the
        # drain, and its content comes when that is done. Envoy reads it, since a distroless image has no shell.
        preStop:
          exec:
            command: [envoy, --mode, validate, --log-level, error, --config-path, /run/portico/drain.json]
      volumeMounts:
        - { name: portico-run, mountPath: /run/portico }
        - { name: portico-tls, mountPath: /run/secrets/portico, readOnly: true }
        {{- with $values.extraVolumeMounts }}{{ toYaml . | nindent 8 }}{{ end }}
      resources: {{- toYaml $values.resources | nindent 8 }}
      securityContext: {{- include "portico.envoySecurityContext" . | nindent 8 }}
    {{- with $values.extraContainers }}{{ include "portico.extraContainers" (list $ .) | nindent 4 }}{{ end }}
  volumes:
    - name: portico-run
      emptyDir: { sizeLimit: 1Mi }
    # The sidecar keeps to a limit of its own, since passing one here would evict the pod.
    - name: portico-spool
      emptyDir: {}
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
