title: error_page answers with another path, a named location or a redirect, and internal locations are reached only so
source: nginx's documentation of error_page, internal and proxy_intercept_errors
backends: { app: { status: 404 }, site: {}, files: { headers: { x-accel-redirect: /secret/a } } }
ingresses:
  - name: spa
    host: error-page.test
    paths: [{ path: /, service: app }, { path: /index.html, service: site }, { path: /download, service: files }]
    annotations:
      configuration-snippet: |
        proxy_intercept_errors on;
        error_page 404 =200 /index.html?from=$uri;
      server-snippet: |
        error_page 503 @resting;
        if ($http_x_rest) { return 503; }
        location @resting { return 200 "resting at $request_uri"; }
        location @login { return 302 https://id.test/?rd=$request_uri; }
        location @site { proxy_pass http://site.$NS.svc.cluster.local; }
        location /secret/ { internal; return 200 "secret"; }
  - name: kept
    host: error-page.test
    paths: [/kept]
    annotations: { configuration-snippet: "proxy_intercept_errors on; error_page 404 /index.html;" }
  - name: own-only
    host: error-page.test
    paths: [/own-only]
    annotations: { configuration-snippet: "error_page 404 /index.html;" }
  - name: denied
    host: error-page.test
    paths: [/denied]
    annotations: { denylist-source-range: 0.0.0.0/0, configuration-snippet: "error_page 403 = @login;" }
  - name: away
    host: error-page.test
    paths: [/away]
    annotations:
      denylist-source-range: 0.0.0.0/0
      configuration-snippet: error_page 403 =301 https://away.test$request_uri;
  - name: handed-on
    host: error-page.test
    paths: [/handed-on]
    annotations:
      configuration-snippet: |
        proxy_intercept_errors on;
        error_page 404 418 = @site;
        if ($arg_at_once) { return 418; }
  - name: refused
    host: error-page.test
    paths: [/refused]
    annotations:
      denylist-source-range: 0.0.0.0/0
      configuration-snippet: error_page 403 /index.html?$args&at=$http_host;
  - name: to-denied
    host: error-page.test
    paths: [/to-denied]
    annotations: { configuration-snippet: "proxy_intercept_errors on; error_page 404 =200 /denied;" }
steps:
  - request: { url: http://error-page.test/a&b, method: POST, bodyBytes: 900 }
    expect: { status: 200, backend: site, method: GET, path: /index.html?from=/a%26b }
  - request: { url: http://error-page.test/kept }
    expect: { status: 404, backend: site }
  - request: { url: http://error-page.test/own-only }
    expect: { status: 404, backend: app }
  - request: { url: "http://error-page.test/denied/x?y" }
    expect: { status: 302, headers: { location: "https://id.test/?rd=/denied/x?y" } }
  - request: { url: "http://error-page.test/away?y" }
    expect: { status: 301, headers: { location: "https://away.test/away?y" } }
  - request: { url: "http://error-page.test/refused?a=1" }
    expect: { status: 403, backend: site, path: "/index.html?a=1&at=error-page.test" }
  - request: { url: http://error-page.test/x/../handed-on, method: PUT, bodyBytes: 900000 }
    expect: { status: 200, backend: site, method: PUT, bodyBytes: 900000 }
  - request: { url: "http://error-page.test/handed-on?at_once=1", method: POST, bodyBytes: 900, chunked: true }
    expect: { status: 200, backend: site, method: POST, bodyBytes: 900, path: "/handed-on?at_once=1" }
  - request: { url: http://error-page.test/to-denied }
    expect: { status: 403 }
  - request: { url: http://error-page.test/x, headers: { x-rest: 1 } }
    expect: { status: 503, body: resting at /x }
  - request: { url: http://error-page.test/download }
    expect: { status: 200, body: secret }
  - request: { url: http://error-page.test/secret/a, headers: { x-portico-restart: /secret/a } }
    expect: { status: 404 }
