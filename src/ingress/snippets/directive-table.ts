// Every directive of the modules that ingress-nginx builds nginx with: nginx's own, headers-more, set-misc, Lua, njs,
// auth-digest, ModSecurity, GeoIP2, brotli and OpenTelemetry. To translate one more, move its name to one of the first
// lists, and handle it in the file that the list names.

/** `{a,b}_c` stands for `a_c` and `b_c`. */
function expand(word: string): string[] {
  const [, before, choices = '', after] = /^(.*?)\{(.*?)\}(.*)$/.exec(word) ?? [];
  if (before === undefined) return [word];
  return choices.split(',').flatMap((choice) => expand(`${before}${choice}${after}`));
}

const names = (text: string): string[] => text.trim().split(/\s+/).flatMap(expand);

export const DIRECTIVE_TABLE = {
  /** These run in order; see flow.ts. */
  flow: names(`
    set if return rewrite break internal limit_except
    set_{escape_uri,unescape_uri,if_empty,hashed_upstream,md5,sha1,hmac_sha1,hmac_sha256,random,rotate,local_today}
    set_{encode,decode}_{base32,base64,base64url,hex} set_quote_{sql,pgsql,json}_str set_formatted_{gmt,local}_time
    set_secure_random_{alphanum,lcalpha}`),

  location: names('location'),

  /** These say what serves a location; see proxy-pass.ts and try-files.ts. */
  content: names('{proxy,grpc}_pass try_files'),

  /** These define what other directives use; see definitions.ts and lookups.ts. */
  definition: names('map geo upstream limit_req_zone valid_referers'),

  /** These hold wherever they stand in their block; see effects.ts. */
  effect: names(`
    allow deny satisfy auth_request_set more_{set,clear}_{,input_}headers add_header expires
    {proxy,grpc}_{set,hide}_header client_max_body_size default_type access_log error_page {proxy,grpc}_intercept_errors
    set_real_ip_from real_ip_{header,recursive} underscores_in_headers ignore_invalid_headers large_client_header_buffers
    limit_req{,_dry_run} sub_filter{,_types,_once,_last_modified} charset{,_types} override_charset proxy_redirect
    proxy_cookie_{domain,path,flags}`),

  /** These mean what an annotation or a key of the ConfigMap does; see overlay.ts and modsecurity.ts. */
  option: names(`
    {proxy,grpc}_{connect,read,send}_timeout {proxy,grpc}_next_upstream{,_tries,_timeout} {proxy,grpc}_buffer_size
    {proxy,grpc}_ssl_{name,server_name,protocols,ciphers} {proxy,grpc}_pass_header proxy_{,request_}buffering
    limit_rate {absolute,port_in}_redirect ssl_{ciphers,protocols,prefer_server_ciphers}
    gzip{,_types,_comp_level,_min_length} opentelemetry{,_operation_name}
    modsecurity{,_rules,_rules_file,_transaction_id}`),

  /** Leaving these out changes nothing that a client or a backend relies on. */
  harmless: names(`
    daemon master_process timer_resolution pid lock_file debug_{points,connection} user env load_module pcre_jit
    worker_{processes,priority,cpu_affinity,rlimit_nofile,rlimit_core,shutdown_timeout,connections,aio_requests}
    working_directory thread_pool events use multi_accept accept_mutex{,_delay} epoll_events ssl_engine

    error_log log_{not_found,subrequest,format} rewrite_log uninitialized_variable_warn open_log_file_cache
    limit_{req,conn}_log_level

    {variables,server_names,types,map,referer,proxy_headers}_hash_{max,bucket}_size {connection,request}_pool_size
    client_header_{timeout,buffer_size} client_body_{buffer_size,timeout,temp_path,in_file_only,in_single_buffer}
    sendfile{,_max_chunk} subrequest_output_buffer_size aio{,_write} read_ahead directio{,_alignment} output_buffers
    tcp_{nopush,nodelay} send_{timeout,lowat} postpone_output lingering_{close,time,timeout} reset_timedout_connection
    keepalive{,_time,_timeout,_min_timeout,_requests,_disable} resolver{,_timeout} auth_delay server_tokens
    msie_{padding,refresh} chunked_transfer_encoding recursive_error_pages

    open_file_cache{,_valid,_min_uses,_errors,_events} disable_symlinks etag if_modified_since max_ranges index
    autoindex_{format,localtime,exact_size} {gzip,brotli}_static

    http2{,_recv_buffer_size,_pool_size,_body_preread_size,_streams_index_size,_chunk_size,_push,_push_preload}
    http2_max_{concurrent_streams,concurrent_pushes,requests,field_size,header_size} http2_{recv,idle}_timeout
    http3{,_hq,_max_concurrent_streams,_stream_buffer_size} quic_{retry,gso,bpf,host_key,active_connection_id_limit}

    ssl_{buffer_size,dhparam,ecdh_curve,password_file,certificate_cache,early_data,verify_depth}
    ssl_{client,trusted}_certificate ssl_session_{cache,tickets,ticket_key,timeout} ssl_ocsp_{responder,cache}
    ssl_stapling_{file,responder,verify}

    proxy_{buffers,busy_buffers_size,temp_path,max_temp_file_size,temp_file_write_size,send_lowat,http_version}
    proxy_{ignore_client_abort,store,store_access,pass_trailers} {proxy,grpc}_socket_keepalive
    {proxy,grpc}_ssl_{session_reuse,verify_depth,trusted_certificate,certificate_key,certificate_cache,password_file}
    proxy_no_cache {proxy,fastcgi}_cache_{key,path,bypass,valid,min_uses,max_range_offset,use_stale,methods}
    {proxy,fastcgi}_cache_{lock,lock_timeout,lock_age,revalidate,background_update} proxy_cache_convert_head

    fastcgi_{index,split_path_info,store,store_access,buffering,request_buffering,ignore_client_abort,send_lowat}
    fastcgi_{pass_request_headers,pass_request_body,intercept_errors,buffers,busy_buffers_size,force_ranges}
    fastcgi_{limit_rate,cache,no_cache,temp_path,max_temp_file_size,temp_file_write_size,param,pass_header}
    fastcgi_{hide_header,ignore_headers,catch_stderr,keep_conn} memcached_gzip_flag
    {fastcgi,memcached}_{bind,socket_keepalive,connect_timeout,send_timeout,read_timeout,buffer_size}
    {fastcgi,memcached}_next_upstream{,_tries,_timeout} hash ip_hash least_conn random zone balancer_keepalive

    gzip_{buffers,window,hash,no_buffer,vary,http_version,proxied,disable} postpone_gzipping
    gunzip_buffers brotli_{buffers,comp_level,window,min_length} addition_types charset_map mirror_request_body
    ssi_{silent_errors,ignore_recycled_buffers,min_file_chunk,value_length,types,last_modified}
    userid_{service,name,domain,path,expires,flags,p3p,mark} limit_conn_{zone,status,dry_run}
    {modern,ancient}_browser{,_value} split_clients geoip2{,_proxy,_proxy_recursive}

    auth_{basic,digest}_user_file auth_digest_{timeout,expires,replays,drop_time,evasion_time,maxtries,shm_size}
    opentelemetry_{config,propagate,capture_headers,sensitive_header_names}
    opentelemetry_sensitive_header_values set_{base32_alphabet,base32_padding,misc_base32_padding}

    lua_{shared_dict,load_resty_core,thread_cache_max_entries,max_running_timers,max_pending_timers,sa_restart}
    lua_{capture_error_log,regex_cache_max_entries,regex_match_limit,package_path,package_cpath,code_cache}
    lua_{need_request_body,check_client_abort,use_default_type,malloc_trim,http10_buffering}
    lua_{transform_underscores_in_response_headers,worker_thread_vm_pool_size} {rewrite,access}_by_lua_no_postpone
    lua_socket_{keepalive_timeout,connect_timeout,send_timeout,read_timeout,send_lowat,buffer_size,pool_size,log_errors}
    lua_ssl_{protocols,ciphers,verify_depth,trusted_certificate,certificate,certificate_key,crl,conf_command}
    js_{import,path,engine,context_reuse,preload_object,shared_dict_zone,set,var}
    js_fetch_{buffer_size,ciphers,max_response_buffer_size,protocols,timeout,trusted_certificate,verify,verify_depth}`),

  /** Leaving these out can be noticed, but lets no request through that nginx would refuse. */
  visible: names(`
    server listen server_name server_name_in_redirect merge_slashes types root alias autoindex post_action
    empty_gif stub_status {fastcgi,memcached}_pass
    ssl_{certificate,certificate_key,stapling,conf_command} {proxy,grpc}_ssl_{certificate,conf_command}
    {proxy,grpc}_{bind,ignore_headers} proxy_{cache,force_ranges,limit_rate} mirror limit_rate_after limit_conn
    limit_req_status gunzip brotli{,_types} source_charset add_trailer add_{before,after}_body ssi userid
    opentelemetry_{attribute,ignore_paths,trust_incoming_spans}
    {init,init_worker,log,header_filter,body_filter}_by_lua{,_block,_file} exit_worker_by_lua_{block,file}
    ssl_session_{store,fetch}_by_lua_{block,file} js_{header_filter,body_filter,periodic}`),

  /** These refuse requests, or may, and cannot be translated. */
  guard: names(`
    include auth_{basic,digest,request} secure_link{,_md5,_secret} modsecurity_rules_remote
    ssl_{verify_client,crl,ocsp,reject_handshake} {proxy,grpc}_ssl_{verify,crl}
    proxy_{method,set_body,pass_request_headers,pass_request_body}
    {set,rewrite,access,content}_by_lua{,_block,_file}
    {server_rewrite,balancer,ssl_client_hello,ssl_certificate}_by_lua_{block,file} js_content`),
};

