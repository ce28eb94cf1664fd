import { FLAWLESS, isRowSelect, pastWindow, race, seededDatabase, startFleet } from '../support';

let fleet;
beforeAll(async () => {
  fleet = await startFleet(3);
});

test('writers racing readers on three processes, with slow database replies, cause no stale read', async () => {
  let replies = 0;
  const restore = fleet.proxy.delay(() => (replies++ * 17) % 60, isRowSelect);
  const outcome = await race(fleet, (keepRacing) => keepRacing(3000));
  restore();

  expect(outcome).toEqual(FLAWLESS);
});

test('the race does find stale reads when its direct writes go to another database', async () => {
  const { stale } = await race({ apis: fleet.apis, database: await seededDatabase() }, async () => {});

  for (const kind of [/^shop/, /^vouchers/, /^user/, /^the newest/]) {
    expect(stale).toContainEqual(expect.stringMatching(kind));
  }
});

describe('25 ms after a write from psql, every process shows', () => {
  const onEach = (query) => Promise.all(fleet.apis.map((api) => api.data(query)));

  /** Reads until the answer is cached in every form, writes, and gives what the processes then agree on. */
  async function answerAfter(sql, query) {
    for (let i = 0; i < 5; i++) await onEach(query);
    expect(await fleet.selectsDuring(() => onEach(query))).toBe(0);

    await fleet.database.psql(sql);
    await pastWindow(25);
    const [answer, ...others] = await onEach(query);
    expect(others).toEqual([answer, answer]);
    return answer;
  }

  test('an UPDATE, in the row and in its list', async () => {
    const [{ id }] = await fleet.database.query('SELECT min(id) AS id FROM vouchers WHERE shop_id = 101');
    const { voucher, shop } = await answerAfter(
      `UPDATE vouchers SET title = 'from psql' WHERE id = ${id}`,
      `{ voucher(id: ${id}) { title } shop(id: 101) { vouchers { title } } }`,
    );
    expect([voucher.title, shop.vouchers[0].title]).toEqual(['from psql', 'from psql']);
  });

  test('an INSERT, under an id that was absent and in its list', async () => {
    const answer = await answerAfter(
      "INSERT INTO reviews (id, shop_id, user_id, rating, content) VALUES (90000, 102, 1, 5, 'from psql')",
      '{ review(id: 90000) { content } shop(id: 102) { reviews(first: 1) { nodes { id } } } }',
    );
    expect(answer).toEqual({
      review: { content: 'from psql' },
      shop: { reviews: { nodes: [{ id: '90000' }] } },
    });
  });

  test('a DELETE, of the row and from its list', async () => {
    const [gone, kept] = await fleet.database.query('SELECT id FROM vouchers WHERE shop_id = 103');
    const answer = await answerAfter(
      `DELETE FROM vouchers WHERE id = ${gone.id}`,
      `{ voucher(id: ${gone.id}) { id } shop(id: 103) { vouchers { id } } }`,
    );
    expect(answer).toEqual({ voucher: null, shop: { vouchers: [kept] } });
  });

  test('a row that has moved from one list to another', async () => {
    const { from, to } = await answerAfter(
      'UPDATE vouchers SET shop_id = 105 WHERE shop_id = 104',
      '{ from: shop(id: 104) { vouchers { id } } to: shop(id: 105) { vouchers { id } } }',
    );
    expect([from.vouchers.length, to.vouchers.length]).toEqual([0, 4]);
  });
});
