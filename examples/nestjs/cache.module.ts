import { Inject, Module, type OnApplicationShutdown } from '@nestjs/common';
import { createCache, typeormSource, type Cache } from 'breakwater';
import { Redis } from 'ioredis';
import { DataSource } from 'typeorm';
import { redisUrl } from '../setup';
import { Author, Book } from './entities';

export const CACHE = Symbol('cache');

const redis = redisUrl ? new Redis(redisUrl) : undefined;

@Module({
  providers: [
    {
      provide: CACHE,
      inject: [DataSource],
      useFactory: (dataSource: DataSource) =>
        createCache({ source: typeormSource(dataSource, { entities: [Author, Book] }), redis }),
    },
  ],
  exports: [CACHE],
})
export class CacheModule implements OnApplicationShutdown {
  constructor(@Inject(CACHE) private readonly cache: Cache) {}

  async onApplicationShutdown(): Promise<void> {
    await this.cache.close();
    redis?.disconnect();
  }
}
