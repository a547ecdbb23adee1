// Generated from proto/ by `npm run generate`. Do not edit.

/** A message with its type, as `pack` makes it. */
export interface Packed {
  '@type': string;
}

export type Duration = `${number}s`;

export interface AccessLog {
  name?: string;
  filter?: AccessLogFilter;
  typed_config?: Packed;
}

export interface AccessLogFilter {
  status_code_filter?: StatusCodeFilter;
  and_filter?: AndFilter;
  or_filter?: OrFilter;
  header_filter?: HeaderFilter;
  response_flag_filter?: ResponseFlagFilter;
  extension_filter?: ExtensionFilter;
}

export interface StatusCodeFilter {
  comparison?: ComparisonFilter;
}

export interface ComparisonFilter {
  op?: 'EQ' | 'GE' | number;
  value?: RuntimeUInt32;
}

export interface AndFilter {
  filters?: readonly AccessLogFilter[];
}

export interface ResponseFlagFilter {
  flags?: readonly string[];
}

export interface ExtensionFilter {
  name?: string;
  typed_config?: Packed;
}

export interface OrFilter {
  filters?: readonly AccessLogFilter[];
}

export interface HeaderFilter {
  header?: HeaderMatcher;
}

export interface ProxyNode {
  id?: string;
  cluster?: string;
  metadata?: object;
}

export interface Address {
  socket_address?: SocketAddress;
  pipe?: Pipe;
}

export interface Pipe {
  path?: string;
}

export interface SocketAddress {
  protocol?: 'TCP' | 'UDP' | number;
  address?: string;
  ipv4_compat?: boolean;
  port_value?: number;
}

export interface CidrRange {
  address_prefix?: string;
  prefix_len?: number;
}

export interface ConfigSource {
  initial_fetch_timeout?: Duration;
  resource_api_version?: 'AUTO' | 'V2' | 'V3' | number;
  ads?: AggregatedConfigSource;
  path_config_source?: PathConfigSource;
}

export interface PathConfigSource {
  path?: string;
}

export interface WatchedDirectory {
  path?: string;
}

export type AggregatedConfigSource = Record<string, never>;

export interface ApiConfigSource {
  api_type?:
    | 'DEPRECATED_AND_UNAVAILABLE_DO_NOT_USE'
    | 'REST'
    | 'GRPC'
    | 'DELTA_GRPC'
    | 'AGGREGATED_GRPC'
    | 'AGGREGATED_DELTA_GRPC'
    | number;
  grpc_services?: readonly GrpcService[];
  set_node_on_first_message_only?: boolean;
  transport_api_version?: 'AUTO' | 'V2' | 'V3' | number;
}

export interface GrpcService {
  envoy_grpc?: GrpcServiceEnvoyGrpc;
  initial_metadata?: readonly HeaderValue[];
  retry_policy?: CoreRetryPolicy;
}

export interface GrpcServiceEnvoyGrpc {
  cluster_name?: string;
  authority?: string;
  retry_policy?: CoreRetryPolicy;
}

export interface HttpUri {
  uri?: string;
  timeout?: Duration;
  cluster?: string;
}

export interface CoreRetryPolicy {
  retry_back_off?: BackoffStrategy;
  num_retries?: number;
  retry_on?: string;
}

export interface BackoffStrategy {
  base_interval?: Duration;
  max_interval?: Duration;
}

export interface ExtensionConfigSource {
  config_source?: ConfigSource;
  default_config?: Packed;
  apply_default_config_without_warming?: boolean;
  type_urls?: readonly string[];
}

export interface TypedExtensionConfig {
  name?: string;
  typed_config?: Packed;
}

export interface TransportSocket {
  name?: string;
  typed_config?: Packed;
}

export interface DataSource {
  filename?: string;
  inline_string?: string;
}

export interface HeaderValue {
  key?: string;
  value?: string;
}

export interface HeaderValueOption {
  header?: HeaderValue;
  append_action?:
    | 'APPEND_IF_EXISTS_OR_ADD'
    | 'ADD_IF_ABSENT'
    | 'OVERWRITE_IF_EXISTS_OR_ADD'
    | 'OVERWRITE_IF_EXISTS'
    | number;
}

export interface Metadata {
  filter_metadata?: Record<string, object | undefined>;
}

export interface RuntimeUInt32 {
  default_value?: number;
}

export interface RuntimeFractionalPercent {
  default_value?: FractionalPercent;
  runtime_key?: string;
}

export interface HttpProtocolOptions {
  idle_timeout?: Duration;
  max_headers_count?: number;
  headers_with_underscores_action?: 'ALLOW' | 'REJECT_REQUEST' | 'DROP_HEADER' | number;
  max_requests_per_connection?: number;
  max_response_headers_kb?: number;
  max_connection_duration?: Duration;
}

export interface UpstreamHttpProtocolOptions {
  auto_sni?: boolean;
}

export interface Http1ProtocolOptions {
  accept_http_10?: boolean;
  default_host_for_http_10?: string;
  ignore_http_11_upgrade?: readonly StringMatcher[];
  header_key_format?: Http1ProtocolOptionsHeaderKeyFormat;
  allow_custom_methods?: boolean;
}

export interface Http1ProtocolOptionsHeaderKeyFormat {
  stateful_formatter?: TypedExtensionConfig;
}

export interface Http2ProtocolOptions {
  max_concurrent_streams?: number;
  initial_stream_window_size?: number;
  initial_connection_window_size?: number;
  connection_keepalive?: KeepaliveSettings;
}

export interface KeepaliveSettings {
  interval?: Duration;
  timeout?: Duration;
}

export interface SchemeHeaderTransformation {
  match_upstream?: boolean;
}

export interface SubstitutionFormatString {
  omit_empty_values?: boolean;
  formatters?: readonly TypedExtensionConfig[];
  text_format_source?: DataSource;
  content_type?: string;
}

export interface CelExpressionConfig {
  enable_string_conversion?: boolean;
  enable_string_concat?: boolean;
  enable_string_functions?: boolean;
}

export type ProxyProtocolConfig = Record<string, never>;

export interface SocketOption {
  level?: number;
  name?: number;
  int_value?: number;
}

export interface DnsResolverOptions {
  no_default_search_domain?: boolean;
}

export interface HealthCheck {
  timeout?: Duration;
  interval?: Duration;
  unhealthy_threshold?: number;
  healthy_threshold?: number;
  reuse_connection?: boolean;
  http_health_check?: HealthCheckHttpHealthCheck;
  tcp_health_check?: HealthCheckTcpHealthCheck;
  grpc_health_check?: HealthCheckGrpcHealthCheck;
  no_traffic_interval?: Duration;
  event_logger?: readonly TypedExtensionConfig[];
}

export interface HealthCheckHttpHealthCheck {
  host?: string;
  path?: string;
  expected_statuses?: readonly Int64Range[];
  codec_client_type?: 'HTTP1' | 'HTTP2' | number;
}

export type HealthCheckTcpHealthCheck = Record<string, never>;

export interface HealthCheckGrpcHealthCheck {
  service_name?: string;
  authority?: string;
}

export interface ScopedRouteConfiguration {
  name?: string;
  key?: ScopedRouteConfigurationKey;
  route_configuration?: RouteConfiguration;
}

export interface ScopedRouteConfigurationKey {
  fragments?: readonly ScopedRouteConfigurationKeyFragment[];
}

export interface ScopedRouteConfigurationKeyFragment {
  string_key?: string;
}

export interface RouteConfiguration {
  name?: string;
  virtual_hosts?: readonly VirtualHost[];
  validate_clusters?: boolean;
  request_headers_to_remove?: readonly string[];
  max_direct_response_body_size_bytes?: number;
  vhost_header?: string;
}

export interface VirtualHost {
  name?: string;
  domains?: readonly string[];
  routes?: readonly Route[];
  typed_per_filter_config?: Record<string, Packed | undefined>;
  matcher?: XdsMatcher;
  include_is_timeout_retry_header?: boolean;
  metadata?: Metadata;
  request_body_buffer_limit?: number;
}

export interface Route {
  match?: RouteMatch;
  metadata?: Metadata;
  request_headers_to_add?: readonly HeaderValueOption[];
  response_headers_to_add?: readonly HeaderValueOption[];
  response_headers_to_remove?: readonly string[];
  request_headers_to_remove?: readonly string[];
  typed_per_filter_config?: Record<string, Packed | undefined>;
  name?: string;
  tracing?: Tracing;
  request_body_buffer_limit?: number;
  route?: RouteAction;
  redirect?: RedirectAction;
  direct_response?: DirectResponseAction;
}

export interface RouteMatch {
  headers?: readonly HeaderMatcher[];
  query_parameters?: readonly QueryParameterMatcher[];
  runtime_fraction?: RuntimeFractionalPercent;
  tls_context?: RouteMatchTlsContextMatchOptions;
  cookies?: readonly CookieMatcher[];
  prefix?: string;
  path?: string;
  safe_regex?: RegexMatcher;
  path_separated_prefix?: string;
}

export interface RouteMatchTlsContextMatchOptions {
  presented?: boolean;
  validated?: boolean;
}

