// Loads the test file named on the command line. With --test-force-exit, Node ends the process once the tests declared
// so far are done, and would silently drop those that follow a top-level await.
import { pathToFileURL } from 'node:url';

let loaded = false;
process.on('exit', () => {
  if (loaded) return;
  console.error('The file did not load to its end. Any top-level await must come before the first test.');
  process.exitCode = 1;
});
await import(pathToFileURL(String(process.argv[2])).href);
loaded = true;
