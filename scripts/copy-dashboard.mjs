// Puts the dashboard's browser files beside the compiled module that serves them.
import { cpSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const folder = 'src/api/dashboard/public';

cpSync(join(root, folder), join(root, 'dist', folder), { recursive: true });
