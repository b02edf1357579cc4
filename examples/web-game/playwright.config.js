import { chromiumOptions } from "@gdextest/web/test";
import { defineConfig } from "@playwright/test";

const chromium = chromiumOptions();
// The game needs nothing but its own server.
chromium.args.push("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");

// `gdextest web test` supplies `baseURL`.
export default defineConfig({
  testDir: "tests",
  workers: 1,
  timeout: 60_000,
  // Wider than the game, so that it is played between black bars.
  use: { launchOptions: chromium, viewport: { width: 800, height: 360 } },
});
