title: Parts of the path stay one value in any query, and overwritten headers read as they were sent
backends: { web: {}, auth: {} }
config: { log-format-upstream: "$uri [$http_x_real_ip] [$http_x_request_id]" }
ingresses:
  - name: moved
    host: query-redirect.test
    annotations:
      configuration-snippet: |
        rewrite ^/item/(.*)$ /show/$1?name=$1 redirect;
        rewrite ^/page /index?q=$uri break;
        if ($args ~ ^old=(.*)) { return 302 /new?$1; }
  - name: asking
    host: query-auth.test
    annotations: { auth-url: "http://auth.$NS.svc/check?path=$uri" }
  - name: sent
    host: sent-headers.test
    annotations:
      configuration-snippet: |
        if ($http_transfer_encoding) { return 411; }
        proxy_set_header X-Sent "$http_x_forwarded_port|$http_x_scheme|$http_x_original_forwarded_for|$http_x_forwarded_for";
        more_set_headers "X-Id: [$http_x_request_id]";
steps:
  - request: { url: "http://query-redirect.test/item/a%26b;c+d" }
    expect: { status: 302, headers: { location: "http://query-redirect.test/show/a&b;c+d?name=a%26b%3Bc%2Bd" } }
  - request: { url: "http://query-redirect.test/page%26admin=1?x=1&y=2" }
    expect: { path: "/index?q=/page%26admin=1&x=1&y=2" }
  - request: { url: "http://query-redirect.test/?old=a=1&b=2" }
    expect: { headers: { location: "http://query-redirect.test/new?a=1&b=2" } }
  - request: { url: "http://query-auth.test/a%26admin=1" }
    expect: { status: 200, asked: { auth: { path: "/check?path=/a%26admin=1" } } }
  - request: { url: http://sent-headers.test/none }
    expect: { saw: { x-sent: "|||" }, headers: { x-id: "[]" }, log: '^/none \[-\] \[-\]$' }
  - request:
      url: http://sent-headers.test/all
      headers:
        {
          x-forwarded-port: 1,
          x-scheme: b,
          x-original-forwarded-for: c,
          x-forwarded-for: d,
          x-request-id: e,
          x-real-ip: f,
        }
    expect:
      saw: { x-sent: "1|b|c|d", x-scheme: http, x-portico-sent-x-scheme: null }
      headers: { x-id: "[e]" }
      log: '^/all \[f\] \[e\]$'
  - request: { url: http://sent-headers.test/, method: POST, bodyBytes: 1, chunked: true }
    expect: { status: 411 }
