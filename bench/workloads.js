// `target` is the least ratio to the best rival. `fillWith` is sent once for every shop before the timing.
import { BATCH, manyShops, oneShop, PAGE, POINT, post } from './harness/traffic.js';

const point = post(oneShop(POINT));
const page = post(oneShop(PAGE));

// mixed comes last: after it, each server's database holds other prices, and answers cannot be compared.
export const WORKLOADS = {
  point: { target: 1.8, request: point, fillWith: point },
  page: { target: 3, request: page, fillWith: page },
  batch: { target: 2.5, request: post(manyShops(BATCH)), fillWith: point },
  ghost: { target: 3.5, request: post({ ...oneShop(POINT), variables: { id: '__NEW__' } }), absent: true },
  cold: { target: 3, request: page, cold: true },
  mixed: { target: 2.5, request: page, fillWith: page, writes: 100 },
};
