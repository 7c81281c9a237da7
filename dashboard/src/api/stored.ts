/** What this browser remembers. Where storage is off or full, it lasts as long as the page. */
const fallback = new Map<string, string | undefined>();

export function recall(name: string): string | undefined {
  if (fallback.has(name)) return fallback.get(name);
  try {
    return localStorage.getItem(`cubby.${name}`) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(name: string, value: string | undefined): void {
  try {
    if (value === undefined) localStorage.removeItem(`cubby.${name}`);
    else localStorage.setItem(`cubby.${name}`, value);
    fallback.delete(name);
  } catch {
    fallback.set(name, value);
  }
}
