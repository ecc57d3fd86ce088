import js from "@eslint/js";
import globals from "globals";

const script = { sourceType: "script", globals: globals.browser };

export default [
  js.configs.recommended,
  { files: ["**/*.mjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  // A page's files are joined into one script.
  { files: ["**/workbench/src/**/*.js"], languageOptions: script },
];
