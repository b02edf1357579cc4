import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  // Tests and helpers run in Node, and hold functions that run in the page.
  { languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { rules: { "no-var": "error", "prefer-const": "error", eqeqeq: ["error", "smart"] } },
];
