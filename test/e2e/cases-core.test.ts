import { casesIn, testCases } from '../rig/case-suite.ts';

testCases(casesIn('core'));
