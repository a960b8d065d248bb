// Loaded into a process under measurement. On SIGUSR2 it prints the longest that its event loop was held up since the last.
const EVERY_MS = 5;
let [last, longest, count] = [performance.now(), 0, 0];
setInterval(() => {
  const now = performance.now();
  longest = Math.max(longest, now - last - EVERY_MS);
  last = now;
}, EVERY_MS).unref();
process.on("SIGUSR2", () => {
  console.log(`stall ${++count} ${Math.round(Math.max(longest, performance.now() - last - EVERY_MS))}`);
  longest = 0;
});
