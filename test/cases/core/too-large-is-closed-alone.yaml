title: A regex beyond the limits closes its own path, and its neighbour on the host is served
backends: { web: {} }
ingresses:
  - { name: neighbour, host: too-large.test }
  - name: tenant
    host: too-large.test
    annotations: { use-regex: true }
    paths: [{ path: "/big/[a-z]{1,1000}[a-z]{1,1000}", type: ImplementationSpecific }]
steps:
  - request: { url: http://too-large.test/big/path }
    expect: { status: 503, backend: null }
  - request: { url: http://too-large.test/other }
    expect: { status: 200, backend: web }
  - ingress: tenant
    expect: { event: repeats too much }