export interface HeaderMatcher {
  name?: string;
  invert_match?: boolean;
  treat_missing_header_as_empty?: boolean;
  present_match?: boolean;
  string_match?: StringMatcher;
}

export interface QueryParameterMatcher {
  name?: string;
  string_match?: StringMatcher;
}

export interface CookieMatcher {
  name?: string;
  string_match?: StringMatcher;
}

export interface RouteAction {
  timeout?: Duration;
  retry_policy?: RetryPolicy;
  hash_policy?: readonly RouteActionHashPolicy[];
  idle_timeout?: Duration;
  request_mirror_policies?: readonly RouteActionRequestMirrorPolicy[];
  regex_rewrite?: RegexMatchAndSubstitute;
  path_rewrite?: string;
  cluster?: string;
  cluster_header?: string;
  weighted_clusters?: WeightedCluster;
  host_rewrite?: string;
}

export interface RouteActionRequestMirrorPolicy {
  cluster?: string;
  runtime_fraction?: RuntimeFractionalPercent;
  disable_shadow_host_suffix_append?: boolean;
  request_headers_mutations?: readonly HeaderMutation[];
  host_rewrite_literal?: string;
}

export interface RouteActionHashPolicy {
  filter_state?: RouteActionHashPolicyFilterState;
}

export interface RouteActionHashPolicyFilterState {
  key?: string;
}

export interface WeightedCluster {
  clusters?: readonly WeightedClusterClusterWeight[];
}

export interface WeightedClusterClusterWeight {
  name?: string;
  weight?: number;
  response_headers_to_add?: readonly HeaderValueOption[];
}

export interface RetryPolicy {
  retry_on?: string;
  num_retries?: number;
  per_try_timeout?: Duration;
  retry_priority?: RetryPolicyRetryPriority;
  retry_host_predicate?: readonly RetryPolicyRetryHostPredicate[];
  host_selection_retry_max_attempts?: number;
  retriable_status_codes?: readonly number[];
  retry_back_off?: RetryPolicyRetryBackOff;
  per_try_idle_timeout?: Duration;
  retriable_headers?: readonly HeaderMatcher[];
}

export interface RetryPolicyRetryPriority {
  name?: string;
  typed_config?: Packed;
}

export interface RetryPolicyRetryHostPredicate {
  name?: string;
  typed_config?: Packed;
}

export interface RetryPolicyRetryBackOff {
  base_interval?: Duration;
  max_interval?: Duration;
}

export interface RedirectAction {
  response_code?: 'MOVED_PERMANENTLY' | 'FOUND' | 'TEMPORARY_REDIRECT' | 'PERMANENT_REDIRECT' | number;
  https_redirect?: boolean;
  path_redirect?: string;
  host_redirect?: string;
  strip_query?: boolean;
}

export interface DirectResponseAction {
  status?: number;
  body?: DataSource;
  body_format?: SubstitutionFormatString;
}

export interface Tracing {
  overall_sampling?: FractionalPercent;
  operation?: string;
}

export interface RateLimit {
  actions?: readonly RateLimitAction[];
}

export interface RateLimitAction {
  request_headers?: RateLimitActionRequestHeaders;
  generic_key?: RateLimitActionGenericKey;
  metadata?: RateLimitActionMetaData;
}

export interface RateLimitActionRequestHeaders {
  header_name?: string;
  descriptor_key?: string;
}

export interface RateLimitActionMetaData {
  descriptor_key?: string;
  metadata_key?: MetadataKey;
  source?: 'DYNAMIC' | 'ROUTE_ENTRY' | number;
  default_value?: string;
}

export interface RateLimitActionGenericKey {
  descriptor_value?: string;
  descriptor_key?: string;
}

export interface FilterConfig {
  disabled?: boolean;
}

export interface HeaderMutation {
  remove?: string;
  append?: HeaderValueOption;
  remove_on_match?: HeaderMutationRemoveOnMatch;
}

export interface HeaderMutationRemoveOnMatch {
  key_matcher?: StringMatcher;
}

export interface MatchPredicate {
  http_response_headers_match?: HttpHeadersMatch;
}

export interface HttpHeadersMatch {
  headers?: readonly HeaderMatcher[];
}

export interface Bootstrap {
  node?: ProxyNode;
  static_resources?: BootstrapStaticResources;
  dynamic_resources?: BootstrapDynamicResources;
  cluster_manager?: ClusterManager;
  admin?: Admin;
  stats_config?: StatsConfig;
  overload_manager?: OverloadManager;
  layered_runtime?: LayeredRuntime;
  deferred_stat_options?: BootstrapDeferredStatOptions;
  memory_allocator_manager?: MemoryAllocatorManager;
  stats_flush_on_admin?: boolean;
}

export interface BootstrapStaticResources {
  clusters?: readonly Cluster[];
}

export interface BootstrapDynamicResources {
  lds_config?: ConfigSource;
  cds_config?: ConfigSource;
  ads_config?: ApiConfigSource;
}

export interface BootstrapDeferredStatOptions {
  enable_deferred_creation_stats?: boolean;
}

export interface MemoryAllocatorManager {
  bytes_to_release?: number;
}

export interface ClusterManager {
  outlier_detection?: ClusterManagerOutlierDetection;
  enable_deferred_cluster_creation?: boolean;
}

export interface ClusterManagerOutlierDetection {
  event_log_path?: string;
}

export interface Admin {
  address?: Address;
  ignore_global_conn_limit?: boolean;
  allow_paths?: readonly StringMatcher[];
}

export interface LayeredRuntime {
  layers?: readonly RuntimeLayer[];
}

export interface RuntimeLayer {
  name?: string;
  static_layer?: object;
}

export interface Cluster {
  name?: string;
  eds_cluster_config?: ClusterEdsClusterConfig;
  connect_timeout?: Duration;
  per_connection_buffer_limit_bytes?: number;
  lb_policy?:
    | 'ROUND_ROBIN'
    | 'LEAST_REQUEST'
    | 'RING_HASH'
    | 'RANDOM'
    | 'MAGLEV'
    | 'CLUSTER_PROVIDED'
    | 'LOAD_BALANCING_POLICY_CONFIG'
    | number;
  health_checks?: readonly HealthCheck[];
  circuit_breakers?: CircuitBreakers;
  outlier_detection?: ClusterOutlierDetection;
  common_lb_config?: ClusterCommonLbConfig;
  ignore_health_on_host_removal?: boolean;
  transport_socket?: TransportSocket;
  metadata?: Metadata;
  load_assignment?: ClusterLoadAssignment;
  typed_extension_protocol_options?: Record<string, Packed | undefined>;
  per_connection_buffer_high_watermark_timeout?: Duration;
  type?: 'STATIC' | 'STRICT_DNS' | 'LOGICAL_DNS' | 'EDS' | 'ORIGINAL_DST' | number;
  cluster_type?: ClusterCustomClusterType;
  lb_subset_config?: ClusterLbSubsetConfig;
}

export interface ClusterLbSubsetConfig {
  fallback_policy?: 'NO_FALLBACK' | 'ANY_ENDPOINT' | 'DEFAULT_SUBSET' | number;
  subset_selectors?: readonly ClusterLbSubsetConfigLbSubsetSelector[];
  list_as_any?: boolean;
  metadata_fallback_policy?: 'METADATA_NO_FALLBACK' | 'FALLBACK_LIST' | number;
}

export interface ClusterLbSubsetConfigLbSubsetSelector {
  keys?: readonly string[];
  fallback_policy?: 'NOT_DEFINED' | 'NO_FALLBACK' | 'ANY_ENDPOINT' | 'DEFAULT_SUBSET' | 'KEYS_SUBSET' | number;
}

export interface ClusterEdsClusterConfig {
  eds_config?: ConfigSource;
}

export interface ClusterCommonLbConfig {
  healthy_panic_threshold?: Percent;
  update_merge_window?: Duration;
}

export interface ClusterCustomClusterType {
  name?: string;
  typed_config?: Packed;
}

export interface CircuitBreakers {
  thresholds?: readonly CircuitBreakersThresholds[];
}

export interface CircuitBreakersThresholds {
  max_connections?: number;
  max_pending_requests?: number;
  max_requests?: number;
  max_retries?: number;
}

export interface ClusterOutlierDetection {
  consecutive_5xx?: number;
  interval?: Duration;
  base_ejection_time?: Duration;
  max_ejection_percent?: number;
  enforcing_success_rate?: number;
  successful_active_health_check_uneject_host?: boolean;
}

export interface ClusterLoadAssignment {
  cluster_name?: string;
  endpoints?: readonly LocalityLbEndpoints[];
  policy?: ClusterLoadAssignmentPolicy;
}

export interface ClusterLoadAssignmentPolicy {
  overprovisioning_factor?: number;
}

export interface LocalityLbEndpoints {
  lb_endpoints?: readonly LbEndpoint[];
  priority?: number;
}

export interface LbEndpoint {
  load_balancing_weight?: number;
  endpoint?: Endpoint;
  metadata?: Metadata;
}

export interface Endpoint {
  address?: Address;
}

export interface StatsConfig {
  stats_matcher?: StatsMatcher;
  histogram_bucket_settings?: readonly HistogramBucketSettings[];
  stats_tags?: readonly TagSpecifier[];
}

