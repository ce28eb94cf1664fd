import { z } from 'zod';
import { badInput } from '../errors';
import type { ReadId } from './row-ids';

// GraphQL has checked the types, so null is the only wrong one that can arrive.
const NOT_NULL = 'must not be null';

/** Text is stored exactly as it was sent, so what PostgreSQL would refuse or alter is refused here. */
const text = (max: number) =>
  z
    .string(NOT_NULL)
    .refine((value) => Array.from(value).length <= max, `must be at most ${max} characters long`)
    .refine((value) => !value.includes('\0'), 'must not contain a NUL character')
    .refine((value) => value.isWellFormed(), 'must be valid Unicode');

const filledText = (max: number) =>
  text(max).regex(/[^\s\p{Default_Ignorable_Code_Point}\p{Cc}]/u, 'must not be blank');

function between(min: number, max: number) {
  const range = `must be from ${min} to ${max}`;
  return z.number(NOT_NULL).min(min, range).max(max, range);
}

const money = between(0, 1_000_000_000);

export const namesNo = (type: string) => `names no ${type} that exists`;

function reader<Shape extends z.ZodType>(shape: Shape) {
  return (input: unknown): z.output<Shape> => {
    const result = shape.safeParse(input);
    if (result.success) return result.data;
    const [issue] = result.error.issues;
    throw badInput(issue?.path.join('.') ?? 'input', issue?.message ?? 'is not valid');
  };
}

/** Each reader returns the columns to write, or throws BAD_USER_INPUT with the field's name. */
export function inputReaders(readId: ReadId) {
  const reference = (type: string) =>
    z
      .string(NOT_NULL)
      .transform((id) => readId(type, id))
      .pipe(z.string(namesNo(type)));

  const shop = z.object({
    name: filledText(200),
    address: filledText(500),
    typeId: reference('ShopType'),
    area: text(200).nullish(),
    avgPrice: money.nullish(),
    openHours: text(200).nullish(),
  });
  const voucher = z.object({
    shopId: reference('Shop'),
    title: filledText(200),
    payValue: money,
    actualValue: money,
  });
  const review = z.object({ shopId: reference('Shop'), rating: between(1, 5), content: filledText(5000) });

  return {
    newShop: reader(shop),
    shopPatch: reader(shop.partial()),
    newVoucher: reader(voucher),
    voucherPatch: reader(voucher.partial()),
    newReview: reader(review),
  };
}
