// Runs the third-party GitHub emulator until stdin closes. Arguments: the path of its API module, a port, a seed.
const [api, port, seed] = process.argv.slice(2);
const { createEmulator } = await import(api);
const baseUrl = `http://127.0.0.1:${port}`;
await createEmulator({ service: "github", port: Number(port), hostname: "127.0.0.1", baseUrl, seed: JSON.parse(seed) });
console.log("ready");
process.stdin.on("end", () => process.exit()).resume();