export interface StatsMatcher {
  exclusion_list?: ListStringMatcher;
}

export interface HistogramBucketSettings {
  match?: StringMatcher;
  buckets?: readonly number[];
}

export interface TagSpecifier {
  tag_name?: string;
  regex?: string;
}

export interface OverloadManager {
  refresh_interval?: Duration;
  resource_monitors?: readonly ResourceMonitor[];
  actions?: readonly OverloadAction[];
}

export interface ResourceMonitor {
  name?: string;
  typed_config?: Packed;
}

export interface OverloadAction {
  name?: string;
  triggers?: readonly Trigger[];
}

export interface Trigger {
  name?: string;
  threshold?: ThresholdTrigger;
}

export interface ThresholdTrigger {
  value?: number;
}

export interface Listener {
  name?: string;
  address?: Address;
  filter_chains?: readonly FilterChain[];
  per_connection_buffer_limit_bytes?: number;
  listener_filters?: readonly ListenerFilter[];
  socket_options?: readonly SocketOption[];
  access_log?: readonly AccessLog[];
  stat_prefix?: string;
  filter_chain_matcher?: XdsMatcher;
  fcds_config?: ListenerFcdsConfig;
}

export interface ListenerFcdsConfig {
  name?: string;
  config_source?: ConfigSource;
}

export interface FilterChain {
  filters?: readonly Filter[];
  transport_socket?: TransportSocket;
  name?: string;
  transport_socket_connect_timeout?: Duration;
}

export interface Filter {
  name?: string;
  typed_config?: Packed;
  config_discovery?: ExtensionConfigSource;
}

export interface ListenerFilter {
  name?: string;
  typed_config?: Packed;
}

export interface RbacRules {
  policies?: Record<string, RbacPolicy | undefined>;
}

export interface RbacPolicy {
  permissions?: readonly Permission[];
  principals?: readonly Principal[];
}

export interface Permission {
  any?: boolean;
}

export interface Principal {
  direct_remote_ip?: CidrRange;
}

export interface RbacAction {
  name?: string;
  action?: 'ALLOW' | 'DENY' | 'LOG' | number;
}

export interface OpenTelemetryConfig {
  grpc_service?: GrpcService;
  service_name?: string;
  sampler?: TypedExtensionConfig;
}

export type TraceTracing = Record<string, never>;

export interface TracingHttp {
  name?: string;
  typed_config?: Packed;
}

export interface HttpRequestHeaderMatchInput {
  header_name?: string;
}

export type HttpResponseStatusCodeMatchInput = Record<string, never>;

export type HttpResponseLocalReplyMatchInput = Record<string, never>;

export interface StringMatcher {
  ignore_case?: boolean;
  exact?: string;
  prefix?: string;
  safe_regex?: RegexMatcher;
  contains?: string;
}

export interface ListStringMatcher {
  patterns?: readonly StringMatcher[];
}

export interface RegexMatcher {
  regex?: string;
}

export interface RegexMatchAndSubstitute {
  pattern?: RegexMatcher;
  substitution?: string;
}

export interface AddressMatcher {
  ranges?: readonly XdsCidrRange[];
}

export interface HttpResponseHeaderMatchInput {
  header_name?: string;
}

export interface PathMatcher {
  path?: StringMatcher;
}

export interface Scope {
  max_counters?: number;
  max_histograms?: number;
  prefix?: string;
  sharing_name?: string;
}

export interface Percent {
  value?: number;
}

export interface Int64Range {
  start?: number;
  end?: number;
}

export interface FractionalPercent {
  numerator?: number;
  denominator?: 'HUNDRED' | 'TEN_THOUSAND' | 'MILLION' | number;
}

export interface TokenBucket {
  max_tokens?: number;
  tokens_per_fill?: number;
  fill_interval?: Duration;
}

export interface HttpStatus {
  code?: 'Empty' | 'TooManyRequests' | 'ServiceUnavailable' | number;
}

export interface MetadataKey {
  key?: string;
  path?: readonly MetadataKeyPathSegment[];
}

export interface MetadataKeyPathSegment {
  key?: string;
}

export interface ExpressionFilter {
  expression?: string;
}

export interface DynamicTokenBucket {
  resource_name?: string;
  config_source?: ConfigSource;
}

export interface ProcessRateLimitFilter {
  dynamic_config?: DynamicTokenBucket;
}

export interface StatsAccessLog {
  histograms?: readonly StatsConfigHistogram[];
  counters?: readonly StatsConfigCounter[];
  stats_scope?: Scope;
}

export interface StatsConfigTag {
  name?: string;
  value_format?: string;
}

export interface StatsConfigStat {
  name?: string;
  tags?: readonly StatsConfigTag[];
}

export interface StatsConfigHistogram {
  stat?: StatsConfigStat;
  unit?: 'Unspecified' | 'Bytes' | 'Microseconds' | 'Milliseconds' | 'Percent' | number;
  value_format?: string;
}

export interface StatsConfigCounter {
  stat?: StatsConfigStat;
  value_fixed?: number;
}

export interface StdoutAccessLog {
  log_format?: SubstitutionFormatString;
}

export interface StderrAccessLog {
  log_format?: SubstitutionFormatString;
}

export interface DnsCluster {
  respect_dns_ttl?: boolean;
  typed_dns_resolver_config?: TypedExtensionConfig;
  dns_lookup_family?: 'UNSPECIFIED' | 'AUTO' | 'V4_ONLY' | 'V6_ONLY' | 'V4_PREFERRED' | 'ALL' | number;
}

export interface ClusterConfig {
  allow_insecure_cluster_options?: boolean;
  dns_cache_config?: DnsCacheConfig;
}

export interface DnsCacheConfig {
  name?: string;
  dns_lookup_family?: 'AUTO' | 'V4_ONLY' | 'V6_ONLY' | 'V4_PREFERRED' | 'ALL' | number;
  max_hosts?: number;
  typed_dns_resolver_config?: TypedExtensionConfig;
  resolved_address_filter?: AddressMatcher;
}

export interface LocalRateLimitDescriptor {
  entries?: readonly RateLimitDescriptorEntry[];
  token_bucket?: TokenBucket;
}

export type RateLimitDescriptor = Record<string, never>;

export interface RateLimitDescriptorEntry {
  key?: string;
  value?: string;
}

export interface Brotli {
  quality?: number;
}

export interface Gzip {
  compression_level?:
    | 'DEFAULT_COMPRESSION'
    | 'COMPRESSION_LEVEL_1'
    | 'COMPRESSION_LEVEL_2'
    | 'COMPRESSION_LEVEL_3'
    | 'COMPRESSION_LEVEL_4'
    | 'COMPRESSION_LEVEL_5'
    | 'COMPRESSION_LEVEL_6'
    | 'COMPRESSION_LEVEL_7'
    | 'COMPRESSION_LEVEL_8'
    | 'COMPRESSION_LEVEL_9'
    | number;
  window_bits?: number;
}

export interface FaultRateLimit {
  percentage?: FractionalPercent;
  fixed_limit?: FaultRateLimitFixedLimit;
}

export interface FaultRateLimitFixedLimit {
  limit_kbps?: number;
}

export interface FilterStateValue {
  factory_key?: string;
  object_key?: string;
  format_string?: SubstitutionFormatString;
  shared_with_upstream?: 'NONE' | 'ONCE' | 'TRANSITIVE' | number;
}

export interface BodySizeLimit {
  max_request_bytes?: number;
}

export interface BufferFilter {
  max_request_bytes?: number;
}

export interface BufferPerRoute {
  buffer?: BufferFilter;
}

export interface Composite {
  matcher?: XdsMatcher;
}

export interface CompositePerRoute {
  matcher?: XdsMatcher;
}

export interface ExecuteFilterAction {
  typed_config?: TypedExtensionConfig;
  filter_chain?: FilterChainConfiguration;
  sample_percent?: RuntimeFractionalPercent;
}

export interface FilterChainConfiguration {
  typed_config?: readonly TypedExtensionConfig[];
}

export interface Compressor {
  compressor_library?: TypedExtensionConfig;
  response_direction_config?: CompressorResponseDirectionConfig;
  choose_first?: boolean;
}

export interface CompressorResponseDirectionConfig {
  common_config?: CompressorCommonDirectionConfig;
  uncompressible_response_codes?: readonly number[];
  weaken_etag_on_compress?: boolean;
}

export interface CompressorCommonDirectionConfig {
  min_content_length?: number;
  content_type_matcher?: readonly StringMatcher[];
}

export interface CredentialInjector {
  credential?: TypedExtensionConfig;
}

export interface CustomResponse {
  custom_response_matcher?: XdsMatcher;
}

export interface ExternalProcessor {
  grpc_service?: GrpcService;
  failure_mode_allow?: boolean;
  processing_mode?: ProcessingMode;
  request_attributes?: readonly string[];
  message_timeout?: Duration;
  allow_mode_override?: boolean;
  route_cache_action?: 'DEFAULT' | 'RETAIN' | number;
  status_on_error?: HttpStatus;
}

