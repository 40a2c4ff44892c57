import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "**/node_modules/"] },
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  {
    files: ["*.js", "tests/**/*.js", "crates/browser/lighthouse/*.js"],
    languageOptions: { globals: globals.node },
  },
  { files: ["crates/gateway/ui/**/*.js", "tests/cdp/**/*.js"], languageOptions: { globals: globals.browser } },
  {
    // Plain scripts that are joined and share one scope. tsc sees them together, so it checks names.
    files: ["crates/browser/page/**/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
];
