const failing = (reason: string, ids: string) => ({ reason, ids: ids.trim().split(/\s+/) });

/** The tests that fail, and why. The suite is written for Apache with ModSecurity 2. */
export const KNOWN_FAILURES = [
  failing(
    'A rule matches a name in an XML body, since REQUEST_BODY has every body, as in ModSecurity 3',
    `944100-11 944100-12 944100-15 944100-16 944110-11 944110-12 944110-15 944110-16
     944120-6 944120-7 944120-23 944120-24 944120-40 944120-41 944120-57 944120-58
     944120-74 944120-75 944120-91 944120-92 944120-108 944120-109 944120-125 944120-126
     944210-6 944210-7 944210-23 944210-24 944210-40 944210-41`,
  ),
  failing(
    'A header with "_" or "." in its name is dropped before rules and backend see it, as in ingress-nginx',
    `933110-3 933110-13 933110-14 933110-20 933110-21 933110-22 933110-24 933110-25 933110-26 933110-27
     933220-2 933220-4 944140-3 944140-8`,
  ),
  failing(
    'Envoy refuses the request by itself: CONNECT, an odd method, bytes above 127 in the URL, or unclear framing',
    '920100-4 920100-14 920181-1 920640-5 934120-23 934120-24 934120-25 934120-26 934120-39',
  ),
  failing(
    'Envoy takes any unknown or missing version of HTTP for 1.0',
    '920180-4 920280-3 920430-3 920430-5 920430-8 920430-9',
  ),
  failing(
    'Envoy mends the request before rules and backend see it: it adds a missing Host or path, or drops a lone CR',
    '920100-16 920280-1 921140-1',
  ),
  failing(
    'The test wants 400 from the web server for an odd Host. A rule matches it instead',
    '920270-4 920274-1 920290-1',
  ),
  failing(
    "The test wants the words of ModSecurity's multipart parser. Rules 200002 and 200003 match instead",
    '922130-1 922130-2 922130-7',
  ),
];