export interface ProcessingMode {
  response_header_mode?: 'DEFAULT' | 'SKIP' | number;
}

export interface HTTPFault {
  response_rate_limit?: FaultRateLimit;
}

export interface FilterChainConfig {
  default_filter_chain?: HttpFilterChain;
}

export interface FilterChainConfigPerRoute {
  filter_chain?: HttpFilterChain;
}

export interface HttpFilterChain {
  filters?: readonly TypedExtensionConfig[];
}

export interface HeaderMutationFilter {
  mutations?: Mutations;
  most_specific_header_mutations_wins?: boolean;
}

export interface HeaderMutationPerRoute {
  mutations?: Mutations;
}

export interface Mutations {
  request_mutations?: readonly HeaderMutation[];
  response_mutations?: readonly HeaderMutation[];
}

export interface HeaderToMetadataConfig {
  request_rules?: readonly HeaderToMetadataConfigRule[];
}

export interface HeaderToMetadataConfigKeyValuePair {
  metadata_namespace?: string;
  key?: string;
  regex_value_rewrite?: RegexMatchAndSubstitute;
}

export interface HeaderToMetadataConfigRule {
  header?: string;
  on_header_present?: HeaderToMetadataConfigKeyValuePair;
}

export interface JwtAuthentication {
  providers?: Record<string, JwtProvider | undefined>;
  rules?: readonly RequirementRule[];
}

export interface JwtProvider {
  issuer?: string;
  audiences?: readonly string[];
  forward?: boolean;
  from_headers?: readonly JwtHeader[];
  from_params?: readonly string[];
  payload_in_metadata?: string;
  from_cookies?: readonly string[];
  remote_jwks?: RemoteJwks;
  local_jwks?: DataSource;
}

export interface RemoteJwks {
  http_uri?: HttpUri;
  cache_duration?: Duration;
  retry_policy?: CoreRetryPolicy;
}

export interface JwtHeader {
  name?: string;
  value_prefix?: string;
}

export interface RequirementRule {
  match?: RouteMatch;
  requires?: JwtRequirement;
}

export interface JwtRequirement {
  provider_name?: string;
  requires_any?: JwtRequirementOrList;
  requires_all?: JwtRequirementAndList;
  allow_missing?: JwtRequirementEmpty;
}

export type JwtRequirementEmpty = Record<string, never>;

export interface JwtRequirementOrList {
  requirements?: readonly JwtRequirement[];
}

export interface JwtRequirementAndList {
  requirements?: readonly JwtRequirement[];
}

export interface LocalRateLimit {
  stat_prefix?: string;
  status?: HttpStatus;
  token_bucket?: TokenBucket;
  filter_enabled?: RuntimeFractionalPercent;
  filter_enforced?: RuntimeFractionalPercent;
  descriptors?: readonly LocalRateLimitDescriptor[];
  always_consume_default_token_bucket?: boolean;
  rate_limits?: readonly RateLimit[];
  max_dynamic_descriptors?: number;
}

export interface Lua {
  source_codes?: Record<string, DataSource | undefined>;
  default_source_code?: DataSource;
  stat_prefix?: string;
  clear_route_cache?: boolean;
  filter_context?: object;
  shared_vm_id?: string;
}

export interface LuaPerRoute {
  filter_context?: object;
  shared_vm_id?: string;
  disabled?: boolean;
  name?: string;
  source_code?: DataSource;
}

export interface OAuth2 {
  config?: OAuth2Config;
}

export interface OAuth2Config {
  token_endpoint?: HttpUri;
  authorization_endpoint?: string;
  credentials?: OAuth2Credentials;
  redirect_uri?: string;
  redirect_path_matcher?: PathMatcher;
  signout_path?: PathMatcher;
  forward_bearer_token?: boolean;
  auth_scopes?: readonly string[];
  resources?: readonly string[];
  auth_type?: 'URL_ENCODED_BODY' | 'BASIC_AUTH' | number;
  use_refresh_token?: boolean;
  default_expires_in?: Duration;
  deny_redirect_matcher?: readonly HeaderMatcher[];
  preserve_authorization_header?: boolean;
  cookie_configs?: CookieConfigs;
  end_session_endpoint?: string;
  original_request_uri?: string;
  forward_id_token?: OAuth2TokenForwarding;
  post_logout_redirect_uri?: PostLogoutRedirectUri;
  token_cookie_chunking?: TokenCookieChunking;
}

export interface OAuth2Credentials {
  client_id?: string;
  token_secret?: SdsSecretConfig;
  cookie_names?: OAuth2CredentialsCookieNames;
  cookie_domain?: string;
  hmac_secret?: SdsSecretConfig;
}

export interface OAuth2CredentialsCookieNames {
  bearer_token?: string;
  oauth_hmac?: string;
  oauth_expires?: string;
  id_token?: string;
  refresh_token?: string;
  oauth_nonce?: string;
  code_verifier?: string;
}

export interface CookieConfig {
  same_site?: 'DISABLED' | 'STRICT' | 'LAX' | 'NONE' | number;
}

export interface CookieConfigs {
  bearer_token_cookie_config?: CookieConfig;
  oauth_hmac_cookie_config?: CookieConfig;
  oauth_expires_cookie_config?: CookieConfig;
  id_token_cookie_config?: CookieConfig;
  refresh_token_cookie_config?: CookieConfig;
  oauth_nonce_cookie_config?: CookieConfig;
  code_verifier_cookie_config?: CookieConfig;
}

export interface OAuth2TokenForwarding {
  header?: string;
}

export interface PostLogoutRedirectUri {
  uri?: string;
}

export type TokenCookieChunking = Record<string, never>;

export interface RbacFilter {
  matcher?: XdsMatcher;
  shadow_matcher?: XdsMatcher;
  shadow_rules_stat_prefix?: string;
}

export interface RBACPerRoute {
  rbac?: RbacFilter;
}

export interface Router {
  dynamic_stats?: boolean;
  upstream_log?: readonly AccessLog[];
  suppress_envoy_headers?: boolean;
  upstream_http_filters?: readonly HttpFilter[];
}

export interface HttpSetFilterStateConfig {
  on_request_headers?: readonly FilterStateValue[];
  clear_route_cache?: boolean;
}

export type UpstreamCodec = Record<string, never>;

export interface HttpConnectionManager {
  stat_prefix?: string;
  http_filters?: readonly HttpFilter[];
  tracing?: HttpConnectionManagerTracing;
  http_protocol_options?: Http1ProtocolOptions;
  http2_protocol_options?: Http2ProtocolOptions;
  access_log?: readonly AccessLog[];
  use_remote_address?: boolean;
  generate_request_id?: boolean;
  skip_xff_append?: boolean;
  upgrade_configs?: readonly HttpConnectionManagerUpgradeConfig[];
  max_request_headers_kb?: number;
  preserve_external_request_id?: boolean;
  server_header_transformation?: 'OVERWRITE' | 'APPEND_IF_ABSENT' | 'PASS_THROUGH' | number;
  common_http_protocol_options?: HttpProtocolOptions;
  local_reply_config?: LocalReplyConfig;
  request_headers_timeout?: Duration;
  original_ip_detection_extensions?: readonly TypedExtensionConfig[];
  scheme_header_transformation?: SchemeHeaderTransformation;
  early_header_mutation_extensions?: readonly TypedExtensionConfig[];
  route_config?: RouteConfiguration;
  scoped_routes?: ScopedRoutes;
  strip_any_host_port?: boolean;
  request_id_extension?: RequestIDExtension;
  forward_client_cert_details?: 'SANITIZE' | 'SANITIZE_SET' | number;
  set_current_client_cert_details?: HttpConnectionManagerSetCurrentClientCertDetails;
}

export interface HttpConnectionManagerSetCurrentClientCertDetails {
  subject?: boolean;
  cert?: boolean;
}

export interface HttpConnectionManagerTracing {
  overall_sampling?: Percent;
  provider?: TracingHttp;
}

export interface HttpConnectionManagerUpgradeConfig {
  upgrade_type?: string;
}

export interface HttpFilter {
  name?: string;
  disabled?: boolean;
  typed_config?: Packed;
  config_discovery?: ExtensionConfigSource;
}

export interface LocalReplyConfig {
  mappers?: readonly ResponseMapper[];
  body_format?: SubstitutionFormatString;
}

export interface ResponseMapper {
  filter?: AccessLogFilter;
  status_code?: number;
  body?: DataSource;
  body_format_override?: SubstitutionFormatString;
}

export interface ScopedRoutes {
  name?: string;
  scope_key_builder?: ScopedRoutesScopeKeyBuilder;
  rds_config_source?: ConfigSource;
  scoped_rds?: ScopedRds;
}

export interface ScopedRoutesScopeKeyBuilder {
  fragments?: readonly ScopedRoutesScopeKeyBuilderFragmentBuilder[];
}

export interface ScopedRoutesScopeKeyBuilderFragmentBuilder {
  header_value_extractor?: ScopedRoutesScopeKeyBuilderFragmentBuilderHeaderValueExtractor;
}

export interface ScopedRoutesScopeKeyBuilderFragmentBuilderHeaderValueExtractor {
  name?: string;
  element_separator?: string;
  index?: number;
}

