apiVersion: v2
name: portico
description: A Kubernetes Ingress and Gateway API controller for Envoy that runs ingress-nginx's manifests unchanged
type: application
version: 0.2.0
appVersion: 0.2.0
# The sidecar must outlive Envoy, which takes a native sidecar container.
kubeVersion: ">=1.29.0-0"
keywords: [ingress, envoy]
