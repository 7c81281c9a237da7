/**
 * Falls back on the image's packages, so a project's own still come first.
 * @type {import("node:module").ResolveHook}
 */
export async function resolve(specifier, context, next) {
  try {
    return await next(specifier, context);
  } catch (error) {
    const name = specifier === "@playwright/test" ? "playwright/test" : specifier;
    if (!/^(cubby|playwright|playwright-core)(\/|$)/.test(name)) throw error;
    return await next(name, { ...context, parentURL: import.meta.url });
  }
}
