{{- $values := .Values.admissionPolicy -}}
{{- if and $values.enabled (ne .Values.migration.mode "sideBySide") -}}
{{- $own := concat (list (include "portico.className" .) (include "portico.legacyClass" .)) .Values.controller.ingressClassResource.aliases -}}
{{- $known := concat $own $values.otherClasses (keys $values.namespaces) | uniq | sortAlpha -}}
{{- $classOf := "OBJECT.spec.?ingressClassName.orValue(OBJECT.metadata.?annotations[?'kubernetes.io/ingress.class'].orValue(''))" -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ include "portico.globalName" . }}
  labels: {{- include "portico.labels" (list . "control-plane") | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [networking.k8s.io]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [ingresses]
  variables:
    - name: class
      expression: {{ replace "OBJECT" "object" $classOf | quote }}
    # An Ingress from before the policy can still be edited and deleted.
    - name: isUnchanged
      expression: {{ printf "oldObject != null && variables.class == %s" (replace "OBJECT" "oldObject" $classOf) | quote }}
  validations:
    - expression: {{ printf "variables.isUnchanged || variables.class in %s" (toJson $known) | quote }}
      message: {{ printf "spec.ingressClassName must be one of: %s" (join ", " $known) | quote }}
    {{- range $class, $namespaces := $values.namespaces }}
    - expression: {{ printf "variables.isUnchanged || variables.class != %s || request.namespace in %s" (toJson $class) (toJson $namespaces) | quote }}
      message: {{ printf "the class %s is limited to the namespaces: %s" $class (join ", " $namespaces) | quote }}
      reason: Forbidden
    {{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ include "portico.globalName" . }}
  labels: {{- include "portico.labels" (list . "control-plane") | nindent 4 }}
spec:
  policyName: {{ include "portico.globalName" . }}
  validationActions: [Deny]
{{- end }}
