import type { ControllerFlags } from '../controller/flags.ts';
import type { LogLevel } from '../support/log.ts';

export interface UpFlags extends ControllerFlags {
  envoy?: string;
  concurrency?: number;
  zone?: string;
  adminPort?: number;
  sidecarPort?: number;
  spoolLimitMib: number;
}

/** They need no privilege. */
export const UP_PORTS = { http: 8080, https: 8443 };

export interface DemoFlags {
  logLevel: LogLevel;
  envoy?: string;
  httpPort?: number;
  httpsPort?: number;
}
