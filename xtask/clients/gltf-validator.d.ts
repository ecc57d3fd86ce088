declare module "gltf-validator" {
  interface Report {
    issues: { numErrors: number; numWarnings: number; messages: { severity: number; message: string; pointer?: string }[] };
  }
  export function validateBytes(bytes: Uint8Array, options: { maxIssues: number }): Promise<Report>;
}
