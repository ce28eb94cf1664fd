import { NestFactory } from '@nestjs/core';
import { DataSource } from 'typeorm';
import { port, seed } from '../setup';
import { AppModule } from './app.module';

async function main(): Promise<void> {
  const app = await NestFactory.create(AppModule);
  await seed(app.get(DataSource));
  await app.enableShutdownHooks().listen(port, '127.0.0.1');
  console.log(`Ready at ${await app.getUrl()}/graphql`);
}

void main();
