import { auth } from '../cases/annotations/auth.ts';
import { backends } from '../cases/annotations/backends.ts';
import { routing } from '../cases/annotations/routing.ts';
import { variables } from '../cases/annotations/variables.ts';
import { applications } from '../cases/charts/applications.ts';
import { combinations } from '../cases/charts/combinations.ts';
import { settings } from '../cases/settings/keys.ts';
import { withHosts } from '../cases/short.ts';
import { testCases } from '../rig/case-suite.ts';

testCases(withHosts({ ...routing, ...backends, ...auth, ...variables, ...applications, ...combinations, ...settings }));