export interface ScopedRds {
  scoped_rds_config_source?: ConfigSource;
}

export interface RequestIDExtension {
  typed_config?: Packed;
}

export interface NetworkRbacRBAC {
  rules?: RbacRules;
  stat_prefix?: string;
}

export interface TcpProxy {
  stat_prefix?: string;
  max_connect_attempts?: number;
  idle_timeout?: Duration;
  cluster?: string;
  weighted_clusters?: TcpProxyWeightedCluster;
}

export interface TcpProxyWeightedCluster {
  clusters?: readonly TcpProxyWeightedClusterClusterWeight[];
}

export interface TcpProxyWeightedClusterClusterWeight {
  name?: string;
  weight?: number;
}

export type ProxyProtocol = Record<string, never>;

export interface ListenerSetFilterStateConfig {
  on_accept?: readonly FilterStateValue[];
}

export type TlsInspector = Record<string, never>;

export interface UdpProxyConfig {
  stat_prefix?: string;
  idle_timeout?: Duration;
  matcher?: XdsMatcher;
}

export interface UdpProxyRoute {
  cluster?: string;
}

export interface DownstreamTlsContext {
  common_tls_context?: CommonTlsContext;
  require_client_certificate?: boolean;
  disable_stateful_session_resumption?: boolean;
  prefer_client_ciphers?: boolean;
  disable_stateless_session_resumption?: boolean;
  session_timeout?: Duration;
}

export interface UpstreamTlsContext {
  common_tls_context?: CommonTlsContext;
  sni?: string;
  allow_renegotiation?: boolean;
}

export interface CommonTlsContext {
  tls_params?: TlsParameters;
  tls_certificates?: readonly TlsCertificate[];
  alpn_protocols?: readonly string[];
  tls_certificate_sds_secret_configs?: readonly SdsSecretConfig[];
  validation_context?: CertificateValidationContext;
  validation_context_sds_secret_config?: SdsSecretConfig;
}

export interface TlsParameters {
  tls_minimum_protocol_version?: 'TLS_AUTO' | 'TLSv1_0' | 'TLSv1_1' | 'TLSv1_2' | 'TLSv1_3' | number;
  tls_maximum_protocol_version?: 'TLS_AUTO' | 'TLSv1_0' | 'TLSv1_1' | 'TLSv1_2' | 'TLSv1_3' | number;
  cipher_suites?: readonly string[];
  ecdh_curves?: readonly string[];
  signature_algorithms?: readonly string[];
}

export interface TlsCertificate {
  certificate_chain?: DataSource;
  private_key?: DataSource;
  watched_directory?: WatchedDirectory;
}

export interface CertificateValidationContext {
  trusted_ca?: DataSource;
  crl?: DataSource;
  trust_chain_verification?: 'VERIFY_TRUST_CHAIN' | 'ACCEPT_UNTRUSTED' | number;
  watched_directory?: WatchedDirectory;
  only_verify_leaf_cert_crl?: boolean;
  match_typed_subject_alt_names?: readonly SubjectAltNameMatcher[];
  max_verify_depth?: number;
}

export interface SubjectAltNameMatcher {
  san_type?: 'SAN_TYPE_UNSPECIFIED' | 'EMAIL' | 'DNS' | 'URI' | 'IP_ADDRESS' | 'OTHER_NAME' | number;
  matcher?: StringMatcher;
}

export interface SdsSecretConfig {
  name?: string;
  sds_config?: ConfigSource;
}

export interface Secret {
  name?: string;
  tls_certificate?: TlsCertificate;
  validation_context?: CertificateValidationContext;
  generic_secret?: GenericSecret;
}

export interface GenericSecret {
  secret?: DataSource;
}

export interface ProxyProtocolUpstreamTransport {
  config?: ProxyProtocolConfig;
  transport_socket?: TransportSocket;
}

export type RawBuffer = Record<string, never>;

export interface Cel {
  cel_config?: CelExpressionConfig;
}

export interface HealthCheckEventFileSink {
  event_log_path?: string;
}

export interface LocalResponsePolicy {
  status_code?: number;
  response_headers_to_add?: readonly HeaderValueOption[];
}

export interface RedirectPolicy {
  request_headers_to_add?: readonly HeaderValueOption[];
  redirect_action?: RedirectAction;
}

export interface EarlyHeaderMutation {
  mutations?: readonly HeaderMutation[];
}

export interface PreserveCaseFormatterConfig {
  forward_reason_phrase?: boolean;
  formatter_type_on_envoy_headers?: 'DEFAULT' | 'PROPER_CASE' | number;
}

export interface Generic {
  credential?: SdsSecretConfig;
  header?: string;
}

export interface CustomHeaderConfig {
  header_name?: string;
}

export interface XffConfig {
  xff_trusted_cidrs?: XffTrustedCidrs;
}

export interface XffTrustedCidrs {
  cidrs?: readonly CidrRange[];
}

export interface FilterStateInput {
  key?: string;
}

export type SourcePortInput = Record<string, never>;

export interface ConsistentHashing {
  threshold?: number;
  modulo?: number;
}

export interface Ip {
  cidr_ranges?: readonly CidrRange[];
  stat_prefix?: string;
}

export interface CaresDnsResolverConfig {
  dns_resolver_options?: DnsResolverOptions;
}

export interface UuidRequestIdConfig {
  pack_trace_reason?: boolean;
}

export interface DownstreamConnectionsConfig {
  max_active_downstream_connections?: number;
}

export interface FixedHeapConfig {
  max_heap_size_bytes?: number;
}

export type PreviousHostsPredicate = Record<string, never>;

export interface PreviousPrioritiesConfig {
  update_frequency?: number;
}

export interface ParentBasedSamplerConfig {
  wrapped_sampler?: TypedExtensionConfig;
}

export interface TraceIdRatioBasedSamplerConfig {
  sampling_percentage?: FractionalPercent;
}

export interface UpstreamOptions {
  common_http_protocol_options?: HttpProtocolOptions;
  upstream_http_protocol_options?: UpstreamHttpProtocolOptions;
  http_filters?: readonly HttpFilter[];
  outlier_detection?: HttpProtocolOptionsOutlierDetection;
  explicit_http_config?: HttpProtocolOptionsExplicitHttpConfig;
}

export interface HttpProtocolOptionsExplicitHttpConfig {
  http_protocol_options?: Http1ProtocolOptions;
  http2_protocol_options?: Http2ProtocolOptions;
}

export interface HttpProtocolOptionsOutlierDetection {
  error_matcher?: MatchPredicate;
}

export interface XdsTypedExtensionConfig {
  name?: string;
  typed_config?: Packed;
}

export interface XdsCidrRange {
  address_prefix?: string;
  prefix_len?: number;
}

export interface XdsMatcher {
  on_no_match?: XdsOnMatch;
  matcher_list?: XdsMatcherList;
  matcher_tree?: XdsMatcherTree;
}

export interface XdsOnMatch {
  matcher?: XdsMatcher;
  action?: XdsTypedExtensionConfig;
}

export interface XdsMatcherList {
  matchers?: readonly XdsFieldMatcher[];
}

export interface XdsFieldMatcher {
  predicate?: XdsPredicate;
  on_match?: XdsOnMatch;
}

export interface XdsPredicate {
  single_predicate?: XdsSinglePredicate;
  or_matcher?: XdsPredicateList;
  and_matcher?: XdsPredicateList;
  not_matcher?: XdsPredicate;
}

export interface XdsSinglePredicate {
  input?: XdsTypedExtensionConfig;
  value_match?: XdsStringMatcher;
  custom_match?: XdsTypedExtensionConfig;
}

export interface XdsPredicateList {
  predicate?: readonly XdsPredicate[];
}

export interface XdsMatcherTree {
  input?: XdsTypedExtensionConfig;
  exact_match_map?: XdsMatchMap;
  prefix_match_map?: XdsMatchMap;
}

export interface XdsMatchMap {
  map?: Record<string, XdsOnMatch | undefined>;
}

export interface XdsStringMatcher {
  suffix?: string;
  safe_regex?: XdsRegexMatcher;
}

export interface XdsRegexMatcher {
  regex?: string;
  google_re2?: XdsGoogleRE2;
}

export type XdsGoogleRE2 = Record<string, never>;

