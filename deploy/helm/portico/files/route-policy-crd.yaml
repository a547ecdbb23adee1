# Generated from src/objects/route-policy by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: routepolicies.portico.dev
  labels:
    gateway.networking.k8s.io/policy: Inherited
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: portico.dev
  scope: Namespaced
  names:
    kind: RoutePolicy
    listKind: RoutePolicyList
    plural: routepolicies
    singular: routepolicy
    categories:
      - gateway-api
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Accepted
          type: string
          jsonPath: .status.ancestors[0].conditions[?(@.type=="Accepted")].status
        - name: Reason
          type: string
          jsonPath: .status.ancestors[0].conditions[?(@.type=="Accepted")].reason
        - name: First ancestor
          type: string
          jsonPath: .status.ancestors[0].ancestorRef.name
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: Gives routes guards and behaviour that Gateway API lacks. It is attached by a rule's ExtensionRef filter, by an Ingress's annotation portico.dev/policy, or by its own targetRefs.
          required:
            - spec
          properties:
            apiVersion:
              type: string
              description: portico.dev/v1alpha1
            kind:
              type: string
              description: RoutePolicy
            metadata:
              type: object
            spec:
              type: object
              properties:
                targetRefs:
                  description: The policy holds for every HTTPRoute and GRPCRoute there.
                  minItems: 1
                  maxItems: 16
                  type: array
                  items:
                    type: object
                    properties:
                      group:
                        type: string
                        enum:
                          - gateway.networking.k8s.io
                        description: Gateway API's group.
                      kind:
                        type: string
                        enum:
                          - Gateway
                          - ListenerSet
                        description: The kind of the target.
                      name:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        description: Its name, in the policy's namespace.
                      sectionName:
                        description: One of its listeners.
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    required:
                      - group
                      - kind
                      - name
                addresses:
                  description: Refuses clients by their address.
                  type: object
                  properties:
                    block:
                      description: 'Clients that get 403, even with `admit: AnyGuard`.'
                      minItems: 1
                      maxItems: 10000
                      type: array
                      items:
                        type: string
                        maxLength: 49
                        pattern: ^[0-9a-fA-F:.]+(\/[0-9]{1,3})?$
                    deny:
                      description: Clients that get 403, even if `allow` has them.
                      minItems: 1
                      maxItems: 10000
                      type: array
                      items:
                        type: string
                        maxLength: 49
                        pattern: ^[0-9a-fA-F:.]+(\/[0-9]{1,3})?$
                    allow:
                      description: All other clients get 403.
                      minItems: 1
                      maxItems: 10000
                      type: array
                      items:
                        type: string
                        maxLength: 49
                        pattern: ^[0-9a-fA-F:.]+(\/[0-9]{1,3})?$
                basicAuth:
                  description: Asks for a password, and keeps it from the backend.
                  type: object
                  properties:
                    secretRef:
                      type: object
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          description: The name of the Secret.
                        namespace:
                          description: By default the policy's. Another needs a ReferenceGrant there.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      required:
                        - name
                      description: Holds the users and the hashes of their passwords.
                    format:
                      description: 'By default `Htpasswd`: such a file under the key `auth`.'
                      type: string
                      enum:
                        - Htpasswd
                        - KeyPerUser
                    realm:
                      description: The realm in the challenge.
                      type: string
                      maxLength: 500
                      pattern: ^[^"\\]*$
                  required:
                    - secretRef
                externalAuth:
                  description: Asks another service whether to admit each request.
                  type: object
                  properties:
                    url:
                      type: string
                      maxLength: 8000
                      pattern: ^[^\r\n]*$
                      description: 'Asked before each request: 2xx admits it, 401 and 403 are passed on, and all else gives 500.'
                    method:
                      description: By default GET. The request never has a body.
                      type: string
                      enum:
                        - GET
                        - HEAD
                        - POST
                        - PUT
                        - PATCH
                        - DELETE
                        - OPTIONS
                        - TRACE
                    requestHeaders:
                      description: 'Changes to what the service gets: the client''s headers, X-Original-URL, X-Original-Method and X-Auth-Request-Redirect.'
                      minItems: 1
                      maxItems: 256
                      type: array
                      items:
                        type: object
                        properties:
                          action:
                            type: string
                            enum:
                              - Set
                              - Add
                              - Remove
                            description: A `Set` whose value comes out empty removes the header.
                          name:
                            type: string
                            maxLength: 256
                            pattern: ^[-\w!#$%&'*+.^`|~]+$
                            description: The header's name.
                          value:
                            description: For `Set` and `Add`. It may hold variables.
                            type: string
                            maxLength: 8000
                            pattern: ^[^\r\n]*$
                        required:
                          - action
                          - name
                    copiedHeaders:
                      description: Copied from the answer to the backend. A client's own are removed.
                      minItems: 1
                      maxItems: 500
                      type: array
                      items:
                        type: string
                        maxLength: 256
                        pattern: ^[-\w!#$%&'*+.^`|~]+$
                    setsCookiesOnErrors:
                      description: Passes the answer's cookies on whatever the response's status.
                      type: boolean
                    signInURL:
                      description: Where a 401 is redirected to. Put the way back into it with `%{escapedUri}`.
                      type: string
                      maxLength: 8000
                      pattern: ^[^\r\n]*$
                    cache:
                      description: Keeps answers, in each worker thread.
                      type: object
                      properties:
                        key:
                          type: string
                          maxLength: 8000
                          pattern: ^[^\r\n]*$
                          description: Requests for one host with an equal key share an answer, such as `%{header.authorization}`.
                        lifetimes:
                          minItems: 1
                          maxItems: 64
                          type: array
                          items:
                            type: object
                            properties:
                              status:
                                description: Without it, the entry is for every other status.
                                type: integer
                                minimum: 100
                                maximum: 599
                              duration:
                                type: string
                                maxLength: 40
                                pattern: ^([0-9]{1,8}(h|ms|m|s)){1,4}$
                                description: How long such an answer is kept.
                            required:
                              - duration
                          description: An answer with another status is not kept.
                      required:
                        - key
                        - lifetimes
                  required:
                    - url
                admit:
                  description: With `AnyGuard`, it is enough to pass one of this policy's `addresses.allow`, `basicAuth` and `externalAuth`.
                  type: string
                  enum:
                    - AllGuards
                    - AnyGuard
                clientCertificate:
                  description: Asks for a certificate on the hostnames of the route, and tells the backend in `ssl-client-*` headers.
                  type: object
                  properties:
                    caSecretRef:
                      type: object
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          description: The name of the Secret.
                        namespace:
                          description: By default the policy's. Another needs a ReferenceGrant there.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      required:
                        - name
                      description: Holds the issuers in `ca.crt`, and may hold revocations in `ca.crl`.
                    mode:
                      description: By default `Required`. `Optional` admits a client without a certificate, and `Unverified` also one with a foreign one.
                      type: string
                      enum:
                        - Required
                        - Optional
                        - Unverified
                    maxIntermediates:
                      description: The most intermediate CAs in a client's chain. By default 1.
                      type: integer
                      minimum: 1
                      maximum: 100
                    subjectMatches:
                      description: A regex that is sought in the subject. Any other client gets 403.
                      type: string
                      minLength: 1
                      maxLength: 4096
                    sendsCertificate:
                      description: Gives the backend the whole certificate, as `ssl-client-cert`.
                      type: boolean
                    failureRedirect:
                      description: Where a client is sent in place of the 400.
                      type: string
                      maxLength: 2000
                      pattern: ^https?:\/\/[!-~]+$
                    admitsPlainHTTP:
                      description: Lets requests without TLS pass unchecked. Otherwise they count as having no certificate.
                      type: boolean
                  required:
                    - caSecretRef
                rateLimit:
                  description: Refuses clients that ask too often.
                  type: object
                  properties:
                    limits:
                      minItems: 1
                      maxItems: 8
                      type: array
                      items:
                        type: object
                        properties:
                          requests:
                            type: integer
                            minimum: 1
                            maximum: 60000000
                            description: How many requests a client may make.
                          per:
                            type: string
                            enum:
                              - Second
                              - Minute
                              - Hour
                            description: In how long.
                          burst:
                            description: How many it may make at once. By default `requests`.
                            type: integer
                            minimum: 1
                            maximum: 2147483648
                        required:
                          - requests
                          - per
                      description: All of them hold, for each client address, host and proxy.
                    exempt:
                      description: Clients that are not limited.
                      minItems: 1
                      maxItems: 10000
                      type: array
                      items:
                        type: string
                        maxLength: 49
                        pattern: ^[0-9a-fA-F:.]+(\/[0-9]{1,3})?$
                    group:
                      description: Policies of a namespace with the same group and limits count together. By default the policy's name.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                  required:
                    - limits
                clientAddress:
                  description: Takes the address of the client from a proxy in front.
                  type: object
                  properties:
                    trustedProxies:
                      minItems: 1
                      maxItems: 10000
                      type: array
                      items:
                        type: string
                        maxLength: 49
                        pattern: ^[0-9a-fA-F:.]+(\/[0-9]{1,3})?$
                      description: The peers whose header is believed.
                    header:
                      description: The header that lists the client. By default X-Forwarded-For.
                      type: string
                      maxLength: 256
                      pattern: ^[-\w!#$%&'*+.^`|~]+$
                    onlyLastEntry:
                      description: Takes the last entry, even if that is a trusted proxy too.
                      type: boolean
                  required:
                    - trustedProxies
                headerNames:
                  description: On a shared Gateway, accepts names of request headers that the ConfigMap would have dropped.
                  type: string
                  enum:
                    - AllowUnderscores
                    - AllowAny
                firewall:
                  description: Has the web application firewall inspect requests and responses.
                  type: object
                  properties:
                    mode:
                      description: '`Detect` only logs what matches. That is the default, unless `rules` has a `SecRuleEngine`.'
                      type: string
                      enum:
                        - Detect
                        - Block
                    coreRuleSet:
                      description: Loads the OWASP Core Rule Set.
                      type: boolean
                    rules:
                      description: In ModSecurity's language. They run first, and their settings win.
                      type: string
                      maxLength: 131072
                    omitsRecommended:
                      description: Leaves out the recommended settings, by which JSON and XML bodies are parsed.
                      type: boolean
                    transactionID:
                      description: What the firewall's log calls a request. By default its id.
                      type: string
                      maxLength: 8000
                      pattern: ^[^\r\n]*$
                jwt:
                  description: Asks for a signed token. A request without a valid one gets 401.
                  type: object
                  properties:
                    providers:
                      minItems: 1
                      maxItems: 4
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            description: For the reader.
                            type: string
                            maxLength: 1000
                            pattern: ^[^\r\n]+$
                          issuer:
                            type: string
                            maxLength: 1000
                            pattern: ^[^\r\n]+$
                            description: The token's `iss`.
                          audiences:
                            description: The token's `aud` must have one of these. By default any will do.
                            minItems: 1
                            maxItems: 8
                            type: array
                            items:
                              type: string
                              maxLength: 1000
                              pattern: ^[^\r\n]+$
                          remoteJWKS:
                            description: Where the issuer's keys are published.
                            type: object
                            properties:
                              uri:
                                type: string
                                maxLength: 2000
                                pattern: ^https?:\/\/[-\w.~:/?@!$&'()*+,;=%[\]]+$
                                description: Asked by the proxy. It must be https, unless it names a Service, as `NAME.NAMESPACE.svc`.
                              cacheDuration:
                                description: How long the keys are kept. By default 5m, and at least 1s.
                                type: string
                                maxLength: 40
                                pattern: ^([0-9]{1,8}(h|ms|m|s)){1,4}$
                              caCertificateRef:
                                description: The CAs of the server's certificate. By default the public ones.
                                type: object
                                properties:
                                  kind:
                                    type: string
                                    enum:
                                      - Secret
                                      - ConfigMap
                                    description: What holds it, under the key `ca.crt`.
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    description: The name of the object.
                                  namespace:
                                    description: By default the policy's. Another needs a ReferenceGrant there.
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                required:
                                  - kind
                                  - name
                            required:
                              - uri
                          localJWKS:
                            description: Its public keys, in place of `remoteJWKS`.
                            type: object
                            properties:
                              inline:
                                description: The key set, in JSON.
                                type: string
                                maxLength: 65536
                              valueRef:
                                description: In place of `inline`.
                                type: object
                                properties:
                                  kind:
                                    type: string
                                    enum:
                                      - Secret
                                      - ConfigMap
                                    description: What holds it, under the key `jwks`.
                                  name:
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    description: The name of the object.
                                  namespace:
                                    description: By default the policy's. Another needs a ReferenceGrant there.
                                    type: string
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                required:
                                  - kind
                                  - name
                          extractFrom:
                            description: Where the token is. By default in `Authorization`, after `Bearer`.
                            type: object
                            properties:
                              headers:
                                description: Request headers.
                                minItems: 1
                                maxItems: 4
                                type: array
                                items:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                      maxLength: 256
                                      pattern: ^[-\w!#$%&'*+.^`|~]+$
                                      description: The header's name.
                                    valuePrefix:
                                      description: What comes before the token, such as `Bearer` and a space.
                                      type: string
                                      maxLength: 64
                                      pattern: ^[ -~]*$
                                  required:
                                    - name
                              cookies:
                                description: The names of cookies.
                                minItems: 1
                                maxItems: 4
                                type: array
                                items:
                                  type: string
                                  maxLength: 256
                                  pattern: ^[-\w!#$%&'*+.^`|~]+$
                              params:
                                description: Query parameters. They stay in the URL, and so in the access log.
                                minItems: 1
                                maxItems: 4
                                type: array
                                items:
                                  type: string
                                  maxLength: 256
                                  pattern: ^[!#-[\]-~]+$
                          requiredClaims:
                            description: A token that lacks one of these gets 403.
                            minItems: 1
                            maxItems: 16
                            type: array
                            items:
                              type: object
                              properties:
                                name:
                                  type: string
                                  maxLength: 1000
                                  pattern: ^[^\r\n]+$
                                  description: The name of the claim, or the path to it, such as `realm_access.roles`.
                                values:
                                  description: It must be one of these, or a list with one. `scope` and `scp` are lists of words. By default any value will do.
                                  minItems: 1
                                  maxItems: 64
                                  type: array
                                  items:
                                    type: string
                                    maxLength: 1000
                                    pattern: ^[^\r\n]+$
                              required:
                                - name
                          claimToHeaders:
                            description: For the backend and `externalAuth`. A client's own are removed, also if the claim is absent.
                            minItems: 1
                            maxItems: 32
                            type: array
                            items:
                              type: object
                              properties:
                                claim:
                                  type: string
                                  maxLength: 1000
                                  pattern: ^[^\r\n]+$
                                  description: The name of the claim, or the path to it, such as `realm_access.roles`.
                                header:
                                  type: string
                                  maxLength: 256
                                  pattern: ^[-\w!#$%&'*+.^`|~]+$
                                  description: Gets its value, or those of a list with commas between them.
                              required:
                                - claim
                                - header
                        required:
                          - issuer
                      description: A valid token of one of them is enough.
                    optional:
                      description: Admits a request without a token too. It cannot go with `requiredClaims`.
                      type: boolean
                    forwardToken:
                      description: Leaves the header or cookie of a valid token for the backend, unless the request has another too.
                      type: boolean
                  required:
                    - providers
                oidc:
                  description: Has browsers sign in at an OpenID provider, by the code flow with PKCE.
                  type: object
                  properties:
                    provider:
                      type: object
                      properties:
                        issuer:
                          type: string
                          maxLength: 2000
                          pattern: ^https?:\/\/[-\w.~:/?@!$&'()*+,;=%[\]]+$
                          description: Exactly as the provider spells it. Its endpoints are discovered from there.
                        authorizationEndpoint:
                          description: In place of the discovered one. With `tokenEndpoint` as well, nothing is discovered.
                          type: string
                          maxLength: 2000
                          pattern: ^https?:\/\/[-\w.~:/?@!$&'()*+,;=%[\]]+$
                        tokenEndpoint:
                          description: In place of the discovered one.
                          type: string
                          maxLength: 2000
                          pattern: ^https?:\/\/[-\w.~:/?@!$&'()*+,;=%[\]]+$
                        endSessionEndpoint:
                          description: In place of the discovered one.
                          type: string
                          maxLength: 2000
                          pattern: ^https?:\/\/[-\w.~:/?@!$&'()*+,;=%[\]]+$
                        jwksURI:
                          description: In place of the discovered one. It is asked only if the ID token or its claims are used.
                          type: string
                          maxLength: 2000
                          pattern: ^https?:\/\/[-\w.~:/?@!$&'()*+,;=%[\]]+$
                        caCertificateRef:
                          description: The CAs of the server's certificate. By default the public ones.
                          type: object
                          properties:
                            kind:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                              description: What holds it, under the key `ca.crt`.
                            name:
                              type: string
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              description: The name of the object.
                            namespace:
                              description: By default the policy's. Another needs a ReferenceGrant there.
                              type: string
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          required:
                            - kind
                            - name
                      required:
                        - issuer
                      description: The OpenID provider.
                    clientID:
                      type: string
                      maxLength: 256
                      pattern: ^[!#-[\]-~]+$
                      description: As it is registered there.
                    clientSecret:
                      type: object
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          description: The name of the Secret.
                        namespace:
                          description: By default the policy's. Another needs a ReferenceGrant there.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      required:
                        - name
                      description: Holds `client-secret`. With a `cookie-secret` beside it, sessions outlast a change of the former.
                    clientAuthentication:
                      description: How the secret is sent to the token endpoint. By default `Basic`.
                      type: string
                      enum:
                        - Basic
                        - Post
                    scopes:
                      description: Asked for besides `openid`.
                      minItems: 1
                      maxItems: 32
                      type: array
                      items:
                        type: string
                        maxLength: 256
                        pattern: ^[!#-[\]-~]+$
                    resources:
                      description: Sent as `resource`.
                      minItems: 1
                      maxItems: 8
                      type: array
                      items:
                        type: string
                        maxLength: 2000
                        pattern: ^https?:\/\/[-\w.~:/?@!$&'()*+,;=%[\]]+$
                    redirectURL:
                      description: 'The callback: a path on the request''s host, or a whole URL. By default `/oauth2/NAMESPACE/NAME/callback`.'
                      type: string
                      maxLength: 500
                      pattern: ^(https?:\/\/[-a-z0-9.]+(:[0-9]{1,5})?)?(\/[-\w~][-\w.~]*)+\/?$
                    logoutPath:
                      description: Signs the client out, also at the provider. By default `/oauth2/NAMESPACE/NAME/logout`.
                      type: string
                      maxLength: 500
                      pattern: ^(\/[-\w~][-\w.~]*)+\/?$
                    postLogoutRedirectURL:
                      description: Where the provider sends it then. By default `/` of the request's host.
                      type: string
                      maxLength: 2000
                      pattern: ^https?:\/\/[-\w.~:/?@!$&'()*+,;=%[\]]+$
                    refreshToken:
                      description: '`false` signs in anew when the access token expires, in place of refreshing it.'
                      type: boolean
                    forwardAccessToken:
                      description: Gives the backend the access token in `Authorization`.
                      type: boolean
                    forwardIDToken:
                      description: Gives the backend the ID token.
                      type: object
                      properties:
                        header:
                          type: string
                          maxLength: 256
                          pattern: ^[-\w!#$%&'*+.^`|~]+$
                          description: In `Authorization` it comes after `Bearer`.
                      required:
                        - header
                    requiredClaims:
                      description: A token that lacks one of these gets 403.
                      minItems: 1
                      maxItems: 16
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            maxLength: 1000
                            pattern: ^[^\r\n]+$
                            description: The name of the claim, or the path to it, such as `realm_access.roles`.
                          values:
                            description: It must be one of these, or a list with one. `scope` and `scp` are lists of words. By default any value will do.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 1000
                              pattern: ^[^\r\n]+$
                        required:
                          - name
                    claimToHeaders:
                      description: For the backend and `externalAuth`. A client's own are removed, also if the claim is absent.
                      minItems: 1
                      maxItems: 32
                      type: array
                      items:
                        type: object
                        properties:
                          claim:
                            type: string
                            maxLength: 1000
                            pattern: ^[^\r\n]+$
                            description: The name of the claim, or the path to it, such as `realm_access.roles`.
                          header:
                            type: string
                            maxLength: 256
                            pattern: ^[-\w!#$%&'*+.^`|~]+$
                            description: Gets its value, or those of a list with commas between them.
                        required:
                          - claim
                          - header
                    cookieDomain:
                      description: Shares the session between the hosts under it that have this policy.
                      type: string
                      maxLength: 253
                      pattern: ^[-\w.]+$
                    cookieConfig:
                      description: The attributes of the session's cookies, which are always Secure and HttpOnly.
                      type: object
                      properties:
                        sameSite:
                          type: string
                          enum:
                            - Lax
                            - None
                          description: By default `Lax`.
                      required:
                        - sameSite
                  required:
                    - provider
                    - clientID
                    - clientSecret
                conditions:
                  description: The rule takes only the requests that meet all of these. Put it before the rule that has the same match and takes the rest.
                  minItems: 1
                  maxItems: 32
                  type: array
                  items:
                    type: object
                    properties:
                      value:
                        type: string
                        maxLength: 8000
                        pattern: ^[^\r\n]*$
                        description: One variable, such as `%{cookie.beta}`.
                      equals:
                        description: The value is this text.
                        type: string
                        maxLength: 4096
                      matches:
                        description: This regex is found in the value. With neither, the value must be there.
                        type: string
                        minLength: 1
                        maxLength: 4096
                      ignoresCase:
                        description: For `matches`.
                        type: boolean
                      negate:
                        description: The condition holds where the test fails. Not for a cookie or a query parameter.
                        type: boolean
                    required:
                      - value
                wildcardDepth:
                  description: How many labels the `*` of the route's hostnames stands for. By default `Any`.
                  type: string
                  enum:
                    - OneLabel
                    - Any
                requestBody:
                  description: The size of a request's body, and whether it is held back.
                  type: object
                  properties:
                    maxSize:
                      description: A larger body gets 413. 0 is unlimited.
                      type: string
                      maxLength: 17
                      pattern: ^[0-9]{1,15}(Ki|Mi|Gi)?$
                    buffering:
                      description: Which bodies are read to their end first, so that the backend gets a Content-Length. By default `Never`. `Always` needs a `maxSize` of at most 16Mi, as does `WithoutLength` unless the Gateway is shared.
                      type: string
                      enum:
                        - Never
                        - WithoutLength
                        - Always
                rewrite:
                  description: Changes the path or the Host, with variables.
                  type: object
                  properties:
                    path:
                      description: The new path. `%{1}` to `%{9}` are the groups of the rule's RegularExpression.
                      type: string
                      maxLength: 8000
                      pattern: ^[^\r\n]*$
                    dropsQuery:
                      description: The request's query is not appended, so `path` may give one of its own.
                      type: boolean
                    host:
                      description: The Host that the backend gets.
                      type: string
                      maxLength: 8000
                      pattern: ^[^\r\n]*$
                requestHeaders:
                  description: Changes to a request's headers, made after those of the rule's filters.
                  minItems: 1
                  maxItems: 256
                  type: array
                  items:
                    type: object
                    properties:
                      action:
                        type: string
                        enum:
                          - Set
                          - Add
                          - Remove
                        description: A `Set` whose value comes out empty removes the header.
                      name:
                        type: string
                        maxLength: 256
                        pattern: ^[-\w!#$%&'*+.^`|~]+$
                        description: The header's name.
                      value:
                        description: For `Set` and `Add`. It may hold variables.
                        type: string
                        maxLength: 8000
                        pattern: ^[^\r\n]*$
                    required:
                      - action
                      - name
                respond:
                  description: Answers the request, in place of the rule's backendRefs.
                  type: object
                  properties:
                    status:
                      type: integer
                      minimum: 200
                      maximum: 599
                      description: The status.
                    location:
                      description: For a redirect.
                      type: string
                      maxLength: 8000
                      pattern: ^[^\r\n]*$
                    body:
                      description: It may hold variables.
                      type: string
                      maxLength: 65536
                  required:
                    - status
                redirectsDropFinalSlash:
                  description: A RequestRedirect filter that keeps the path leaves out its final slash.
                  type: boolean
                cors:
                  description: Changes how the rule's CORS filter answers.
                  type: object
                  properties:
                    onEveryResponse:
                      description: Every OPTIONS request is a preflight, and every response gets all the headers. `*` is answered as `*`, and `*.` is one label.
                      type: boolean
                    methodsHeader:
                      description: With `onEveryResponse`, how Access-Control-Allow-Methods is spelt.
                      type: string
                      maxLength: 8000
                      pattern: ^[^\r\n]*$
                    headersHeader:
                      description: The same for Access-Control-Allow-Headers.
                      type: string
                      maxLength: 8000
                      pattern: ^[^\r\n]*$
                    exposedHeader:
                      description: The same for Access-Control-Expose-Headers.
                      type: string
                      maxLength: 8000
                      pattern: ^[^\r\n]*$
                responseHeaders:
                  description: Changes to a response's headers, made after those of the rule's filters.
                  minItems: 1
                  maxItems: 256
                  type: array
                  items:
                    type: object
                    properties:
                      action:
                        type: string
                        enum:
                          - Set
                          - Add
                          - Remove
                        description: A `Set` whose value comes out empty removes the header.
                      name:
                        type: string
                        maxLength: 256
                        pattern: ^[-\w!#$%&'*+.^`|~]+$
                        description: The header's name.
                      value:
                        description: For `Set` and `Add`. It may hold variables.
                        type: string
                        maxLength: 8000
                        pattern: ^[^\r\n]*$
                      onlyOnSuccess:
                        description: Leaves error responses alone.
                        type: boolean
                    required:
                      - action
                      - name
                strictTransportSecurity:
                  description: The value of that header, which is sent over TLS only.
                  type: string
                  maxLength: 8000
                  pattern: ^[^\r\n]*$
                responseRewrites:
                  description: Changes what a backend's response refers to.
                  type: object
                  properties:
                    location:
                      description: A prefix of Location and Refresh. `to` may hold variables.
                      type: object
                      properties:
                        from:
                          type: string
                          minLength: 1
                          maxLength: 8000
                          pattern: ^[^\r\n]*$
                          description: What is replaced.
                        to:
                          type: string
                          maxLength: 8000
                          pattern: ^[^\r\n]*$
                          description: What replaces it.
                      required:
                        - from
                        - to
                    cookieDomain:
                      description: The Domain of the backend's cookies.
                      type: object
                      properties:
                        from:
                          type: string
                          minLength: 1
                          maxLength: 8000
                          pattern: ^[^\r\n]*$
                          description: What is replaced.
                        to:
                          type: string
                          maxLength: 8000
                          pattern: ^[^\r\n]*$
                          description: What replaces it.
                      required:
                        - from
                        - to
                    cookiePath:
                      description: A prefix of the Path of the backend's cookies.
                      type: object
                      properties:
                        from:
                          type: string
                          minLength: 1
                          maxLength: 8000
                          pattern: ^[^\r\n]*$
                          description: What is replaced.
                        to:
                          type: string
                          maxLength: 8000
                          pattern: ^[^\r\n]*$
                          description: What replaces it.
                      required:
                        - from
                        - to
                responseRate:
                  description: The most that one response may send in a second, at least 1Ki.
                  type: string
                  maxLength: 17
                  pattern: ^[0-9]{1,15}(Ki|Mi|Gi)?$
                errorPages:
                  description: Replaces error responses. A 401 or a 403 keeps its status.
                  type: object
                  properties:
                    statuses:
                      minItems: 1
                      maxItems: 200
                      type: array
                      items:
                        type: integer
                        minimum: 400
                        maximum: 599
                      description: Responses with these are replaced by the Service's answer to `GET /`.
                    backendRef:
                      description: It is told the status in X-Code. Without it, or its pods, the page is a plain 404.
                      type: object
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          description: The name of the Service.
                        namespace:
                          description: By default the policy's. Another needs a ReferenceGrant there.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        port:
                          type: integer
                          minimum: 1
                          maximum: 65535
                          description: The Service's port.
                      required:
                        - name
                        - port
                    onlyOwnErrors:
                      description: Leaves the backend's own errors alone.
                      type: boolean
                    requestHeaders:
                      description: What else the Service is told.
                      minItems: 1
                      maxItems: 256
                      type: array
                      items:
                        type: object
                        properties:
                          action:
                            type: string
                            enum:
                              - Set
                              - Add
                              - Remove
                            description: A `Set` whose value comes out empty removes the header.
                          name:
                            type: string
                            maxLength: 256
                            pattern: ^[-\w!#$%&'*+.^`|~]+$
                            description: The header's name.
                          value:
                            description: For `Set` and `Add`. It may hold variables.
                            type: string
                            maxLength: 8000
                            pattern: ^[^\r\n]*$
                        required:
                          - action
                          - name
                  required:
                    - statuses
                observability:
                  description: Logs and traces.
                  type: object
                  properties:
                    accessLog:
                      description: '`false` leaves the requests out of the access log.'
                      type: boolean
                    tracing:
                      description: Whether the requests are traced, where the ConfigMap names a collector.
                      type: boolean
                    spanName:
                      description: The name of their spans.
                      type: string
                      maxLength: 1000
                timeouts:
                  description: Limits on silence. A rule's own `timeouts` limit the whole request, and hold as well.
                  type: object
                  properties:
                    connect:
                      description: For each attempt to connect to a pod. By default 5s.
                      type: string
                      maxLength: 40
                      pattern: ^([0-9]{1,8}(h|ms|m|s)){1,4}$
                    readIdle:
                      description: The longest silence from the backend.
                      type: string
                      maxLength: 40
                      pattern: ^([0-9]{1,8}(h|ms|m|s)){1,4}$
                    sendIdle:
                      description: The longest stall while the request is sent. It is never less than `readIdle`.
                      type: string
                      maxLength: 40
                      pattern: ^([0-9]{1,8}(h|ms|m|s)){1,4}$
                retries:
                  description: When a request is tried on another pod. A rule's own `retry` comes first.
                  type: object
                  properties:
                    attempts:
                      type: integer
                      minimum: 0
                      maximum: 100
                      description: How often another pod is tried, after the first.
                    onError:
                      description: After a connection has failed or broken.
                      type: boolean
                    onTimeout:
                      description: After `timeouts.readIdle`.
                      type: boolean
                    onStatuses:
                      description: After an answer with one of these.
                      minItems: 1
                      maxItems: 16
                      type: array
                      items:
                        type: integer
                        minimum: 400
                        maximum: 599
                    repeatsAnyMethod:
                      description: Repeats POST, PATCH and LOCK too, even after a pod has received them.
                      type: boolean
                  required:
                    - attempts
                loadBalancing:
                  description: How a pod is picked.
                  type: object
                  properties:
                    algorithm:
                      description: By default `RoundRobin`. `hashKey` and `sessionAffinity` come first.
                      type: string
                      enum:
                        - RoundRobin
                        - LeastRequest
                    hashKey:
                      description: Requests with an equal value, such as `%{rawUri}`, go to one pod.
                      type: string
                      maxLength: 8000
                      pattern: ^[^\r\n]*$
                    podsPerKey:
                      description: The hash picks a group of so many pods, in place of one.
                      type: integer
                      minimum: 1
                      maximum: 1000
                    viaClusterIP:
                      description: Sends to the Service's cluster IP, and not to its pods.
                      type: boolean
                sessionAffinity:
                  description: Keeps a client with one backendRef and one pod, by a cookie.
                  type: object
                  properties:
                    cookie:
                      type: string
                      maxLength: 256
                      pattern: ^[-\w!#$%&'*+.^`|~]+$
                      description: The cookie's name.
                    mode:
                      description: By default `Balanced`, where new pods take over some clients. With `Persistent` they take none.
                      type: string
                      enum:
                        - Balanced
                        - Persistent
                    path:
                      description: The cookie's Path. By default `/`.
                      type: string
                      maxLength: 4096
                      pattern: ^[!-:<-~]+$
                    domain:
                      description: Its Domain.
                      type: string
                      maxLength: 4096
                      pattern: ^[!-:<-~]+$
                    maxAge:
                      description: Its Max-Age.
                      type: string
                      maxLength: 40
                      pattern: ^([0-9]{1,8}(h|ms|m|s)){1,4}$
                    expiresAfter:
                      description: Gives it an Expires.
                      type: string
                      maxLength: 40
                      pattern: ^([0-9]{1,8}(h|ms|m|s)){1,4}$
                    sameSite:
                      description: Its SameSite.
                      type: string
                      enum:
                        - None
                        - Lax
                        - Strict
                    sparesOldBrowsers:
                      description: Leaves out `SameSite=None` for the browsers that mishandle it.
                      type: boolean
                    alwaysSecure:
                      description: Marks it Secure without TLS too.
                      type: boolean
                    followsBackend:
                      description: Issues it again when another backendRef than its own answers. It is always so where a rule has several.
                      type: boolean
                  required:
                    - cookie
                backendConnections:
                  description: How connections to pods are used.
                  type: object
                  properties:
                    protocol:
                      description: By default as the Service's `appProtocol` says.
                      type: string
                      enum:
                        - HTTP1
                        - HTTP2
                    idleTimeout:
                      description: How long an idle connection is kept. By default 60s.
                      type: string
                      maxLength: 40
                      pattern: ^([0-9]{1,8}(h|ms|m|s)){1,4}$
                    maxRequests:
                      description: Requests on one connection. By default 10,000, and 0 is unlimited.
                      type: integer
                      minimum: 0
                      maximum: 2147483648
                    maxAge:
                      description: How long a connection takes new requests.
                      type: string
                      maxLength: 40
                      pattern: ^([0-9]{1,8}(h|ms|m|s)){1,4}$
                    maxResponseHeadersSize:
                      description: The most that a response's headers may take, from 60Ki to 8Mi.
                      type: string
                      maxLength: 17
                      pattern: ^[0-9]{1,15}(Ki|Mi|Gi)?$
                ejection:
                  description: When a pod that refuses, resets or times out is spared. It is on without a policy.
                  type: object
                  properties:
                    enabled:
                      description: By default true.
                      type: boolean
                    consecutiveFailures:
                      description: So many in a row eject a pod. By default 3.
                      type: integer
                      minimum: 1
                      maximum: 1000
                    onServerErrors:
                      description: Counts the pod's own 5xx as a failure too.
                      type: boolean
                    duration:
                      description: How long the first ejection lasts, from 1s to 1h. By default 30s.
                      type: string
                      maxLength: 40
                      pattern: ^([0-9]{1,8}(h|ms|m|s)){1,4}$
                    maxPercent:
                      description: The most pods that are ejected at once, rounded down. By default 50.
                      type: integer
                      minimum: 1
                      maximum: 99
                healthCheck:
                  description: Each Envoy checks each pod, and spares those that fail, unless nearly all do.
                  type: object
                  properties:
                    type:
                      type: string
                      enum:
                        - HTTP
                        - GRPC
                        - TCP
                      description: '`HTTP` wants a status from 200 to 399, and `TCP` a connection. `GRPC` asks `grpc.health.v1.Health`, and counts as `TCP` for pods that are not spoken to in HTTP/2.'
                    path:
                      description: For `HTTP`. By default `/`.
                      type: string
                      maxLength: 1024
                      pattern: ^\/[!"$-~]*$
                    service:
                      description: 'For `GRPC`: the service that is asked about. By default the whole server.'
                      type: string
                      maxLength: 253
                      pattern: ^[-\w.]+$
                    host:
                      description: 'For both: the Host. By default `localhost`.'
                      type: string
                      maxLength: 253
                      pattern: ^[-\w.]+$
                    interval:
                      description: Between two checks of a pod, from 1s to 5m. By default 10s.
                      type: string
                      maxLength: 40
                      pattern: ^([0-9]{1,8}(h|ms|m|s)){1,4}$
                    timeout:
                      description: For one check, from 100ms to 5s. By default 1s.
                      type: string
                      maxLength: 40
                      pattern: ^([0-9]{1,8}(h|ms|m|s)){1,4}$
                    unhealthyThreshold:
                      description: So many timeouts or failed connections in a row take a pod out. A bad answer does at once. By default 2.
                      type: integer
                      minimum: 1
                      maximum: 100
                    healthyThreshold:
                      description: So many passes in a row bring it back. By default 1.
                      type: integer
                      minimum: 1
                      maximum: 100
                  required:
                    - type
                circuitLimits:
                  description: What one Envoy may ask of a Service's pods together.
                  type: object
                  properties:
                    maxRequests:
                      description: Requests under way. One more gets 503.
                      type: integer
                      minimum: 1
                      maximum: 1000000
                    maxConnections:
                      description: Open connections. A request that finds none free waits.
                      type: integer
                      minimum: 1
                      maximum: 1000000
                    maxPendingRequests:
                      description: Requests that wait for a connection. One more gets 503.
                      type: integer
                      minimum: 1
                      maximum: 1000000
                backendTLS:
                  description: Speaks TLS to the pods of a Service that has no BackendTLSPolicy.
                  type: object
                  properties:
                    serverName:
                      description: Sent as SNI.
                      type: string
                      maxLength: 253
                      pattern: ^[-\w.]+$
                    verifyName:
                      description: The name that the pod's certificate must have. Without it, any certificate is accepted.
                      type: string
                      maxLength: 253
                      pattern: ^[-\w.]+$
                    secretRef:
                      description: Holds the CA for `verifyName` in `ca.crt`, a client certificate, or both.
                      type: object
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          description: The name of the Secret.
                        namespace:
                          description: By default the policy's. Another needs a ReferenceGrant there.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      required:
                        - name
                    minVersion:
                      description: By default 1.2.
                      type: string
                      enum:
                        - '1.0'
                        - '1.1'
                        - '1.2'
                        - '1.3'
                    maxVersion:
                      description: By default 1.3.
                      type: string
                      enum:
                        - '1.0'
                        - '1.1'
                        - '1.2'
                        - '1.3'
                    ciphers:
                      description: For TLS 1.2 and below, by OpenSSL's names.
                      minItems: 1
                      maxItems: 32
                      type: array
                      items:
                        type: string
                        maxLength: 253
                        pattern: ^[-\w.]+$
                fallback:
                  description: Stands in for a backendRef whose Service is missing or has no pod that serves.
                  type: object
                  properties:
                    backendRef:
                      description: Takes the requests. Without it, or its pods, they get 503.
                      type: object
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          description: The name of the Service.
                        namespace:
                          description: By default the policy's. Another needs a ReferenceGrant there.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        port:
                          type: integer
                          minimum: 1
                          maximum: 65535
                          description: The Service's port.
                      required:
                        - name
                        - port
                    requestHeaders:
                      description: Changes to the requests that it takes.
                      minItems: 1
                      maxItems: 256
                      type: array
                      items:
                        type: object
                        properties:
                          action:
                            type: string
                            enum:
                              - Set
                              - Add
                              - Remove
                            description: A `Set` whose value comes out empty removes the header.
                          name:
                            type: string
                            maxLength: 256
                            pattern: ^[-\w!#$%&'*+.^`|~]+$
                            description: The header's name.
                          value:
                            description: For `Set` and `Add`. It may hold variables.
                            type: string
                            maxLength: 8000
                            pattern: ^[^\r\n]*$
                        required:
                          - action
                          - name
                mirror:
                  description: Sends a copy of each admitted request to a URL. Its answer is discarded.
                  type: object
                  properties:
                    url:
                      type: string
                      maxLength: 8000
                      pattern: ^[^\r\n]*$
                      description: Such as `https://test.example.com%{rawUri}`. Its scheme and host must be fixed.
                    host:
                      description: The copy's Host. By default the URL's.
                      type: string
                      maxLength: 260
                      pattern: ^[-\w.:[\]]+$
                    withoutBody:
                      description: Leaves the body out of the copy.
                      type: boolean
                  required:
                    - url
              description: What holds for the routes that it is attached to.
            status:
              type: object
              properties:
                ancestors:
                  maxItems: 16
                  type: array
                  items:
                    type: object
                    properties:
                      ancestorRef:
                        type: object
                        properties:
                          group:
                            description: The object's API group.
                            type: string
                            maxLength: 253
                          kind:
                            description: Its kind.
                            type: string
                            maxLength: 63
                          namespace:
                            description: Its namespace.
                            type: string
                            maxLength: 63
                          name:
                            type: string
                            minLength: 1
                            maxLength: 253
                            description: Its name.
                          sectionName:
                            description: One of its listeners.
                            type: string
                            maxLength: 253
                          port:
                            description: The port of its listeners.
                            type: integer
                            minimum: 1
                            maximum: 65535
                        required:
                          - name
                        description: A target of the policy, or a route or Ingress that names it.
                      controllerName:
                        type: string
                        minLength: 1
                        maxLength: 253
                        description: The controller that wrote this entry.
                      conditions:
                        minItems: 1
                        maxItems: 8
                        type: array
                        items:
                          type: object
                          properties:
                            type:
                              type: string
                              maxLength: 316
                              description: What the condition is about. Portico writes `Accepted`.
                            status:
                              type: string
                              enum:
                                - 'True'
                                - 'False'
                                - Unknown
                              description: Whether it holds.
                            reason:
                              type: string
                              minLength: 1
                              maxLength: 1024
                              description: '`Accepted`, `Invalid`, `RefNotPermitted` or `TargetNotFound`.'
                            message:
                              type: string
                              maxLength: 32768
                              description: What is wrong, and how to mend it.
                            observedGeneration:
                              description: The policy's generation that was judged.
                              type: integer
                              minimum: 0
                              maximum: 9007199254740991
                            lastTransitionTime:
                              type: string
                              format: date-time
                              description: When `status` last changed.
                          required:
                            - type
                            - status
                            - reason
                            - message
                            - lastTransitionTime
                        description: Whether the policy holds there.
                    required:
                      - ancestorRef
                      - controllerName
                      - conditions
                  description: What the policy is attached to, Gateways first.
                provider:
                  description: What OpenID discovery last found. It is used while the provider is down.
                  type: object
                  properties:
                    issuer:
                      type: string
                      description: The issuer that was asked.
                    authorizationEndpoint:
                      type: string
                      description: Where browsers sign in.
                    tokenEndpoint:
                      type: string
                      description: Where the proxy gets tokens.
                    endSessionEndpoint:
                      description: Where browsers sign out.
                      type: string
                    jwksURI:
                      description: Where the proxy gets keys.
                      type: string
                  required:
                    - issuer
                    - authorizationEndpoint
                    - tokenEndpoint
              required:
                - ancestors
              description: What the controllers make of it.
