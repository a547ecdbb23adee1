import { casesIn } from '../rig/case-suite.ts';
import { testConvertedCases } from '../rig/converted-suite.ts';

testConvertedCases({ ...casesIn('core'), ...casesIn('nginx') });
