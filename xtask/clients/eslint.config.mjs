import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["**/*.mjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  // The page's files are joined into one script.
  { files: ["**/page/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
];