/** The values with which a directive that is visible, or a guard, is harmless. */
export const HARMLESS_VALUES: [directives: string[], value: RegExp][] = [
  [
    names(`
      auth_{basic,digest,request} ssl_{verify_client,ocsp,reject_handshake,stapling}
      {proxy,grpc}_ssl_verify autoindex proxy_{cache,force_ranges} {proxy,grpc}_bind mirror gunzip source_charset ssi
      userid server_name_in_redirect`),
    /^off$/,
  ],
  [names('proxy_pass_request_{headers,body} merge_slashes'), /^on$/],
  [names('limit_rate_after proxy_limit_rate'), /^0$/],
  [names('proxy_method'), /^\$request_method$/],
  [names('include'), /^(\/etc\/nginx\/)?(mime\.types|fastcgi_params|fastcgi\.conf)$/],
  // All the others of these headers only steer nginx's cache.
  [names('{proxy,grpc}_ignore_headers'), /^((X-Accel-Expires|Expires|Cache-Control|Set-Cookie|Vary) ?)+$/i],
  // Envoy, too, accepts clients that cannot renegotiate safely, and neither ever renegotiates.
  [names('ssl_conf_command'), /^Options (UnsafeLegacyRenegotiation|-?KTLS|-?PrioritizeChaCha)$/],
];