export interface Messages {
  'google.protobuf.StringValue': { value: string };
  'envoy.config.accesslog.v3.AccessLog': AccessLog;
  'envoy.config.accesslog.v3.AccessLogFilter': AccessLogFilter;
  'envoy.config.accesslog.v3.StatusCodeFilter': StatusCodeFilter;
  'envoy.config.accesslog.v3.ComparisonFilter': ComparisonFilter;
  'envoy.config.accesslog.v3.AndFilter': AndFilter;
  'envoy.config.accesslog.v3.ResponseFlagFilter': ResponseFlagFilter;
  'envoy.config.accesslog.v3.ExtensionFilter': ExtensionFilter;
  'envoy.config.accesslog.v3.OrFilter': OrFilter;
  'envoy.config.accesslog.v3.HeaderFilter': HeaderFilter;
  'envoy.config.core.v3.Node': ProxyNode;
  'envoy.config.core.v3.Address': Address;
  'envoy.config.core.v3.Pipe': Pipe;
  'envoy.config.core.v3.SocketAddress': SocketAddress;
  'envoy.config.core.v3.CidrRange': CidrRange;
  'envoy.config.core.v3.ConfigSource': ConfigSource;
  'envoy.config.core.v3.PathConfigSource': PathConfigSource;
  'envoy.config.core.v3.WatchedDirectory': WatchedDirectory;
  'envoy.config.core.v3.AggregatedConfigSource': AggregatedConfigSource;
  'envoy.config.core.v3.ApiConfigSource': ApiConfigSource;
  'envoy.config.core.v3.GrpcService': GrpcService;
  'envoy.config.core.v3.GrpcService.EnvoyGrpc': GrpcServiceEnvoyGrpc;
  'envoy.config.core.v3.HttpUri': HttpUri;
  'envoy.config.core.v3.RetryPolicy': CoreRetryPolicy;
  'envoy.config.core.v3.BackoffStrategy': BackoffStrategy;
  'envoy.config.core.v3.ExtensionConfigSource': ExtensionConfigSource;
  'envoy.config.core.v3.TypedExtensionConfig': TypedExtensionConfig;
  'envoy.config.core.v3.TransportSocket': TransportSocket;
  'envoy.config.core.v3.DataSource': DataSource;
  'envoy.config.core.v3.HeaderValue': HeaderValue;
  'envoy.config.core.v3.HeaderValueOption': HeaderValueOption;
  'envoy.config.core.v3.Metadata': Metadata;
  'envoy.config.core.v3.RuntimeUInt32': RuntimeUInt32;
  'envoy.config.core.v3.RuntimeFractionalPercent': RuntimeFractionalPercent;
  'envoy.config.core.v3.HttpProtocolOptions': HttpProtocolOptions;
  'envoy.config.core.v3.UpstreamHttpProtocolOptions': UpstreamHttpProtocolOptions;
  'envoy.config.core.v3.Http1ProtocolOptions': Http1ProtocolOptions;
  'envoy.config.core.v3.Http1ProtocolOptions.HeaderKeyFormat': Http1ProtocolOptionsHeaderKeyFormat;
  'envoy.config.core.v3.Http2ProtocolOptions': Http2ProtocolOptions;
  'envoy.config.core.v3.KeepaliveSettings': KeepaliveSettings;
  'envoy.config.core.v3.SchemeHeaderTransformation': SchemeHeaderTransformation;
  'envoy.config.core.v3.SubstitutionFormatString': SubstitutionFormatString;
  'envoy.config.core.v3.CelExpressionConfig': CelExpressionConfig;
  'envoy.config.core.v3.ProxyProtocolConfig': ProxyProtocolConfig;
  'envoy.config.core.v3.SocketOption': SocketOption;
  'envoy.config.core.v3.DnsResolverOptions': DnsResolverOptions;
  'envoy.config.core.v3.HealthCheck': HealthCheck;
  'envoy.config.core.v3.HealthCheck.HttpHealthCheck': HealthCheckHttpHealthCheck;
  'envoy.config.core.v3.HealthCheck.TcpHealthCheck': HealthCheckTcpHealthCheck;
  'envoy.config.core.v3.HealthCheck.GrpcHealthCheck': HealthCheckGrpcHealthCheck;
  'envoy.config.route.v3.ScopedRouteConfiguration': ScopedRouteConfiguration;
  'envoy.config.route.v3.ScopedRouteConfiguration.Key': ScopedRouteConfigurationKey;
  'envoy.config.route.v3.ScopedRouteConfiguration.Key.Fragment': ScopedRouteConfigurationKeyFragment;
  'envoy.config.route.v3.RouteConfiguration': RouteConfiguration;
  'envoy.config.route.v3.VirtualHost': VirtualHost;
  'envoy.config.route.v3.Route': Route;
  'envoy.config.route.v3.RouteMatch': RouteMatch;
  'envoy.config.route.v3.RouteMatch.TlsContextMatchOptions': RouteMatchTlsContextMatchOptions;
  'envoy.config.route.v3.HeaderMatcher': HeaderMatcher;
  'envoy.config.route.v3.QueryParameterMatcher': QueryParameterMatcher;
  'envoy.config.route.v3.CookieMatcher': CookieMatcher;
  'envoy.config.route.v3.RouteAction': RouteAction;
  'envoy.config.route.v3.RouteAction.RequestMirrorPolicy': RouteActionRequestMirrorPolicy;
  'envoy.config.route.v3.RouteAction.HashPolicy': RouteActionHashPolicy;
  'envoy.config.route.v3.RouteAction.HashPolicy.FilterState': RouteActionHashPolicyFilterState;
  'envoy.config.route.v3.WeightedCluster': WeightedCluster;
  'envoy.config.route.v3.WeightedCluster.ClusterWeight': WeightedClusterClusterWeight;
  'envoy.config.route.v3.RetryPolicy': RetryPolicy;
  'envoy.config.route.v3.RetryPolicy.RetryPriority': RetryPolicyRetryPriority;
  'envoy.config.route.v3.RetryPolicy.RetryHostPredicate': RetryPolicyRetryHostPredicate;
  'envoy.config.route.v3.RetryPolicy.RetryBackOff': RetryPolicyRetryBackOff;
  'envoy.config.route.v3.RedirectAction': RedirectAction;
  'envoy.config.route.v3.DirectResponseAction': DirectResponseAction;
  'envoy.config.route.v3.Tracing': Tracing;
  'envoy.config.route.v3.RateLimit': RateLimit;
  'envoy.config.route.v3.RateLimit.Action': RateLimitAction;
  'envoy.config.route.v3.RateLimit.Action.RequestHeaders': RateLimitActionRequestHeaders;
  'envoy.config.route.v3.RateLimit.Action.MetaData': RateLimitActionMetaData;
  'envoy.config.route.v3.RateLimit.Action.GenericKey': RateLimitActionGenericKey;
  'envoy.config.route.v3.FilterConfig': FilterConfig;
  'envoy.config.common.mutation_rules.v3.HeaderMutation': HeaderMutation;
  'envoy.config.common.mutation_rules.v3.HeaderMutation.RemoveOnMatch': HeaderMutationRemoveOnMatch;
  'envoy.config.common.matcher.v3.MatchPredicate': MatchPredicate;
  'envoy.config.common.matcher.v3.HttpHeadersMatch': HttpHeadersMatch;
  'envoy.config.bootstrap.v3.Bootstrap': Bootstrap;
  'envoy.config.bootstrap.v3.Bootstrap.StaticResources': BootstrapStaticResources;
  'envoy.config.bootstrap.v3.Bootstrap.DynamicResources': BootstrapDynamicResources;
  'envoy.config.bootstrap.v3.Bootstrap.DeferredStatOptions': BootstrapDeferredStatOptions;
  'envoy.config.bootstrap.v3.MemoryAllocatorManager': MemoryAllocatorManager;
  'envoy.config.bootstrap.v3.ClusterManager': ClusterManager;
  'envoy.config.bootstrap.v3.ClusterManager.OutlierDetection': ClusterManagerOutlierDetection;
  'envoy.config.bootstrap.v3.Admin': Admin;
  'envoy.config.bootstrap.v3.LayeredRuntime': LayeredRuntime;
  'envoy.config.bootstrap.v3.RuntimeLayer': RuntimeLayer;
  'envoy.config.cluster.v3.Cluster': Cluster;
  'envoy.config.cluster.v3.Cluster.LbSubsetConfig': ClusterLbSubsetConfig;
  'envoy.config.cluster.v3.Cluster.LbSubsetConfig.LbSubsetSelector': ClusterLbSubsetConfigLbSubsetSelector;
  'envoy.config.cluster.v3.Cluster.EdsClusterConfig': ClusterEdsClusterConfig;
  'envoy.config.cluster.v3.Cluster.CommonLbConfig': ClusterCommonLbConfig;
  'envoy.config.cluster.v3.Cluster.CustomClusterType': ClusterCustomClusterType;
  'envoy.config.cluster.v3.CircuitBreakers': CircuitBreakers;
  'envoy.config.cluster.v3.CircuitBreakers.Thresholds': CircuitBreakersThresholds;
  'envoy.config.cluster.v3.OutlierDetection': ClusterOutlierDetection;
  'envoy.config.endpoint.v3.ClusterLoadAssignment': ClusterLoadAssignment;
  'envoy.config.endpoint.v3.ClusterLoadAssignment.Policy': ClusterLoadAssignmentPolicy;
  'envoy.config.endpoint.v3.LocalityLbEndpoints': LocalityLbEndpoints;
  'envoy.config.endpoint.v3.LbEndpoint': LbEndpoint;
  'envoy.config.endpoint.v3.Endpoint': Endpoint;
  'envoy.config.metrics.v3.StatsConfig': StatsConfig;
  'envoy.config.metrics.v3.StatsMatcher': StatsMatcher;
  'envoy.config.metrics.v3.HistogramBucketSettings': HistogramBucketSettings;
  'envoy.config.metrics.v3.TagSpecifier': TagSpecifier;
  'envoy.config.overload.v3.OverloadManager': OverloadManager;
  'envoy.config.overload.v3.ResourceMonitor': ResourceMonitor;
  'envoy.config.overload.v3.OverloadAction': OverloadAction;
  'envoy.config.overload.v3.Trigger': Trigger;
  'envoy.config.overload.v3.ThresholdTrigger': ThresholdTrigger;
  'envoy.config.listener.v3.Listener': Listener;
  'envoy.config.listener.v3.Listener.FcdsConfig': ListenerFcdsConfig;
  'envoy.config.listener.v3.FilterChain': FilterChain;
  'envoy.config.listener.v3.Filter': Filter;
  'envoy.config.listener.v3.ListenerFilter': ListenerFilter;
  'envoy.config.rbac.v3.RBAC': RbacRules;
  'envoy.config.rbac.v3.Policy': RbacPolicy;
  'envoy.config.rbac.v3.Permission': Permission;
  'envoy.config.rbac.v3.Principal': Principal;
  'envoy.config.rbac.v3.Action': RbacAction;
  'envoy.config.trace.v3.OpenTelemetryConfig': OpenTelemetryConfig;
  'envoy.config.trace.v3.Tracing': TraceTracing;
  'envoy.config.trace.v3.Tracing.Http': TracingHttp;
  'envoy.type.matcher.v3.HttpRequestHeaderMatchInput': HttpRequestHeaderMatchInput;
  'envoy.type.matcher.v3.HttpResponseStatusCodeMatchInput': HttpResponseStatusCodeMatchInput;
  'envoy.type.matcher.v3.HttpResponseLocalReplyMatchInput': HttpResponseLocalReplyMatchInput;
  'envoy.type.matcher.v3.StringMatcher': StringMatcher;
  'envoy.type.matcher.v3.ListStringMatcher': ListStringMatcher;
  'envoy.type.matcher.v3.RegexMatcher': RegexMatcher;
  'envoy.type.matcher.v3.RegexMatchAndSubstitute': RegexMatchAndSubstitute;
  'envoy.type.matcher.v3.AddressMatcher': AddressMatcher;
  'envoy.type.matcher.v3.HttpResponseHeaderMatchInput': HttpResponseHeaderMatchInput;
  'envoy.type.matcher.v3.PathMatcher': PathMatcher;
  'envoy.type.v3.Scope': Scope;
  'envoy.type.v3.Percent': Percent;
  'envoy.type.v3.Int64Range': Int64Range;
  'envoy.type.v3.FractionalPercent': FractionalPercent;
  'envoy.type.v3.TokenBucket': TokenBucket;
  'envoy.type.v3.HttpStatus': HttpStatus;
  'envoy.type.metadata.v3.MetadataKey': MetadataKey;
  'envoy.type.metadata.v3.MetadataKey.PathSegment': MetadataKeyPathSegment;
  'envoy.extensions.access_loggers.filters.cel.v3.ExpressionFilter': ExpressionFilter;
  'envoy.extensions.access_loggers.filters.process_ratelimit.v3.DynamicTokenBucket': DynamicTokenBucket;
  'envoy.extensions.access_loggers.filters.process_ratelimit.v3.ProcessRateLimitFilter': ProcessRateLimitFilter;
  'envoy.extensions.access_loggers.stats.v3.Config': StatsAccessLog;
  'envoy.extensions.access_loggers.stats.v3.Config.Tag': StatsConfigTag;
  'envoy.extensions.access_loggers.stats.v3.Config.Stat': StatsConfigStat;
  'envoy.extensions.access_loggers.stats.v3.Config.Histogram': StatsConfigHistogram;
  'envoy.extensions.access_loggers.stats.v3.Config.Counter': StatsConfigCounter;
  'envoy.extensions.access_loggers.stream.v3.StdoutAccessLog': StdoutAccessLog;
  'envoy.extensions.access_loggers.stream.v3.StderrAccessLog': StderrAccessLog;
  'envoy.extensions.clusters.dns.v3.DnsCluster': DnsCluster;
  'envoy.extensions.clusters.dynamic_forward_proxy.v3.ClusterConfig': ClusterConfig;
  'envoy.extensions.common.dynamic_forward_proxy.v3.DnsCacheConfig': DnsCacheConfig;
  'envoy.extensions.common.ratelimit.v3.LocalRateLimitDescriptor': LocalRateLimitDescriptor;
  'envoy.extensions.common.ratelimit.v3.RateLimitDescriptor': RateLimitDescriptor;
  'envoy.extensions.common.ratelimit.v3.RateLimitDescriptor.Entry': RateLimitDescriptorEntry;
  'envoy.extensions.compression.brotli.compressor.v3.Brotli': Brotli;
  'envoy.extensions.compression.gzip.compressor.v3.Gzip': Gzip;
  'envoy.extensions.filters.common.fault.v3.FaultRateLimit': FaultRateLimit;
  'envoy.extensions.filters.common.fault.v3.FaultRateLimit.FixedLimit': FaultRateLimitFixedLimit;
  'envoy.extensions.filters.common.set_filter_state.v3.FilterStateValue': FilterStateValue;
  'envoy.extensions.filters.http.body_size_limit.v3.BodySizeLimit': BodySizeLimit;
  'envoy.extensions.filters.http.buffer.v3.Buffer': BufferFilter;
  'envoy.extensions.filters.http.buffer.v3.BufferPerRoute': BufferPerRoute;
  'envoy.extensions.filters.http.composite.v3.Composite': Composite;
  'envoy.extensions.filters.http.composite.v3.CompositePerRoute': CompositePerRoute;
  'envoy.extensions.filters.http.composite.v3.ExecuteFilterAction': ExecuteFilterAction;
  'envoy.extensions.filters.http.composite.v3.FilterChainConfiguration': FilterChainConfiguration;
  'envoy.extensions.filters.http.compressor.v3.Compressor': Compressor;
  'envoy.extensions.filters.http.compressor.v3.Compressor.ResponseDirectionConfig': CompressorResponseDirectionConfig;
  'envoy.extensions.filters.http.compressor.v3.Compressor.CommonDirectionConfig': CompressorCommonDirectionConfig;
  'envoy.extensions.filters.http.credential_injector.v3.CredentialInjector': CredentialInjector;
  'envoy.extensions.filters.http.custom_response.v3.CustomResponse': CustomResponse;
  'envoy.extensions.filters.http.ext_proc.v3.ExternalProcessor': ExternalProcessor;
  'envoy.extensions.filters.http.ext_proc.v3.ProcessingMode': ProcessingMode;
  'envoy.extensions.filters.http.fault.v3.HTTPFault': HTTPFault;
  'envoy.extensions.filters.http.filter_chain.v3.FilterChainConfig': FilterChainConfig;
  'envoy.extensions.filters.http.filter_chain.v3.FilterChainConfigPerRoute': FilterChainConfigPerRoute;
  'envoy.extensions.filters.http.filter_chain.v3.FilterChain': HttpFilterChain;
  'envoy.extensions.filters.http.header_mutation.v3.HeaderMutation': HeaderMutationFilter;
  'envoy.extensions.filters.http.header_mutation.v3.HeaderMutationPerRoute': HeaderMutationPerRoute;
  'envoy.extensions.filters.http.header_mutation.v3.Mutations': Mutations;
  'envoy.extensions.filters.http.header_to_metadata.v3.Config': HeaderToMetadataConfig;
  'envoy.extensions.filters.http.header_to_metadata.v3.Config.KeyValuePair': HeaderToMetadataConfigKeyValuePair;
  'envoy.extensions.filters.http.header_to_metadata.v3.Config.Rule': HeaderToMetadataConfigRule;
  'envoy.extensions.filters.http.jwt_authn.v3.JwtAuthentication': JwtAuthentication;
  'envoy.extensions.filters.http.jwt_authn.v3.JwtProvider': JwtProvider;
  'envoy.extensions.filters.http.jwt_authn.v3.RemoteJwks': RemoteJwks;
  'envoy.extensions.filters.http.jwt_authn.v3.JwtHeader': JwtHeader;
  'envoy.extensions.filters.http.jwt_authn.v3.RequirementRule': RequirementRule;
  'envoy.extensions.filters.http.jwt_authn.v3.JwtRequirement': JwtRequirement;
  'envoy.extensions.filters.http.jwt_authn.v3.JwtRequirement.Empty': JwtRequirementEmpty;
  'envoy.extensions.filters.http.jwt_authn.v3.JwtRequirementOrList': JwtRequirementOrList;
  'envoy.extensions.filters.http.jwt_authn.v3.JwtRequirementAndList': JwtRequirementAndList;
  'envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit': LocalRateLimit;
  'envoy.extensions.filters.http.lua.v3.Lua': Lua;
  'envoy.extensions.filters.http.lua.v3.LuaPerRoute': LuaPerRoute;
  'envoy.extensions.filters.http.oauth2.v3.OAuth2': OAuth2;
  'envoy.extensions.filters.http.oauth2.v3.OAuth2Config': OAuth2Config;
  'envoy.extensions.filters.http.oauth2.v3.OAuth2Credentials': OAuth2Credentials;
  'envoy.extensions.filters.http.oauth2.v3.OAuth2Credentials.CookieNames': OAuth2CredentialsCookieNames;
  'envoy.extensions.filters.http.oauth2.v3.CookieConfig': CookieConfig;
  'envoy.extensions.filters.http.oauth2.v3.CookieConfigs': CookieConfigs;
  'envoy.extensions.filters.http.oauth2.v3.OAuth2TokenForwarding': OAuth2TokenForwarding;
  'envoy.extensions.filters.http.oauth2.v3.PostLogoutRedirectUri': PostLogoutRedirectUri;
  'envoy.extensions.filters.http.oauth2.v3.TokenCookieChunking': TokenCookieChunking;
  'envoy.extensions.filters.http.rbac.v3.RBAC': RbacFilter;
  'envoy.extensions.filters.http.rbac.v3.RBACPerRoute': RBACPerRoute;
  'envoy.extensions.filters.http.router.v3.Router': Router;
  'envoy.extensions.filters.http.set_filter_state.v3.Config': HttpSetFilterStateConfig;
  'envoy.extensions.filters.http.upstream_codec.v3.UpstreamCodec': UpstreamCodec;
  'envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager': HttpConnectionManager;
  'envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager.SetCurrentClientCertDetails': HttpConnectionManagerSetCurrentClientCertDetails;
  'envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager.Tracing': HttpConnectionManagerTracing;
  'envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager.UpgradeConfig': HttpConnectionManagerUpgradeConfig;
  'envoy.extensions.filters.network.http_connection_manager.v3.HttpFilter': HttpFilter;
  'envoy.extensions.filters.network.http_connection_manager.v3.LocalReplyConfig': LocalReplyConfig;
  'envoy.extensions.filters.network.http_connection_manager.v3.ResponseMapper': ResponseMapper;
  'envoy.extensions.filters.network.http_connection_manager.v3.ScopedRoutes': ScopedRoutes;
  'envoy.extensions.filters.network.http_connection_manager.v3.ScopedRoutes.ScopeKeyBuilder': ScopedRoutesScopeKeyBuilder;
  'envoy.extensions.filters.network.http_connection_manager.v3.ScopedRoutes.ScopeKeyBuilder.FragmentBuilder': ScopedRoutesScopeKeyBuilderFragmentBuilder;
  'envoy.extensions.filters.network.http_connection_manager.v3.ScopedRoutes.ScopeKeyBuilder.FragmentBuilder.HeaderValueExtractor': ScopedRoutesScopeKeyBuilderFragmentBuilderHeaderValueExtractor;
  'envoy.extensions.filters.network.http_connection_manager.v3.ScopedRds': ScopedRds;
  'envoy.extensions.filters.network.http_connection_manager.v3.RequestIDExtension': RequestIDExtension;
  'envoy.extensions.filters.network.rbac.v3.RBAC': NetworkRbacRBAC;
  'envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy': TcpProxy;
  'envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy.WeightedCluster': TcpProxyWeightedCluster;
  'envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy.WeightedCluster.ClusterWeight': TcpProxyWeightedClusterClusterWeight;
  'envoy.extensions.filters.listener.proxy_protocol.v3.ProxyProtocol': ProxyProtocol;
  'envoy.extensions.filters.listener.set_filter_state.v3.Config': ListenerSetFilterStateConfig;
  'envoy.extensions.filters.listener.tls_inspector.v3.TlsInspector': TlsInspector;
  'envoy.extensions.filters.udp.udp_proxy.v3.UdpProxyConfig': UdpProxyConfig;
  'envoy.extensions.filters.udp.udp_proxy.v3.Route': UdpProxyRoute;
  'envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext': DownstreamTlsContext;
  'envoy.extensions.transport_sockets.tls.v3.UpstreamTlsContext': UpstreamTlsContext;
  'envoy.extensions.transport_sockets.tls.v3.CommonTlsContext': CommonTlsContext;
  'envoy.extensions.transport_sockets.tls.v3.TlsParameters': TlsParameters;
  'envoy.extensions.transport_sockets.tls.v3.TlsCertificate': TlsCertificate;
  'envoy.extensions.transport_sockets.tls.v3.CertificateValidationContext': CertificateValidationContext;
  'envoy.extensions.transport_sockets.tls.v3.SubjectAltNameMatcher': SubjectAltNameMatcher;
  'envoy.extensions.transport_sockets.tls.v3.SdsSecretConfig': SdsSecretConfig;
  'envoy.extensions.transport_sockets.tls.v3.Secret': Secret;
  'envoy.extensions.transport_sockets.tls.v3.GenericSecret': GenericSecret;
  'envoy.extensions.transport_sockets.proxy_protocol.v3.ProxyProtocolUpstreamTransport': ProxyProtocolUpstreamTransport;
  'envoy.extensions.transport_sockets.raw_buffer.v3.RawBuffer': RawBuffer;
  'envoy.extensions.formatter.cel.v3.Cel': Cel;
  'envoy.extensions.health_check.event_sinks.file.v3.HealthCheckEventFileSink': HealthCheckEventFileSink;
  'envoy.extensions.http.custom_response.local_response_policy.v3.LocalResponsePolicy': LocalResponsePolicy;
  'envoy.extensions.http.custom_response.redirect_policy.v3.RedirectPolicy': RedirectPolicy;
  'envoy.extensions.http.early_header_mutation.header_mutation.v3.HeaderMutation': EarlyHeaderMutation;
  'envoy.extensions.http.header_formatters.preserve_case.v3.PreserveCaseFormatterConfig': PreserveCaseFormatterConfig;
  'envoy.extensions.http.injected_credentials.generic.v3.Generic': Generic;
  'envoy.extensions.http.original_ip_detection.custom_header.v3.CustomHeaderConfig': CustomHeaderConfig;
  'envoy.extensions.http.original_ip_detection.xff.v3.XffConfig': XffConfig;
  'envoy.extensions.http.original_ip_detection.xff.v3.XffTrustedCidrs': XffTrustedCidrs;
  'envoy.extensions.matching.common_inputs.network.v3.FilterStateInput': FilterStateInput;
  'envoy.extensions.matching.common_inputs.network.v3.SourcePortInput': SourcePortInput;
  'envoy.extensions.matching.input_matchers.consistent_hashing.v3.ConsistentHashing': ConsistentHashing;
  'envoy.extensions.matching.input_matchers.ip.v3.Ip': Ip;
  'envoy.extensions.network.dns_resolver.cares.v3.CaresDnsResolverConfig': CaresDnsResolverConfig;
  'envoy.extensions.request_id.uuid.v3.UuidRequestIdConfig': UuidRequestIdConfig;
  'envoy.extensions.resource_monitors.downstream_connections.v3.DownstreamConnectionsConfig': DownstreamConnectionsConfig;
  'envoy.extensions.resource_monitors.fixed_heap.v3.FixedHeapConfig': FixedHeapConfig;
  'envoy.extensions.retry.host.previous_hosts.v3.PreviousHostsPredicate': PreviousHostsPredicate;
  'envoy.extensions.retry.priority.previous_priorities.v3.PreviousPrioritiesConfig': PreviousPrioritiesConfig;
  'envoy.extensions.tracers.opentelemetry.samplers.v3.ParentBasedSamplerConfig': ParentBasedSamplerConfig;
  'envoy.extensions.tracers.opentelemetry.samplers.v3.TraceIdRatioBasedSamplerConfig': TraceIdRatioBasedSamplerConfig;
  'envoy.extensions.upstreams.http.v3.HttpProtocolOptions': UpstreamOptions;
  'envoy.extensions.upstreams.http.v3.HttpProtocolOptions.ExplicitHttpConfig': HttpProtocolOptionsExplicitHttpConfig;
  'envoy.extensions.upstreams.http.v3.HttpProtocolOptions.OutlierDetection': HttpProtocolOptionsOutlierDetection;
  'xds.core.v3.TypedExtensionConfig': XdsTypedExtensionConfig;
  'xds.core.v3.CidrRange': XdsCidrRange;
  'xds.type.matcher.v3.Matcher': XdsMatcher;
  'xds.type.matcher.v3.Matcher.OnMatch': XdsOnMatch;
  'xds.type.matcher.v3.Matcher.MatcherList': XdsMatcherList;
  'xds.type.matcher.v3.Matcher.MatcherList.FieldMatcher': XdsFieldMatcher;
  'xds.type.matcher.v3.Matcher.MatcherList.Predicate': XdsPredicate;
  'xds.type.matcher.v3.Matcher.MatcherList.Predicate.SinglePredicate': XdsSinglePredicate;
  'xds.type.matcher.v3.Matcher.MatcherList.Predicate.PredicateList': XdsPredicateList;
  'xds.type.matcher.v3.Matcher.MatcherTree': XdsMatcherTree;
  'xds.type.matcher.v3.Matcher.MatcherTree.MatchMap': XdsMatchMap;
  'xds.type.matcher.v3.StringMatcher': XdsStringMatcher;
  'xds.type.matcher.v3.RegexMatcher': XdsRegexMatcher;
  'xds.type.matcher.v3.RegexMatcher.GoogleRE2': XdsGoogleRE2;
}
