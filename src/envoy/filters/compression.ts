import type { Compression } from '../../model/http-settings.ts';
import type { Pattern } from '../../regex/pattern.ts';
import { composite, compositeForRoute } from '../api/filters.ts';
import type { Packed, StringMatcher, TypedExtensionConfig, XdsPredicate } from '../api/generated.ts';
import { execute, headerInput, matches, when, wholeMatch } from '../api/matchers.ts';
import { extension, pack } from '../api/pack.ts';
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

function compressorOf(compression: Compression): Packed {
  return pack('envoy.extensions.filters.http.compressor.v3.Compressor', {
    compressor_library: libraryOf(compression),
    choose_first: compression.encoding === 'br',
    response_direction_config: {
      common_config: { min_content_length: compression.minBytes, content_type_matcher: typesOf(compression) },
      uncompressible_response_codes: [206],
      weaken_etag_on_compress: true,
    },
  });
}

const isAble = (unlessAgent: Pattern): XdsPredicate => ({
  not_matcher: matches(headerInput('user-agent'), wholeMatch(unlessAgent)),
});

function compressor(encoding: Compression['encoding']): Filter {
  return {
    name: encoding,
    config({ http }) {
      const compression = http.compression.find((candidate) => candidate.encoding === encoding);
      if (!compression) return undefined;
      const filter = compressorOf(compression);
      if (!compression.unlessAgent) return filter;
      return composite(when(isAble(compression.unlessAgent), execute(encoding, filter)));
    },
  };
}

/** A response that one compressor has taken is left alone by the others. */
const routeCompressor: Filter = {
  name: 'route-gzip',
  idleUnlessTold: true,
  sharedSwitch: 'seldom-used',
  config: () => composite({}),
  forRoute({ route: { compression } }) {
    if (!compression) return undefined;
    const action = execute('gzip', compressorOf(compression));
    const matcher = compression.unlessAgent ? when(isAble(compression.unlessAgent), action) : { on_no_match: action };
    return compositeForRoute(matcher);
  },
};

export const compressors: readonly Filter[] = [compressor('br'), compressor('gzip'), routeCompressor];
