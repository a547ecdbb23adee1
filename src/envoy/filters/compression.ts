import type { Compression } from '../../model/edge.ts';
import type { StringMatcher, TypedExtensionConfig } from '../generated/api.ts';
import { execute, headerInput, matches, when, wholeMatch } from '../matchers.ts';
import { extension, pack } from '../pack.ts';
import type { Filter } from './filter.ts';

function libraryOf({ encoding, level }: Compression): TypedExtensionConfig {
  if (encoding === 'br')
    return extension('br', 'envoy.extensions.compression.brotli.compressor.v3.Brotli', { quality: level });
  return extension('gzip', 'envoy.extensions.compression.gzip.compressor.v3.Gzip', {
    compression_level: level,
    window_bits: 15,
  });
}

function typesOf({ contentTypes }: Compression): StringMatcher[] {
  if (contentTypes.includes('*')) return [{ contains: '/' }];
  return contentTypes.map((exact) => ({ exact, ignore_case: true }));
}

function compressor(encoding: Compression['encoding']): Filter {
  return {
    name: encoding,
    config({ edge }) {
      const compression = edge.compression.find((candidate) => candidate.encoding === encoding);
      if (!compression) return undefined;
      const filter = pack('envoy.extensions.filters.http.compressor.v3.Compressor', {
        compressor_library: libraryOf(compression),
        choose_first: encoding === 'br',
        response_direction_config: {
          common_config: { min_content_length: compression.minBytes, content_type_matcher: typesOf(compression) },
          uncompressible_response_codes: [206],
          weaken_etag_on_compress: true,
        },
      });
      if (!compression.unlessAgent) return filter;
      const isAble = { not_matcher: matches(headerInput('user-agent'), wholeMatch(compression.unlessAgent)) };
      return pack('envoy.extensions.filters.http.composite.v3.Composite', {
        matcher: when(isAble, execute(encoding, filter)),
      });
    },
  };
}

export const compressors: readonly Filter[] = [compressor('br'), compressor('gzip')];
