import {
  Column,
  CreateDateColumn,
  Entity,
  JoinColumn,
  ManyToOne,
  OneToMany,
  PrimaryGeneratedColumn,
  type Relation,
  UpdateDateColumn,
} from 'typeorm';

abstract class Row {
  @PrimaryGeneratedColumn('identity', { type: 'bigint', generatedIdentity: 'BY DEFAULT' })
  id!: string;
}

@Entity('shop_types')
export class ShopType extends Row {
  @Column('text') name!: string;
  @Column('integer', { default: 0 }) sort!: number;

  @OneToMany(() => Shop, (shop) => shop.type)
  shops!: Relation<Shop[]>;
}

@Entity('users')
export class User extends Row {
  @Column('text') nickname!: string;
  @Column('text', { unique: true }) email!: string;
}

@Entity('shops')
export class Shop extends Row {
  @Column('bigint', { name: 'type_id' }) typeId!: string;
  @Column('text') name!: string;
  @Column('text') address!: string;
  @Column('text', { nullable: true }) area!: string | null;
  @Column('integer', { name: 'avg_price', nullable: true }) avgPrice!: number | null;
  @Column('double precision', { default: 0 }) score!: number;
  @Column('text', { name: 'open_hours', nullable: true }) openHours!: string | null;
  @CreateDateColumn({ name: 'created_at', type: 'timestamptz' }) createdAt!: Date;
  @UpdateDateColumn({ name: 'updated_at', type: 'timestamptz' }) updatedAt!: Date;

  @ManyToOne(() => ShopType, (type) => type.shops, { nullable: false })
  @JoinColumn({ name: 'type_id' })
  type!: Relation<ShopType>;

  @OneToMany(() => Voucher, (voucher) => voucher.shop)
  vouchers!: Relation<Voucher[]>;

  @OneToMany(() => Review, (review) => review.shop)
  reviews!: Relation<Review[]>;
}

@Entity('vouchers')
export class Voucher extends Row {
  @Column('bigint', { name: 'shop_id' }) shopId!: string;
  @Column('text') title!: string;
  @Column('integer', { name: 'pay_value' }) payValue!: number;
  @Column('integer', { name: 'actual_value' }) actualValue!: number;

  @ManyToOne(() => Shop, (shop) => shop.vouchers, { nullable: false, onDelete: 'CASCADE' })
  @JoinColumn({ name: 'shop_id' })
  shop!: Relation<Shop>;
}

@Entity('reviews')
export class Review extends Row {
  @Column('bigint', { name: 'shop_id' }) shopId!: string;
  @Column('bigint', { name: 'user_id' }) userId!: string;
  @Column('integer') rating!: number;
  @Column('text') content!: string;
  @CreateDateColumn({ name: 'created_at', type: 'timestamptz' }) createdAt!: Date;

  @ManyToOne(() => Shop, (shop) => shop.reviews, { nullable: false, onDelete: 'CASCADE' })
  @JoinColumn({ name: 'shop_id' })
  shop!: Relation<Shop>;

  @ManyToOne(() => User, { nullable: false })
  @JoinColumn({ name: 'user_id' })
  author!: Relation<User>;
}

/** Parents come before their children. */
export const entities = [ShopType, User, Shop, Voucher, Review];
