title: A server-snippet can take the client from a CDN's header and accept odd or large headers, for its host alone
source: nginx's documentation of the realip module and underscores_in_headers
backends: { app: {} }
ingresses:
  - name: cdn
    hosts: [cdn.test, "*.cdn.test"]
    annotations:
      denylist-source-range: 192.0.2.66
      server-snippet: |
        set_real_ip_from 10.200.0.0/24;
        real_ip_header CDN-Client;
        underscores_in_headers on;
        large_client_header_buffers 4 32k;
        if ($remote_addr = 192.0.2.77) { return 410; }
  - { name: plain, host: no-cdn.test }
steps:
  - request: { url: http://cdn.test/, headers: { cdn-client: "192.0.2.9, 192.0.2.5", api_key: k, a.b: c } }
    expect: { status: 200, saw: { x-real-ip: 192.0.2.5, x-forwarded-for: 192.0.2.5, api_key: k, a.b: null } }
  - request: { url: http://no-cdn.test/, headers: { cdn-client: 192.0.2.5, api_key: k } }
    expect: { status: 200, saw: { x-real-ip: 10.200.0.1, api_key: null } }
  - request: { url: http://cdn.test/, from: 10.200.7.7, headers: { cdn-client: 192.0.2.66 } }
    expect: { status: 200, saw: { x-real-ip: 10.200.7.7 } }
  - request: { url: http://cdn.test/x/../y, headers: { cdn-client: 192.0.2.66 } }
    expect: { status: 403 }
  - request: { url: http://a.cdn.test/, headers: { cdn-client: 192.0.2.66 } }
    expect: { status: 403 }
  - request: { url: http://cdn.test/, headers: { cdn-client: 192.0.2.77 } }
    expect: { status: 410 }
  - request: { url: http://a.cdn.test/, headers: { cdn-client: 192.0.2.77 } }
    expect: { status: 410 }
  - request: { url: http://cdn.test/, headerBytes: { x-a: 30000, x-b: 30000, x-c: 30000 } }
    expect: { status: 200 }
