const TOKEN = 'breakwater-token';
const TIMEOUT_MS = 5000;

export const isSignedIn = () => sessionStorage.getItem(TOKEN) !== null;
export const signOut = () => sessionStorage.removeItem(TOKEN);

/** Takes a bare token or a whole header. A token is ASCII, and `fetch` would refuse much else in a header. */
export function signIn(text) {
  const token = text.trim().replace(/^(authorization:\s*)?bearer\s+/i, '');
  sessionStorage.setItem(TOKEN, token.replace(/[^!-~]/g, '?'));
}

/** Resolves to the JSON. An error has the response's `status`, if there was one. */
export async function ask(path, parameters) {
  const response = await fetch(`/dashboard/${path}?${new URLSearchParams(parameters)}`, {
    headers: isSignedIn() ? { authorization: `Bearer ${sessionStorage.getItem(TOKEN)}` } : {},
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const body = await response.json();
  if (response.ok) return body;
  throw Object.assign(new Error(body.errors[0].message), { status: response.status });
}
