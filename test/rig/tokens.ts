// Issuers of signed tokens, and a small OpenID provider on loopback that signs anyone in without a page.
import { generateKeyPairSync, randomUUID, sign } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Certificate } from './certificates.ts';
import { LOOPBACK } from './loopback.ts';

const encoded = (part: object): string => Buffer.from(JSON.stringify(part)).toString('base64url');

export const inSeconds = (seconds: number): number => Math.floor(Date.now() / 1000) + seconds;

export class Issuer {
  name: string;
  readonly #kid = randomUUID();
  readonly #keys = generateKeyPairSync('ec', { namedCurve: 'P-256' });

  constructor(name: string) {
    this.name = name;
  }

  get jwks(): string {
    return JSON.stringify({ keys: [{ ...this.#keys.publicKey.export({ format: 'jwk' }), kid: this.#kid }] });
  }

  /** For a policy's `jwt.providers`. */
  provider(more: object = {}) {
    return { issuer: this.name, localJWKS: { inline: this.jwks }, ...more };
  }

  token(claims: object = {}): string {
    const payload = { iss: this.name, sub: 'ada', exp: inSeconds(3600), ...claims };
    const signed = `${encoded({ alg: 'ES256', kid: this.#kid })}.${encoded(payload)}`;
    const signature = sign('sha256', Buffer.from(signed), { key: this.#keys.privateKey, dsaEncoding: 'ieee-p1363' });
    return `${signed}.${signature.toString('base64url')}`;
  }

  bearer(claims: object = {}) {
    return { headers: { authorization: `Bearer ${this.token(claims)}` } };
  }
}

export const CLIENT_ID = 'shop';
export const CLIENT_SECRET = 'the-secret-of-the-shop';

interface Place {
  address?: string;
  /** What the issuer has for it. */
  host?: string;
}

/** Its codes are the claims of the ID token, in JSON. */
export class MockProvider extends Issuer {
  isDown = false;
  clientSecret = CLIENT_SECRET;
  /** How many spaces come before each answer. */
  padding = 0;
  /** The paths that were asked for. */
  readonly asked: string[] = [];
  readonly #server: http.Server;

  /** With a certificate, it speaks TLS as `localhost`. */
  static async start(
    certificate?: Certificate,
    { address = LOOPBACK, host = address }: Place = {},
  ): Promise<MockProvider> {
    const server = certificate ? https.createServer(certificate) : http.createServer();
    await once(server.listen(0, address), 'listening');
    const { port } = server.address() as AddressInfo;
    return new MockProvider(certificate ? `https://localhost:${port}` : `http://${host}:${port}`, server);
  }

  private constructor(name: string, server: http.Server) {
    super(name);
    this.#server = server.on('request', async (request, response) => {
      this.asked.push(request.url);
      const answer = this.isDown ? undefined : this.#answerTo(request, new URLSearchParams(await text(request)));
      const body = answer && ' '.repeat(this.padding) + JSON.stringify(answer);
      response.writeHead(answer ? 200 : 503, { 'content-type': 'application/json' }).end(body);
    });
  }

  get endpoints() {
    const { name } = this;
    return {
      issuer: name,
      authorizationEndpoint: `${name}/auth`,
      tokenEndpoint: `${name}/token`,
      jwksURI: `${name}/keys`,
    };
  }

  close(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  #answerTo({ url, headers }: http.IncomingMessage, form: URLSearchParams): object | undefined {
    if (url === '/keys') return JSON.parse(this.jwks);
    if (url === '/token') {
      const secret = form.get('client_secret') ?? atob(headers.authorization.slice('Basic '.length)).split(':')[1];
      if (secret !== this.clientSecret || !form.has('code')) return undefined;
      const id_token = this.token({ aud: CLIENT_ID, ...JSON.parse(form.get('code')) });
      return { access_token: 'the-access-token', token_type: 'Bearer', expires_in: 3600, id_token };
    }
    const { issuer, authorizationEndpoint, tokenEndpoint, jwksURI } = this.endpoints;
    return { issuer, authorization_endpoint: authorizationEndpoint, token_endpoint: tokenEndpoint, jwks_uri: jwksURI };
  }
}
