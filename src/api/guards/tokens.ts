import { errors, jwtVerify, SignJWT } from 'jose';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { httpError } from '../errors';
import { canonicalId } from '../resolvers/row-ids';

export const ROLES = ['user', 'admin'] as const;

export interface Viewer {
  id: string;
  role: (typeof ROLES)[number];
}

/** Reads an Authorization header. Only a token that it has not seen before costs a promise. */
export type Authenticate = (header: string | undefined) => Viewer | undefined | Promise<Viewer>;

const claims = z.object({
  sub: z.union([z.string().min(1), z.int()]).transform(String),
  role: z.enum(ROLES).default('user'),
  exp: z.number(),
});

export function signToken(secret: string, { id, role }: Viewer, lifetime: string): Promise<string> {
  return new SignJWT({ role })
    .setProtectedHeader({ alg: 'HS256', typ: 'JWT' })
    .setSubject(id)
    .setIssuedAt()
    .setExpirationTime(lifetime)
    .sign(Buffer.from(secret));
}

export function authenticator(secret: string | undefined, now = Date.now): Authenticate {
  if (!secret) return () => undefined;
  const key = Buffer.from(secret);
  const verified = new LRUCache<string, { viewer: Viewer; expiresAt: number }>({
    max: 10_000,
    maxSize: 8 * 2 ** 20,
    sizeCalculation: (_, header) => header.length,
  });

  async function verify(header: string): Promise<Viewer> {
    const token = /^bearer\s+(\S+)$/i.exec(header)?.[1];
    if (!token) throw refusal('The Authorization header must be "Bearer" and a token.');
    const { payload } = await jwtVerify(token, key, {
      algorithms: ['HS256'],
      currentDate: new Date(now()),
    }).catch((error: unknown) => {
      throw refusal(
        error instanceof errors.JWTExpired ? 'The token has expired.' : 'The token is not valid.',
      );
    });
    const { data } = claims.safeParse(payload);
    if (!data) throw refusal('The token needs the claims sub and exp, and its role must be user or admin.');

    const viewer = { id: canonicalId(data.sub) ?? data.sub, role: data.role };
    verified.set(header, { viewer, expiresAt: data.exp * 1000 });
    return viewer;
  }

  return (header) => {
    if (!header) return undefined;
    const known = verified.get(header);
    return known && now() < known.expiresAt ? known.viewer : verify(header);
  };
}

function refusal(message: string) {
  const challenge = { 'www-authenticate': 'Bearer error="invalid_token"' };
  return httpError(401, message, { code: 'UNAUTHENTICATED' }, challenge);
}
