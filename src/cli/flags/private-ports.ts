import { Option } from 'commander';
import { DEFAULT_PORTS } from '../../support/ports.ts';
import { parsePort } from './parsers.ts';

export function adminPortFlag(): Option {
  const option = new Option('--admin-port <port>', "Envoy's admin page, on its loopback");
  return option.argParser(parsePort).default(DEFAULT_PORTS.admin);
}

export function sidecarPortFlag(): Option {
  const option = new Option('--sidecar-port <port>', "the sidecar's password checks, on Envoy's loopback");
  return option.argParser(parsePort).default(DEFAULT_PORTS.sidecar);
}
