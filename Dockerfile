# The image of the controller, of Envoy's sidecar and of the firewall. Envoy itself comes from its official image.
FROM node:24-slim AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig.json ./
COPY scripts scripts
COPY src src
RUN npm run build && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

# Go compiles for any platform, which is much quicker than being emulated.
FROM --platform=$BUILDPLATFORM golang:1.26 AS waf
ARG TARGETARCH
WORKDIR /src
COPY waf waf
RUN GOARCH=$TARGETARCH waf/run-go build -o bin/portico-waf .

FROM node:24-slim
WORKDIR /opt/portico
COPY --from=build /src/node_modules node_modules
COPY --from=build /src/dist dist
COPY --from=waf /src/waf/bin waf/bin
COPY package.json LICENSE ./
COPY envoy envoy
COPY proto proto
COPY web web
RUN mkdir bin && chmod +x dist/cli/main.js && ln -s ../dist/cli/main.js bin/portico
RUN ln -s ../waf/bin/portico-waf bin/portico-waf
# Node's heap would stop at half of the container's memory limit. A pod's own NODE_OPTIONS replace this.
ENV NODE_OPTIONS=--max-old-space-size-percentage=75
ENV PATH=/opt/portico/bin:$PATH
USER 65532:65532
# Node 24 would let the young generation grow to about 190 MB. Unlike NODE_OPTIONS, a flag outlasts a pod's own env.
ENTRYPOINT ["node", "--max-semi-space-size=8", "/opt/portico/bin/portico"]
CMD ["--help"]
