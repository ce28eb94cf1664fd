import { CaptureChanges1767225600001 } from './capture-changes';
import { CreateTables1767225600000 } from './create-tables';

export const migrations = [CreateTables1767225600000, CaptureChanges1767225600001];
