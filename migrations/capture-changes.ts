import type { MigrationInterface, QueryRunner } from 'typeorm';
import { captureSql } from '../src/index';

const capture = captureSql({
  shop_types: ['id'],
  users: ['id'],
  shops: ['id', 'type_id'],
  vouchers: ['id', 'shop_id'],
  reviews: ['id', 'shop_id', 'user_id'],
});

export class CaptureChanges1767225600001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    for (const statement of capture.up) await runner.query(statement);
  }

  async down(runner: QueryRunner): Promise<void> {
    for (const statement of capture.down) await runner.query(statement);
  }
}
