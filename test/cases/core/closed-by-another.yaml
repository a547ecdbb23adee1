title: An Ingress that another's fault closes gets an event, which names no value of the other
backends: { web: {} }
ingresses:
  - { name: culprit, host: closed-by-another.test, paths: [/a], annotations: { auth-tls-secret: private-name } }
  - { name: victim, host: closed-by-another.test, paths: [/b] }
steps:
  - request: { url: http://closed-by-another.test/b }
    expect: { status: 403, backend: null }
  - ingress: victim
    expect: { event: a fault in auth-tls-secret of the Ingress $NS/culprit, noEvent: private-name }
