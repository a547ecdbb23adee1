// The flags of a running controller. src/cli/flags declares them.

import type { ControllerOptions } from '../ingress/controller-options.ts';
import { DEFAULT_CONTROLLER_CLASS } from '../ingress/controller-options.ts';
import type { ConnectOptions } from '../kubernetes/connect.ts';
import type { Address } from '../support/listen.ts';
import type { LogLevel } from '../support/log.ts';
import type { GatewayControllerFlag, TranslationFlags } from '../translation/flags.ts';

export interface CertificateFlags {
  tlsSecret?: string;
  envoyTlsSecret?: string;
  tlsNames?: string[];
  /** In seconds. */
  tlsLifetime: number;
  validatingWebhookConfiguration?: string;
}

export interface MonitoringFlags {
  healthzHost?: string;
  healthzPort?: number;
  enableMetrics: boolean;
  metricsPerHost: boolean;
  reportStatusClasses: boolean;
  metricsMaxSeries: number;
}

export interface WebPageFlags {
  web: boolean;
  webHost: string;
  webPort?: number;
}

export interface WebhookFlags {
  validatingWebhook?: Address;
  validatingWebhookCertificate?: string;
  validatingWebhookKey?: string;
}

export interface WriteBackFlags {
  publishStatusAddress?: string[];
  publishService?: string;
  updateStatus: boolean;
  electionId?: string;
  disableLeaderElection: boolean;
  /** In seconds. */
  electionTtl?: number;
  takeOverLease?: string;
}

export interface GatewayFlags extends GatewayControllerFlag, Pick<TranslationFlags, 'sharedGateway'> {
  gatewayApi: boolean;
}

/** Files are served whole, so there Gateway API needs no flag. */
export function gatewayControllerFrom(flags: GatewayFlags, fromFiles: boolean): ControllerOptions['gatewayController'] {
  return flags.gatewayApi || flags.sharedGateway || fromFiles ? flags.gatewayControllerName : undefined;
}

/** Those that `serve` and `up` share. */
export interface ControllerFlags
  extends ConnectOptions,
    TranslationFlags,
    GatewayFlags,
    WriteBackFlags,
    WebPageFlags,
    WebhookFlags,
    MonitoringFlags {
  inlineFilterChains: boolean;
  logLevel: LogLevel;
}

export function requestMetricsFrom(flags: MonitoringFlags & TranslationFlags): ControllerOptions['metrics'] {
  if (!flags.enableMetrics) return undefined;
  return {
    perHost: flags.metricsPerHost,
    statusClasses: flags.reportStatusClasses,
    maxSeries: flags.metricsMaxSeries,
    controllerClass: flags.controllerClass || DEFAULT_CONTROLLER_CLASS,
  };
}
