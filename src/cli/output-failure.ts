/** Not 1, with which `check` and `diff` give an answer. */
const OUTPUT_FAILED = 2;

/** When standard output cannot be written, as on a full disk, says so once and makes the command fail at its end. */
export function reportOutputFailure(): void {
  let isReported = false;
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may close the pipe early, having all that it wants.
    if (error.code === 'EPIPE' || isReported) return;
    isReported = true;
    console.error(`Cannot write to standard output (${error.message}). Make room, or send it elsewhere.`);
    process.on('exit', () => {
      process.exitCode = OUTPUT_FAILED;
    });
  });
}
