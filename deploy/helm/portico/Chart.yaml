apiVersion: v2
name: portico
description: A Kubernetes Ingress controller for Envoy that runs ingress-nginx's manifests unchanged
type: application
version: 0.1.0
appVersion: 0.1.0
# The sidecar must outlive Envoy, which takes a native sidecar container.
kubeVersion: ">=1.29.0-0"
keywords: [ingress, envoy]
