import { Command, Option } from 'commander';
import { jwtSecret } from '../guards/jwt-secret';
import { ROLES, signToken, type Viewer } from '../guards/tokens';
import { readSettings } from '../settings';
import { wholeNumberOption } from './whole-number-option';

export const tokenCommand = new Command('token')
  .description('print a bearer token, signed with JWT_SECRET or with the secret of the embedded database')
  .option('--user <id>', "the user's id in the database", wholeNumberOption(0, Number.MAX_SAFE_INTEGER), 1)
  .addOption(new Option('--role <role>', 'what the token may do').choices(ROLES).default('user'))
  .option('--expires-in <seconds>', 'how long it lasts', wholeNumberOption(1, 1e9), 3600)
  .action(async ({ user, role, expiresIn }: { user: number; role: Viewer['role']; expiresIn: number }) => {
    const secret = jwtSecret(readSettings());
    if (!secret) throw new Error('JWT_SECRET must be set to sign a token when DATABASE_URL is set');
    console.log(await signToken(secret, { id: String(user), role }, `${expiresIn}s`));
  });
